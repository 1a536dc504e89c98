"""Finding the parts of a deep picture that show no scene: rims, fill, saturation and overlays."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array

# what zero fill and the ends of a sensor's or a type's range read as
_LIMITS = np.array([0, -(2**15), *(2**bits - 1 for bits in range(10, 17))], np.float32)
_RUN = 4  # equal pixels in a line, which a sensor's noise hardly ever gives
_LEAST_SHARE = 0.005  # of a picture; less does not move its 2% quantile
_LEAST_SCENE_SHARE = 0.05  # that must be left to judge by
_BULK = (0.1, 0.9)  # quantiles that leave out the blurred edges of rims and letters
_FAR_IN_SPREADS = 4.0  # of the bulk; a made-up value any nearer costs little contrast
_INKS = 2  # values on one side of the scene, such as letters and their box
_LEAST_INKED = 0.6  # share of the far samples that they hold; a smooth sky has many values
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def scene_samples(counts: Array, stride: int, unknown: Array | None) -> Array | None:
    """Which of `counts[::stride, ::stride]` show the scene; None if all may be taken to.

    `unknown` marks the pixels that were not numbers.
    """
    sample = counts[::stride, ::stride]
    empty = np.zeros(sample.shape, bool) if unknown is None else unknown[::stride, ::stride].copy()
    flat = _starts_run(counts, stride) | _starts_run(counts.T, stride).T
    at_limit = np.isin(sample, _LIMITS)
    if (empty | flat | at_limit).mean() < _LEAST_SHARE:
        return None
    empty |= at_limit & flat
    varied = sample[~(empty | flat | at_limit)].astype(np.float32)
    if varied.size > _LEAST_SCENE_SHARE * np.count_nonzero(~empty):
        low, high = np.quantile(varied, _BULK)
        reach = _FAR_IN_SPREADS * (high - low)
        for far in (sample < low - reach, sample > high + reach):
            empty |= far & at_limit
            if _is_inked(sample, far & ~empty, flat):
                empty |= far & flat
    if not _LEAST_SHARE <= empty.mean() < 1:
        return None
    # Rectifying and smoothing blend a rim or a letter into the pixels beside it.
    clear = cv2.dilate(empty.view(np.uint8), _NEIGHBOURS) == 0
    return clear if clear.mean() > _LEAST_SCENE_SHARE else ~empty


def _starts_run(counts: Array, stride: int) -> Array:
    """Along the rows."""
    sample = counts[::stride, ::stride]
    columns = counts[::stride, _RUN - 1 :: stride].shape[1]
    run = np.zeros(sample.shape, bool)
    run[:, :columns] = True
    for shift in range(1, _RUN):
        run[:, :columns] &= counts[::stride, shift::stride][:, :columns] == sample[:, :columns]
    return run


def _is_inked(sample: Array, far: Array, flat: Array) -> bool:
    _, sizes = np.unique(sample[far & flat], return_counts=True)
    return bool(np.sort(sizes)[-_INKS:].sum() > _LEAST_INKED * np.count_nonzero(far))
