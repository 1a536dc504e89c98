"""Subscriptions that bring one camera's tracks, horizon and health to fusion."""

import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PolygonStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from vision_msgs.msg import Detection2DArray

from seatrack_ros.core.time_budget import TimeBudget
from seatrack_ros.geometry.horizon import HorizonLine
from seatrack_ros.nodes.base import LATCHED, WALL_CLOCK
from seatrack_ros.nodes.health_messages import read_health
from seatrack_ros.nodes.matching import MatchingSubscription, SubscriptionEventCallbacks
from seatrack_ros.nodes.rig_feed import ros_time_s
from seatrack_ros.recordings.message_types import typestore
from seatrack_ros.recordings.messages import DETECTIONS, read_detections, stamp_ns, stamp_s
from seatrack_ros.world.fusion import Fusion

_DEPTH = 100  # DDS does not count what overflows a queue, so that must not happen.
_HEALTH_WAIT_S = 3.0  # after the first tracks; a publisher of another QoS is never heard
_RELIABLE = QoSProfile(depth=_DEPTH)
_BEST_EFFORT = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)


class TrackFeed:
    def __init__(
        self,
        node: Node,
        camera: str,
        fusion: Fusion,
        budget: TimeBudget,
        on_tracks: Callable[[], None],
    ) -> None:
        """`on_tracks` is called once fusion has taken them."""
        self._node = node
        self._camera = camera
        self._fusion = fusion
        self._watch = fusion.watches[camera]
        self._budget = budget
        self._after_tracks = on_tracks
        self._horizons: OrderedDict[int, HorizonLine] = OrderedDict()
        self._awaits_health = True
        self._first_tracks_s: float | None = None
        # An executor serves these in order, and the first two describe the third.
        self._health = node.create_subscription(
            DiagnosticStatus, f"{camera}/health", self._on_health, LATCHED
        )
        MatchingSubscription(node, PolygonStamped, f"{camera}/horizon", self._on_horizon, _qos)
        events = SubscriptionEventCallbacks(message_lost=self._on_lost, use_default_callbacks=False)
        MatchingSubscription(
            node,
            Detection2DArray,
            f"{camera}/detections",
            self._on_tracks,
            _qos,
            event_callbacks=events,
            raw=True,  # so that one which is dropped costs nothing more
        )
        node.create_timer(1.0, self._look_for_tracker, clock=WALL_CLOCK)

    def _on_health(self, message: Any) -> None:
        self._awaits_health = False
        self._watch.note_report(*read_health(message), time.monotonic())

    def _on_horizon(self, message: Any) -> None:
        if len(ends := message.polygon.points) == 2:
            line = HorizonLine(np.array([[end.x, end.y] for end in ends]), ends[0].z)
            self._horizons[stamp_ns(message.header)] = line
            if len(self._horizons) > _DEPTH:
                self._horizons.popitem(last=False)

    def _on_tracks(self, serialised: bytes) -> None:
        if self._health_is_coming():
            return
        if not self._budget.run(self._camera, lambda: self._fuse(serialised)):
            self._watch.note_lost(1, time.monotonic())

    def _health_is_coming(self) -> bool:
        """It gives the picture's size and zoom, and at the start the tracks can outrun it."""
        if self._awaits_health:
            self._first_tracks_s = self._first_tracks_s or time.monotonic()
            is_due = time.monotonic() - self._first_tracks_s < _HEALTH_WAIT_S
            self._awaits_health = is_due and self._has_reporter()
        return self._awaits_health

    def _has_reporter(self) -> bool:
        return self._node.count_publishers(self._health.topic_name) > 0

    def _fuse(self, serialised: bytes) -> None:
        arrival_s = time.monotonic()
        try:
            message = typestore().deserialize_cdr(serialised, DETECTIONS)  # thrice rclpy's speed
        except Exception:  # The reader raises many kinds.
            cause = f"{self._camera}/detections is not a valid Detection2DArray"
            self._watch.note_unusable(cause, arrival_s)
            return
        self._fusion.update(
            self._camera,
            stamp_s(message.header) or ros_time_s(self._node),
            arrival_s,
            read_detections(message)[0],
            self._horizons.pop(stamp_ns(message.header), None),
        )
        self._after_tracks()

    def _on_lost(self, event: Any) -> None:
        self._watch.note_lost(event.total_count_change, time.monotonic())

    def _look_for_tracker(self) -> None:
        if not self._has_reporter():
            self._watch.note_no_reporter(time.monotonic())


def _qos(offered: list[QoSProfile]) -> QoSProfile:
    is_reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offered)
    return _RELIABLE if is_reliable else _BEST_EFFORT
