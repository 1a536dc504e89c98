"""Fusion's account of whether one camera keeps watch."""

import math
from collections import deque

from seatrack_ros.core.health import Health, State, worst
from seatrack_ros.core.picture import PictureFormat

_REPORT_LASTS_S = 3.0  # A tracker reports once a second.
_UNUSABLE_S = 0.5  # A shorter run of unusable frames is bridged, as contacts coast.
_SHOWN_S = 2.0  # A passing fault stays until a report has carried it.
_LOSS_WINDOW_S = 5.0
_WORST_LOSS = 0.1  # the share of messages that may be lost without a word


class Watch:
    """Times are of arrival, on any steady clock."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.picture: PictureFormat | None = None
        self.field_of_view: tuple[float, float] | None = None
        self.lost = 0  # since the start
        self._reported = Health()  # A third party's detections come with no report.
        self._reported_s = -math.inf
        self._fault = ""
        self._fault_s = -math.inf
        self._used_s = -math.inf
        self._recent: deque[tuple[float, int, int]] = deque()  # time, messages and those lost
        self._recent_messages = 0
        self._recently_lost = 0

    def note_report(self, health: Health, picture: PictureFormat | None, now_s: float) -> None:
        """The tracker's own account."""
        self._reported = health
        self._reported_s = now_s
        self.picture = picture or self.picture

    def note_no_reporter(self, now_s: float) -> None:
        """Whoever sends detections from now on is not the tracker that last reported."""
        if now_s - self._reported_s > _REPORT_LASTS_S:
            self._reported = Health()
            self.picture = None

    def note_used(self, field_of_view: tuple[float, float], now_s: float) -> None:
        self.field_of_view = field_of_view
        self._used_s = now_s
        self._count(now_s, 1, 0)

    def note_unusable(self, cause: str, now_s: float) -> None:
        self._fault = cause
        self._fault_s = now_s
        self._count(now_s, 1, 0)

    def note_lost(self, count: int, now_s: float) -> None:
        self.lost += count
        self._count(now_s, count, count)

    def health(self, is_alive: bool, remark: str, now_s: float) -> Health:
        """`remark` is a fault that fusion works around."""
        if is_alive:
            remarked = Health(State.SEEING, remark)
            return worst(self._own_word(), self._geometry(now_s), self._load(now_s), remarked)
        silent = Health(State.SILENT, f"no detections from {self.name}")
        is_fresh = now_s - self._reported_s < _REPORT_LASTS_S
        return worst(silent, self._own_word()) if is_fresh else silent

    def _own_word(self) -> Health:
        state = self._reported.state
        subject = self.name if state is State.SEEING else f"{self.name} is {state.value}"
        if self._reported.cause:
            return Health(state, f"{subject}: {self._reported.cause}")
        return Health(state, "" if state is State.SEEING else subject)

    def _geometry(self, now_s: float) -> Health:
        if self._fault_s - self._used_s > _UNUSABLE_S:
            return Health(State.UNCALIBRATED, self._fault)
        return Health(State.SEEING, self._fault if now_s - self._fault_s < _SHOWN_S else "")

    def _load(self, now_s: float) -> Health:
        self._forget(now_s)
        if self._recently_lost <= _WORST_LOSS * self._recent_messages:
            return Health()
        return Health(
            State.OVERLOADED,
            f"fusion lost {self._recently_lost} of {self._recent_messages} messages "
            f"from {self.name} in {_LOSS_WINDOW_S:.0f} s",
        )

    def _count(self, now_s: float, messages: int, lost: int) -> None:
        self._recent.append((now_s, messages, lost))
        self._recent_messages += messages
        self._recently_lost += lost
        self._forget(now_s)

    def _forget(self, now_s: float) -> None:
        while self._recent and now_s - self._recent[0][0] > _LOSS_WINDOW_S:
            _, messages, lost = self._recent.popleft()
            self._recent_messages -= messages
            self._recently_lost -= lost
