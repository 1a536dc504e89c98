import os
import signal
import socket
import tempfile
import time
import unittest
import urllib.request
from pathlib import Path

import pytest
import rclpy
import yaml
from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import ExecuteProcess
from launch_testing.actions import ReadyToTest
from launch_testing.markers import keep_alive

from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.simulation.synth import write_bag

CAMERAS = {
    "bow": {"topic": "/axis/image_raw"},
    "ir_aft": {},
    "mast": {"source": "/dev/video99", "latency_s": 0.1},
}


def launched(name, *arguments, **options):
    file = get_package_share_path("seatrack_ros") / "launch" / f"{name}.launch.py"
    command = ["ros2", "launch", "--noninteractive", str(file), *arguments]
    return ExecuteProcess(cmd=command, output="screen", **options)


@pytest.mark.launch_test
@keep_alive
def generate_test_description():
    scratch = tempfile.TemporaryDirectory()
    rig, page, bag = (Path(scratch.name, name) for name in ("rig.yaml", "page.yaml", "bag"))
    rig.write_text(yaml.safe_dump({"cameras": CAMERAS}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    page.write_text(yaml.safe_dump({"/**": {"ros__parameters": {"port": port}}}))
    write_bag(sea_scene(2, targets=1, ir_size=(320, 256), vis_size=(320, 256)), 5, bag)
    live = launched("track", f"rig:={rig}")
    watched = launched(
        "replay",
        *(
            f"source:={bag}",
            "bands:=ir",
            "score:=false",
            "lookout:=true",
            f"lookout_config:={page}",
        ),
        additional_env={"ROS_DOMAIN_ID": "18"},
    )
    context = {"watched": watched, "port": port, "scratch": scratch}
    return LaunchDescription([live, watched, ReadyToTest()]), context


class TestCameras(unittest.TestCase):
    def test_each_camera_of_the_rig_gets_its_nodes_and_no_page_is_served(self):
        rclpy.init()
        self.addCleanup(rclpy.shutdown)
        node = rclpy.create_node("probe")
        wanted = {("tracker", f"/{name}") for name in CAMERAS}
        wanted |= {("player", "/mast"), ("fusion", "/"), ("probe", "/")}
        deadline = time.monotonic() + 90

        def is_up():
            nodes = set(node.get_node_names_and_namespaces())
            has_source = node.count_publishers("/mast/image_raw")
            return nodes == wanted and has_source and node.count_subscribers("/axis/image_raw")

        while not is_up() and time.monotonic() < deadline:
            rclpy.spin_once(node, timeout_sec=0.2)
        self.assertTrue(is_up(), node.get_node_names_and_namespaces())

    def test_a_replay_with_a_viewer_outlasts_its_recording(
        self, proc_output, proc_info, watched, port
    ):
        proc_output.assertWaitFor(
            "process has finished cleanly", watched, timeout=120, stream="stdout"
        )
        self.assertFalse(proc_output.waitFor("sending signal", watched, timeout=3, stream="stdout"))
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/", timeout=30) as page:
            self.assertEqual(page.status, 200)
        os.kill(watched.process_details["pid"], signal.SIGINT)
        proc_info.assertWaitForShutdown(watched, timeout=60)
        self.assertEqual(proc_info[watched].returncode, 0)
