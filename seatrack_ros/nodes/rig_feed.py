"""Subscriptions that keep a RigState up to date."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo

from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.geometry.state import RigState
from seatrack_ros.nodes.base import message_class
from seatrack_ros.nodes.matching import MatchingSubscription
from seatrack_ros.recordings.messages import JOINT_STATE
from seatrack_ros.recordings.rig_messages import TF_STATIC, add_camera_info, sensor_topics

_DEPTH = 100
# Best effort hears every publisher, and these messages are too small to be lost for their size.
SMALL_SENSOR = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
SENT_ONCE = QoSProfile(depth=_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_SENT_ONCE_UNRELIABLY = QoSProfile(
    depth=_DEPTH,
    durability=DurabilityPolicy.TRANSIENT_LOCAL,
    reliability=ReliabilityPolicy.BEST_EFFORT,
)


def fed_state(node: Node, rig: Rig, info_topics: dict[str, str]) -> RigState:
    """`info_topics` gives the CameraInfo topic of each camera that matters to the node."""
    state = RigState(rig)

    def into(add: Callable[..., None], *camera: str) -> Callable[[Any], None]:
        return lambda message: add(state, *camera, message, ros_time_s(node))

    for camera, topic in info_topics.items():
        MatchingSubscription(node, CameraInfo, topic, into(add_camera_info, camera), _info_qos)
    for name, kind, add in sensor_topics(rig):
        if info_topics or kind == JOINT_STATE:
            qos = SENT_ONCE if name == TF_STATIC else SMALL_SENSOR
            _subscribe_draining(node, message_class(kind), name, into(add), qos)
    return state


def ros_time_s(node: Node) -> float:
    return node.get_clock().now().nanoseconds / NANOSECONDS


def _subscribe_draining(
    node: Node, kind: Any, topic: str, callback: Callable[[Any], None], qos: QoSProfile
) -> None:
    """An executor takes one message a topic in turn, so a fast sensor would lag behind frames."""

    def drain(message: Any) -> None:
        callback(message)
        for _ in range(_DEPTH):
            with subscription.handle:
                taken = subscription.handle.take_message(kind, False)
            if taken is None:
                return
            callback(taken[0])

    subscription = node.create_subscription(kind, topic, drain, qos)


def _info_qos(offered: list[QoSProfile]) -> QoSProfile:
    if not offered or any(qos.durability != DurabilityPolicy.TRANSIENT_LOCAL for qos in offered):
        return SMALL_SENSOR
    is_reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offered)
    return SENT_ONCE if is_reliable else _SENT_ONCE_UNRELIABLY
