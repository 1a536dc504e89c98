import json
import tempfile
import unittest
from pathlib import Path

import pytest
from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import ExecuteProcess
from launch_testing.actions import ReadyToTest
from launch_testing.markers import keep_alive

from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.simulation.synth import write_bag


@pytest.mark.launch_test
@keep_alive  # Both launches end by themselves, maybe before they are checked.
def generate_test_description():
    scratch = tempfile.TemporaryDirectory()
    bag, out = Path(scratch.name, "bag"), Path(scratch.name, "out")
    write_bag(sea_scene(2, targets=2, ir_size=(480, 256), vis_size=(640, 288)), 40, bag)
    file = get_package_share_path("seatrack_ros") / "launch" / "replay.launch.py"
    arguments = [f"source:={bag}", f"out:={out}", f"rig:={bag / 'rig.yaml'}"]
    good = ExecuteProcess(cmd=["ros2", "launch", str(file), *arguments], output="screen")
    bad = ExecuteProcess(
        cmd=["ros2", "launch", str(file), "source:=absent", f"out:={out}2"],
        additional_env={"ROS_DOMAIN_ID": "19"},
    )
    context = {"good": good, "bad": bad, "out": out, "scratch": scratch}
    return LaunchDescription([good, bad, ReadyToTest()]), context


class TestReplay(unittest.TestCase):
    def test_it_scores_every_frame_and_exits(self, proc_info, good, out):
        proc_info.assertWaitForShutdown(good, timeout=180)
        self.assertEqual(proc_info[good].returncode, 0)
        scores = {
            n: json.loads((out / n / "scores.json").read_text())["methods"]
            for n in ("ir", "vis", "fused")
        }
        for band in ("ir", "vis"):
            self.assertEqual(scores[band]["tracker"]["frames"], 40)
            self.assertGreater(scores[band]["tracker"]["detection_rate"], 0.5)
        self.assertEqual(scores["fused"]["fused"]["contacts"], 2)

    def test_a_bad_source_fails_the_launch(self, proc_info, bad):
        proc_info.assertWaitForShutdown(bad, timeout=120)
        self.assertNotEqual(proc_info[bad].returncode, 0)
