"""How fast each contact's bearing has lately moved, by a line through its last few bearings."""

from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.columns import Columns
from seatrack_ros.geometry.sea import wrapped
from seatrack_ros.world.estimates import Estimates

_KEPT = 9  # bearings; about 3 s of them
_JITTER = 0.2  # in widths of its box: what its bearings are taken to scatter by, until they show it
_JITTER_WEIGHT = 1.0  # in bearings
_CORRELATION = 2.2  # times the line's error, as a box's errors last for several bearings


@dataclass(eq=False)
class Sweeps(Columns):
    """NaN for a contact with fewer than two bearings."""

    span_s: Array  # the time, up to now, of which the rate is the mean
    rate: Array
    error: Array


class BearingLog:
    def __init__(self) -> None:
        self._times_s = np.full(_KEPT, np.nan)  # newest first
        self._bearings: dict[int, Array] = {}

    def sweeps(self, found: Estimates, is_seen: Array, time_s: float) -> Sweeps:
        """Each call notes one more bearing."""
        bearings = np.where(is_seen, found.bearing, np.nan)
        identities = found.identity.tolist()
        self._times_s = np.append(time_s, self._times_s[:-1])
        unseen = np.full(_KEPT, np.nan)
        known = [self._bearings.get(identity, unseen) for identity in identities]
        logged = np.column_stack([bearings, np.reshape(known, (-1, _KEPT))[:, :-1]])
        self._bearings = dict(zip(identities, logged, strict=True))

        is_known = np.isfinite(logged - bearings[:, None])
        moved = wrapped(np.nan_to_num(logged - bearings[:, None]))
        count = is_known.sum(axis=1)
        ages_s = np.where(is_known, time_s - self._times_s, 0)
        with np.errstate(invalid="ignore", divide="ignore"):
            times_s, angles = (
                (values - (values.sum(axis=1) / count)[:, None]) * is_known
                for values in (-ages_s, moved)
            )
            spread = (times_s**2).sum(axis=1)
            rate = (times_s * angles).sum(axis=1) / spread
            squares = ((angles - rate[:, None] * times_s) ** 2).sum(axis=1)
            squares += _JITTER_WEIGHT * (_JITTER * found.size[:, 0]) ** 2
            error = _CORRELATION * np.sqrt(squares / (count - 2 + _JITTER_WEIGHT) / spread)
        return Sweeps(ages_s.max(axis=1, initial=0), rate, error)
