"""A tracker's pictures, with fusion's numbers on them. They are drawn only while watched."""

import time
from functools import partial
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from rclpy.serialization import deserialize_message

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.health import Health
from seatrack_ros.nodes.base import WALL_CLOCK, messages
from seatrack_ros.nodes.contact_messages import read_captions
from seatrack_ros.nodes.newest import NewestWins
from seatrack_ros.nodes.picture_topics import PictureTopics
from seatrack_ros.outputs.overlay import Captions, annotated, crew_picture
from seatrack_ros.result import Result

_LOOK_EVERY_S = 0.2
_STALE_S = 2.0  # A bearing or a range that fusion has stopped renewing is not shown.
_STILL_S = 1.0  # with no frame, before a viewer is told why
_NO_FRAME = np.zeros((360, 640), np.uint8)


class CameraPictures:
    def __init__(self, node: Node, camera: str) -> None:
        self.debug = PictureTopics(node, "debug_image")
        self._crew = PictureTopics(node, "crew_image")
        self._node = node
        self._camera = camera
        self._labels_topic = f"{node.get_namespace().rpartition('/')[0]}/contact_labels"
        self._subscription: Any = None
        self._has_fusion = False
        self._labels = (b"", -np.inf)  # still serialised, and when they came
        self._frame_s = -np.inf
        self._worker = NewestWins()  # so that a viewer never holds up tracking
        node.create_timer(_LOOK_EVERY_S, self._follow_viewers, clock=WALL_CLOCK)

    def show(self, header: Any, image: Array, result: Result, quarter_turns: int) -> None:
        self._frame_s = time.monotonic()
        if self._is_watched:
            self._worker.offer(partial(self._draw, header, image, result, quarter_turns))

    def show_health(self, health: Health) -> None:
        """A viewer would go on showing a dead camera's last frame. The stamp is zero."""
        if self._is_watched and not health.watching and time.monotonic() - self._frame_s > _STILL_S:
            blank = Result(_NO_FRAME, health=health)
            self._worker.offer(partial(self._draw, messages.header(0, ""), _NO_FRAME, blank, 0))

    def close(self) -> None:
        self._worker.close()

    @property
    def _is_watched(self) -> bool:
        return self.debug.is_watched or self._crew.is_watched

    def _follow_viewers(self) -> None:
        """Fusion makes no labels while nobody subscribes."""
        self._has_fusion = bool(self._node.count_publishers(self._labels_topic))
        if self._is_watched and not self._subscription:
            self._subscription = self._node.create_subscription(
                DiagnosticArray, self._labels_topic, self._on_labels, 1, raw=True
            )
        elif self._subscription and not self._is_watched:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def _on_labels(self, serialised: bytes) -> None:
        self._labels = serialised, time.monotonic()

    def _captions(self) -> Captions:
        serialised, came_s = self._labels
        if time.monotonic() - came_s > _STALE_S:
            return {} if self._has_fusion else None
        return read_captions(deserialize_message(serialised, DiagnosticArray), self._camera)

    def _draw(self, header: Any, image: Array, result: Result, quarter_turns: int) -> None:
        try:
            captions = self._captions()
            if self._crew.is_watched:
                picture = crew_picture(image, result, self._camera, captions, quarter_turns)
                self._crew.publish(header, picture)
            if self.debug.is_watched:
                self.debug.publish(header, annotated(image, result, captions))
        except Exception as error:  # One picture must not end the thread, and so all later ones.
            self._node.get_logger().warning(
                f"skipped a picture: {error!r}", throttle_duration_sec=5
            )
