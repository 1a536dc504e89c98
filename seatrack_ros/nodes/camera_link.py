"""A subscription to a camera that matches its publisher's transport and reliability."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from seatrack_ros.core.errors import BadFrame
from seatrack_ros.nodes.base import WALL_CLOCK, message_class
from seatrack_ros.recordings.messages import COMPRESSED_IMAGE, IMAGE, OUR_PICTURES
from seatrack_ros.settings import InputSettings

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks

_QUIET_S = 3.0
Unpack = Callable[[], Any]


class CameraLink:
    """Hands on each frame still serialised, so that one which is dropped costs nothing more."""

    def __init__(
        self,
        node: Node,
        topic: str,
        on_frame: Callable[[Unpack], None],
        settings: InputSettings,
        depth: int,
    ) -> None:
        self.topic, self.settings = node.resolve_topic_name(topic), settings
        self.lost = 0  # in transport
        self._node, self._on_frame, self._depth = node, on_frame, depth
        self._subscription: Any = None
        self._choice: tuple[str, str, bool] | None = None
        self._heard_at = time.monotonic()
        self._match()
        node.create_timer(0.2, self._match, clock=WALL_CLOCK)

    @property
    def publishers(self) -> list[str]:
        """The nodes that publish the chosen topic, a name for each publisher."""
        found = self._node.get_publishers_info_by_topic(self._subscription.topic_name)
        return sorted(f"{p.node_namespace.rstrip('/')}/{p.node_name}" for p in found)

    def problem(self) -> str:
        if time.monotonic() - self._heard_at < _QUIET_S:
            return ""
        if self._choice and self._node.count_publishers(self._choice[0]):
            return f"no frames on {self._choice[0]}, though it has a publisher"
        present = [
            name
            for name, kinds in self._node.get_topic_names_and_types()
            if {IMAGE, COMPRESSED_IMAGE} & set(kinds) and self._node.count_publishers(name)
            if not name.endswith(OUR_PICTURES)
        ]
        return f"no frames on {self.topic}; image topics present: {', '.join(present) or 'none'}"

    def _match(self) -> None:
        compressed = self.topic.removesuffix("/compressed") + "/compressed"
        names = {"auto": [self.topic, compressed], "raw": [self.topic], "compressed": [compressed]}
        candidates = names[self.settings.transport]
        topic, reliable = candidates[0], True
        kind = COMPRESSED_IMAGE if topic == compressed else IMAGE
        for name in candidates:
            found = self._node.get_publishers_info_by_topic(name)
            if found := [p for p in found if p.topic_type in (IMAGE, COMPRESSED_IMAGE)]:
                topic, kind = name, found[0].topic_type
                reliable = all(
                    p.qos_profile.reliability == ReliabilityPolicy.RELIABLE for p in found
                )
                break
        else:
            topic, kind, reliable = self._choice or (topic, kind, reliable)
        if self.settings.reliability != "auto":
            reliable = self.settings.reliability == "reliable"
        if (topic, kind, reliable) != self._choice:
            self._subscribe(topic, kind, reliable)

    def _subscribe(self, topic: str, kind: str, reliable: bool) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        self._choice = topic, kind, reliable
        self._subscription = self._node.create_subscription(
            message_class(kind),
            topic,
            partial(self._receive, kind),
            QoSProfile(depth=self._depth, reliability=policy),
            event_callbacks=SubscriptionEventCallbacks(
                message_lost=self._count_lost, use_default_callbacks=False
            ),
            raw=True,
        )

    def _receive(self, kind: str, serialised: bytes) -> None:
        self._heard_at = time.monotonic()
        self._on_frame(partial(_unpack, serialised, kind))

    def _count_lost(self, event: Any) -> None:
        self.lost += event.total_count_change


def _unpack(serialised: bytes, kind: str) -> Any:
    try:
        return deserialize_message(serialised, message_class(kind))
    except (RuntimeError, UnicodeError) as error:
        raise BadFrame(f"the message is not a valid {kind}") from error
