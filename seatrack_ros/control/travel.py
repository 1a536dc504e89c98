"""The range of one joint, among angles that may differ from it by whole turns."""

import math
from dataclasses import dataclass

_TURN = 2 * math.pi
_OVERSHOOT = math.radians(0.5)  # how far past a limit a head that rests there may report
# Where the limits meet astern, one reading would fit both ends. The head is kept clear of that.
_SEAM = 2 * _OVERSHOOT
_WORTH_THE_LONG_WAY = math.radians(5)  # A target that dithers at a limit must not swing the head.


@dataclass(frozen=True)
class Travel:
    """Angles are in radians."""

    low: float
    high: float

    @classmethod
    def between(cls, low_deg: float, high_deg: float) -> "Travel":
        low = math.radians(low_deg)
        high = math.radians(high_deg)
        if abs(high - low - _TURN) < 2 * _SEAM:
            middle = (low + high) / 2
            return cls(max(low, middle - math.pi + _SEAM), min(high, middle + math.pi - _SEAM))
        return cls(low, high)

    @property
    def overlaps_itself(self) -> bool:
        return self.high - self.low > _TURN

    def clamped(self, angle: float) -> float:
        return min(max(angle, self.low), self.high)

    def beyond(self, angle: float) -> float:
        return abs(angle - self.clamped(angle))

    def placed(self, reported: float) -> float:
        """A head's reading as the limits count it: 300° is -60° between limits of ±150°."""
        if self.beyond(reported) <= _SEAM + _OVERSHOOT:
            return reported
        within = _nearest(reported, self.clamped(reported))
        return min(within, within - _TURN, within + _TURN, key=self.beyond)

    def way_to(self, angle: float, position: float) -> float:
        """That direction as an angle: by the short way, unless only the long one gets there."""
        short = _nearest(angle, position)
        long = short - math.copysign(_TURN, short - position)
        is_blocked = self.beyond(short) > _WORTH_THE_LONG_WAY
        return long if is_blocked and self.beyond(long) <= _OVERSHOOT else short


def _nearest(angle: float, to: float) -> float:
    return angle + round((to - angle) / _TURN) * _TURN
