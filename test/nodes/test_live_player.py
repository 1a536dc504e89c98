import time

from network_cameras import Camera, leaks
from pictures import BOAT, best_overlap
from rcl_interfaces.msg import Log, ParameterEvent
from rcl_interfaces.srv import GetParameters
from recorded import boat_frames
from vision_msgs.msg import Detection2DArray

from seatrack_ros.recordings.messages import read_detections, stamp_ns


def test_a_camera_that_is_off_at_first_is_tracked_and_its_password_stays_off_ros(probe, start):
    events = probe.listen(ParameterEvent, "/parameter_events")
    logs = probe.listen(Log, "/rosout")
    answers = probe.listen(Detection2DArray, "/ir/detections")
    start_ns = time.time_ns()
    with Camera("rtsp", boat_frames(40)) as camera:
        camera.is_off = True
        player = start("player", "ir", {"source": camera.address})
        start("tracker", "ir")
        probe.until(lambda: probe.diagnosis("/ir/player")["message"].startswith(camera.name))
        camera.is_off = False
        probe.until(lambda: answers and best_overlap(read_detections(answers[-1])[0], BOAT) > 0.3)
        probe.until(lambda: probe.diagnosis("/ir/player")["message"] == "OK")
        source = probe.call(GetParameters, "/ir/player/get_parameters", names=["source"]).values[0]
        assert player.stop() == 0
    assert source.string_value == camera.name
    assert start_ns < stamp_ns(answers[-1].header) < time.time_ns()
    assert answers[-1].header.frame_id == "ir_optical"
    assert not probe.count_publishers("/clock")
    assert not leaks(f"{player.log}{events}{logs}{probe.reports}")


def test_an_argument_that_ros_objects_to_is_not_logged_with_its_password(start):
    with Camera("http", boat_frames(1)) as camera:
        player = start("player", "ir", {}, f"source:={camera.address}")  # with no -p
        assert player.process.wait(60) == 1
    assert f"source:={camera.name}" in player.log
    assert not leaks(player.log)
