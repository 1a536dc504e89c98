import os
import signal
import time
import unittest

import pytest
import rclpy
from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription, RegisterEventHandler
from launch.event_handlers import OnProcessStart
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_testing.actions import ReadyToTest
from sensor_msgs.msg import JointState
from std_msgs.msg import Int64
from vision_msgs.msg import Detection2DArray

from seatrack_ros.nodes.base import LATCHED


@pytest.mark.launch_test
def generate_test_description():
    """The simulated rig, which includes track.launch.py."""
    file, started = get_package_share_path("seatrack_ros") / "launch" / "simulate.launch.py", []
    note = RegisterEventHandler(OnProcessStart(on_start=lambda event, _: started.append(event)))
    rig = IncludeLaunchDescription(PythonLaunchDescriptionSource(str(file)))
    return LaunchDescription([note, rig, ReadyToTest()]), {"started": started}


class TestLive(unittest.TestCase):
    def test_the_head_follows_and_a_killed_tracker_is_respawned(self, started):
        rclpy.init()
        self.addCleanup(rclpy.shutdown)
        node, commands, answers = rclpy.create_node("probe"), [], []
        node.create_subscription(JointState, "/simulator/cmd", commands.append, 10)
        node.create_subscription(Detection2DArray, "/ir/detections", answers.append, 10)
        followed = []
        node.create_subscription(Int64, "/followed_contact", followed.append, LATCHED)

        def spin_until(done):
            deadline = time.monotonic() + 90
            while not done() and time.monotonic() < deadline:
                rclpy.spin_once(node, timeout_sec=0.1)
            self.assertTrue(done())

        def trackers():
            return [event for event in started if "tracker" in event.process_name]

        spin_until(lambda: commands and commands[-1].position[0] < -0.2)
        spin_until(lambda: followed and followed[-1].data)
        os.kill(trackers()[0].pid, signal.SIGKILL)
        spin_until(lambda: len(trackers()) == 2)
        answers.clear()
        spin_until(lambda: answers)
