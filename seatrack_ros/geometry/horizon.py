"""The horizon in a picture as a level to range from, and how far it may be only a shore."""

import math
from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.view import CameraView

_LEAST_CONFIDENCE = 0.4  # about the share of the line that was seen
_REACH_PX = 20  # A lens bends the horizon, so only this much to either side is taken as straight.
_ERROR_PX = 1.5
_REFRACTION_ERROR = np.radians(0.03)
_GATE = 3  # sigmas from the pose's level, past which a line is not the horizon
_AVERAGED_S = 15.0  # several periods of a vessel's pitch and roll
_NEW_VIEW = np.cos(np.radians(10))  # After such a pan, another shore is in the picture.


@dataclass(frozen=True)
class HorizonLine:
    points: Array  # any two of its points, in the picture's own pixels
    confidence: float = 1.0

    @property
    def is_usable(self) -> bool:
        length = np.linalg.norm(self.points[1] - self.points[0])
        return bool(self.confidence > _LEAST_CONFIDENCE and 0 < length < np.inf)

    def angles_below(self, view: CameraView, pixels: Array) -> Array:
        start, end = self.points
        along = (end - start) / np.linalg.norm(end - start)
        nearest = start + np.outer((pixels - start) @ along, along)
        reach = _REACH_PX * along
        first, second, rays = view.optics.rays(np.array([nearest - reach, nearest + reach, pixels]))
        normals = np.cross(first, second)
        up = normals * np.sign(normals @ view.rotation[2])[:, None]
        with np.errstate(invalid="ignore"):  # NaN fails the gate.
            return -np.arcsin((rays * up).sum(axis=1) / np.linalg.norm(up, axis=1))


@dataclass(frozen=True)
class Depressions:
    """How far pixels lie below the horizon, in radians."""

    angle: Array
    error: Array  # one sigma
    shore_doubt: Array  # how much further, if the line in the picture is a shore


class SeaLevel:
    """One camera's level: its pose, sharpened by the horizon in its picture.

    A shore looks like the horizon, but lies lower. A vessel's pitch moves the line too, but
    averages out. So whatever drop stays is taken as a possible shore.
    """

    def __init__(self) -> None:
        self._mean_drop = 0.0
        self._averaged = 0
        self._last_s = -np.inf
        self._axis = np.zeros(3)

    def depressions(self, view: CameraView, line: HorizonLine | None, pixels: Array) -> Depressions:
        """Call it for every frame, as it averages."""
        if not (line and line.is_usable):
            angles = view.below_horizon(view.optics.rays(pixels))
            return Depressions(angles, np.full(len(angles), view.tilt_error), np.zeros(len(angles)))
        pixels = np.vstack([np.array(view.optics.size) / 2, pixels])
        by_pose = view.below_horizon(view.optics.rays(pixels))
        drops = by_pose - line.angles_below(view, pixels)
        line_error = math.hypot(_ERROR_PX * view.optics.pixel, _REFRACTION_ERROR)
        gate = _GATE * math.hypot(view.tilt_error, line_error)
        weight = view.tilt_error**2 / (view.tilt_error**2 + line_error**2)
        fits = np.abs(drops) <= gate
        if fits[0]:
            self._average(view, drops[0])
        lasting = self._mean_drop if view.pose.attitude is None else drops
        return Depressions(
            np.where(fits, by_pose - weight * drops, by_pose)[1:],
            np.where(fits, line_error * math.sqrt(weight), view.tilt_error)[1:],
            np.where(fits, weight * np.maximum(lasting, 0), 0)[1:],
        )

    def _average(self, view: CameraView, drop: float) -> None:
        elapsed_s = abs(view.time_s - self._last_s)
        axis = view.pose.rotation[:, 2]
        if elapsed_s > _AVERAGED_S or axis @ self._axis < _NEW_VIEW:
            self._averaged = 0
            self._axis = axis
        self._averaged += 1
        self._last_s = view.time_s
        gain = min(max(1 / self._averaged, elapsed_s / _AVERAGED_S), 1)
        self._mean_drop += gain * (drop - self._mean_drop)
