"""Real nodes over DDS at 30 Hz."""

import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import rclpy
import yaml
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray, Detection3DArray

from benchmarks.context import Context, table
from benchmarks.speed import SIZES, clip
from seatrack_ros.nodes.base import messages
from seatrack_ros.recordings.messages import stamp_ns
from tools.local_ros import NodeProcess, keep_ros_on_this_host

_WARM_S, _TIMED_S = 6, 15
_LOOP = 17  # frames; a prime, or a tracker that drops every other would see a frozen loop
MEMORY = ["Resident (MB)", "Less DDS's shared segments"]


def resident_mb(node: NodeProcess) -> list[float]:
    lines = Path(f"/proc/{node.process.pid}/status").read_text().splitlines()
    sizes = {line.split()[0]: int(line.split()[1]) / 1024 for line in lines if line.endswith("kB")}
    return [sizes["VmRSS:"], sizes["VmRSS:"] - sizes["RssShmem:"]]


def stream(sizes: list[str], debug: bool, folder: str) -> list[list]:
    """This process is the cameras, so it takes its share of the same cores."""
    bands = {SIZES[size][0]: size for size in sizes}
    cameras = {
        b: {"fov_deg": 30, "width": SIZES[s][1], "height": SIZES[s][2]} for b, s in bands.items()
    }
    Path(folder, "rig.yaml").write_text(yaml.safe_dump({"height_m": 10, "cameras": cameras}))
    trackers = {band: NodeProcess("tracker", band, {"band": band}) for band in bands}
    fusion, probe = (
        NodeProcess("fusion", "", {"rig": f"{folder}/rig.yaml"}),
        rclpy.create_node("cameras"),
    )
    frames = {
        b: [messages.image(messages.header(0, ""), image) for image in clip(s, 10, "calm", _LOOP)]
        for b, s in bands.items()
    }
    outputs, delays = (
        {b: probe.create_publisher(Image, f"/{b}/image_raw", 3) for b in bands},
        defaultdict(dict),
    )
    probe.create_subscription(Detection3DArray, "/bearings", len, 1, raw=True)
    for band in bands:

        def note(message: Detection2DArray, band: str = band) -> None:
            delays[band][stamp_ns(message.header)] = (
                time.time_ns() - stamp_ns(message.header)
            ) / 1e6

        probe.create_subscription(Detection2DArray, f"/{band}/detections", note, 10)
        if debug:
            probe.create_subscription(Image, f"/{band}/debug_image", len, 1, raw=True)
    start, sent = time.monotonic(), defaultdict(list)
    for tick in range(30 * (_WARM_S + _TIMED_S + 1)):
        for band, output in outputs.items():
            frame = frames[band][tick % _LOOP]
            frame.header = messages.header(stamp := time.time_ns(), "")
            output.publish(frame)
            sent[band].append(stamp)
        while (wait_s := start + (tick + 1) / 30 - time.monotonic()) > 0:
            rclpy.spin_once(probe, timeout_sec=wait_s)
    rows = []
    for band, size in bands.items():
        timed = [
            delays[band][stamp] for stamp in sent[band][30 * _WARM_S : -30] if stamp in delays[band]
        ]
        company = "both bands" if len(bands) > 1 else "alone"
        rows.append(
            [
                size,
                company + ", debug on" * debug,
                len(timed) / 30 / _TIMED_S,
                *np.percentile(timed, [50, 99]),
                *resident_mb(trackers[band]),
            ]
        )
    for node in (*trackers.values(), fusion):
        node.stop()
    probe.destroy_node()
    return rows


def run(_: Context) -> None:
    keep_ros_on_this_host()
    rclpy.init()
    both = ["640×512", "1080p"]
    cases = [([size], False) for size in SIZES] + [(both, False), (both, True)]
    with tempfile.TemporaryDirectory() as folder:
        header = ["Size", "With fusion", "Share handled", "Median delay (ms)", "p99", *MEMORY]
        table("Live at 30 Hz", header, (row for case in cases for row in stream(*case, folder)))
    rclpy.shutdown()
