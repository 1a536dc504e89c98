"""A subscription whose quality of service follows what the topic's publishers offer."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile

from seatrack_ros.nodes.base import WALL_CLOCK

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks

__all__ = ["MatchingSubscription", "SubscriptionEventCallbacks"]
_LOOK_EVERY_S = 0.25
Choice = Callable[[list[QoSProfile]], QoSProfile]


class MatchingSubscription:
    """One fixed choice would miss some publishers, and two at once make DDS warn on both sides."""

    def __init__(
        self,
        node: Node,
        kind: Any,
        topic: str,
        callback: Callable[[Any], None],
        choose: Choice,
        **options: Any,
    ) -> None:
        """`choose` gives one of some constant profiles, for none or more that are on offer."""
        self._node = node
        self._choose = choose
        self._subscribe = lambda qos: node.create_subscription(
            kind, topic, callback, qos, **options
        )
        self._qos = choose([])
        self._subscription = self._subscribe(self._qos)
        node.create_timer(_LOOK_EVERY_S, self._match, clock=WALL_CLOCK)

    def _match(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._subscription.topic_name)
        qos = self._choose([publisher.qos_profile for publisher in publishers])
        if publishers and qos is not self._qos:
            self._node.destroy_subscription(self._subscription)
            self._qos = qos
            self._subscription = self._subscribe(qos)
