"""Real nodes over DDS, fed in real time."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
import yaml
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray, Detection3DArray

from benchmarks.context import Context, milliseconds, table
from benchmarks.speed import SIZES, clip
from benchmarks.viewer import Viewer, page_address
from seatrack_ros.core.boxes import Array
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.nodes.base import messages
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.messages import stamp_ns
from seatrack_ros.settings import band_settings
from tools.local_ros import NodeProcess, keep_ros_on_this_host

_WARM_S = 3  # for tracks to be confirmed
_TIMED_S = 12
_LAST_S = 0.5  # for the last timed frames to be answered
_OFFLINE_S = 2  # of frames, timed with no node
_PATIENCE_S = 60
_TARGETS = 10
_LOOP = 17  # frames; a prime, or a tracker that drops every other would see a frozen loop
_FOV_DEG = 30
MEMORY = ["Resident (MB)", "Less DDS's shared segments"]


@dataclass(frozen=True)
class Case:
    name: str
    sizes: dict[str, str]  # by camera
    rate_hz: int = 30
    debug: bool = False
    page: bool = False
    values: dict[str, Any] = field(default_factory=dict)  # the trackers' parameters


_BOTH = {"ir": "640×512", "vis": "1080p"}
CASES = [
    *(Case("alone", {band: size}) for size, (band, *_) in SIZES.items()),
    Case("both bands", _BOTH),
    Case("both bands, debug on", _BOTH, debug=True),
    Case(
        "four at 15 Hz, page on", _BOTH | {"ir_aft": "640×512", "vis_aft": "1080p"}, 15, page=True
    ),
]


def resident_mb(node: NodeProcess) -> list[float]:
    lines = Path(f"/proc/{node.process.pid}/status").read_text().splitlines()
    sizes = {line.split()[0]: int(line.split()[1]) / 1024 for line in lines if line.endswith("kB")}
    return [sizes["VmRSS:"], sizes["VmRSS:"] - sizes["RssShmem:"]]


@cache
def _pictures(size: str) -> list[Array]:
    return clip(size, _TARGETS, "calm", _LOOP)


@cache
def _tracking_ms(size: str, rate_hz: int) -> float:
    """The median for the same frames through Python, on an idle machine."""
    pipeline = Pipeline(band_settings(SIZES[size][0]))
    stamps = count(NANOSECONDS, NANOSECONDS // rate_hz)
    images = islice(cycle(_pictures(size)), (_WARM_S + _OFFLINE_S) * rate_hz)
    times = milliseconds(lambda image: pipeline.track(image, next(stamps)), images)
    return float(np.median(times[_WARM_S * rate_hz :]))


class Cameras:
    """This process films, so it takes its share of the same cores. All cameras fire together."""

    def __init__(self, case: Case) -> None:
        self.node = rclpy.create_node("cameras")
        self.timed: dict[str, list[int]] = defaultdict(list)  # stamps, by camera
        self.delays_ms: dict[str, dict[int, float]] = defaultdict(dict)  # by camera and stamp
        self._case = case
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self.node)
        self._outputs = {}
        self._frames = {}
        self.node.create_subscription(Detection3DArray, "/bearings", len, 1, raw=True)
        for name, size in case.sizes.items():
            self._outputs[name] = self.node.create_publisher(Image, f"/{name}/image_raw", 3)
            self._frames[name] = [
                messages.image(messages.header(0, ""), p) for p in _pictures(size)
            ]
            note = partial(self._note, name)
            self.node.create_subscription(Detection2DArray, f"/{name}/detections", note, 10)
            if case.debug:
                self.node.create_subscription(Image, f"/{name}/debug_image", len, 1, raw=True)

    def are_heard(self) -> bool:
        has_trackers = all(output.get_subscription_count() for output in self._outputs.values())
        return has_trackers and self.node.count_publishers("/bearings") > 0

    def film(self) -> None:
        start, rate_hz = time.monotonic(), self._case.rate_hz
        for tick in range(int(rate_hz * (_WARM_S + _TIMED_S + _LAST_S))):
            for name, output in self._outputs.items():
                frame = self._frames[name][tick % _LOOP]
                frame.header = messages.header(stamp := time.time_ns(), "")
                output.publish(frame)
                if _WARM_S <= tick / rate_hz < _WARM_S + _TIMED_S:
                    self.timed[name].append(stamp)
            self._spinner.spin_once(0)
            while (wait_s := start + (tick + 1) / rate_hz - time.monotonic()) > 0:
                self._spinner.spin_once(wait_s)

    def _note(self, name: str, message: Any) -> None:
        stamp = stamp_ns(message.header)
        self.delays_ms[name][stamp] = (time.time_ns() - stamp) / 1e6


def _until(done: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + _PATIENCE_S
    while not (result := done()):
        if time.monotonic() > deadline:
            raise SystemExit("the nodes did not start")
        time.sleep(0.1)
    return result


def _write_rig(case: Case, path: Path) -> None:
    cameras = {
        name: {"fov_deg": _FOV_DEG, "yaw_deg": 180 * name.endswith("_aft")}
        | dict(zip(("width", "height"), SIZES[size][1:], strict=True))
        for name, size in case.sizes.items()
    }
    path.write_text(yaml.safe_dump({"height_m": 10, "cameras": cameras}))


def stream(case: Case, rig: Path) -> Iterator[list]:
    _write_rig(case, rig)
    tracking_ms = {name: _tracking_ms(size, case.rate_hz) for name, size in case.sizes.items()}
    with ExitStack() as stack:

        def start(*arguments: Any) -> NodeProcess:
            stack.callback((node := NodeProcess(*arguments)).stop)
            return node

        trackers = {
            name: start("tracker", name, {"band": SIZES[size][0], **case.values})
            for name, size in case.sizes.items()
        }
        start("fusion", "", {"rig": rig})
        viewer = None
        if case.page:
            lookout = start("lookout", "", {"rig": rig, "port": 0})
            viewer = Viewer(_until(partial(page_address, lookout)), list(case.sizes))
        cameras = Cameras(case)
        stack.callback(cameras.node.destroy_node)
        _until(cameras.are_heard)
        cameras.film()
        for name, size in case.sizes.items():
            timed = cameras.timed[name]
            delays = _of(timed, cameras.delays_ms[name])
            median, worst = _median_and_p99(delays)
            behind = _of(timed, viewer.behind_ms[name]) if viewer else []
            yield [
                size,
                case.name,
                f"{len(delays) / len(timed):.1%}",
                median,
                worst,
                tracking_ms[name],
                median and median - tracking_ms[name],
                *_median_and_p99(behind),
                *resident_mb(trackers[name]),
            ]


def _of(stamps: list[int], by_stamp: dict[int, float]) -> list[float]:
    return [by_stamp[stamp] for stamp in stamps if stamp in by_stamp]


def _median_and_p99(values: list[float]) -> list[Any]:
    return np.percentile(values, [50, 99]).tolist() if values else [None, None]


def run(_: Context) -> None:
    keep_ros_on_this_host()
    rclpy.init()
    header = ["Size", "With fusion", "Handled", "Median delay (ms)", "p99", "Tracking (ms)"]
    header += ["Delay over it", "Page behind (ms)", "p99", *MEMORY]
    with tempfile.TemporaryDirectory() as folder:
        rig = Path(folder, "rig.yaml")
        table("Live", header, (row for case in CASES for row in stream(case, rig)))
    rclpy.shutdown()
