"""Whether the fusion node keeps up with four cameras of 120 targets at 25 Hz."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import rclpy
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.serialization import serialize_message
from vision_msgs.msg import Detection2DArray, Detection3DArray

from benchmarks.context import Context, table
from seatrack_ros.core.boxes import Boxes
from seatrack_ros.nodes.base import messages
from tools.local_ros import NodeProcess, keep_ros_on_this_host

_RATE_HZ = 25
_SECONDS = 10


def crowd() -> Boxes:
    columns, rows = np.mgrid[30:970:40, 430:780:75].reshape(2, -1)[:, :120]
    corners = np.column_stack([columns, rows])
    return Boxes.of(np.hstack([corners, np.tile([16, 8], (120, 1))]), np.arange(120), 0.9)


def crowd_rig(apart_deg: float) -> dict:
    lens = {"fov_deg": 53, "width": 1000, "height": 800}
    cameras = {f"cam{k}": lens | {"yaw_deg": k * apart_deg} for k in range(4)}
    return {"height_m": 10, "sway_deg": 0, "cameras": cameras}


def _processor_s(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(rig: Path, apart_deg: float) -> list:
    rig.write_text(yaml.safe_dump(document := crowd_rig(apart_deg)))
    message = messages.detections(messages.header(0, ""), crowd())
    frames = []
    for index in range(_SECONDS * _RATE_HZ):
        message.header = messages.header(round((100 + index / _RATE_HZ) * 1e9), "")
        frames.append(serialize_message(message))
    probe = rclpy.create_node("crowd")
    fusion = NodeProcess("fusion", "", {"rig": rig})
    try:
        senders = [
            probe.create_publisher(Detection2DArray, f"/{name}/detections", 100)
            for name in document["cameras"]
        ]
        lists: list[bytes] = []
        reports: list[DiagnosticArray] = []
        probe.create_subscription(Detection3DArray, "/contacts", lists.append, 10, raw=True)
        probe.create_subscription(DiagnosticArray, "/diagnostics", reports.append, 10)

        def spin_until(moment: float) -> None:
            while (left_s := moment - time.monotonic()) > 0:
                rclpy.spin_once(probe, timeout_sec=left_s)

        while not (reports and all(sender.get_subscription_count() for sender in senders)):
            spin_until(time.monotonic() + 0.2)
        start_s, before_s = time.monotonic(), _processor_s(fusion.process.pid)
        for index, frame in enumerate(frames, 1):
            for sender in senders:
                sender.publish(frame)
            spin_until(start_s + index / _RATE_HZ)
        share = (_processor_s(fusion.process.pid) - before_s) / _SECONDS
        spin_until(time.monotonic() + 1.5)
        lost = sum(int(v.value) for v in reports[-1].status[0].values if v.key.endswith("_lost"))
        return [len(frames) * len(senders), lost, share, len(lists) / _SECONDS]
    finally:
        fusion.stop()
        probe.destroy_node()


def run(_: Context) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # The node inherits it.
    keep_ros_on_this_host()
    rclpy.init()
    header = ["Cameras", "Messages", "Lost", "Share of a core", "`contacts` a second"]
    with tempfile.TemporaryDirectory() as scratch:
        ways = {"All look one way": 0, "Each its own way": 90}
        rows = ([name, *measure(Path(scratch, "rig.yaml"), ways[name])] for name in ways)
        table("Four cameras of 120 targets at 25 Hz", header, rows)
    rclpy.shutdown()
    os.sched_setaffinity(0, cores)
