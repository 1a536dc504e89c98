"""Painting out a rim that holds no data, whose edge would be taken for the horizon."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array

_LEAST_SIDE_SHARE = 0.5  # that a rim covers of one side; a target at the edge covers less
_MOST_SHARE = 0.75  # of the picture; any more is a background, not a rim
_BLEND = np.ones((5, 5), np.uint8)  # Cubic warping spreads a rim two pixels into the scene.
_CELLS_A_SIDE = 64  # coarse enough to average noise, which would be drawn out into streaks


def rim_of(blank: Array, bright: Array) -> Array | None:
    """The blank pixels that frame the picture, if any do.

    Something hot may saturate at the edge, so `bright` ones count only in whole rows or columns.
    A cold sky may clip, so a rim must reach the picture's foot.
    """
    blank = blank & (~bright | blank.all(axis=1, keepdims=True) | blank.all(axis=0))
    sides = (blank[-1], blank[:, 0], blank[:, -1])
    if not blank[-1].any() or max(side.mean() for side in sides) < _LEAST_SIDE_SHARE:
        return None
    framed = np.pad(blank.view(np.uint8), 1, constant_values=1)
    cv2.floodFill(framed, None, (0, 0), 2)
    rim = cv2.dilate((framed[1:-1, 1:-1] == 2).view(np.uint8), _BLEND)
    return rim if cv2.countNonZero(rim) < _MOST_SHARE * rim.size else None


def painted_out(grey: Array, rim: Array) -> Array:
    """With the nearest of the scene drawn out over the rim."""
    height, width = grey.shape
    cell = max(1, min(height, width) // _CELLS_A_SIDE)
    size = width // cell, height // cell
    coarse = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    touched = cv2.resize(rim * np.uint8(255), size, interpolation=cv2.INTER_AREA)
    if touched.all():
        return grey
    _, nearest = cv2.distanceTransformWithLabels(
        touched, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    shades = np.zeros(nearest.max() + 1, np.uint8)
    shades[nearest[touched == 0]] = coarse[touched == 0]
    return cv2.copyTo(cv2.resize(shades[nearest], (width, height)), rim, grey)
