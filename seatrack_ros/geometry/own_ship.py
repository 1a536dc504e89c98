"""Own ship's place and velocity, from fixes or from odometry.

A vector over the water is a complex number whose angle is its bearing: north is 1 and east is i.
"""

import math
from dataclasses import dataclass

import numpy as np
import pymap3d

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.stream_time import has_restarted

_STALE_S = 5.0  # Some fixes of a 1 Hz receiver may be lost, but a turn takes little longer.
_ACCELERATION = 0.05  # m^2/s^3: a knot is gained or lost in about five seconds
_UNKNOWN_SPEED_M_S = 15.0  # one sigma, at the first fix
_KNOWN_SPEED_M_S = 1.0  # one sigma, from which the velocity counts
_JUMP_M = 15.0  # off its track, besides five sigmas: a bad fix, or a frame that was reset
_JUMP_SIGMAS = 5


@dataclass(frozen=True)
class Place:
    latitude_deg: float
    longitude_deg: float

    def offsets(self, latitude_deg: Array | float, longitude_deg: Array | float) -> Array:
        here = self.latitude_deg, self.longitude_deg, 0
        east, north, up = pymap3d.geodetic2enu(latitude_deg, longitude_deg, 0, *here)
        flat = np.asarray(north + 1j * east)
        # The chord's length, so that the far side of the Earth is not taken for near.
        return np.hypot(abs(flat), up) * np.exp(1j * np.angle(flat))

    def moved(self, offsets: Array | complex) -> tuple[Array, Array]:
        """Latitudes and longitudes."""
        here = self.latitude_deg, self.longitude_deg, 0
        return pymap3d.enu2geodetic(np.imag(offsets), np.real(offsets), 0, *here)[:2]


@dataclass(frozen=True)
class Motion:
    position: complex
    velocity: complex | None
    velocity_error_m_s: float


class Track:
    """A constant-velocity filter of positions that are about as good one way as the other."""

    def __init__(self) -> None:
        self._time_s = -math.inf
        self._state = np.zeros(2, complex)
        self._covariance = np.eye(2)

    def add(self, time_s: float, position: complex, noise_m: float) -> None:
        step_s = time_s - self._time_s
        if step_s <= 0 and not has_restarted(self._time_s, time_s):
            return
        self._time_s = time_s
        if 0 < step_s < _STALE_S:
            move = np.array([[1, step_s], [0, 1]])
            wander = np.array([[step_s**2 / 3, step_s / 2], [step_s / 2, 1]]) * step_s
            state = move @ self._state
            covariance = move @ self._covariance @ move.T + _ACCELERATION * wander
            variance = covariance[0, 0] + noise_m**2
            if abs(position - state[0]) < _JUMP_M + _JUMP_SIGMAS * math.sqrt(variance):
                gain = covariance[0] / variance
                self._state = state + gain * (position - state[0])
                self._covariance = covariance - np.outer(gain, covariance[0])
                return
        self._state = np.array([position, 0j])
        self._covariance = np.diag([noise_m**2, _UNKNOWN_SPEED_M_S**2])

    def at(self, time_s: float) -> Motion | None:
        if not abs(ahead_s := time_s - self._time_s) < _STALE_S:
            return None
        position, velocity = self._state.tolist()
        error = math.sqrt(self._covariance[1, 1] + _ACCELERATION * abs(ahead_s))
        if error > _KNOWN_SPEED_M_S:
            return Motion(position, None, error)
        return Motion(position + velocity * ahead_s, velocity, error)


class Fixes:
    """A track in metres from the first fix. Each step is laid off where it was made, so that
    the frame's north stays true however far the voyage goes."""

    def __init__(self) -> None:
        self.track = Track()
        self.error_m = 0.0
        self.last: Place | None = None
        self.last_position = 0j

    def add(self, time_s: float, place: Place, error_m: float, noise_m: float) -> None:
        if self.last:
            step = self.last.offsets(place.latitude_deg, place.longitude_deg)
            self.last_position += complex(step)
        self.last = place
        self.error_m = error_m
        self.track.add(time_s, self.last_position, noise_m)
