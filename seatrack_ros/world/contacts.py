"""A target as all cameras see it."""

from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.observations import Observation
from seatrack_ros.geometry.sea import direction, wrapped

LIVE_S = 0.6  # A camera sees a contact if it reported it this recently.
_TREND_S, _TREND_STEP_S, _LEAST_TREND_S = 10.0, 0.2, 4.0
_LEAST_GROWTH = 0.003  # a second; a collision within about five minutes


@dataclass(eq=False)
class Contact:
    identity: int
    views: dict[str, Observation] = field(default_factory=dict)  # the latest, by camera
    rate: Array = field(default_factory=lambda: np.zeros(2))  # of bearing and elevation, lately
    trail: deque[Array] = field(default_factory=lambda: deque(maxlen=50))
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
            moved = wrapped(view.angles - last.angles)
            self.rate = self.rate + (moved - self.rate * elapsed_s) / max(0.5, elapsed_s)
        self.views[camera] = view
        trend = self._trends.setdefault(camera, deque(maxlen=round(_TREND_S / _TREND_STEP_S)))
        if not view.cut_off and (not trend or view.time_s - trend[-1][0] >= _TREND_STEP_S - 1e-6):
            trend.append((view.time_s, view.angles[0], np.log(view.size.prod() + 1e-12) / 2))
        if view.time_s - self._trailed_s >= 1 and (place := self.position(view.time_s)) is not None:
            self.trail.append(place)
            self._trailed_s = view.time_s

    def turn(self, angle: float) -> None:
        """Count bearings from another direction. The history of the old ones is of no more use."""
        for name, view in self.views.items():
            self.views[name] = replace(view, angles=wrapped(view.angles + (angle, 0)))
        self.rate, self._trends = np.zeros(2), {}
        self.trail.clear()

    def angles_at(self, view: Observation, time_s: float) -> Array:
        return view.angles + self.rate * np.clip(time_s - view.time_s, -1, 1)

    def best_views(self) -> list[Observation]:
        recent = [view for view in self.views.values() if self.seen_s - view.time_s < 0.15]
        return [view for view in recent if not view.cut_off] or recent

    def angles(self, time_s: float) -> Array:
        each = np.array([self.angles_at(view, time_s) for view in self.best_views()])
        return each[0] + wrapped(each - each[0]).mean(axis=0)

    def ranged_view(self) -> Observation | None:
        """Cameras share their errors of height and tilt, so two ranges are no better than one."""
        ranged = [
            (view.range_m[1], k, view) for k, view in enumerate(self.best_views()) if view.range_m
        ]
        return min(ranged)[2] if ranged else None

    def position(self, time_s: float) -> Array | None:
        if not (view := self.ranged_view()) or not view.range_m:
            return None
        bearing, elevation = self.angles(time_s)
        return view.origin + direction(bearing, elevation) * view.range_m[0] / max(
            np.cos(elevation), 0.05
        )

    def confidence(self, time_s: float) -> float:
        """Cameras err apart, so each one that agrees shrinks the doubt."""
        doubts = [1 - self.views[name].score for name in self.cameras(time_s)]
        return float(1 - np.prod(doubts))

    def trend(self, time_s: float) -> tuple[float | None, bool]:
        """The bearing's rate over the last seconds, and whether the size clearly grows."""
        trends = [
            [row for row in rows if time_s - row[0] <= _TREND_S] for rows in self._trends.values()
        ]
        if len(rows := max(trends, key=len, default=[])) < 5:
            return None, False
        times, bearings, sizes = np.array(rows).T
        times = times - times.mean()
        spread = times @ times
        rate, growth = times @ np.unwrap(bearings) / spread, times @ sizes / spread
        growth_error = np.std(sizes - growth * times) / np.sqrt(spread)
        grows = np.ptp(times) >= _LEAST_TREND_S and growth > max(_LEAST_GROWTH, 4 * growth_error)
        return float(rate), bool(grows)
