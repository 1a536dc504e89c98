"""The lookout's subscriptions. What comes often is kept as bytes until it is wanted."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CompressedImage
from vision_msgs.msg import Detection2DArray

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.time_budget import Ration
from seatrack_ros.nodes import lookout_messages
from seatrack_ros.nodes.base import LATCHED
from seatrack_ros.nodes.health_messages import read_health
from seatrack_ros.outputs.lookout.board import Board
from seatrack_ros.outputs.lookout.cameras import Camera
from seatrack_ros.outputs.lookout.logbook import Sighting
from seatrack_ros.recordings.messages import read_detections, stamp_ns

_ANY_PUBLISHER = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
_LINGER_S = 1.0  # before an unwanted picture topic is left, as joining again takes a while
_LIST_SHARE = 0.1  # of the time; a crowd's list is read less often
_FIGURES_LAST_S = 3.0


def feed_camera(node: Node, camera: Camera) -> None:
    def on_health(message: Any) -> None:
        camera.note_report(*read_health(message), time.monotonic())

    def on_tracks(serialised: bytes) -> None:
        camera.note_frame(partial(_stamp_and_tracks, serialised), time.monotonic())

    node.create_subscription(DiagnosticStatus, f"{camera.namespace}/health", on_health, LATCHED)
    topic = f"{camera.namespace}/detections"
    node.create_subscription(Detection2DArray, topic, on_tracks, _ANY_PUBLISHER, raw=True)


class PictureFeed:
    """Subscribed only while wanted, as a picture is drawn and encoded only for a subscriber."""

    def __init__(self, node: Node, topic: str, on_picture: Callable[[int, bytes], None]) -> None:
        self._node = node
        self._topic = topic
        self._on_picture = on_picture
        self._subscription: Any = None
        self._wanted_s = -math.inf

    def set_wanted(self, is_wanted: bool) -> None:
        if is_wanted:
            self._wanted_s = time.monotonic()
            self._subscription = self._subscription or self._node.create_subscription(
                CompressedImage, self._topic, self._receive, 1
            )
        elif self._subscription and time.monotonic() - self._wanted_s > _LINGER_S:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def _receive(self, message: Any) -> None:
        self._on_picture(stamp_ns(message.header), bytes(message.data))


class _Newest:
    """The last DiagnosticArray of a topic."""

    def __init__(self, node: Node, topic: str, on_arrival: Callable[[float], None]) -> None:
        self.arrival_s = -math.inf
        self._serialised = b""
        self._on_arrival = on_arrival
        node.create_subscription(DiagnosticArray, topic, self._receive, 1, raw=True)

    def statuses(self) -> list[Any]:
        message = _deserialised(self._serialised, DiagnosticArray) if self._serialised else None
        return message.status if message else []

    def _receive(self, serialised: bytes) -> None:
        self._serialised = serialised
        self.arrival_s = time.monotonic()
        self._on_arrival(self.arrival_s)


class FusionFeed:
    def __init__(self, node: Node, board: Board, with_figures: bool) -> None:
        """Fusion works out the record's figures only for a subscriber."""
        self.cameras: list[str] = []
        self._board = board
        self._list_ration = Ration(_LIST_SHARE)
        node.create_subscription(DiagnosticArray, "camera_health", self._on_health, LATCHED)
        node.create_subscription(DiagnosticArray, "alarms", self._on_alarms, LATCHED)
        self._labels = _Newest(node, "contact_labels", board.note_fusion)
        if with_figures:
            self._details = _Newest(node, "contact_details", board.note_fusion)
            self._own_ship = _Newest(node, "own_ship", board.note_fusion)

    def read_list(self) -> None:
        def read() -> None:
            rows = lookout_messages.rows(self._labels.statuses())
            self._board.note_rows(rows, self._labels.arrival_s)

        self._list_ration.run(read)

    def sightings(self, now_s: float) -> list[Sighting]:
        if now_s - self._details.arrival_s > _FIGURES_LAST_S:
            return []
        return lookout_messages.sightings(self._details.statuses(), self._own_ship.statuses())

    def _on_health(self, message: Any) -> None:
        health = {status.name: read_health(status)[0] for status in message.status}
        self.cameras = list(health)
        self._board.note_fused_health(health, time.monotonic())

    def _on_alarms(self, message: Any) -> None:
        self._board.note_alarms(lookout_messages.alarms(message.status), time.monotonic())


def _stamp_and_tracks(serialised: bytes) -> tuple[int, Boxes]:
    message = _deserialised(serialised, Detection2DArray) or Detection2DArray()
    return stamp_ns(message.header), read_detections(message)[0]


def _deserialised(serialised: bytes, kind: Any) -> Any:
    try:
        return deserialize_message(serialised, kind)
    except (RuntimeError, UnicodeError):
        return None
