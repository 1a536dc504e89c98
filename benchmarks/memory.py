"""Memory over a long watch, and the cost of recordings ten times as long."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import rclpy
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from benchmarks.context import Context, table
from benchmarks.live import MEMORY, resident_mb
from seatrack_ros.nodes.base import messages
from seatrack_ros.simulation.presets import sea_scene
from tools.local_ros import NodeProcess, keep_ros_on_this_host

_CHECKS = (1000, 10_000, 50_000, 100_000)  # frames


def watch() -> Iterator[list]:
    """The view cuts to another sea every 100 frames, so tracks are born and lost all the time."""
    scenes = [sea_scene(seed, roughness=seed / 5, ir_size=(320, 256)) for seed in range(5)]
    frames = [
        messages.image(messages.header(0, ""), scene.shoot("ir", index).image)
        for scene in scenes
        for index in range(100)
    ]
    tracker, camera, answers = NodeProcess("tracker", "ir", {}), rclpy.create_node("camera"), []
    output = camera.create_publisher(Image, "/ir/image_raw", 3)
    camera.create_subscription(Detection2DArray, "/ir/detections", answers.append, 10, raw=True)
    executor = rclpy.executors.SingleThreadedExecutor()
    executor.add_node(camera)
    for number in range(1, _CHECKS[-1] + 1):
        frame = frames[number % len(frames)]
        frame.header = messages.header(number * 40_000_000, "")
        answers.clear()
        while not answers:
            output.publish(frame)
            executor.spin_once(timeout_sec=1)
        if number in _CHECKS:
            yield [number, *resident_mb(tracker)]
    tracker.stop()
    camera.destroy_node()


def cost(*arguments: str) -> list[float]:
    """Seconds, and the peak of memory in MB."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-m", *arguments], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(arguments)} failed")
    return [time.perf_counter() - start, usage.ru_maxrss / 1024]


def lengths(folder: Path) -> Iterator[list]:
    for frames in (100, 1000):
        bag = str(folder / f"bag{frames}")
        playing = [
            "-p",
            f"source:={bag}",
            "-p",
            "bands:=ir",
            "-p",
            "wait:=false",
            "-p",
            "rate:=1000",
        ]
        commands = {
            "synth": ["seatrack_ros", "synth", "--out", bag, "--frames", str(frames)],
            "track": ["seatrack_ros", "track", bag, "--band", "ir", "--out", f"{bag}.txt"],
            "player": ["seatrack_ros.nodes.player", "--ros-args", *playing],
        }
        for name, command in commands.items():
            yield [name, frames, *cost(*command)]


def run(_: Context) -> None:
    keep_ros_on_this_host()
    with tempfile.TemporaryDirectory() as folder:
        rows = sorted(lengths(Path(folder)))
    table("Longer recordings", ["Program", "Frames", "Seconds", "Peak memory (MB)"], rows)
    rclpy.init()
    table("A band node at 320×256", ["Frames", *MEMORY], watch())
    rclpy.shutdown()
