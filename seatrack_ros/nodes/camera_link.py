"""A subscription to a camera that matches its publisher's transport and reliability."""

import importlib.util
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription

from seatrack_ros.core.errors import BadFrame
from seatrack_ros.nodes.base import WALL_CLOCK, message_class, messages
from seatrack_ros.nodes.frame_loss import LossCounter
from seatrack_ros.nodes.matching import SubscriptionEventCallbacks
from seatrack_ros.nodes.serialised_images import image_view
from seatrack_ros.recordings.camera_messages import CAMERA_TYPES, CameraMessages
from seatrack_ros.recordings.cameras import base_topic, transports_of
from seatrack_ros.recordings.messages import COMPRESSED_IMAGE, IMAGE, OUR_PICTURES
from seatrack_ros.settings import InputSettings

_QUIET_S = 3.0  # longer than a thermal shutter, or the usual wait for a key frame
_MATCH_PERIOD_S = 0.2
_PACKET_DEPTH = 60  # Two seconds of video outlast any stall; one lost packet costs many frames.
_GIVES_MESSAGE_INFO = hasattr(Subscription, "CallbackType")  # Humble does not.
Unpack = Callable[[], Any]


class _Choice(NamedTuple):
    topic: str
    message_type: str
    reliable: bool


class CameraLink:
    """Hands on each frame undecoded, so that one which is dropped costs nothing more.

    Video is the exception: each packet is decoded as it comes, as the next one builds on it.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        on_frame: Callable[[Unpack], None],
        settings: InputSettings,
        depth: int,
    ) -> None:
        self.topic = node.resolve_topic_name(topic)
        self.settings = settings
        self._node = node
        self._on_frame = on_frame
        self._depth = depth
        self._subscription: Any = None
        self._choice: _Choice | None = None
        self._loss = LossCounter()
        self._interrupted = False  # since the last compressed message
        self._camera = CameraMessages(messages)
        self._message_at = -float("inf")
        self._frame_at = time.monotonic()
        self.resumed_at: float | None = None  # when frames began to come, or came again
        self._match()
        node.create_timer(_MATCH_PERIOD_S, self._match, clock=WALL_CLOCK)

    @property
    def lost(self) -> int:
        """Frames that were published and never came. Each is known once a later one has come."""
        return self._loss.lost

    @property
    def sent_earlier(self) -> int:
        """Frames published before the first that came, where the middleware numbers them."""
        return (self._loss.first_number or 1) - 1

    @property
    def publishers(self) -> list[str]:
        """The nodes that publish the chosen topic, a name for each publisher."""
        found = self._node.get_publishers_info_by_topic(self._subscription.topic_name)
        return sorted(f"{p.node_namespace.rstrip('/')}/{p.node_name}" for p in found)

    def problem(self) -> str:
        """Why no frames come, if they do not."""
        now = time.monotonic()
        if now - self._frame_at < _QUIET_S or not self._choice:
            return ""
        chosen = self._choice.topic
        if self._message_at > max(self._frame_at, now - _QUIET_S):
            return f"no frames on {chosen}: video packets come, but no key frame that decodes"
        if self._cameras_on(chosen):
            hint = "" if self._choice.reliable else "; large frames may all be lost in transport"
            return f"no frames on {chosen}, though it has a publisher{hint}"
        present = {
            name: kind
            for name, kinds in self._node.get_topic_names_and_types()
            for kind in kinds
            if kind in CAMERA_TYPES and self._node.count_publishers(name)
            if not base_topic(name).endswith(OUR_PICTURES)
        }
        for name in self._candidates():
            if name in present and not _is_installed(present[name]):
                package = present[name].partition("/")[0]
                return f"no frames on {name}: install the ROS package {package} to read it"
        return f"no frames on {self.topic}; image topics present: {', '.join(present) or 'none'}"

    def _candidates(self) -> list[str]:
        if self.settings.transport == "raw":
            return [self.topic]
        raw, *compressed = transports_of(self.topic)
        if self.topic != raw:
            return [self.topic]
        return [raw, *compressed] if self.settings.transport == "auto" else compressed

    def _cameras_on(self, topic: str) -> list[Any]:
        return [
            publisher
            for publisher in self._node.get_publishers_info_by_topic(topic)
            if publisher.topic_type in CAMERA_TYPES and _is_installed(publisher.topic_type)
        ]

    def _match(self) -> None:
        candidates = self._candidates()
        found: list[Any] = []
        for topic in candidates:
            if found := self._cameras_on(topic):
                policies = {publisher.qos_profile.reliability for publisher in found}
                choice = _Choice(
                    topic, found[0].topic_type, policies == {ReliabilityPolicy.RELIABLE}
                )
                break
        else:
            topic = candidates[0]
            expected = IMAGE if topic == base_topic(topic) else COMPRESSED_IMAGE
            choice = self._choice or _Choice(topic, expected, reliable=True)
        if self.settings.reliability != "auto":
            choice = choice._replace(reliable=self.settings.reliability == "reliable")
        if choice != self._choice:
            self._subscribe(choice)
        self._note_publishers(found)

    def _note_publishers(self, found: list[Any]) -> None:
        self._loss.set_publishers(sorted(bytes(publisher.endpoint_gid) for publisher in found))

    def _subscribe(self, choice: _Choice) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._choice = choice
        self._camera = CameraMessages(messages)
        self._loss.restart()
        policy = ReliabilityPolicy.RELIABLE if choice.reliable else ReliabilityPolicy.BEST_EFFORT
        depth = self._depth if choice.message_type == IMAGE else max(self._depth, _PACKET_DEPTH)
        self._subscription = self._node.create_subscription(
            message_class(choice.message_type),
            choice.topic,
            partial(self._receive_numbered if _GIVES_MESSAGE_INFO else self._receive, choice),
            QoSProfile(depth=depth, reliability=policy),
            event_callbacks=SubscriptionEventCallbacks(
                message_lost=self._on_lost, use_default_callbacks=False
            ),
            raw=True,
        )

    def _on_lost(self, event: Any) -> None:
        self._loss.on_event(event)
        # An event does not say where in the queue the gap is; numbers do.
        self._interrupted |= not self._loss.is_numbered

    def _receive_numbered(self, choice: _Choice, serialised: bytes, info: Any) -> None:
        number = info.get("publication_sequence_number")
        if self._loss.skips(number):
            self._interrupted = True
            # The number may be a new publisher's.
            self._note_publishers(self._cameras_on(choice.topic))
        self._loss.on_number(number)
        self._receive(choice, serialised)

    def _receive(self, choice: _Choice, serialised: bytes) -> None:
        self._message_at = time.monotonic()
        if choice.message_type == IMAGE:
            frames: list[Unpack] = [partial(image_view, serialised)]
        else:
            frames = self._compressed_frames(serialised, choice.message_type)
        for frame in frames:
            if self.resumed_at is None or self._message_at - self._frame_at >= _QUIET_S:
                self.resumed_at = self._message_at
            self._frame_at = self._message_at
            self._on_frame(frame)

    def _compressed_frames(self, serialised: bytes, message_type: str) -> list[Unpack]:
        pictures = self._camera.drain() if self._interrupted else []
        self._interrupted = False
        try:
            pictures += self._camera.feed(_unpack(serialised, message_type))
        except Exception as error:  # It is raised again where bad frames are counted.
            self._interrupted = True
            return [partial(_raise, error)]
        return [
            partial(_itself, picture)
            for picture in pictures
            if not getattr(picture, "awaits_key_frame", False)
        ]


@cache
def _is_installed(message_type: str) -> bool:
    """rclpy cannot subscribe, even to the bytes, without the type's compiled package."""
    return importlib.util.find_spec(message_type.partition("/")[0]) is not None


def _unpack(serialised: bytes, message_type: str) -> Any:
    try:
        return deserialize_message(serialised, message_class(message_type))
    except (RuntimeError, UnicodeError) as error:
        raise BadFrame(f"the message is not a valid {message_type}") from error


def _raise(error: Exception) -> None:
    raise error


def _itself(picture: Any) -> Any:
    return picture
