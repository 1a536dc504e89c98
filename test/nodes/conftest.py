"""Real node processes, and a probe that talks to them over DDS on this host."""

import importlib.util
import platform
import sys

import pytest

from tools.local_ros import NodeProcess

# x86-64 Linux has the ROS wheels, so there a missing rclpy is a failure.
if (sys.platform, platform.machine()) != ("linux", "x86_64") and not importlib.util.find_spec(
    "rclpy"
):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture
def probe():
    import rclpy
    from probe import Probe

    rclpy.init()
    yield (node := Probe())
    node.destroy_node()
    rclpy.shutdown()


@pytest.fixture
def start():
    started = []

    def launch(name, namespace="", parameters=None, *arguments):
        started.append(NodeProcess(name, namespace, parameters or {}, *arguments))
        return started[-1]

    yield launch
    for node in started:
        node.stop()
        print(node.name, node.log)
    assert not any("Traceback" in node.log for node in started)
