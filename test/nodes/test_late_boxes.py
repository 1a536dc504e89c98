import itertools

from pictures import BOAT, best_overlap, sea8
from probe import Camera
from vision_msgs.msg import Detection2DArray

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.nodes.base import messages


def test_one_message_of_boxes_gives_tracks_in_the_frames_after_it(probe, start):
    values = {"input.boxes_topic": "/slow", "input.wait_for_boxes": False, "tracking.confirm_s": 0}
    start("tracker", "ir", values)
    camera, outside = Camera(probe), probe.create_publisher(Detection2DArray, "/slow", 10)
    seeds = itertools.count()

    def send():
        camera.send(sea8(BOAT, seed=next(seeds)))
        outside.publish(messages.detections(camera.header, Boxes.of(BOAT, scores=0.9)))

    probe.until(lambda: camera.answers and camera.answers[-1].detections, each=send)
    for step in range(1, 8):
        boat = BOAT + (2 * step, 0, 0, 0)
        assert best_overlap(camera.show(sea8(boat, seed=next(seeds))), boat) > 0.7
