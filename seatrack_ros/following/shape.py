"""Holding a box to its subject's outline, with one-dimensional filters for scale and aspect."""

import cv2
import numpy as np
from scipy import fft

from seatrack_ros.core.boxes import Array
from seatrack_ros.following.filters import wrapped_steps
from seatrack_ros.following.sampling import resampled
from seatrack_ros.imaging.peaks import vertex
from seatrack_ros.imaging.pyramid import halved

_AXES = np.array([[0.06, 0.06], [0.06, -0.06]])  # one step of each filter, in log width and height
_GAINS = np.array([1.4, 0.3])  # The window over the steps shrinks a shift; aspect is the noisier.
_STEPS = 9
_PEAK_STEPS = 0.8  # one sigma of the wanted response
_RATE = 0.05  # faster than the position's filter, as an outline changes more than a texture
_RIDGE = 0.01  # of the mean power
_PATCH, _CELLS = 56, 14  # pixels a side of the sample, and cells a side of each trial
_CONTEXT = 1.5  # of the box, so that its outline is inside
_TRUSTED_PX = 28  # The outline of anything smaller is mostly noise.

_TRIALS = ((np.arange(_STEPS) - _STEPS // 2)[None, :, None] * _AXES[:, None]).reshape(-1, 2)
_REACH = np.exp(_TRIALS.max())
_LINE = ((np.arange(2 * _CELLS) + 0.5) / (2 * _CELLS) - 0.5) * _PATCH / _REACH
_GRID = np.dstack(np.meshgrid(_LINE, _LINE)) * np.exp(_TRIALS)[:, None, None] + (_PATCH - 1) / 2
# Where in the patch each trial shape samples, all trials in one tall map
_MAPS = cv2.convertMaps(np.vstack(_GRID).astype(np.float32), None, cv2.CV_16SC2)
_TAPER = np.outer(*[np.hanning(_CELLS + 2)[1:-1]] * 2).repeat(2).astype(np.float32)
_WINDOW = np.hanning(_STEPS + 2)[1:-1, None].astype(np.float32)
_WANTED = fft.rfft(np.exp(-0.5 * (wrapped_steps(_STEPS) / _PEAK_STEPS) ** 2))[:, None]


class ShapeFilter:
    def __init__(self, grey: Array, centre: Array, size: Array) -> None:
        self._cross, self._power = _terms(_spectrum(grey, centre, size, 0.0))

    def update(self, grey: Array, centre: Array, size: Array, angle: float) -> Array:
        """The new size, which is then learned."""
        products = (self._cross * _spectrum(grey, centre, size, angle)).sum(axis=2)
        ridge = _RIDGE * self._power.mean()
        responses = fft.irfft(products / (self._power + ridge + 1e-6), _STEPS)
        shifts = [
            wrapped_steps(_STEPS)[best] + vertex(row[best - 1], row[best], row[(best + 1) % _STEPS])
            for row, best in zip(responses, responses.argmax(axis=1), strict=True)
        ]
        trust = min(1, size.prod() / _TRUSTED_PX**2) ** 2
        size = size * np.exp(trust * (_GAINS * shifts) @ _AXES)
        cross, power = _terms(_spectrum(grey, centre, size, angle))
        self._cross += _RATE * (cross - self._cross)
        self._power += _RATE * (power - self._power)
        return size


def _terms(spectrum: Array) -> tuple[Array, Array]:
    return _WANTED * spectrum.conj(), (spectrum.real**2 + spectrum.imag**2).sum(axis=2)


def _spectrum(grey: Array, centre: Array, size: Array, angle: float) -> Array:
    patch = resampled(grey, centre, size * _CONTEXT * _REACH, angle, _PATCH)
    edges = cv2.merge([cv2.Sobel(patch, -1, *order) for order in ((1, 0), (0, 1))]) ** 2
    trials = halved(cv2.remap(edges, *_MAPS, cv2.INTER_LINEAR))
    trials = trials.reshape(len(_AXES), _STEPS, -1) * _TAPER
    trials /= np.linalg.norm(trials, axis=2, keepdims=True) + 1e-3
    return fft.rfft(trials * _WINDOW, axis=1)
