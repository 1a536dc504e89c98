"""Raw thermal counts to 8-bit grey, steady over time and with no clipping."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.imaging.no_data import scene_samples
from seatrack_ros.imaging.rim import painted_out, rim_of

_RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
_MIN_SPAN_IN_NOISE = 45.0  # Keeps noise under 3 grey levels, so a flat sea leaves room for a boat.
_SAMPLES_A_SIDE = 64  # enough for steady quantiles, at a cost that does not grow with the picture
_BULK = [0.02, 0.98]  # quantiles that leave out small targets and bad pixels
_BULK_IN_SPANS = 1.4  # keeps the bulk on the straight part of the curve
_SETTLING_S = 1.0  # slower than a wave or a hull that enters
_JUMP_IN_SPANS = 0.5  # A step in level past this is a shutter's, not the scene's.
_JUMP_IN_RATIO = 3.0  # likewise for the span
_FILL_IN_SPANS = 2.0  # from the level; a clipped value any nearer is where the scene ends
_LEAST_SPAN = 1e-6  # counts; a flat picture must not divide by zero
_LARGEST_COUNT = 1e9  # Anything larger marks a missing value, as NaN does.
_BAD_IN_NOISE = 4.0  # by which a bad pixel stands out from all its neighbours
_BAD_IN_RELIEF = 2.0  # and by this many times their own range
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
        counts, unknown = _finite(image)
        stride = max(1, min(counts.shape) // _SAMPLES_A_SIDE)
        scene = scene_samples(counts, stride, unknown)
        level, span, noise = _statistics(counts, stride, scene)
        self._follow(level, span, elapsed_s)
        rim = (
            None
            if scene is None
            else self._rim(counts, counts[::stride, ::stride][~scene], unknown)
        )
        counts = _without_bad_pixels(counts, noise)
        gain = len(_CURVE) / (2 * _REACH * self._span)
        middle = len(_CURVE) / 2 - gain * self._level
        grey = _CURVE.take(cv2.addWeighted(counts, gain, counts, 0, middle, dtype=cv2.CV_16U))
        return grey if rim is None else painted_out(grey, rim)

    def _rim(self, counts: Array, left_out: Array, unknown: Array | None) -> Array | None:
        """Of the commonest value among the samples left out that is no part of the scene."""
        values, sizes = np.unique(left_out, return_counts=True)
        sizes[np.abs(values - self._level) < _FILL_IN_SPANS * self._span] = 0
        fill = values[sizes.argmax()]
        blank = counts == fill if sizes.any() else np.zeros(counts.shape, bool)
        bright = blank & bool(fill > self._level)
        return rim_of(blank if unknown is None else blank | unknown, bright)

    def _follow(self, level: float, span: float, elapsed_s: float) -> None:
        # A shutter steps the level; easing across that would white out the picture.
        jumped = (
            abs(level - self._level) > _JUMP_IN_SPANS * self._span
            or not span / _JUMP_IN_RATIO < self._span < span * _JUMP_IN_RATIO
        )
        rate = 1.0 if jumped else -np.expm1(-elapsed_s / _SETTLING_S)
        self._level += float(rate * (level - self._level))
        self._span += float(rate * (span - self._span))


def _finite(image: Array) -> tuple[Array, Array | None]:
    """A copy in which whatever is no number is filled in, and where that was."""
    counts = image.astype(np.uint16 if image.dtype == np.uint16 else np.float32)
    if image.dtype.kind != "f" or (valid := np.abs(counts) < _LARGEST_COUNT).all():
        return counts, None
    unknown = ~valid
    counts[unknown] = np.median(counts[valid]) if valid.any() else 0
    counts[unknown] = cv2.medianBlur(counts, 3)[unknown]
    return counts, unknown


def _statistics(counts: Array, stride: int, scene: Array | None) -> tuple[float, float, float]:
    """The level, span and noise of the samples that show the scene."""
    sample = counts[::stride, ::stride]
    beside = counts[::stride, 1::stride].astype(np.float32)
    steps = np.abs(beside - sample[:, : beside.shape[1]])
    if scene is not None:
        steps = steps[scene[:, : beside.shape[1]]]
    low, high = _quantiles(sample if scene is None else sample[scene], _BULK)
    (noise,) = _quantiles(steps, [0.5])
    span = max((high - low) / _BULK_IN_SPANS, _MIN_SPAN_IN_NOISE * noise)
    if not span and scene is not None:  # Only a small target stands out, if anything.
        span = np.ptp(counts[~np.isin(counts, sample[~scene]) | (counts == low)]) / 2
    return float(low + high) / 2, float(span or max(np.ptp(counts) / 2, _LEAST_SPAN)), noise


def _quantiles(values: Array, shares: list[float]) -> list[float]:
    ordered = np.sort(values, axis=None)  # several times faster than np.quantile
    return [float(ordered[int(share * len(ordered))]) if len(ordered) else 0.0 for share in shares]


def _without_bad_pixels(counts: Array, noise: float) -> Array:
    """Replace lone pixels. Optics spread any real target over its neighbours."""
    high, low = cv2.dilate(counts, _RING), cv2.erode(counts, _RING)
    excess = cv2.max(cv2.subtract(counts, high), cv2.subtract(low, counts))
    lone = np.flatnonzero(excess > excess.dtype.type(min(_BAD_IN_NOISE * noise, 65535)))
    most, least = high.take(lone).astype(float), low.take(lone)
    bad = excess.take(lone) > _BAD_IN_RELIEF * (most - least) + _BAD_IN_NOISE * noise
    counts.flat[lone[bad]] = (most + least)[bad] / 2
    return counts
