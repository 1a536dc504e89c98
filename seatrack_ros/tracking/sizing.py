"""Following a box's scale and aspect with two one-dimensional correlation filters."""

import cv2
import numpy as np
from scipy import fft

from seatrack_ros.boxes import Array
from seatrack_ros.imaging.pyramid import halved
from seatrack_ros.tracking.filters import wrapped_steps
from seatrack_ros.tracking.sampling import resampled, vertex

P = dict(n=11, step=0.045, side=16, ctx=1.3, rate=0.02, gs=0.6, ga=0.4, sig=1.0, reg=0.01, pad=0)
_AXES = np.array([[1.0, 1.0], [1.0, -1.0]])  # scale and aspect, in log width and log height
_PATCH = 64


class SizeFilter:
    def __init__(self) -> None:
        n, side = P["n"], P["side"] * 2
        steps = np.arange(n) - n // 2
        zoom = np.exp(P["step"] * steps[None, :, None] * _AXES[:, None]).reshape(-1, 2)
        self._reach = zoom.max()
        line = ((np.arange(side) + 0.5) / side - 0.5) * _PATCH / self._reach
        x = zoom[:, 0, None, None] * line[None, None, :] + np.zeros((side, 1))
        y = zoom[:, 1, None, None] * line[None, :, None] + np.zeros(side)
        maps = [(m + (_PATCH - 1) / 2).reshape(-1, side).astype(np.float32) for m in (x, y)]
        self._maps = cv2.convertMaps(*maps, cv2.CV_16SC2)
        self._window = np.hanning(n + 2)[1:-1, None].astype(np.float32)
        self._wanted = fft.rfft(np.exp(-0.5 * (wrapped_steps(n) / P["sig"]) ** 2))[:, None]
        self._cross = self._power = np.zeros((), np.float32)

    def learn(self, grey: Array, centre: Array, size: Array) -> None:
        spectrum = self._spectrum(grey, centre, size)
        rate = P["rate"] if self._power.ndim else 1.0
        power = (spectrum.real**2 + spectrum.imag**2).sum(axis=2)
        self._cross = (1 - rate) * self._cross + rate * self._wanted * spectrum.conj()
        self._power = (1 - rate) * self._power + rate * power

    def resized(self, grey: Array, centre: Array, size: Array) -> Array:
        products = (self._cross * self._spectrum(grey, centre, size)).sum(axis=2)
        floor = P["reg"] * self._power.mean() + 1e-6
        n = P["n"]
        responses = fft.irfft(products / (self._power + floor), n)
        shifts = [
            wrapped_steps(n)[best] + vertex(row[best - 1], row[best], row[(best + 1) % n])
            for row, best in zip(responses, responses.argmax(axis=1), strict=True)
        ]
        return size * np.exp(P["step"] * (np.array(shifts) * (P["gs"], P["ga"])) @ _AXES)

    def _spectrum(self, grey: Array, centre: Array, size: Array) -> Array:
        patch = resampled(grey, centre, (size * P["ctx"] + P["pad"]) * self._reach, _PATCH)
        edges = [np.abs(cv2.Sobel(patch, -1, *order)) for order in ((1, 0), (0, 1))]
        edges = [np.sqrt(edge) for edge in edges]
        zoomed = halved(cv2.remap(cv2.merge(edges), *self._maps, cv2.INTER_LINEAR))
        zoomed = zoomed.reshape(2, P["n"], -1)
        zoomed = zoomed - zoomed.mean(axis=2, keepdims=True)
        zoomed /= np.linalg.norm(zoomed, axis=2, keepdims=True) + 1e-3
        return fft.rfft(zoomed * self._window, axis=1)
