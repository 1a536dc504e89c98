"""A Kalman filter for each contact's motion past own ship, in log-polar form.

The log of a contact's place is its log range plus i times its bearing. The rate of that, `opening`
plus i times `turning`, needs no range: a box's growth measures the first, and bearings the second.
Each of the four things that are measured has a level of its own, which may jump while the rates
go on, as when a box takes in more of a hull or another camera takes over.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.columns import Columns
from seatrack_ros.geometry.sea import wrapped

# The state. Sizes are minus the logs of their angles, so that they move as the log range does.
BEARING, LOG_RANGE, WIDTH, HEIGHT, OPENING, TURNING = range(6)
SIZES = slice(WIDTH, OPENING)
RATES = slice(OPENING, None)
LEVELS = 4
_DISTANCES = slice(LOG_RANGE, OPENING)
_FOLLOWS = np.array([[0, 1], [1, 0], [1, 0], [1, 0]], float)  # which rate moves each level

_USUAL_RANGE_M = 500.0  # scales speeds for a contact that has no range
_FIRST_SPEED_M_S = 12.0  # one sigma
_FIRST_RATES = (0.03, 0.2)  # a second; the bounds of that, over the range
_ACCELERATION = 0.01  # m^2/s^3, of a vessel that holds its course
_MANOEUVRE = 50  # times that, at most, while measurements keep falling to one side
_SHIFT_ERROR = 0.4  # of a change of own velocity, which is heard of a little late
_YAWING = 0.02**2  # (rad/s)^2 a second, that own ship adds where nothing measures its turns
# The variance by which each level drifts by itself in a second. A box takes in more or less of a
# hull as it nears, so its size counts for little where the waterline gives a range.
_DRIFTS = np.array([0, 0, 0.016, 0.016]) ** 2
_DRIFTS_WITH_RANGE = np.array([0, 0, 0.1, 0.1]) ** 2
_FOOT_DRIFT = 0.1  # of a range's noise, in a second: a pixel counts for more near the horizon
_ASPECT_S = 10.0  # A hull's width changes by about as much as its bearing, for this long.
_CORRELATED_S = 0.3  # A tracker's errors last about this long.
_FIRST_SCATTER = np.array([1.5, 2.5, 2.5, 2.5])  # times the least noise, until it is learned
_NOISE_LEARNED_S = 3.0
_LONGEST_STEP_S = 0.5  # that one measurement counts for, in learning
_LEAN_LEARNED_S = 1.5
_LEAN_SIGMAS = 1.5  # from which it is a manoeuvre
_JUMP_SIGMAS = 4.0
_JUMP_LASTS_S = 0.35  # A shorter one is an outlier.
_EVERY_S = 0.09  # More frequent measurements say nothing new.
_SOURCE_LASTS_S = 0.6
_BETTER_SOURCE = 0.6  # A camera takes over if its noise is under this share of the other's.
_NEAREST_PASS = 0.05  # of the range, in one step; keeps the log finite
_NO_SOURCE = -1


@dataclass(eq=False)
class MotionFilters(Columns):
    time_s: Array
    state: Array
    covariance: Array
    # For each level:
    source: Array  # the camera that measures it; others see it a little differently
    source_noise: Array
    fed_s: Array
    fitted_s: Array  # when a measurement last fitted
    scatter: Array  # the variance of the surprises, lately
    lean: Array  # their mean

    @classmethod
    def started(cls, time_s: float, range_m: Array) -> MotionFilters:
        count = len(range_m)
        range_m = np.where(range_m > 0, range_m, _USUAL_RANGE_M)
        state = np.zeros((count, 6))
        state[:, LOG_RANGE] = np.log(range_m)
        covariance = np.zeros((count, 6, 6))
        rates = np.clip(_FIRST_SPEED_M_S / range_m, *_FIRST_RATES)
        covariance[:, RATES, RATES] = rates[:, None, None] ** 2 * np.eye(2)
        return cls(
            time_s=np.full(count, time_s),
            state=state,
            covariance=covariance,
            source=np.full((count, LEVELS), _NO_SOURCE),
            source_noise=np.zeros((count, LEVELS)),
            fed_s=np.full((count, LEVELS), -np.inf),
            fitted_s=np.full((count, LEVELS), -np.inf),
            scatter=np.zeros((count, LEVELS)),
            lean=np.zeros((count, LEVELS)),
        )

    @property
    def rates(self) -> Array:
        return self.state[:, OPENING] + 1j * self.state[:, TURNING]

    @property
    def has_range(self) -> Array:
        return self.source[:, LOG_RANGE] != _NO_SOURCE

    @property
    def range_m(self) -> Array:
        """The usual one, where there is none."""
        return np.where(self.has_range, np.exp(self.state[:, LOG_RANGE]), _USUAL_RANGE_M)

    def would_take(self, camera: int, time_s: float, levels: Array, noise: Array) -> bool:
        return any(chosen.any() for chosen in self._chosen(camera, time_s, levels, noise))

    def predict(self, time_s: float, is_steady: bool) -> None:
        """Both vessels hold their course and speed."""
        step_s = time_s - self.time_s
        rates = self.rates
        moved = 1 + rates * step_s
        moved[abs(moved) < _NEAREST_PASS] = _NEAREST_PASS
        jacobian = np.tile(np.eye(6), (len(self), 1, 1))
        jacobian[:, :LEVELS, RATES] = _FOLLOWS @ as_matrices(step_s / moved)
        jacobian[:, RATES, RATES] = as_matrices(moved**-2)
        wander = self._wander(step_s, is_steady)
        self.covariance = jacobian @ self.covariance @ jacobian.transpose(0, 2, 1) + wander
        self.state[:, BEARING] += np.angle(moved)
        self.state[:, _DISTANCES] += np.log(abs(moved))[:, None]
        self.state[:, RATES] = as_vectors(rates / moved)
        self.time_s = np.full(len(self), time_s)

    def measure(self, camera: int, time_s: float, levels: Array, noise: Array) -> None:
        """At the time last predicted. Levels that were not measured are NaN."""
        is_heard, takes_over = self._chosen(camera, time_s, levels, noise)
        noise = np.where(is_heard | takes_over, noise, 1)
        is_new = takes_over & (self.source == _NO_SOURCE)
        self.scatter = np.where(is_new, (_FIRST_SCATTER * noise) ** 2, self.scatter)
        variances = np.maximum(noise**2, self.scatter)
        surprises = self._surprises(levels, is_heard)
        expected = variances + np.einsum("nii->ni", self.covariance)[:, :LEVELS]
        fits = is_heard & (surprises**2 < _JUMP_SIGMAS**2 * expected)
        has_jumped = is_heard & ~fits & (time_s - self.fitted_s > _JUMP_LASTS_S)

        step_s = np.clip(time_s - self.fed_s, _EVERY_S, _LONGEST_STEP_S)
        self._learn(surprises, np.where(is_heard, step_s, 0), expected)
        variances_apart = variances * np.maximum(_CORRELATED_S / step_s, 1)
        for level in np.flatnonzero(fits.any(axis=0)):
            surprise = self._surprises(levels, fits)[:, level]
            shared = self.covariance[:, level] * fits[:, level, None]
            gain = shared / (shared[:, level] + variances_apart[:, level])[:, None]
            self.state += gain * surprise[:, None]
            self.covariance -= gain[:, :, None] * shared[:, None]
        self._restart(takes_over | has_jumped, levels, variances)
        self.source[takes_over] = camera
        self.fitted_s[fits | takes_over | has_jumped] = time_s
        self.fed_s[is_heard | takes_over] = time_s
        self.source_noise = np.where(is_heard | takes_over, noise, self.source_noise)

    def own_ship_changed(self, change: complex) -> None:
        """Its velocity did. What that does to the rates of a contact with no range is a guess."""
        shift = change / (self.range_m * np.exp(1j * self.state[:, BEARING]))
        self.state[:, RATES] -= as_vectors(shift * self.has_range)
        doubt = abs(shift) * np.where(self.has_range, _SHIFT_ERROR, 1)
        self.covariance[:, RATES, RATES] += doubt[:, None, None] ** 2 * np.eye(2)

    def forget_turning(self) -> None:
        self.state[:, TURNING] = 0
        self.covariance[:, TURNING] = self.covariance[:, :, TURNING] = 0
        self.covariance[:, TURNING, TURNING] = _FIRST_RATES[0] ** 2

    def _chosen(
        self, camera: int, time_s: float, levels: Array, noise: Array
    ) -> tuple[Array, Array]:
        """The levels that this camera goes on measuring, and those that it takes over."""
        is_own = self.source == camera
        silent_s = time_s - self.fed_s
        is_better = (silent_s > _SOURCE_LASTS_S) | (noise < _BETTER_SOURCE * self.source_noise)
        is_measured = np.isfinite(levels)
        return is_measured & is_own & (silent_s >= _EVERY_S), is_measured & ~is_own & is_better

    def _wander(self, step_s: Array, is_steady: bool) -> Array:
        leaning = (self.lean**2 / np.maximum(self.scatter, self.source_noise**2 + 1e-12))[:, :2]
        manoeuvre = np.clip((leaning.max(axis=1) / _LEAN_SIGMAS**2) ** 2, 1, _MANOEUVRE)
        density = np.outer(_ACCELERATION * manoeuvre / self.range_m**2, [1, 1])
        density[:, 1] += 0 if is_steady else _YAWING
        span_s = abs(step_s)[:, None]
        wander = np.zeros((len(self), 6, 6))
        # White acceleration, as a kick half way through the step and what that leaves out
        for lever, share in ((step_s / 2, 1.0), (step_s / 12**0.5, 0.0)):
            reach = np.zeros((len(self), 6, 2))
            reach[:, :LEVELS] = _FOLLOWS * lever[:, None, None]
            reach[:, RATES] = share * np.eye(2)
            wander += (reach * (density * span_s)[:, None]) @ reach.transpose(0, 2, 1)
        is_ranged = self.time_s - self.fed_s[:, LOG_RANGE] < _SOURCE_LASTS_S
        drifts = np.where(is_ranged[:, None], _DRIFTS_WITH_RANGE, _DRIFTS)
        drifts[:, LOG_RANGE] = (_FOOT_DRIFT * self.source_noise[:, LOG_RANGE]) ** 2
        drifts *= span_s
        drifts[:, WIDTH] += self.state[:, TURNING] ** 2 * _ASPECT_S * span_s[:, 0]
        wander[:, range(LEVELS), range(LEVELS)] += drifts
        return wander

    def _surprises(self, levels: Array, chosen: Array) -> Array:
        surprises = np.where(chosen, levels - self.state[:, :LEVELS], 0)
        surprises[:, BEARING] = wrapped(surprises[:, BEARING])
        return surprises

    def _learn(self, surprises: Array, step_s: Array, expected: Array) -> None:
        reach = _JUMP_SIGMAS * np.sqrt(expected)
        off_lean = np.clip(surprises, -reach, reach) - self.lean
        self.lean += off_lean * step_s / _LEAN_LEARNED_S
        self.scatter += (off_lean**2 - self.scatter) * step_s / _NOISE_LEARNED_S

    def _restart(self, chosen: Array, levels: Array, variances: Array) -> None:
        rows, columns = np.nonzero(chosen)
        self.state[rows, columns] = levels[rows, columns]
        self.covariance[rows, columns, :] = self.covariance[rows, :, columns] = 0
        self.covariance[rows, columns, columns] = variances[rows, columns]
        self.lean[rows, columns] = 0


def as_vectors(numbers: Array) -> Array:
    """Real and imaginary parts, along a last axis."""
    return np.ascontiguousarray(numbers, complex).view(float).reshape(*np.shape(numbers), 2)


def as_matrices(numbers: Array) -> Array:
    """That multiply such vectors as the numbers would."""
    return np.stack([as_vectors(numbers), as_vectors(1j * numbers)], axis=-1)
