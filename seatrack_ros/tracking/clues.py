"""What a track's history says of whether it is a real target."""

import math
from typing import NamedTuple

# The inputs of the track model, in order. Their meanings are part of its stored format.
NAMES = (
    "recent",  # the mean margin of the last moment
    "lasting",  # and of the last seconds
    "settled",  # from 0 to 1 as the track outlasts a glint
    "lasted",  # and as it outlasts a whitecap
    "settled_strength",
    "lasted_strength",
    "lasted_if_tall",
    "tall",  # It rises above the horizon, as no wave does, but a house may.
    "afloat",  # water at its foot
    "unsteady",  # Its box jumps about, against the camera's motion and its own course.
    "has_kind",
)
# A box's margin is its log odds over those of `min_score`.
MISSED, _SUREST = -3.5, 3.5
_RECENT_S, _LASTING_S = 0.25, 2.0
_SETTLE_S, _OUTLAST_S = 0.25, 1.5
_LONGEST_STEP_S = 0.25  # One sighting vouches for no longer.
_LONGEST_GAP_S = 0.4  # Past this the target is hidden, which says no more against it.
_MOST_UNSTEADY = 2.0


class Sign(NamedTuple):
    """What one box says."""

    margin: float
    tall: float = 0.0
    afloat: float = 0.0
    surprise: float = 0.0  # its distance from the prediction, in the sigmas of a measurement


class _RunningMean:
    """Over time, not frames, so that it is the same at any rate. Early values count in full."""

    def __init__(self, span_s: float) -> None:
        self.value = 0.0
        self._span_s = span_s
        self._weight_s = 0.0

    def add(self, value: float, step_s: float) -> None:
        self._weight_s = self._weight_s * math.exp(-step_s / self._span_s) + step_s
        self.value += (value - self.value) * step_s / self._weight_s


class Clues:
    def __init__(self) -> None:
        self.last = Sign(MISSED)
        self.seen_s = 0.0
        self._recent = _RunningMean(_RECENT_S)
        self._lasting, self._when_seen, self._tall, self._afloat, self._unsteady = (
            _RunningMean(_LASTING_S) for _ in range(5)
        )

    @property
    def usual_margin(self) -> float:
        """Of the frames in which it was seen."""
        return self._when_seen.value

    @property
    def is_tall(self) -> bool:
        return self._tall.value > 0.5

    def note(self, sign: Sign, elapsed_s: float) -> None:
        step_s = _step_s(elapsed_s)
        margin = min(max(sign.margin, MISSED), _SUREST)
        self.last = sign
        self.seen_s += step_s
        self._note_margin(margin, step_s)
        self._when_seen.add(margin, step_s)
        self._tall.add(sign.tall, step_s)
        self._afloat.add(sign.afloat, step_s)
        self._unsteady.add(min(sign.surprise, _MOST_UNSTEADY), step_s)

    def note_miss(self, unseen_s: float, elapsed_s: float) -> None:
        if unseen_s <= _LONGEST_GAP_S:
            self._note_margin(MISSED, _step_s(elapsed_s))

    def values(self, has_kind: bool) -> list[float]:
        settled = -math.expm1(-self.seen_s / _SETTLE_S)
        lasted = -math.expm1(-self.seen_s / _OUTLAST_S)
        lasting, tall = self._lasting.value, self._tall.value
        return [
            self._recent.value,
            lasting,
            settled,
            lasted,
            settled * lasting,
            lasted * lasting,
            lasted * tall,
            tall,
            self._afloat.value,
            self._unsteady.value,
            has_kind,
        ]

    def _note_margin(self, margin: float, step_s: float) -> None:
        self._recent.add(margin, step_s)
        self._lasting.add(margin, step_s)


def _step_s(elapsed_s: float) -> float:
    return min(max(elapsed_s, 1e-3), _LONGEST_STEP_S)
