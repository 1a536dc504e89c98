import json
import socket
from pathlib import Path

import numpy as np
import pynmea2
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped
from probe import values_of
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray, Detection3DArray
from visualization_msgs.msg import Marker, MarkerArray

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.nodes.base import messages
from seatrack_ros.nodes.rig_feed import SENT_ONCE
from seatrack_ros.recordings.messages import read_detections, stamp_s
from seatrack_ros.recordings.sources import open_source
from tools.demo import run_nodes

CONFIG = Path(__file__).parents[2] / "config"


def scores(folder):
    return json.loads((folder / "scores.json").read_text())["methods"]


def replay(start, seatrack, folder, source, band, method, **evaluating):
    """The figures through the nodes, and through the command."""
    start("tracker", band, {"band": band, "method": method})
    evaluator = start("evaluator", band, {"out": folder / "node", **evaluating})
    player = start("player", band, {"source": source, "lock_step": True, "evaluators": 1})
    assert (player.process.wait(300), evaluator.process.wait(60)) == (0, 0)
    seatrack("evaluate", source, "--band", band, "--method", method, "--out", folder / "command")
    return scores(folder / "node")["tracker"], scores(folder / "command")[method]


@pytest.mark.parametrize("method", ["guided", "paper"])
def test_the_nodes_and_the_command_give_the_same_figures(start, seatrack, bag, tmp_path, method):
    live, offline = replay(start, seatrack, tmp_path, bag, "ir", method)
    assert live == offline
    assert live["frames"] == 50 and live["covered"] > 0.5


def test_the_evaluator_runs_a_follower_with_restarts(start, seatrack, bag, tmp_path):
    replay(start, seatrack, tmp_path, bag, "ir", "guided", follower="filter")
    seatrack("evaluate", bag, "--band", "ir", "--follower", "filter", "--out", tmp_path / "command")
    live, offline = (scores(tmp_path / name)["filter"] for name in ("node", "command"))
    assert live == pytest.approx(offline, abs=0.001)
    assert live["accuracy"] > 0.5 and live["failures"] == 0


def test_real_footage_with_a_label_file(start, seatrack, footage, tmp_path):
    source = footage / "ir/mardct_ir3"
    live, offline = replay(
        start, seatrack, tmp_path, source, "ir", "guided", labels=source / "gt.txt"
    )
    assert live == offline
    assert live["frames"] == 170 and live["AP"] > 0.3


def test_the_demos_nodes_fuse_contacts_and_film_them(probe, bag, tmp_path):
    run_nodes(bag, tmp_path)
    assert scores(tmp_path / "fused")["fused"]["contacts"] == 2
    assert scores(tmp_path / "fused")["fused"]["bearing_rms_deg"] < 0.3
    assert scores(tmp_path / "vis")["tracker"]["detection_rate"] > 0.5
    assert open_source(tmp_path / "fused/annotated.mp4").count >= 45
    assert "data:image/jpeg" in (tmp_path / "fused/report.html").read_text()


def test_a_looping_replay_outlives_killed_nodes_and_reuses_no_id(probe, start, bag):
    plotter = socket.socket(type=socket.SOCK_DGRAM)
    plotter.bind(("127.0.0.1", 0))
    plotter.settimeout(60)
    fusing = {"rig": bag / "rig.yaml", "nmea.address": f"127.0.0.1:{plotter.getsockname()[1]}"}
    recipes = [
        ("tracker", "ir"),
        ("fusion", "", fusing),
        ("player", "", {"source": bag, "bands": "ir", "loop": True}),
    ]
    nodes = [start(*recipe) for recipe in recipes]
    tracks, contacts = (
        probe.listen(Detection2DArray, "/ir/detections"),
        probe.listen(Detection3DArray, "/contacts"),
    )
    clock, markers = probe.listen(Clock, "/clock"), probe.listen(MarkerArray, "/markers")
    details, frames = (
        probe.listen(DiagnosticArray, "/contact_details"),
        probe.listen(TFMessage, "/tf_static", SENT_ONCE),
    )

    def ids(heard):
        return {detection.id for message in heard for detection in message.detections}

    for index, heard in ((0, tracks), (1, contacts), (2, tracks)):
        probe.until(lambda heard=heard: ids(heard))
        nodes[index].process.kill()
        probe.pause(1.5)
        before = ids(heard)
        heard.clear()
        nodes[index] = start(*recipes[index])
        after = probe.until(lambda heard=heard: ids(heard))
        assert recipes[index][0] == "player" or not before & after
    with plotter:
        sentences = iter(lambda: pynmea2.parse(plotter.recv(99).decode(), check=True), None)
        assert float(next(s for s in sentences if s.sentence_type == "TTM").distance) > 0
    assert np.diff([tick.clock.sec for tick in clock]).min() < 0
    assert "no detections from vis" in probe.until(lambda: probe.diagnosis("/fusion")["message"])
    # The player has only just started, and its first frame can outrun its first IMU message.
    probe.until(lambda: clock[-1].clock.sec == 2)
    values = values_of([status for message in details for status in message.status][-1])
    assert values["bearing_reference"] == "true" and abs(float(values["bearing_deg"]) - 90) < 15

    rviz = yaml.safe_load((CONFIG / "seatrack.rviz").read_text())["Visualization Manager"]
    clear, *shapes = next(
        m for m in markers if any(shape.ns == "ranges" for shape in m.markers)
    ).markers
    frame = rviz["Global Options"]["Fixed Frame"]
    eye = rviz["Views"]["Current"]["Target Frame"]
    children = {link.child_frame_id for message in frames for link in message.transforms}
    assert (clear.action, children) == (Marker.DELETEALL, {frame, eye, "ir_optical", "vis_optical"})
    assert all(shape.lifetime.sec and shape.header.frame_id == frame for shape in shapes)
    assert [d["Topic"]["Value"] for d in rviz["Displays"]] == [
        "/ir/crew_image",
        "/vis/crew_image",
        "/markers",
    ]


def test_the_evaluator_follows_any_player_and_publishes_running_figures(probe, start, tmp_path):
    evaluator, metrics = (
        start("evaluator", "ir", {"out": tmp_path}),
        probe.listen(DiagnosticArray, "/ir/metrics"),
    )
    images, found, truth = (
        probe.create_publisher(kind, f"/ir/{name}", 100)
        for kind, name in (
            (Image, "image_raw"),
            (Detection2DArray, "detections"),
            (Detection2DArray, "ground_truth"),
        )
    )
    probe.until(lambda: metrics and all(p.get_subscription_count() for p in (images, found, truth)))
    for second in range(1, 11):
        header, box = messages.header(second * 10**9, ""), Boxes.of([1, 1, 4, 4], 1)
        images.publish(messages.image(header, np.zeros((8, 8), np.uint8)))
        truth.publish(messages.detections(header, box))
        if second % 2 == 0:  # A slow tracker answers every other frame.
            found.publish(messages.detections(header, box))
    probe.until(
        lambda: any(pair.key == "M4" and pair.value == "1" for pair in metrics[-1].status[0].values)
    )
    probe.pause(0.5)
    assert evaluator.stop() == 0
    assert scores(tmp_path)["tracker"]["detection_rate"] == 0.5


def test_the_player_names_a_bad_source_and_a_missing_tracker(start, bag):
    for given, cause in (
        ({"source": "absent"}, "absent does not exist"),
        ({"source": bag, "patience_s": 0.5}, "/ir/image_raw"),
    ):
        player = start("player", "ir", given)
        assert player.process.wait(60) == 1
        assert cause in player.log


@pytest.mark.parametrize("command", ["joint_state", "ros2_control"])
def test_the_head_is_still_until_enabled_and_then_follows(probe, start, command):
    rig = {"rig": CONFIG / "rig_simulated.yaml"}
    start(
        "simulator",
        "",
        rig | {"target_deg_s": 2},
        *(["-r", "cmd:=unused"] if command == "ros2_control" else []),
    )
    start("tracker", "ir", {"input.rig": rig["rig"]})
    start("fusion", "", rig)
    start("pointing", "", rig | {"command": command})
    commands = probe.listen(JointState if command == "joint_state" else Float64MultiArray, "/cmd")
    bearings, truth = (
        probe.listen(Detection3DArray, "/bearings"),
        probe.listen(Detection2DArray, "/ir/ground_truth"),
    )
    clicks = probe.create_publisher(PointStamped, "/clicked_point", 1)
    probe.until(
        lambda: bearings and bearings[-1].detections and probe.diagnosis("/pointing")["message"]
    )
    click = PointStamped(header=messages.header(0, "seatrack_plan"))
    click.point.x, click.point.y = 100.0, 2.0
    probe.until(
        lambda: "contact" in probe.diagnosis("/pointing"), each=lambda: clicks.publish(click)
    )
    assert not commands
    assert probe.call(SetBool, "/pointing/enable", data=True).success
    if command == "ros2_control":
        probe.until(lambda: len(commands) > 30)
        assert np.degrees(commands[-1].data) == pytest.approx([1.2, -0.85], abs=0.2)
        return
    probe.until(lambda: commands and commands[-1].position[0] < -np.radians(10))
    settled = [
        read_detections(m)[0].xywh
        for m in truth
        if stamp_s(m.header) > stamp_s(commands[0].header) + 2
    ]
    # Slower and far looser than the benchmark, as a busy test machine adds delay of its own.
    assert np.median([abs(box[0, 0] + box[0, 2] / 2 - 160) for box in settled]) < 32
