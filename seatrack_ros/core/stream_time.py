"""The one rule for time in a stream whose stamps may be missing, late, looping or off pace."""

from collections import deque
from dataclasses import dataclass
from statistics import median

NANOSECONDS = 1_000_000_000
RESTART_S = 1.0  # A longer step back is a new recording, not a late message.

_USUAL_PERIOD_S = 0.04
_LONGEST_PERIOD_S = 0.2  # A longer step is a gap, and says nothing of the rate.
_PERIOD_GAIN = 0.1
_LONGEST_STEP_S = 1e4  # keeps the filters' variances finite
_SHORTEST_ARRIVAL_S = 1 / 60  # Arrivals any closer come from a queue, not from the camera.
# A replay may run at any speed, so only a period that no camera has can put stamps in doubt.
_CAMERA_PERIODS_S = (1 / 240, 2.0)
_OFF_PACE = 5.0  # the ratio between stamps and arrivals at which such a period is not believed
_STEPS_JUDGED = 5


def has_restarted(newest_s: float, time_s: float) -> bool:
    return time_s < newest_s - RESTART_S


@dataclass(frozen=True)
class Tick:
    elapsed_s: float  # since the last message
    restarted: bool = False
    fault: str = ""  # why the stamps were not believed


class StreamClock:
    """Goes by the stamps while they keep time, and by arrival when they do not."""

    def __init__(self) -> None:
        self._newest_ns: int | None = None
        self._arrived_ns: int | None = None
        self._period_s = _USUAL_PERIOD_S
        self._steps: deque[tuple[float, float]] = deque(maxlen=_STEPS_JUDGED)  # stamp, arrival

    def tick(self, stamp_ns: int, arrival_ns: int | None = None) -> Tick:
        """`arrival_ns` is when the message came, on any clock."""
        by_arrival_s = self._since_last_arrival(arrival_ns)
        last_ns, self._newest_ns = self._newest_ns, stamp_ns
        if last_ns is None or not stamp_ns or not last_ns or stamp_ns == last_ns:
            return Tick(by_arrival_s)
        if has_restarted(last_ns / NANOSECONDS, stamp_ns / NANOSECONDS):
            return Tick(0.0, restarted=True)
        if stamp_ns < last_ns:
            self._newest_ns = last_ns
            return Tick(0.0)
        step_s = (stamp_ns - last_ns) / NANOSECONDS
        if fault := self._pace_fault(step_s, by_arrival_s, arrival_ns is not None):
            return Tick(by_arrival_s, fault=fault)
        if step_s >= _CAMERA_PERIODS_S[0]:
            self._period_s += _PERIOD_GAIN * (min(step_s, _LONGEST_PERIOD_S) - self._period_s)
        return Tick(min(step_s, _LONGEST_STEP_S))

    def _since_last_arrival(self, arrival_ns: int | None) -> float:
        last_ns, self._arrived_ns = self._arrived_ns, arrival_ns
        if not arrival_ns or not last_ns or arrival_ns <= last_ns:
            return self._period_s
        return min(max((arrival_ns - last_ns) / NANOSECONDS, _SHORTEST_ARRIVAL_S), _LONGEST_STEP_S)

    def _pace_fault(self, step_s: float, arrival_s: float, knows_arrival: bool) -> str:
        self._steps.append((step_s, arrival_s))
        if len(self._steps) < _STEPS_JUDGED:
            return ""
        stamps, arrivals = zip(*self._steps, strict=True)
        shortest_s, longest_s = _CAMERA_PERIODS_S
        too_slow = max(stamps) < min(shortest_s, median(arrivals) / _OFF_PACE)
        too_fast = knows_arrival and min(stamps) > max(longest_s, median(arrivals) * _OFF_PACE)
        if not (too_slow or too_fast):
            return ""
        return f"the stamps run too {'slowly' if too_slow else 'fast'}, so time goes by arrival"
