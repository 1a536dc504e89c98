"""Subscriptions that keep a RigState up to date."""

from functools import partial

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Imu, JointState

from seatrack_ros.geometry.rig import Rig
from seatrack_ros.geometry.state import RigState

# Best effort hears every publisher, and these messages are too small to be lost for their size.
SMALL_SENSOR = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)


def fed_state(node: Node, rig: Rig, info_topics: dict[str, str]) -> RigState:
    """`info_topics` gives the CameraInfo topic of each camera that matters to the node."""
    state = RigState(rig)
    for camera, topic in info_topics.items():
        node.create_subscription(
            CameraInfo, topic, partial(state.add_camera_info, camera), SMALL_SENSOR
        )
    if rig.joint_names:
        node.create_subscription(
            JointState, rig.vessel.head.topic, state.add_joint_state, SMALL_SENSOR
        )
    if rig.vessel.imu.topic and info_topics:
        node.create_subscription(Imu, rig.vessel.imu.topic, state.add_imu, SMALL_SENSOR)
    return state
