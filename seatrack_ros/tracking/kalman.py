"""A constant-velocity Kalman filter on a box's centre, with a smoothed size."""

import math

import numpy as np

from seatrack_ros.boxes import Array, around, centres
from seatrack_ros.imaging.motion import moved


class BoxFilter:
    """The two axes are independent, so each covariance is three pairs of numbers."""

    def __init__(self, box: Array) -> None:
        self.centre, self.size, self.velocity = centres(box), box[2:].copy(), np.zeros(2)
        self.variance = self.measurement_variance
        self._cross = np.zeros(2)
        self._velocity_variance = (30 + self.size) ** 2
        self._updates = 1

    @property
    def box(self) -> Array:
        return around(self.centre, self.size)

    @property
    def measurement_variance(self) -> Array:
        return (0.8 + 0.06 * self.size) ** 2

    def predict(self, elapsed_s: float, motion: Array, wander_px: float) -> None:
        """`wander_px` is how far unmeasured camera motion may carry the box in one second."""
        centre, beside = moved(motion, self.centre + [[0, 0], [1, 0]])
        zoom = min(max(math.dist(beside, centre), 0.8), 1.25)
        self.size, self.velocity = self.size * zoom, self.velocity * zoom
        self.centre = centre + self.velocity * elapsed_s
        drive = (3 + 0.15 * self.size) ** 2 * elapsed_s  # Vessels change speed slowly.
        spread = self._velocity_variance * elapsed_s
        growth = 2 * self._cross + spread + drive * elapsed_s / 3 + wander_px**2
        self.variance = self.variance + growth * elapsed_s
        self._cross = self._cross + spread + drive * elapsed_s / 2
        self._velocity_variance = self._velocity_variance + drive

    def correct(self, box: Array, doubt: float = 1.0) -> None:
        """`doubt` widens the measurement's error, as for a box that may span two targets."""
        error, noise = centres(box) - self.centre, self.measurement_variance * doubt**2
        # An error past three sigma is taken as a change of speed within the last fifth of a second.
        jolt = np.where(error**2 > 9 * (self.variance + noise), error**2 / 2, 0)
        self.variance, self._cross = self.variance + jolt, self._cross + 5 * jolt
        self._velocity_variance = self._velocity_variance + 25 * jolt
        total = self.variance + noise
        gain, velocity_gain = self.variance / total, self._cross / total
        self.centre, self.velocity = (
            self.centre + gain * error,
            self.velocity + velocity_gain * error,
        )
        self._velocity_variance = self._velocity_variance - velocity_gain * self._cross
        self.variance, self._cross = self.variance * (1 - gain), self._cross * (1 - gain)
        self._updates += 1
        self.size = self.size * (box[2:] / self.size) ** (max(0.25, 1 / self._updates) / doubt**2)
