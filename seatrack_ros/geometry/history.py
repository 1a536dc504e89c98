"""What a sensor has reported, for looking up at a picture's time.

A tracker reads on its own thread while the node's thread adds, hence the locks.
"""

import bisect
import threading
from collections import deque
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.stream_time import has_restarted
from seatrack_ros.geometry.sea import wrapped

T = TypeVar("T")
_KEPT = 2000  # samples: 5 s of the fastest IMU
_LONGEST_STEP_S = 0.55  # Between sparser samples than 2 Hz, a motion is no straight line.
_UNSEEN_TURN = np.radians(0.5)  # the most that it may have turned since it was last measured
_HELD_STEPS = 2  # A value at rest outlasts one lost sample ...
_HELD_S = (0.5, 5.0)  # ... within these bounds.
_LATE_S = 0.15  # A sample may still be on its way after this long.
_SAME_FRAME_S = 0.005  # Some drivers stamp a frame and its CameraInfo apart.
_FASTEST_TURN = np.radians(720)  # a second; no head or vessel is faster
_JITTER_TURN = np.radians(5)  # what uneven stamps can add to a step
_QUATERNION_LENGTHS = (0.5, 2.0)  # A driver with no orientation leaves zeros or NaN.


def unit_quaternion(quaternion: Array) -> Array | None:
    length = np.linalg.norm(quaternion)
    is_usable = _QUATERNION_LENGTHS[0] < length < _QUATERNION_LENGTHS[1]
    return np.asarray(quaternion) / length if is_usable else None


def is_jump(turn: float, elapsed_s: float) -> bool:
    """Whether nothing could have turned so far so soon: a bad reading, or two publishers."""
    return abs(turn) > _JITTER_TURN + _FASTEST_TURN * abs(elapsed_s)


class _Samples(Generic[T]):
    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=_KEPT)
        self._values: deque[T] = deque(maxlen=_KEPT)
        self._lock = threading.Lock()

    def add(self, time_s: float, value: T) -> None:
        with self._lock:
            if self._times and has_restarted(self._times[-1], time_s):
                self._times.clear()
                self._values.clear()
            if not self._times or time_s > self._times[-1]:
                self._times.append(time_s)
                self._values.append(value)
            elif time_s == self._times[-1]:
                self._values[-1] = value

    def _around(self, time_s: float) -> "_Span[T] | None":
        """The samples on either side of that time, or else the nearest two."""
        with self._lock:
            if not self._times:
                return None
            after = min(max(bisect.bisect(self._times, time_s), 1), len(self._times) - 1)
            before = max(after - 1, 0)
            return _Span(
                self._times[before], self._times[after], self._values[before], self._values[after]
            )


@dataclass(frozen=True)
class _Span(Generic[T]):
    start_s: float
    end_s: float
    first: T
    last: T

    def distance_s(self, time_s: float) -> float:
        """From the nearer sample."""
        return min(abs(time_s - self.start_s), abs(time_s - self.end_s))


class StepHistory(_Samples[T]):
    """A value that holds until another is sent, as a calibration does."""

    def at(self, time_s: float) -> T | None:
        if (span := self._around(time_s)) is None:
            return None
        return span.last if span.end_s <= time_s + _SAME_FRAME_S else span.first

    def is_current(self, time_s: float) -> bool:
        """Whether a change at that time would have been heard of."""
        if (span := self._around(time_s)) is None:
            return False
        is_changing = span.first != span.last
        return span.distance_s(time_s) <= (_SAME_FRAME_S if is_changing else _LATE_S)


class AngleHistory(_Samples[Array]):
    """A joint's angle: interpolated while it moves, and held while it rests."""

    def at(self, time_s: float, may_hold: bool = True) -> Array | None:
        """None where it is not known. Without `may_hold`, only while samples keep coming."""
        if (span := self._around(time_s)) is None:
            return None
        step_s = span.end_s - span.start_s
        change, turn = self._change(span.first, span.last)
        if step_s > _LONGEST_STEP_S:
            share = float(time_s > span.start_s + step_s / 2)
        else:  # One step of extrapolation covers a sample that is still on its way.
            share = min(max((time_s - span.start_s) / step_s, 0), 2) if step_s else 0
        unseen_s = abs(time_s - span.start_s - share * step_s)
        held_s = min(max(_HELD_STEPS * step_s, _HELD_S[0]), _HELD_S[1])
        if span.distance_s(time_s) > held_s or (unseen_s > _LATE_S and not may_hold):
            return None
        if is_jump(turn, step_s) or turn * unseen_s > _UNSEEN_TURN * step_s:
            return None
        return span.first + share * change

    @staticmethod
    def _change(first: Array, last: Array) -> tuple[Array, float]:
        """What leads from one sample to the next by the short way, and the angle of that."""
        change = wrapped(last - first)
        return change, float(abs(change))


class AttitudeHistory(AngleHistory):
    """The same for unit quaternions."""

    @staticmethod
    def _change(first: Array, last: Array) -> tuple[Array, float]:
        change = (last if first @ last >= 0 else -last) - first
        return change, 2 * float(np.linalg.norm(change))
