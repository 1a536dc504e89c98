"""A target as all cameras see it."""

from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np

from seatrack_ros.core.boxes import NO_KIND, Array
from seatrack_ros.geometry.observations import Observation
from seatrack_ros.geometry.sea import Range, direction, wrapped

LIVE_S = 0.6  # A camera sees a contact if it reported it this recently.
SLACK = np.radians(0.12)  # how far two aligned cameras' boxes of one speck differ

_SAME_MOMENT_S = 0.15  # a few frames
_RATE_SMOOTHING_S = 0.5
_LONGEST_LEAD_S = 1.0  # The rate is too rough to carry a bearing any further.
_STEEPEST_COSINE = 0.05  # keeps a position under the camera finite
_TRAIL_STEP_S = 1.0
_TRAIL_POINTS = 50
_TREND_S = 10.0  # outlasts a vessel's roll
_TREND_STEP_S = 0.2
_LEAST_TREND_POINTS = 5
_LEAST_GROWING_S = 4.0  # Over less, a wave can fake growth.
_LEAST_GROWTH = 0.003  # a second; a collision within about five minutes
_SURE_GROWTH = 4  # sigmas
_ROUNDING = 1e-6


def size_ratios(ours: Array, theirs: Array) -> Array:
    """As logs. Specks all look alike."""
    return np.log((ours + SLACK) / (theirs + SLACK))


@dataclass(eq=False)
class Contact:
    identity: int
    views: dict[str, Observation] = field(default_factory=dict)  # the latest, by camera
    rate: Array = field(default_factory=lambda: np.zeros(2))  # of bearing and elevation, lately
    kind: str = NO_KIND  # by the surest camera that has it; kept when none does
    kind_score: float = 0.0
    trail: deque[Array] = field(default_factory=lambda: deque(maxlen=_TRAIL_POINTS))
    _trends: dict[str, deque[tuple[float, float, float]]] = field(default_factory=dict)
    _trailed_s: float = -np.inf

    @property
    def seen_s(self) -> float:
        return max(view.time_s for view in self.views.values())

    def cameras(self, time_s: float) -> list[str]:
        return [name for name, view in self.views.items() if time_s - view.time_s < LIVE_S]

    def add(self, camera: str, view: Observation) -> None:
        last = self.views.get(camera)
        if last and 0 < (elapsed_s := view.time_s - last.time_s) < LIVE_S:
            surprise = wrapped(view.angles - last.angles) - self.rate * elapsed_s
            self.rate = self.rate + surprise / max(_RATE_SMOOTHING_S, elapsed_s)
        self.views[camera] = view
        self._note_kind(view.time_s)
        self._note_trend(camera, view)
        is_due = view.time_s - self._trailed_s >= _TRAIL_STEP_S
        if is_due and (place := self.position(view.time_s)) is not None:
            self.trail.append(place)
            self._trailed_s = view.time_s

    def turn(self, angle: float) -> None:
        """Count bearings from another direction. The history of the old ones is of no more use."""
        for name, view in self.views.items():
            self.views[name] = replace(view, angles=wrapped(view.angles + (angle, 0)))
        self.rate = np.zeros(2)
        self._trends = {}
        self.trail.clear()

    def angles_at(self, view: Observation, time_s: float) -> Array:
        lead_s = min(max(time_s - view.time_s, -_LONGEST_LEAD_S), _LONGEST_LEAD_S)
        return view.angles + self.rate * lead_s

    def best_views(self) -> list[Observation]:
        seen_s = self.seen_s
        recent = [view for view in self.views.values() if seen_s - view.time_s < _SAME_MOMENT_S]
        return [view for view in recent if not view.cut_off] or recent

    def angles(self, time_s: float) -> Array:
        first, offsets = self._angles_by_view(time_s)
        return first + offsets.mean(axis=0)

    def bearing_spread(self, time_s: float) -> float:
        """How far its cameras disagree."""
        return float(np.ptp(self._angles_by_view(time_s)[1][:, 0]))

    def ranged(self) -> tuple[Range, Array] | None:
        """The best range, and the place that it is from.

        Cameras share their errors of height and tilt, so two ranges are no better than one.
        """
        ranged = [(view.range, view.origin) for view in self.best_views() if view.range]
        return min(ranged, key=lambda pair: (pair[0].at_most, pair[0].error_m), default=None)

    def position(self, time_s: float) -> Array | None:
        if (ranged := self.ranged()) is None:
            return None
        found, origin = ranged
        bearing, elevation = self.angles(time_s)
        slant_m = found.metres / max(np.cos(elevation), _STEEPEST_COSINE)
        return origin + direction(bearing, elevation) * slant_m

    def confidence(self, time_s: float) -> float:
        """Cameras err apart, so each one that agrees shrinks the doubt."""
        doubts = [1 - self.views[name].score for name in self.cameras(time_s)]
        return float(1 - np.prod(doubts))

    def trend(self, time_s: float) -> tuple[float | None, bool]:
        """The bearing's rate over the last seconds, and whether the size clearly grows."""
        trends = [
            [row for row in rows if time_s - row[0] <= _TREND_S] for rows in self._trends.values()
        ]
        if len(rows := max(trends, key=len, default=[])) < _LEAST_TREND_POINTS:
            return None, False
        times, bearings, sizes = np.array(rows).T
        times = times - times.mean()
        spread = times @ times
        rate = times @ np.unwrap(bearings) / spread
        growth = times @ sizes / spread
        growth_error = np.std(sizes - growth * times) / np.sqrt(spread)
        is_clear = growth > max(_LEAST_GROWTH, _SURE_GROWTH * growth_error)
        return float(rate), bool(is_clear and np.ptp(times) >= _LEAST_GROWING_S)

    def _angles_by_view(self, time_s: float) -> tuple[Array, Array]:
        """One view's angles, and each view's from those."""
        each = np.array([self.angles_at(view, time_s) for view in self.best_views()])
        return each[0], wrapped(each - each[0])

    def _note_kind(self, time_s: float) -> None:
        live = [self.views[name] for name in self.cameras(time_s)]
        if known := [(view.kind_score, view.kind) for view in live if view.kind != NO_KIND]:
            self.kind_score, self.kind = max(known)

    def _note_trend(self, camera: str, view: Observation) -> None:
        trend = self._trends.setdefault(camera, deque(maxlen=round(_TREND_S / _TREND_STEP_S)))
        is_due = not trend or view.time_s - trend[-1][0] >= _TREND_STEP_S - _ROUNDING
        if is_due and not view.cut_off:
            log_size = np.log(view.size.prod() + _ROUNDING**2) / 2
            trend.append((view.time_s, view.angles[0], log_size))
