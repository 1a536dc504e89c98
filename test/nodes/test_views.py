"""One boat has one number and one colour in every view, and a click chooses it in all."""

import itertools

import numpy as np
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, PointStamped
from pictures import BOAT, sea8
from probe import Camera
from rcl_interfaces.srv import GetParameters
from rigs import LENS, boat
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Int64
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray
from visualization_msgs.msg import MarkerArray

from seatrack_ros.imaging.decoding import decode_message
from seatrack_ros.nodes.base import LATCHED, messages
from seatrack_ros.outputs.captions import CHOSEN, colour_of
from seatrack_ros.outputs.overlay import ALARM


def shows(pictures, colour, rows=slice(30, None)):
    """Below the camera's name, which is white."""
    return pictures and (decode_message(pictures[-1])[rows] == colour).all(axis=2).any()


def test_the_camera_and_the_plan_agree_on_a_boat_and_on_the_choice_of_it(probe, start, tmp_path):
    cameras = {
        "aft": LENS | {"yaw_deg": 180},
        "ir": {"fov_deg": 20, "width": 320, "height": 256},
        "mast": LENS | {"on_head": True},  # Pointing needs one.
    }
    rig = {"height_m": 10, "sway_deg": 0, "cameras": cameras}
    (path := tmp_path / "rig.yaml").write_text(yaml.safe_dump(rig))
    start("tracker", "ir", {"tracking.confirm_s": 0})
    start("fusion", "", {"rig": path})
    start("pointing", "", {"rig": path})
    camera, seeds = Camera(probe), itertools.count()
    aft = probe.create_publisher(Detection2DArray, "/aft/detections", 10)
    labels = probe.listen(DiagnosticArray, "/contact_labels", 1)
    markers = probe.listen(MarkerArray, "/markers", 1)
    crew = probe.listen(Image, "/ir/crew_image", 1)
    debug = probe.listen(CompressedImage, "/ir/debug_image/compressed", 1)
    plan = probe.listen(CompressedImage, "/plan_only_image/compressed", 1)
    choices = probe.listen(Int64, "/chosen_contact")

    def look(*cameras):
        if "ir" in cameras:
            camera.show(sea8(BOAT, seed=next(seeds)))
        aft.publish(messages.detections(messages.header(camera.stamp_ns, ""), boat(500)))
        probe.pause(0.04)

    def contact_of(name):
        statuses = labels[-1].status if labels else []
        return next((s for s in statuses if s.values[0].value == name), None)

    def number_on_plan():
        drawn = markers[-1].markers if markers else []
        return next((m for m in drawn if (m.ns, m.text) == ("labels", str(identity % 1000))), None)

    probe.until(lambda: contact_of("aft"), each=look)  # so that the tracker's 1 is not contact 1
    camera.connect(sea8(BOAT))
    identity = int(probe.until(lambda: contact_of("ir"), each=lambda: look("ir")).name)
    colour = colour_of(identity)
    assert colour != colour_of(int(camera.answers[-1].detections[0].id))
    probe.until(lambda: shows(crew, colour) and number_on_plan() and plan, each=lambda: look("ir"))
    number = number_on_plan()
    assert np.allclose(np.multiply([number.color.b, number.color.g, number.color.r], 255), colour)
    assert not shows(crew, CHOSEN)
    assert decode_message(probe.until(lambda: debug)[-1]).shape == (256, 320, 3)
    assert decode_message(plan[-1]).shape == (572, 800, 3)

    clicks = probe.create_publisher(PointStamped, "/clicked_point", 1)
    click = PointStamped(header=number.header, point=number.pose.position)
    probe.until(lambda: shows(crew, CHOSEN), each=lambda: (clicks.publish(click), look("ir")))
    assert {choice.data for choice in choices} == {identity}

    def target():
        reply = probe.call(GetParameters, "/pointing/get_parameters", names=["target"])
        return reply.values[0].integer_value

    probe.until(lambda: target() == identity, each=lambda: (look("ir"), clicks.publish(click)))
    taps = probe.create_publisher(Point, "/plan_only_image_mouse_left", 1)
    astern = Point(x=400.0, y=500.0)
    probe.until(
        lambda: choices[-1].data != identity, each=lambda: (taps.publish(astern), look("ir"))
    )
    assert choices[-1].data == int(contact_of("aft").name)

    probe.until(lambda: shows(crew, ALARM))  # No frames come now.
    assert not shows(crew, colour) and crew[-1].header.stamp.sec == 0


def test_with_no_rig_rviz_has_its_frames_and_each_cameras_state(probe, start):
    start("camera_list", "", {"cameras": "bow"})
    frames = probe.listen(TFMessage, "/tf_static", LATCHED)
    markers = probe.listen(MarkerArray, "/markers", 1)
    probe.until(lambda: frames and markers)
    (link,) = frames[-1].transforms
    assert (link.header.frame_id, link.child_frame_id) == ("seatrack_plan", "seatrack_plan_eye")
    assert "bow: NOT WATCHING" in [marker.text for marker in markers[-1].markers]
