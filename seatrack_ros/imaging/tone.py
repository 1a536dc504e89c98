"""Raw thermal counts to 8-bit grey, steady over time and with no clipping."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array

_RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
_MIN_SPAN_IN_NOISE = 45.0  # Keeps noise under 3 grey levels, so a flat sea leaves room for a boat.
_SAMPLES_A_SIDE = 64
_SETTLING_S = 1.0
_REACH = 16  # spans either side of the level, by which the curve is flat
_STEPS = np.linspace(-_REACH, _REACH, 2**16)
_CURVE = (127.5 + 127.5 * _STEPS / np.hypot(_STEPS, 1)).round().astype(np.uint8)


class ToneMapper:
    """Maps the bulk of a scene almost linearly and rolls off the tails.

    A small hot boat lies in the tail, where clipping would flatten it.
    """

    def __init__(self) -> None:
        self._level = 0.0
        self._span = 0.0

    def grey(self, image: Array, elapsed_s: float = np.inf) -> Array:
        if image.ndim == 3:
            return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        if image.dtype == np.uint8:
            return image
        counts = _finite(image)
        level, span, noise = _statistics(counts)
        self._follow(level, span, elapsed_s)
        counts = _without_bad_pixels(counts, noise)
        gain = len(_CURVE) / (2 * _REACH * self._span)
        middle = len(_CURVE) / 2 - gain * self._level
        return _CURVE.take(cv2.addWeighted(counts, gain, counts, 0, middle, dtype=cv2.CV_16U))

    def _follow(self, level: float, span: float, elapsed_s: float) -> None:
        # A shutter steps the level; easing across that would white out the picture.
        jumped = abs(level - self._level) > self._span / 2 or not span / 3 < self._span < span * 3
        rate = 1.0 if jumped else -np.expm1(-elapsed_s / _SETTLING_S)
        self._level += float(rate * (level - self._level))
        self._span += float(rate * (span - self._span))


def _finite(image: Array) -> Array:
    counts = image.astype(np.uint16 if image.dtype == np.uint16 else np.float32)
    if image.dtype.kind == "f" and not (valid := np.abs(counts) < 1e9).all():
        counts[~valid] = np.median(counts[valid]) if valid.any() else 0
        counts[~valid] = cv2.medianBlur(counts, 3)[~valid]
    return counts


def _statistics(counts: Array) -> tuple[float, float, float]:
    stride = max(1, min(counts.shape) // _SAMPLES_A_SIDE)
    sample = counts[::stride, ::stride]
    low, high = _quantiles(sample, [0.02, 0.98])
    beside = counts[::stride, 1::stride].astype(np.float32)
    (noise,) = _quantiles(np.abs(beside - sample[:, : beside.shape[1]]), [0.5])
    span = max((high - low) / 1.4, _MIN_SPAN_IN_NOISE * noise)
    return float(low + high) / 2, float(span or max(np.ptp(counts) / 2, 1e-6)), noise


def _quantiles(values: Array, shares: list[float]) -> list[float]:
    ordered = np.sort(values, axis=None)  # several times faster than np.quantile
    return [float(ordered[int(share * len(ordered))]) if len(ordered) else 0.0 for share in shares]


def _without_bad_pixels(counts: Array, noise: float) -> Array:
    """Replace lone pixels. Optics spread any real target over its neighbours."""
    high, low = cv2.dilate(counts, _RING), cv2.erode(counts, _RING)
    excess = cv2.max(cv2.subtract(counts, high), cv2.subtract(low, counts))
    lone = np.flatnonzero(excess > excess.dtype.type(min(4 * noise, 65535)))
    most, least = high.take(lone).astype(float), low.take(lone)
    bad = excess.take(lone) > 2 * (most - least) + 4 * noise
    counts.flat[lone[bad]] = (most + least)[bad] / 2
    return counts
