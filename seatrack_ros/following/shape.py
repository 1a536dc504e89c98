"""Following a box's scale, aspect and turn, each with a one-dimensional correlation filter."""

import cv2
import numpy as np
from scipy import fft

from seatrack_ros.core.boxes import Array
from seatrack_ros.following.filters import wrapped_steps
from seatrack_ros.following.sampling import resampled, turning, vertex
from seatrack_ros.imaging.pyramid import halved

# One step of each filter, in log width, log height and radians
_AXES = np.array([[0.06, 0.06, 0], [0.06, -0.06, 0], [0, 0, 0.12]])
_GAINS = np.array([0.9, 0.4, 2.5])  # The window over the steps shrinks what a filter reports.
_STEPS = 9
_PEAK_STEPS = 0.8  # one sigma of the wanted response
_RATE = 0.07  # faster than the position's filter, as an outline changes more than a texture
_RIDGE = 0.01  # of the mean power
_PATCH, _CELLS = 56, 14  # pixels a side of the sample, and cells a side of each trial
_CONTEXT = 1.5  # of the box, so that its outline is inside
_ASPECT_SLACK = 0.1  # before the trials' maps are made anew, which is slow
_TRUSTED_PX = 28  # The outline of anything smaller is mostly noise.

_TRIALS = ((np.arange(_STEPS) - _STEPS // 2)[None, :, None] * _AXES[:, None]).reshape(-1, 3)
_REACH = np.exp(_TRIALS[:, 0].max())
_LINE = ((np.arange(2 * _CELLS) + 0.5) / (2 * _CELLS) - 0.5) * _PATCH / _REACH
_GRID = np.stack(np.meshgrid(_LINE, _LINE)).reshape(2, -1).astype(np.float32)
_TAPER = np.outer(*[np.hanning(_CELLS + 2)[1:-1]] * 2).repeat(2).astype(np.float32)
_WINDOW = np.hanning(_STEPS + 2)[1:-1, None].astype(np.float32)
_WANTED = fft.rfft(np.exp(-0.5 * (wrapped_steps(_STEPS) / _PEAK_STEPS) ** 2))[:, None]


class ShapeFilter:
    def __init__(self, grey: Array, centre: Array, size: Array) -> None:
        self._plan_trials(size)
        self._cross, self._power = self._terms(grey, centre, size, 0.0)

    def update(self, grey: Array, centre: Array, size: Array, angle: float) -> tuple[Array, float]:
        """The new size and angle, which are then learned."""
        products = (self._cross * self._spectrum(grey, centre, size, angle)).sum(axis=2)
        ridge = _RIDGE * self._power.mean()
        responses = fft.irfft(products / (self._power + ridge + 1e-6), _STEPS)
        shifts = [
            wrapped_steps(_STEPS)[best] + vertex(row[best - 1], row[best], row[(best + 1) % _STEPS])
            for row, best in zip(responses, responses.argmax(axis=1), strict=True)
        ]
        change = min(1, size.prod() / _TRUSTED_PX**2) ** 2 * (_GAINS * shifts) @ _AXES
        size = np.clip(size * np.exp(change[:2]), 1, 2 * np.array(grey.shape[::-1]))
        cross, power = self._terms(grey, centre, size, angle + change[2])
        self._cross += _RATE * (cross - self._cross)
        self._power += _RATE * (power - self._power)
        return size, angle + change[2]

    def _plan_trials(self, size: Array) -> None:
        self._aspect = size[0] / size[1]
        self._maps = _trial_maps(size)

    def _terms(self, grey: Array, centre: Array, size: Array, angle: float) -> tuple[Array, Array]:
        spectrum = self._spectrum(grey, centre, size, angle)
        return _WANTED * spectrum.conj(), (spectrum.real**2 + spectrum.imag**2).sum(axis=2)

    def _spectrum(self, grey: Array, centre: Array, size: Array, angle: float) -> Array:
        if abs(size[0] / size[1] / self._aspect - 1) >= _ASPECT_SLACK:
            self._plan_trials(size)
        patch = resampled(grey, centre, size * _CONTEXT * _REACH, angle, _PATCH)
        edges = cv2.merge([cv2.Sobel(patch, -1, *order) for order in ((1, 0), (0, 1))]) ** 2
        trials = halved(cv2.remap(edges, *self._maps, cv2.INTER_LINEAR))
        trials = trials.reshape(len(_AXES), _STEPS, -1) * _TAPER
        trials /= np.linalg.norm(trials, axis=2, keepdims=True) + 1e-3
        return fft.rfft(trials * _WINDOW, axis=1)


def _trial_maps(size: Array) -> tuple[Array, Array]:
    """Where in the patch each trial shape samples, all trials in one tall map."""
    warps = [turning(trial[2]) * size / size[:, None] * np.exp(trial[:2]) for trial in _TRIALS]
    points = (np.array(warps, np.float32) @ _GRID).transpose(0, 2, 1) + (_PATCH - 1) / 2
    return cv2.convertMaps(
        np.ascontiguousarray(points).reshape(-1, 2 * _CELLS, 2), None, cv2.CV_16SC2
    )
