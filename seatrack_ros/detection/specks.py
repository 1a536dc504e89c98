"""Measuring a speck on the picture. The scout, whose cells are wider than one, boxes it loosely."""

from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, centres

_LARGEST_PX = 9  # The scout does better on anything larger.
_REACH = np.arange(-6, 7)  # pixels about the centre; the outermost are the background
_RIM = np.maximum(*np.abs(np.meshgrid(_REACH, _REACH))) == _REACH[-1]
_CLEAR = 5.0  # Its peak over the background's largest ripple; a fainter speck has no outline.
_BLUR_PX = 0.9  # what the lens adds to each side, and people include in a box


def with_tight_specks(boxes: Boxes, grey: Array) -> Boxes:
    """Each clear speck's box, cut down to where it has half of its peak contrast."""
    if not len(small := np.flatnonzero(boxes.xywh[:, 2:].max(axis=1) < _LARGEST_PX)):
        return boxes
    x, y = centres(boxes.xywh[small]).astype(int).T
    rows = (y[:, None] + _REACH).clip(0, grey.shape[0] - 1)
    columns = (x[:, None] + _REACH).clip(0, grey.shape[1] - 1)
    patches = grey[rows[:, :, None], columns[:, None]].astype(np.float32)
    patches = np.abs(patches - patches[:, _RIM].mean(axis=1)[:, None, None])
    peaks = patches.max(axis=(1, 2))
    clear = peaks > _CLEAR * patches[:, _RIM].max(axis=1)
    lit = patches >= peaks[:, None, None] / 2
    left, right = _span(columns, lit.any(axis=1))
    top, bottom = _span(rows, lit.any(axis=2))
    xywh = boxes.xywh.copy()
    low = np.maximum(np.column_stack([left, top]), xywh[small, :2])
    high = np.minimum(np.column_stack([right, bottom]), xywh[small, :2] + xywh[small, 2:])
    clear &= (high - low >= 1).all(axis=1)
    xywh[small[clear]] = np.hstack([low, high - low])[clear]
    return replace(boxes, xywh=xywh)


def _span(places: Array, lit: Array) -> tuple[Array, Array]:
    first = np.where(lit, places, np.inf).min(axis=1)
    last = np.where(lit, places, -np.inf).max(axis=1)
    return first - _BLUR_PX, last + 1 + _BLUR_PX
