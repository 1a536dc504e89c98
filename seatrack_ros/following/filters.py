"""The 2017 paper's correlation filter, in both of its readings.

Samples are (channel, row, column) arrays with the target in the middle; a response peaks at the
target's shift, wrapped around.
"""

from typing import Protocol

import numpy as np
from scipy import fft

from seatrack_ros.core.boxes import Array

_PENALTY_AT_CENTRE, _PENALTY_AT_EDGE = (
    0.01,
    0.3,
)  # of the target; beyond it, taps soon cost too much
_TIE = 0.5  # ADMM's step, as a share of the mean power
_FIRST_STEPS = 6  # There is no last answer to start from.


class Filter(Protocol):
    def learn(self, sample: Array, rate: float) -> None:
        """Eq. 3: each new sample weighs 1 / (1 - rate) times the one before."""

    def respond(self, samples: Array) -> Array:
        """Eq. 1, for a batch of samples."""


def wrapped_steps(count: int) -> Array:
    return fft.fftfreq(count, 1 / count).astype(np.float32)


def _wanted_response(side: int, sigma: Array) -> Array:
    steps = wrapped_steps(side)
    peak = np.exp(-0.5 * ((steps[:, None] / sigma[1]) ** 2 + (steps / sigma[0]) ** 2))
    return fft.rfft2(peak.astype(np.float32))


class WeightedFilter:
    """Eq. 2: a linear filter whose taps cost more the farther they lie from the target.

    Solved by ADMM, one step a frame from the last answer. As usual for speed, channels share one
    power spectrum in place of their full covariance.
    """

    def __init__(self, side: int, target: Array, sigma: Array, penalty: float) -> None:
        self._wanted = _wanted_response(side, sigma).conj()
        steps = (np.arange(side) - (side - 1) / 2) * 2
        reach = (steps[:, None] / target[1]) ** 2 + (steps / target[0]) ** 2
        weight = _PENALTY_AT_CENTRE + _PENALTY_AT_EDGE * reach**2
        self._penalty = (penalty * weight).astype(np.float32)
        self._cross = self._power = self._taps = self._dual = np.zeros((), np.float32)

    def learn(self, sample: Array, rate: float) -> None:
        spectrum = fft.rfft2(sample)
        first = not self._power.ndim
        power = (spectrum.real**2 + spectrum.imag**2).sum(axis=0)
        rate = 1.0 if first else rate
        self._cross = (1 - rate) * self._cross + rate * self._wanted * spectrum
        self._power = (1 - rate) * self._power + rate * power
        tie = _TIE * float(self._power.mean()) + 1e-6
        shrink = 1 / (1 + self._penalty)
        for _ in range(_FIRST_STEPS if first else 1):
            free = (self._cross + tie * (self._taps - self._dual)) * (1 / (self._power + tie))
            self._taps = fft.rfft2(fft.irfft2(free + self._dual) * shrink)
            self._dual = self._dual + free - self._taps

    def respond(self, samples: Array) -> Array:
        return fft.irfft2((fft.rfft2(samples) * self._taps.conj()).sum(axis=-3))


class KernelFilter:
    """Ridge regression with a Gaussian kernel over all cyclic shifts of the sample."""

    def __init__(self, side: int, target: Array, sigma: Array, penalty: float) -> None:
        self._wanted = _wanted_response(side, sigma)
        self._penalty = penalty
        self._template = self._coefficients = np.zeros((), np.float32)

    def learn(self, sample: Array, rate: float) -> None:
        coefficients = self._wanted / (self._kernel(sample, sample) + self._penalty)
        rate = rate if self._template.ndim else 1.0
        self._template = (1 - rate) * self._template + rate * sample
        self._coefficients = (1 - rate) * self._coefficients + rate * coefficients

    def respond(self, samples: Array) -> Array:
        return fft.irfft2(self._coefficients * self._kernel(samples, self._template))

    @staticmethod
    def _kernel(samples: Array, template: Array) -> Array:
        products = fft.irfft2((fft.rfft2(samples) * fft.rfft2(template).conj()).sum(axis=-3))
        energy = float((template**2).sum()) + 1e-6
        distances = (samples**2).sum(axis=(-3, -2, -1))[..., None, None] + energy - 2 * products
        return fft.rfft2(np.exp(-np.maximum(distances, 0) / energy))
