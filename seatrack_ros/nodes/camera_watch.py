"""A camera's health: what its pictures say, and whether they arrive and get handled."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node

from seatrack_ros.core.health import Health, State, worst
from seatrack_ros.core.picture import PictureFormat
from seatrack_ros.nodes.base import LATCHED
from seatrack_ros.nodes.camera_link import CameraLink
from seatrack_ros.nodes.health_messages import health_message
from seatrack_ros.nodes.newest import NewestWins

_UNHANDLED_S = 3.0  # Frames come, but none has been tracked for this long.
_REVIEWS = 5  # over which losses are counted; one a second
_LEAST_MISSING = 3  # frames; a few go as a link comes up
_MOST_LOST, _MOST_DROPPED = 0.1, 0.25  # Losses come in bursts, where drops are spread evenly.


class _Counts(NamedTuple):
    handled: int = 0
    dropped: int = 0
    lost: int = 0


class CameraWatch:
    """Publishes `health` when it changes, and at each review. Two threads may call it."""

    def __init__(
        self,
        node: Node,
        name: str,
        link: CameraLink,
        worker: NewestWins,
        hindrance: Callable[[], str],
    ) -> None:
        """`hindrance` gives any other reason why frames are not being handled."""
        self.bad_frames = 0
        self._name = name
        self._link = link
        self._worker = worker
        self._hindrance = hindrance
        self._publisher = node.create_publisher(DiagnosticStatus, "health", LATCHED)
        self._lock = threading.Lock()
        self._counts = deque([_Counts()], maxlen=_REVIEWS + 1)
        self._tracked_at = time.monotonic()
        self._seen: tuple[Health, PictureFormat] | None = None  # by the last frame tracked
        self._feed = Health()  # at the last review
        self._absent = Health()  # the part of it that says why no frame is tracked
        self._skipped = ""  # why the last frame that was not tracked was not
        self._skipped_lately = False

    def note_tracked(self, health: Health, picture: PictureFormat) -> None:
        with self._lock:
            self._tracked_at = time.monotonic()
            before, self._seen = self._seen, (health, picture)
            self._absent = Health()
            if resumed := not self._feed.watching:
                self._feed = Health()
            if resumed or self._seen != before:
                self._publish()

    def note_skipped(self, cause: str) -> None:
        with self._lock:
            self.bad_frames += 1
            self._skipped = f"skipped a frame: {cause}"
            self._skipped_lately = True

    def review(self) -> Health | None:
        """None at the start, while it is too soon to tell."""
        with self._lock:
            skipped = Health(cause=self._skipped if self._skipped_lately else "")
            self._skipped_lately = False
            self._absent = self._absence()
            self._feed = worst(self._absent, self._losses(), self._sharing(), skipped)
            return self._publish() if self._seen or not self._feed.watching else None

    def _publish(self) -> Health:
        of_picture, picture = self._seen or (Health(), None)
        health = worst(self._feed, of_picture) if self._feed.watching else self._feed
        self._publisher.publish(health_message(self._name, health, picture))
        return health

    def _absence(self) -> Health:
        if silence := self._link.problem():
            return Health(State.SILENT, silence)
        if time.monotonic() - self._tracked_at < _UNHANDLED_S:
            return Health()
        cause = self._hindrance() or self._skipped
        if not cause and time.monotonic() - (self._link.resumed_at or 0) < _UNHANDLED_S:
            return self._absent  # The first frame is still being tracked, so nothing has changed.
        return Health(State.BLIND, cause or f"no frame of {self._link.topic} is being tracked")

    def _losses(self) -> Health:
        self._counts.append(_Counts(self._worker.handled, self._worker.dropped, self._link.lost))
        handled, dropped, lost = (
            now - then for then, now in zip(self._counts[0], self._counts[-1], strict=True)
        )
        sent, causes = handled + dropped + lost, []
        if lost > max(_LEAST_MISSING, _MOST_LOST * sent):
            causes.append(f"{lost} of the last {sent} frames were lost in transport")
        if dropped > max(_LEAST_MISSING, _MOST_DROPPED * sent):
            causes.append(f"{dropped} of the last {sent} frames came too fast and were dropped")
        return Health(State.OVERLOADED, "; ".join(causes)) if causes else Health()

    def _sharing(self) -> Health:
        if len(names := self._link.publishers) < 2:
            return Health()
        return Health(cause=f"{self._link.topic} has {len(names)} publishers: {', '.join(names)}")
