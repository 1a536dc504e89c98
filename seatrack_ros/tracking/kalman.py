"""A constant-velocity Kalman filter on a box's centre, with a smoothed size."""

import math
from collections.abc import Sequence

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.imaging.motion import ZOOMS

Box = Sequence[float]
_PARALLAX = 0.25  # the error of being carried by the camera's motion, as a share of it
_FIRST_SPEED_PX_S = 30  # one sigma of a newborn's speed, to which its own size a second is added
_NOISE_PX, _NOISE_SHARE = 0.8, 0.06  # one sigma of a measured centre; the share is of its size
_DRIVE_PX_S, _DRIVE_SHARE = (
    10,
    0.15,
)  # and of a second's change in speed: vessels are slow to change
_SWERVE_SIGMAS = 3  # An error past this is taken as a change of speed,
_SWERVE_S = 0.2  # this long ago.
_SHORTEST_SWERVE_S = 0.01  # A late frame takes no time at all.
_SIZE_GAIN = 0.4  # Boxes' sizes flicker more than their centres.
# Heights. A speck's box flickers about its centre. A taller one stands on its foot, while a mast
# or what lies behind it comes and goes at the top.
_SPECK_PX, _STANDING_PX = 12, 24


class Axis:
    """The two axes are independent. Plain floats are several times faster than arrays of two."""

    def __init__(self, low: float, size: float, is_upright: bool = False) -> None:
        self._is_upright = is_upright
        self.size = size
        self.centre = low + size / 2
        self.velocity = 0.0
        self.variance = self.noise
        self._covariance = 0.0
        self._velocity_variance = (_FIRST_SPEED_PX_S + size) ** 2

    @property
    def noise(self) -> float:
        """The variance of a measured centre."""
        return (_NOISE_PX + _NOISE_SHARE * self.size) ** 2

    def predict(self, centre: float, zoom: float, elapsed_s: float, wander_px: float) -> None:
        """`centre` is where the camera's motion has carried it."""
        self.size *= zoom
        self.velocity *= zoom
        carried = centre - self.centre
        self.centre = centre + self.velocity * elapsed_s
        drive = (_DRIVE_PX_S + _DRIVE_SHARE * self.size) ** 2 * elapsed_s
        spread = self._velocity_variance * elapsed_s
        growth = 2 * self._covariance + spread + drive * elapsed_s / 3 + wander_px**2
        self.variance += growth * elapsed_s + (_PARALLAX * carried) ** 2
        self._covariance += spread + drive * elapsed_s / 2
        self._velocity_variance += drive

    def lead(self, size: float) -> float:
        """How far the centre lies beyond that of a box of this size on the same target."""
        stands = min(max((self.size - _SPECK_PX) / (_STANDING_PX - _SPECK_PX), 0.0), 1.0)
        return self._is_upright * stands * (size - self.size) / 2

    def miss(self, low: float, size: float) -> float:
        return ((low + size / 2 - self.centre) ** 2 + (size - self.size) ** 2 / 4) / self.noise

    def correct(
        self, low: float, size: float, doubt: float, size_gain: float, swerve_s: float
    ) -> None:
        error = low + size / 2 + self.lead(size) - self.centre
        noise = self.noise * doubt**2
        if error**2 > _SWERVE_SIGMAS**2 * (self.variance + noise):
            self.variance += error**2 / 2
            self._covariance += error**2 / 2 / swerve_s
            self._velocity_variance += error**2 / 2 / swerve_s**2
        total = self.variance + noise
        gain, velocity_gain = self.variance / total, self._covariance / total
        self.centre += gain * error
        self.velocity += velocity_gain * error
        self._velocity_variance -= velocity_gain * self._covariance
        self.variance *= 1 - gain
        self._covariance *= 1 - gain
        size = self.size * (size / self.size) ** size_gain
        self.centre -= self.lead(size)
        self.size = size


class BoxFilter:
    def __init__(self, box: Box) -> None:
        self.x, self.y = Axis(box[0], box[2]), Axis(box[1], box[3], is_upright=True)
        self._updates = 1

    @property
    def box(self) -> Box:
        x, y = self.x, self.y
        return x.centre - x.size / 2, y.centre - y.size / 2, x.size, y.size

    @property
    def centre(self) -> Array:
        return np.array([self.x.centre, self.y.centre])

    def predict(self, elapsed_s: float, motion: Sequence[Box], wander_px: float) -> None:
        """`wander_px` is how far unmeasured camera motion may carry the box in one second."""
        x, y, w = (a * self.x.centre + b * self.y.centre + c for a, b, c in motion)
        w = max(w, 1e-3)
        zoom = min(max(math.hypot(motion[0][1], motion[1][1]) / w, ZOOMS[0]), ZOOMS[1])
        self.x.predict(x / w, zoom, elapsed_s, wander_px)
        self.y.predict(y / w, zoom, elapsed_s, wander_px)

    def shift(self, across: float, down: float) -> None:
        self.x.centre += across
        self.y.centre += down

    def surprise(self, box: Box) -> float:
        """How far the box's edges are from the predicted ones, in the sigmas of a measurement."""
        return math.sqrt((self.x.miss(box[0], box[2]) + self.y.miss(box[1], box[3])) / 2)

    def correct(self, box: Box, doubt: float = 1.0, swerve_s: float | None = None) -> None:
        """`doubt` widens the measurement's error, as for a box that may span two targets.

        A box far from the prediction is taken as a change of speed `swerve_s` ago.
        """
        self._updates += 1
        size_gain = max(_SIZE_GAIN, 1 / self._updates) / doubt**2
        swerve_s = max(swerve_s or _SWERVE_S, _SHORTEST_SWERVE_S)
        self.x.correct(box[0], box[2], doubt, size_gain, swerve_s)
        # Boats cross sideways, and must go on rising and falling with the camera.
        self.y.correct(box[1], box[3], 1.0, size_gain, swerve_s)

    def correct_centre(self, x: float, y: float, doubt: float) -> None:
        for axis, centre, own_doubt in ((self.x, x, doubt), (self.y, y, 1.0)):
            axis.correct(centre - axis.size / 2, axis.size, own_doubt, 0.0, _SWERVE_S)
