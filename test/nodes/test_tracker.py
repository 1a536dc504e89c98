import itertools
import signal
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import Point
from pictures import BOAT, best_overlap, in_every_encoding, raw, sea8
from probe import Camera
from rcl_interfaces.srv import DescribeParameters
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D, Detection2DArray

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.imaging.decoding import decode_message
from seatrack_ros.nodes.base import messages
from seatrack_ros.outputs.overlay import HORIZON, TARGET_KEYPOINT

EVERY_ROW = {"guided.scan_in_turn": False}
AT_ONCE = {"tracking.confirm_s": 0}


def test_any_camera_is_heard_with_no_setting_changed(probe, start):
    start("tracker", "ir", AT_ONCE)
    jpeg = SimpleNamespace(format="jpeg", data=cv2.imencode(".jpg", sea8(BOAT))[1].tobytes())
    for qos, compressed in (
        (qos_profile_sensor_data, False),
        (10, False),
        (qos_profile_sensor_data, True),
    ):
        camera = Camera(probe, qos, compressed)
        camera.connect(frame := jpeg if compressed else sea8(BOAT))
        assert best_overlap(camera.show(frame), BOAT) > 0.5
        assert camera.answers[-1].detections[0].header.frame_id == "lens"
        probe.destroy_publisher(camera.publisher)


def test_every_encoding_gives_the_target_and_bad_frames_are_counted(probe, start):
    tracker, camera = start("tracker", "ir", AT_ONCE | EVERY_ROW), Camera(probe)
    camera.connect(sea8())
    assert len(camera.show(np.zeros((256, 320), np.uint8))) == 0
    for frame in in_every_encoding(sea8(BOAT)):
        if hasattr(frame, "encoding"):
            assert best_overlap(camera.show(frame), BOAT) > 0.5, frame.encoding
    for count, change in enumerate(
        ({"encoding": "hsv"}, {"step": 3}, {"data": b"12"}, {"width": 0, "height": 0}), 1
    ):
        camera.send(SimpleNamespace(**vars(raw(sea8(), "mono8")) | change))
        probe.until(
            lambda count=count: probe.diagnosis("/ir/tracker").get("bad_frames") == str(count)
        )
    assert tracker.log.count("unknown image encoding 'hsv'") == 1
    assert best_overlap(camera.show(sea8(BOAT, shape=(300, 400))), BOAT) > 0.5
    assert len(camera.show(np.zeros((1, 1), np.uint8))) == 0


def test_the_wrong_topic_is_named_beside_the_right_ones(probe, start):
    probe.create_publisher(Image, "/boson/image", 1)
    tracker = start("tracker", "ir")
    probe.until(
        lambda: "no frames on /ir/image_raw; image topics present: /boson/image" in tracker.log
    )
    assert tracker.stop(signal.SIGTERM) == 0


def test_the_newest_frame_wins_and_drops_are_counted(probe, start):
    tracker, camera = start("tracker", "ir", EVERY_ROW), Camera(probe)
    camera.connect(frame := sea8(shape=(1440, 2560)))
    camera.answers.clear()
    for count in range(40):
        frame[:, 0] = count  # A frame that repeats would be skipped as frozen.
        camera.stamp_ns += 250_000_000  # Each gets all the overview's looks.
        camera.send(frame)
        time.sleep(0.005)
    camera.show(frame)
    assert len(camera.answers) < 25
    probe.until(lambda: int(probe.diagnosis("/ir/tracker").get("dropped", 0)) > 10)
    probe.until(lambda: "frames came too fast and were dropped" in tracker.log)
    camera.send(frame)
    assert tracker.stop() == 0


def test_parameters_change_while_it_runs_and_the_debug_image_shows_it(probe, start):
    start("tracker", "ir", AT_ONCE | {"sift.edge": 12})
    camera, pictures = Camera(probe), probe.listen(Image, "/ir/debug_image")
    camera.connect(sea8(BOAT))
    (about,) = probe.call(
        DescribeParameters, "/ir/tracker/describe_parameters", names=["guided.min_score"]
    ).descriptors
    assert about.description and about.floating_point_range[0].to_value == 1
    assert probe.set("/ir/tracker", "tracking.coast_s", 1).successful
    assert "0.0 to 1.0" in probe.set("/ir/tracker", "guided.min_score", 2).reason
    assert "nowhere" in probe.set("/ir/tracker", "guided.model", "nowhere").reason
    assert not probe.set("/ir/tracker", "band", "vis").successful
    assert len(camera.show(sea8(BOAT, seed=1))) == 1
    probe.until(lambda: pictures and pictures[-1].header == camera.header)
    drawn = decode_message(pictures[-1]).astype(int)
    assert (drawn == TARGET_KEYPOINT).all(axis=2).any()
    assert np.abs(drawn[97:103, 20] - HORIZON).sum(axis=1).min() < 150
    assert probe.set("/ir/tracker", "mask.polygons", "0,0 320,0 320,256 0,256").successful
    assert probe.call(Trigger, "/ir/reset").success
    assert len(camera.show(sea8(BOAT, seed=2))) == 0


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"guided.min_scor": 0.3}, "the nearest is guided.min_score"),
        ({"sift.ratio": 7}, "from 0.1 to 1.0"),
        ({"guided.model": "absent"}, "absent"),
    ],
)
def test_a_bad_setting_is_one_line_and_a_failure(start, given, cause):
    tracker = start("tracker", "deck/aft", given)
    assert tracker.process.wait(60) == 1
    assert cause in tracker.log
    assert len(tracker.log.splitlines()) == 1


def test_designate_click_and_release(probe, start):
    start("tracker", "ir", {"method": "follow"})
    camera, predictions = Camera(probe), probe.listen(Detection2DArray, "/ir/predictions")
    boxes = probe.create_publisher(Detection2D, "/ir/designate", 1)
    clicks = probe.create_publisher(Point, "/ir/debug_image_mouse_left", 1)
    camera.connect(sea8(BOAT))
    boxes.publish(messages.detections(camera.header, Boxes.of(BOAT)).detections[0])
    probe.pause(0.5)
    assert best_overlap(camera.show(sea8(BOAT + (5, 0, 0, 0))), BOAT + (5, 0, 0, 0)) > 0.85
    assert len(camera.show(np.zeros((256, 320), np.uint8))) == 0
    assert len(probe.until(lambda: predictions[-1].detections)) == 1
    assert probe.call(Trigger, "/ir/release").success
    assert len(camera.show(sea8(BOAT))) == 0
    clicks.publish(Point(x=162.0, y=138.0))
    probe.pause(0.5)
    assert best_overlap(camera.show(sea8(BOAT)), [146, 122, 32, 32]) > 0.85


def test_boxes_from_another_detector(probe, start):
    start("tracker", "ir", AT_ONCE | {"input.boxes_topic": "/yolo"})
    camera, outside = Camera(probe), probe.create_publisher(Detection2DArray, "/yolo", 10)
    given = Boxes.of([[20, 20, 30, 30], [np.nan, 1, 2, 3], [5, 5, 0, 0]], scores=0.9)

    def send():
        camera.send(sea8(BOAT))
        outside.publish(messages.detections(camera.header, given))

    (found,) = probe.until(lambda: camera.answers and camera.answers[-1].detections, each=send)
    assert (found.bbox.center.position.x, found.bbox.size_x, bool(found.id)) == (35, 30, True)


def test_stamps_that_stall_come_late_or_jump_back(probe, start):
    start("tracker", "ir", {})
    camera, seeds = Camera(probe), itertools.count()
    coasting = probe.listen(Detection2DArray, "/ir/predictions")
    camera.connect(sea8())

    def show(count, step_ms=40, boats=(BOAT,)):
        for _ in range(count):
            camera.stamp_ns += (step_ms - 40) * 10**6
            camera.answers.clear()
            found = camera.show(sea8(*boats, seed=next(seeds)))
        return found.ids.tolist()

    camera.stamp_ns = 100 * 10**9
    (first,) = show(30)
    assert show(1, step_ms=-30) == show(10, step_ms=0) == [first]
    assert show(1, step_ms=-40_000) == []
    assert show(30) == [first + 1]
    assert show(20, boats=()) == []
    probe.until(lambda: coasting[-1].header == camera.header)
    assert [detection.id for detection in coasting[-1].detections] == [str(first + 1)]
    camera.stamp_ns = 0
    assert show(30, step_ms=0) == [first + 1]
