"""An encounter through the fusion node, with AIS, a plotter and a planner listening."""

import socket

import numpy as np
import pynmea2
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from encounters import UNDER_WAY, ais_bytes, box_of, place_of
from nav_msgs.msg import Odometry
from probe import values_of
from rigs import LENS, turn
from sensor_msgs.msg import Imu, LaserScan, NavSatFix, PointCloud2
from std_msgs.msg import String
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.nodes.base import LATCHED, messages

BOW_BACK = np.exp(-1j * np.radians(18))  # The bow points 18 degrees east of its way.
NAME = "<B>A,B*$!"


def bound_socket():
    bound = socket.socket(type=socket.SOCK_DGRAM)
    bound.bind(("127.0.0.1", 0))
    return bound, f"127.0.0.1:{bound.getsockname()[1]}"


def test_a_crossing_boat_is_alarmed_and_a_ship_is_named(probe, start, tmp_path):
    rig = {"height_m": 10, "cameras": {"ir": LENS | {"link": "eye_link"}}, **UNDER_WAY}
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump(rig))
    plotter, plotter_address = bound_socket()
    spare, ais_address = bound_socket()
    ais_port = spare.getsockname()
    given = {"rig": tmp_path / "rig.yaml", "ais.address": ais_address}
    refused = start("fusion", "second", given)
    assert refused.process.wait(60) == 1 and "cannot listen" in refused.log
    spare.close()
    start("fusion", "", given | {"nmea.address": plotter_address})
    mounting = messages.transform(messages.header(0, "base_link"), "eye_link", turn("z", 0))
    probe.create_publisher(TFMessage, "/tf_static", LATCHED).publish(
        TFMessage(transforms=[mounting])
    )
    kinds = {"/imu": Imu, "/fix": NavSatFix, "/ir/detections": Detection2DArray}
    imu, fixes, tracks = (probe.create_publisher(kind, name, 10) for name, kind in kinds.items())
    details = probe.listen(DiagnosticArray, "/contact_details")
    alarms = probe.listen(DiagnosticArray, "/alarms", LATCHED)
    sectors = probe.listen(DiagnosticArray, "/watched_sectors")
    clouds = probe.listen(PointCloud2, "/obstacles")
    scans = probe.listen(LaserScan, "/clear_water")
    states = probe.listen(Odometry, "/contact_odometry")
    links = probe.listen(TFMessage, "/tf")
    probe.until(lambda: all(sender.get_subscription_count() for sender in (imu, fixes, tracks)))
    probe.until(lambda: alarms and sectors)

    ship = 1500 + 0j
    steps = iter(range(1000))

    def step():
        """Own ship makes 4 m/s north, and the boat 3 m/s west, to meet at 100 s."""
        time_s = next(steps) / 5
        header = messages.header(round((1000 + time_s) * 1e9), "")
        imu.publish(messages.imu(header, turn("z", 72), np.zeros(9)))
        fixes.publish(messages.fix(header, *vars(place_of(4 * time_s + 0j)).values()))
        boat = box_of((400 + 300j) * (1 - time_s / 100) * BOW_BACK)
        boxes = Boxes.join([boat, box_of((ship - 4 * time_s) * BOW_BACK, 2, (60, 15))])
        probe.pause(0.02)
        tracks.publish(messages.detections(header, boxes))
        probe.until(lambda: details and details[-1].header.stamp == header.stamp)
        return time_s

    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        for data in (b"\xff\x00!AIVDM,9,9", bytes(60_000), ais_bytes(2570001, ship, name=NAME)):
            receiver.sendto(data, ais_port)
    while step() < 14:
        pass
    for heard in (clouds, scans, states):
        heard.clear()
    while not (clouds and scans and len(states) > 1):
        step()
    time_s = step()

    boat, named = map(values_of, details[-1].status)
    figures = [float(boat[key]) for key in ("tcpa_s", "speed_m_s", "course_deg")]
    assert figures == pytest.approx([100 - time_s, 3, 270], rel=0.05)
    assert (float(boat["cpa_m"]) < 5, boat["mmsi"], boat["ais"]) == (True, "unknown", "none")
    assert float(boat["latitude_deg"]) == pytest.approx(0.003617, abs=3e-5)
    assert (named["mmsi"], named["name"], named["alarms"]) == ("002570001", NAME, "")
    assert float(named["range_m"]) == pytest.approx(abs(ship - 4 * time_s), abs=3)
    assert float(values_of(sectors[-1].status[0])["sweep_deg"]) == pytest.approx(53.13, abs=0.01)

    points = np.frombuffer(clouds[-1].data, "<f4").reshape(-1, 3)
    assert points.mean(axis=0) == pytest.approx([385, -120, -10], abs=30)
    assert np.isfinite(scans[-1].ranges).mean() == pytest.approx(53.13 / 360, abs=0.001)
    state = next(s for s in states[::-1] if s.child_frame_id.endswith(details[-1].status[0].name))
    where, moving = state.pose.pose.position, state.twist.twist.linear
    assert (where.x, where.y) == pytest.approx((300 - 3 * time_s, 400), abs=12)
    assert (moving.x, moving.y) == pytest.approx((-3, 0), abs=0.15)
    assert links[-1].transforms[0].child_frame_id == state.header.frame_id
    assert links[-1].transforms[0].transform.translation.x == pytest.approx(-60, abs=15)

    def levels():
        return {status.name.split("/")[0]: status.level for status in alarms[-1].status}

    assert levels()["cpa"] == DiagnosticStatus.ERROR
    one = probe.create_publisher(String, "/acknowledge", 1)
    name = String(data=f"cpa/{details[-1].status[0].name}")
    probe.until(lambda: levels()["cpa"] == DiagnosticStatus.WARN, each=lambda: one.publish(name))
    probe.until(lambda: levels().get("blind") == DiagnosticStatus.ERROR)
    clouds.clear()
    assert probe.call(Trigger, "/fusion/acknowledge").success
    probe.until(lambda: levels() == dict.fromkeys(("cpa", "blind"), DiagnosticStatus.WARN))
    assert clouds == []

    sent = set()
    with plotter, pytest.raises(BlockingIOError):
        while True:
            line = plotter.recv(99, socket.MSG_DONTWAIT).decode()
            sent.add(pynmea2.parse(line, check=True).sentence_type)
    assert sent == {"TTM", "TLL"}
