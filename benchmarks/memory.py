"""A band node's memory over 100,000 frames, replayed in lock step."""

import tempfile
from pathlib import Path

import rclpy
from vision_msgs.msg import Detection2DArray

from benchmarks.context import Context, table
from benchmarks.live import resident_mb
from seatrack_ros.training.scenes.presets import sea_scene
from seatrack_ros.training.synth import write_folders
from tools.local_ros import NodeProcess, keep_ros_on_this_host


def run(_: Context) -> None:
    keep_ros_on_this_host()
    rclpy.init()
    scene, probe, heard = (
        sea_scene(2, targets=2, ir_size=(192, 96)),
        rclpy.create_node("probe"),
        [0],
    )
    scene.lenses.pop("vis")
    probe.create_subscription(
        Detection2DArray, "/ir/detections", lambda _: heard.append(heard.pop() + 1), 100, raw=True
    )

    def at(frames: int) -> list:
        while heard[0] < frames:
            rclpy.spin_once(probe)
        return [frames, resident_mb(tracker)]

    with tempfile.TemporaryDirectory() as folder:
        write_folders(scene, 250, Path(folder, "clip"))
        tracker = NodeProcess("tracker", "ir", {})
        player = NodeProcess(
            "player", "ir", {"source": Path(folder, "clip"), "lock_step": True, "loop": True}
        )
        try:
            table(
                "Memory of a band node, 192×96",
                ["Frames", "MB"],
                map(at, (1000, 10_000, 50_000, 100_000)),
            )
        finally:
            player.stop()
            tracker.stop()
    rclpy.shutdown()
