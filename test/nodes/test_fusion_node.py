"""Fusion and pointing as processes, fed as drivers and a third party's tracker would feed them."""

import signal
import socket
from itertools import count, pairwise

import numpy as np
import pynmea2
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Point32, PolygonStamped
from probe import values_of
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from rclpy.serialization import serialize_message
from rigs import HORIZON_ROW, LENS, boat, turn
from sensor_msgs.msg import CameraInfo, Imu, JointState
from vision_msgs.msg import Detection2DArray, Detection3D, Detection3DArray
from visualization_msgs.msg import MarkerArray

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.health import Health, State
from seatrack_ros.core.picture import PictureFormat
from seatrack_ros.nodes.base import LATCHED, messages
from seatrack_ros.nodes.health_messages import health_message

K = [1000, 0, 499.5, 0, 1000, 399.5, 0, 0, 1]
URDF = """<robot><joint name="mount" type="fixed"><parent link="base_link"/>
<child link="camera_link"/><origin rpy="0 0 -1.5707963"/></joint></robot>"""


def now(probe, frame_id=""):
    return messages.header(probe.get_clock().now().nanoseconds, frame_id)


def level(probe, node):
    levels = [s.level for report in probe.reports for s in report.status if s.name == node]
    return levels[-1] if levels else None


class Source:
    """Stands in for one camera's tracker."""

    def __init__(self, probe, name, boxes, picture=None, horizon=(), qos=10):
        self.probe, self.name, self.boxes, self.horizon = probe, name, boxes, horizon
        self.detections = probe.create_publisher(Detection2DArray, f"/{name}/detections", qos)
        self.horizons = probe.create_publisher(PolygonStamped, f"/{name}/horizon", 10)
        if picture:
            self.health = probe.create_publisher(DiagnosticStatus, f"/{name}/health", LATCHED)
            self.say(Health(), picture)

    def say(self, health, picture=None):
        self.health.publish(health_message(self.name, health, picture))

    def calibrate_once(self, distortion=(), focal=1000):
        info = messages.camera_info(now(self.probe), (1000, 800), K, "plumb_bob", distortion)
        info.p[[0, 5]] = focal
        self.probe.create_publisher(CameraInfo, f"/{self.name}/camera_info", LATCHED).publish(info)
        return self

    def zoom_out_later(self):
        """The newest calibration is not that of the frames."""
        both = QoSProfile(depth=2, durability=LATCHED.durability)
        infos = self.probe.create_publisher(CameraInfo, f"/{self.name}/camera_info", both)
        for later_s, focal in ((0, 2000), (1000, 1000)):
            info = messages.camera_info(now(self.probe), (1000, 800), K, "plumb_bob", ())
            info.header.stamp.sec += later_s
            info.k[[0, 4]] = focal
            infos.publish(info)
        return self

    def send(self):
        line = PolygonStamped(header=(header := now(self.probe)))
        line.polygon.points = [Point32(x=float(x), y=float(y), z=1.0) for x, y in self.horizon]
        self.horizons.publish(line)
        self.detections.publish(messages.detections(header, self.boxes))


def test_bearings_and_ranges_from_cameras_as_integrators_bring_them(probe, start, tmp_path):
    lens = yaml.safe_dump(LENS, default_flow_style=True).strip("{}\n")
    (tmp_path / "boat.urdf").write_text(URDF)
    (tmp_path / "rig.yaml").write_text(
        f"""
        height_m: 010
        urdf: boat.urdf
        imu: {{topic: /imu, heading: true, error_deg: 0.05, declination_deg: 010}}
        cameras:
          plain: {{yaw_deg: 045, {lens}}}
          halved: {{yaw_deg: 070}}
          rectified: {{yaw_deg: 180}}
          linked: {{link: camera_link, {lens}}}
          panned: {{on_head: true, {lens}}}
          inverted: {{roll_deg: 180, yaw_deg: -020, {lens}}}
          zoomed: {{yaw_deg: -060}}
          measured: {{yaw_deg: 160, {lens}}}
          near: {{yaw_deg: 120, {lens}}}
        """
    )
    plotter = socket.socket(type=socket.SOCK_DGRAM)
    plotter.bind(("127.0.0.1", 0))
    address = f"127.0.0.1:{plotter.getsockname()[1]}"
    given = {"rig": tmp_path / "rig.yaml", "nmea.address": address}
    node = start("fusion", "", given, "-p", "nmea.first_number:=070")
    sources = [
        Source(
            probe, "plain", boat(500, kinds="sail", kind_scores=0.7), qos=qos_profile_sensor_data
        ),
        Source(probe, "halved", boat(250, 225, 10), PictureFormat((500, 400))).calibrate_once(),
        Source(probe, "rectified", boat(900, 400), PictureFormat((1000, 800), True)).calibrate_once(
            (-0.3, 0.1), focal=800
        ),
        Source(probe, "linked", boat(500)),
        Source(probe, "panned", boat(500)),
        Source(
            probe,
            "inverted",
            Boxes.of([490, 350, 20, 10], 1),
            horizon=[(900, 800 - HORIZON_ROW), (700, 800 - HORIZON_ROW)],
        ),
        Source(probe, "zoomed", boat(500, 500)).zoom_out_later(),
        Source(probe, "measured", boat(900, 500), PictureFormat((1000, 800), zoom=2)),
        Source(probe, "near", boat(500, 800, 400)),
    ]
    wanted = {  # The bow is at 20° magnetic, and so 30° true.
        "plain": (345, 200),
        "halved": (320, 200),
        "rectified": (210 + 26.565, None),
        "linked": (120, 200),
        "panned": (160, 200),
        "inverted": (50, 200),
        "zoomed": (90, 200),
        "measured": (230 + 11.31, 204),
        "near": (270, 25),
    }
    imu, joints = (
        probe.create_publisher(Imu, "/imu", 10),
        probe.create_publisher(JointState, "/joint_states", 10),
    )
    at_rest = {"name": ["ptu_pan", "ptu_tilt"], "position": [np.radians(-130), 0.0]}

    def feed():
        imu.publish(messages.imu(now(probe, "imu_link_ned"), turn("z", 20), np.zeros(9)))
        for source in sources:
            source.send()

    probe.create_timer(0.2, feed)
    probe.create_timer(1.0, lambda: joints.publish(JointState(header=now(probe), **at_rest)))
    details = probe.listen(DiagnosticArray, "/contact_details", 1)
    contacts = probe.listen(Detection3DArray, "/contacts", 1)
    probe.until(lambda: probe.diagnosis("/fusion")["message"] == "OK")
    details.clear()
    contacts.clear()
    probe.until(lambda: details and contacts)

    got = {values_of(status)["cameras"]: values_of(status) for status in details[-1].status}
    for camera, (bearing_deg, range_m) in wanted.items():
        assert float(got[camera]["bearing_deg"]) == pytest.approx(bearing_deg, abs=0.01), camera
        if range_m:
            assert float(got[camera]["range_m"]) == pytest.approx(range_m, abs=0.3), camera
    assert [got[camera]["range_at_most"] for camera in ("near", "plain")] == ["true", "false"]
    assert [got[camera]["kind"] for camera in ("near", "plain")] == ["unknown", "sail"]
    kinds = [r.hypothesis for found in contacts[-1].detections for r in found.results[1:]]
    assert [(kind.class_id, kind.score) for kind in kinds] == [("sail", 0.7)]

    assert node.stop(signal.SIGTERM) == 0
    last_word = {}
    with plotter, pytest.raises(BlockingIOError):
        while True:
            sentence = pynmea2.parse(plotter.recv(99, socket.MSG_DONTWAIT).decode(), check=True)
            last_word[sentence.target_number] = sentence.status
    assert (min(last_word), set(last_word.values())) == (70, {"L"})
    assert len(last_word) >= 7


@pytest.mark.parametrize(("zoom", "range_m"), [(2, 200), (None, 100)])
def test_tracks_that_outrun_their_zoom_wait_for_it_but_not_for_ever(
    probe, start, tmp_path, zoom, range_m
):
    (rig := tmp_path / "rig.yaml").write_text(
        yaml.safe_dump({"height_m": 10, "sway_deg": 0, "cameras": {"ir": LENS}})
    )
    source = Source(probe, "ir", boat(500, 500))
    source.health = probe.create_publisher(DiagnosticStatus, "/ir/health", LATCHED)
    details = probe.listen(DiagnosticArray, "/contact_details", 100)
    start("fusion", "", {"rig": rig})
    probe.until(lambda: probe.diagnosis("/fusion") and source.detections.get_subscription_count())
    probe.create_timer(0.1, source.send)
    if zoom:
        probe.create_timer(0.5, lambda: source.say(Health(), PictureFormat((1000, 800), zoom=zoom)))
    first = probe.until(lambda: [status for message in details for status in message.status])[0]
    assert float(values_of(first)["range_m"]) == pytest.approx(range_m, abs=0.5)


def test_what_is_not_watched_never_looks_clear(probe, start, tmp_path):
    (rig := tmp_path / "rig.yaml").write_text(
        yaml.safe_dump({"cameras": {"ir": LENS, "vis": LENS}})
    )
    start("fusion", "", {"rig": rig})
    ir = Source(probe, "ir", Boxes.of(), PictureFormat((1000, 800)))
    vis = Source(probe, "vis", Boxes.of())
    alive = [ir, vis]
    probe.create_timer(0.05, lambda: [source.send() for source in alive])
    healths = probe.listen(DiagnosticArray, "/camera_health", LATCHED)
    markers = probe.listen(MarkerArray, "/markers", 1)
    lists = [probe.listen(Detection3DArray, topic) for topic in ("/bearings", "/contacts")]

    def becomes(states, wanted_level, cause):
        def is_so():
            told = [values_of(status)["state"] for status in healths[-1].status] if healths else []
            said = cause in probe.diagnosis("/fusion")["message"]
            return told == states and said and level(probe, "/fusion") == wanted_level

        probe.until(is_so)

    becomes(["seeing", "seeing"], DiagnosticStatus.OK, "OK")
    probe.until(lambda: all(lists))
    ir.say(Health(State.FROZEN, "no change"))
    becomes(["frozen", "seeing"], DiagnosticStatus.ERROR, "ir is frozen: no change")
    ir.say(Health(), PictureFormat((1280, 720)))
    becomes(["uncalibrated", "seeing"], DiagnosticStatus.ERROR, "1280x720")

    alive.remove(vis)
    ir.say(Health(State.BLIND, "fog"), PictureFormat((1000, 800)))
    becomes(["blind", "silent"], DiagnosticStatus.ERROR, "ir is blind: fog")
    probe.pause(0.3)
    for heard in (*lists, markers):
        heard.clear()
    probe.until(lambda: len(markers) > 3)
    assert lists == [[], []]
    assert any("NO WATCH" in marker.text for marker in markers[-1].markers)

    ir.say(Health())
    becomes(["seeing", "silent"], DiagnosticStatus.WARN, "no detections from vis")
    probe.until(lambda: all(lists))
    crowd = Boxes.of([[x, y, 8, 4] for x in range(0, 1000, 50) for y in range(0, 800, 15)])
    flood = serialize_message(messages.detections(messages.header(0, ""), crowd))
    alive.clear()
    for listener in list(probe.subscriptions):  # Reading such crowds would slow the flood.
        if listener.topic_name in ("/markers", "/bearings", "/contacts"):
            probe.destroy_subscription(listener)
    probe.until(
        lambda: "fusion lost" in probe.diagnosis("/fusion")["message"],
        each=lambda: [ir.detections.publish(flood) for _ in range(10)],
    )
    assert int(probe.diagnosis("/fusion")["ir_lost"]) > 0
    becomes(["silent", "silent"], DiagnosticStatus.ERROR, "no detections from ir")


def test_a_head_is_never_flung_and_reaches_its_target_or_says_why_not(probe, start, tmp_path):
    rig = tmp_path / "rig.yaml"
    rig.write_text("head: {max_rate_deg_s: 180}\ncameras: {ir: {on_head: true}}")
    start("pointing", "", {"rig": rig, "enabled": True, "target": 1})
    joints = probe.create_publisher(JointState, "/joint_states", 10)
    bearings = probe.create_publisher(Detection3DArray, "/bearings", 10)
    commands = probe.listen(JointState, "/cmd")
    nowhere = messages.uncertain_pose(messages.pose(), np.zeros(36))
    head = {"pan": 149.0, "target": 150.0, "answers": True}

    def pans():
        return np.degrees([command.position[0] for command in commands])

    def feed():
        head["pan"] = pans()[-1] if commands else head["pan"]
        if head["answers"]:
            position = [np.radians(head["pan"] % 360), 0.0]  # It reports 0 to 360°.
            joints.publish(
                JointState(header=now(probe), name=["ptu_pan", "ptu_tilt"], position=position)
            )
        target = Detection3D(id="1", results=[messages.hypothesis("target", 0.9, nowhere)])
        angle = np.radians(head["target"])
        target.bbox.center = messages.pose(float(np.cos(angle)), float(np.sin(angle)), 0.0)
        bearings.publish(Detection3DArray(header=now(probe), detections=[target]))

    def arrives(pan_deg):
        probe.until(lambda: commands and abs(pans()[-1] - pan_deg) < 0.1)

    def says(text):
        probe.until(lambda: text in probe.diagnosis("/pointing")["message"])

    probe.create_timer(0.02, feed)
    arrives(150)
    head |= {"answers": False, "target": -60.0}
    says("no fresh feedback")
    probe.pause(0.5)
    commands.clear()
    head |= {"answers": True, "pan": -60.0}
    probe.until(lambda: len(commands) > 10)
    assert pans() == pytest.approx(-60, abs=0.1)

    for target in (-140.0, 140.0):
        head["target"] = target
        arrives(target)
    head["target"] = 175.0
    says("cannot reach")
    assert np.abs(pans()).max() <= 150 + 1e-6
    assert max(abs(after - before) for before, after in pairwise(pans())) <= 180 * 0.4


def test_a_fast_imu_does_not_fall_behind_the_frames(probe, start, tmp_path):
    rig = {"imu": {"topic": "/imu", "heading": True}, "cameras": {"ir": LENS}}
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump(rig))
    start("fusion", "", {"rig": tmp_path / "rig.yaml"})
    imu = probe.create_publisher(Imu, "/imu", 100)
    detections = probe.create_publisher(Detection2DArray, "/ir/detections", 10)
    details = probe.listen(DiagnosticArray, "/contact_details", 1)
    stamps_ns = count(10**10, 2 * 10**7)

    def burst():
        """As a busy fusion finds them: a queue of orientations, and a frame as new as the last."""
        headers = [messages.header(next(stamps_ns), "imu") for _ in range(90)]
        for reading in [messages.imu(header, turn("z", 20), np.zeros(9)) for header in headers]:
            imu.publish(reading)
        detections.publish(messages.detections(headers[-1], boat(500)))
        probe.pause(0.4)

    def bearings():
        return [float(values_of(s)["bearing_deg"]) for told in details for s in told.status]

    probe.until(lambda: bearings()[-3:] == pytest.approx([70] * 3), each=burst)
