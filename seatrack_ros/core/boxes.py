"""Axis-aligned boxes as rows of x, y, width, height. Whole numbers are pixel edges."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
MAX_COORDINATE = 1e7  # far past any picture, in pixels; NaN fails a test against it too
_THINNEST_PX = 0.5
NO_ID = -1
NO_KIND = ""
KINDS = ("ship", "boat", "sail", "paddle", "buoy")


@dataclass(frozen=True, eq=False)
class Boxes:
    """The boxes of one frame, each with an identity, a score and a kind."""

    xywh: Array
    ids: Array
    scores: Array  # that it is a target
    kinds: Array  # of str: one of KINDS, a user's own, or NO_KIND
    kind_scores: Array  # that it is of that kind, if it is a target

    @classmethod
    def of(
        cls,
        xywh: ArrayLike = (),
        ids: ArrayLike = NO_ID,
        scores: ArrayLike = 1.0,
        kinds: ArrayLike = NO_KIND,
        kind_scores: ArrayLike = 1.0,
    ) -> Boxes:
        rows = np.array(xywh, dtype=float).reshape(-1, 4)
        return cls(
            rows,
            np.full(len(rows), ids, np.int64),
            np.full(len(rows), scores, float),
            np.full(len(rows), kinds, object),
            np.full(len(rows), kind_scores, float),
        )

    @classmethod
    def join(cls, parts: Iterable[Boxes]) -> Boxes:
        columns = zip(*(vars(part).values() for part in list(parts) or [cls.of()]), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.xywh)

    def __getitem__(self, chosen: Any) -> Boxes:
        return Boxes(*(column[chosen] for column in vars(self).values()))

    def rounded(self) -> Boxes:
        """At the precision of result files, so that a topic and a file hold the same figures."""
        return replace(self, xywh=self.xywh.round(2), scores=self.scores.round(4))


def centres(xywh: Array) -> Array:
    return xywh[..., :2] + xywh[..., 2:] / 2


def areas(xywh: Array) -> Array:
    return xywh[..., 2] * xywh[..., 3]


def around(centre: Array, size: Array) -> Array:
    return np.concatenate([centre - size / 2, size], axis=-1)


def enclosing(points: Array) -> Array:
    low = points.min(axis=0)
    return np.concatenate([low, points.max(axis=0) - low])


def padded(xywh: Array, margin: float | Array) -> Array:
    return around(centres(xywh), xywh[..., 2:] + 2 * margin)


def clipped(xywh: Array, shape: tuple[int, ...]) -> Array:
    """The part inside an image of that shape; of zero area if there is none."""
    size = np.array(shape[1::-1])
    low = np.minimum(np.maximum(xywh[..., :2], 0), size)
    high = np.minimum(np.maximum(xywh[..., :2] + xywh[..., 2:], 0), size)
    return np.concatenate([low, high - low], axis=-1)


def visible(boxes: Boxes, shape: tuple[int, ...]) -> Boxes:
    """Cut to an image of that shape, less those of which next to nothing is left."""
    xywh = clipped(boxes.xywh, shape)
    return replace(boxes, xywh=xywh)[(xywh[:, 2:] >= _THINNEST_PX).all(axis=1)]


def window(box: Array, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The rows and columns of the pixels that the box touches."""
    x, y, width, height = clipped(box, shape)
    return slice(int(y), int(np.ceil(y + height))), slice(int(x), int(np.ceil(x + width)))


def contains(xywh: Array, points: Array) -> Array:
    """Whether each box (rows) holds each point (columns)."""
    offsets = points[None] - xywh[:, None, :2]
    return np.all((offsets >= 0) & (offsets <= xywh[:, None, 2:]), axis=2)


def intersections(a: Array, b: Array) -> Array:
    a, b = a.T.astype(float, order="C")[:, :, None], b.T.astype(float, order="C")[:, None]
    sides = np.minimum(a[:2] + a[2:], b[:2] + b[2:])  # NumPy is slow along an axis of two.
    sides -= np.maximum(a[:2], b[:2])
    np.maximum(sides, 0.0, out=sides)
    return sides[0] * sides[1]


def iou(a: Array, b: Array) -> Array:
    shared = intersections(a, b)
    return shared / np.maximum(areas(a)[:, None] + areas(b)[None] - shared, 1e-12)


def share_inside(a: Array, b: Array) -> Array:
    """The share of each box of `a` (rows) that lies on each box of `b` (columns)."""
    return intersections(a, b) / np.maximum(areas(a)[:, None], 1e-12)
