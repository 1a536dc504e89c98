"""Measuring a lens that zooms while its calibration stays the same.

A quick zoom shows as a change of the picture's scale, but so does a quay that comes near. How far
the picture moves for a known turn of the camera tells the focal length itself, and overrules.
"""

import math
from collections import deque

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.health import Health, State
from seatrack_ros.core.picture import MOST_ZOOM
from seatrack_ros.geometry.optics import Optics

_WINDOW_S = 2.0
_ZOOMING = 0.2  # the log of a change of scale in that time; own ship's way makes far less
_TOLERATED = 0.15  # the log of a zoom, about what measuring one out and back leaves
_UNNOTICED = 0.3  # the same, that turns alone must show; a wide lens stretches a pan by less
_TURN_S = 0.8  # Over this long, a roll stands out of an IMU's noise and delay.
_LEAST_TURN = math.radians(0.4)
_SAME_WAY = math.cos(math.radians(20))  # A picture that moves any other way is not following it.
_TURNS = 5  # that must agree
_TURNS_AGREE = 0.15  # the log of the zoom, between their quartiles


class ZoomWatch:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, float]] = deque()  # times, and steps not yet counted
        self._zooming_s = -math.inf
        self._unheard = 0.0  # as a log
        self._aim: Array | None = None
        self._turn_began_s = -math.inf
        self._shifts = np.zeros((2, 2))  # since then: as the calibration expects, and as measured
        self._turn_zooms: deque[float] = deque(maxlen=_TURNS)

    @property
    def zoom(self) -> float:
        if abs(self._unheard) < _TOLERATED:
            return 1.0
        return math.exp(np.clip(self._unheard, -math.log(MOST_ZOOM), math.log(MOST_ZOOM)))

    @property
    def health(self) -> Health:
        if self.zoom == 1:
            return Health()
        return Health(
            State.SEEING,
            f"the lens has zoomed {self.zoom:.1f} times but its calibration has not; bearings and "
            "ranges go by the zoom measured in the picture, with wider errors",
        )

    def note_scale(self, time_s: float, measured: Array | None) -> None:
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
            self._turn_zooms.clear()

    def note_turn(self, time_s: float, measured: Array | None, aim: Array, optics: Optics) -> None:
        """`aim` turns from the optical frame to one that stays still."""
        last, self._aim = self._aim, aim
        is_unbroken = 0 <= time_s - self._turn_began_s < 2 * _TURN_S
        if last is not None and measured is not None and is_unbroken:
            middle = optics.matrix[:, 2]
            expected = optics.matrix @ aim.T @ last[:, 2]
            self._shifts += [(to / to[2] - middle)[:2] for to in (expected, measured @ middle)]
            if time_s - self._turn_began_s < _TURN_S:
                return
            self._weigh_turn(optics.pixel)
        self._turn_began_s = time_s
        self._shifts[:] = 0

    def _weigh_turn(self, pixel: float) -> None:
        expected, measured = np.linalg.norm(self._shifts, axis=1)
        follows = self._shifts[0] @ self._shifts[1] > _SAME_WAY * expected * measured
        if not (follows and expected * pixel > _LEAST_TURN):
            return
        self._turn_zooms.append(math.log(measured / expected))
        low, middle, high = np.percentile(self._turn_zooms, [25, 50, 75])
        is_sure = len(self._turn_zooms) == _TURNS and high - low < _TURNS_AGREE
        if is_sure and abs(middle - self._unheard) > (_UNNOTICED if self.zoom == 1 else _TOLERATED):
            self._unheard = float(middle)
