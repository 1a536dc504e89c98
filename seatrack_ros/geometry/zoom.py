"""Noticing a lens that zooms while its calibration stays the same."""

import math
from collections import deque

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.health import Health, State

_WINDOW_S = 2.0
_ZOOMING = 0.2  # the log of a change of scale in that time; own ship's way makes far less
_TOLERATED = 0.15  # the log of a zoom, about what measuring one out and back leaves


class ZoomWatch:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, float]] = deque()  # times, and steps not yet counted
        self._zooming_s = -math.inf
        self._unheard = 0.0

    def note(self, time_s: float, measured: Array | None) -> Health:
        """`measured` is the picture's motion since the last frame."""
        if measured is not None and (area := np.linalg.det(measured[:2, :2])) > 0:
            self._recent.append((time_s, math.log(area) / 2))
        while self._recent and not 0 <= time_s - self._recent[0][0] < _WINDOW_S:
            self._recent.popleft()
        change = sum(step for _, step in self._recent)
        if abs(change) > _ZOOMING:
            self._zooming_s = time_s
        if abs(time_s - self._zooming_s) < _WINDOW_S:
            self._unheard += change
            self._recent.clear()
        if abs(self._unheard) < _TOLERATED:
            return Health()
        return Health(
            State.SEEING,
            f"the lens has zoomed {math.exp(self._unheard):.1f} times but its calibration has "
            "not, so bearings and ranges are wrong",
        )
