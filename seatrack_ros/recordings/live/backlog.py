"""The packets that wait to be decoded. None waits long, however slow the reader is."""

import threading
from collections import deque
from collections.abc import Callable
from time import monotonic
from typing import Any, NamedTuple

_LATE_S = 0.2  # Until then frames are taken in turn, so a burst on the network costs none.
_HOPELESS_S = 1.0  # Decoding all this to reach the newest frame would only add to the delay.


class Waiting(NamedTuple):
    packet: Any
    codec: Any  # of the connection that it came by
    arrival_s: float
    follows_gap: bool
    is_stale: bool  # Later packets build on it, but it is not to be shown.


class Backlog:
    """One thread puts and another takes. After any gap it resumes at a key frame."""

    def __init__(self, now_s: Callable[[], float] = monotonic) -> None:
        self.dropped = 0  # for coming too fast
        self._now_s = now_s
        self._waiting: deque[Waiting] = deque()
        self._change = threading.Condition()
        self._has_gap = True
        self._is_overrun = False  # The gap is from coming too fast.

    def put(self, packet: Any, codec: Any, is_stale: bool = False) -> None:
        with self._change:
            if self._waited_s() > (_LATE_S if packet.is_keyframe else _HOPELESS_S):
                self.dropped += len(self._waiting)
                self._waiting.clear()
                self._has_gap = self._is_overrun = True
            if self._has_gap and not packet.is_keyframe:
                self.dropped += self._is_overrun
                return
            self._waiting.append(Waiting(packet, codec, self._now_s(), self._has_gap, is_stale))
            self._has_gap = self._is_overrun = False
            self._change.notify()

    def note_gap(self) -> None:
        """What is put next does not follow on from what was put last."""
        with self._change:
            self._has_gap = True

    def take(self, timeout_s: float) -> list[Waiting]:
        """The next packet; or, if that is late, all of them, of which only the last is to show."""
        with self._change:
            if not self._change.wait_for(lambda: self._waiting, timeout_s):
                return []
            count = len(self._waiting) if self._waited_s() > _LATE_S else 1
            self.dropped += count - 1
            return [self._waiting.popleft() for _ in range(count)]

    def _waited_s(self) -> float:
        return self._now_s() - self._waiting[0].arrival_s if self._waiting else 0.0
