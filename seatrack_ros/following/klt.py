"""The 2011 paper's baseline: pyramidal Lucas-Kanade on the corners in a given box."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, around, centres, enclosing, padded, window
from seatrack_ros.core.tracks import Sighting

_WINDOW_PX = 10, 10  # as published
_LEVELS = 5  # as published
_CORNERS = {"maxCorners": 100, "qualityLevel": 0.01, "minDistance": 2}  # A boat is small.


class KltFollower:
    def start(self, grey: Array, box: Array) -> None:
        allowed = np.zeros_like(grey)
        allowed[window(box, grey.shape)] = 1
        corners = cv2.goodFeaturesToTrack(grey, mask=allowed, **_CORNERS)
        points = centres(box) - 0.5 if corners is None else corners
        self._points = np.reshape(points, (-1, 2)).astype(np.float32)
        self._grey = grey
        self._first_count = len(self._points)
        # The corners lie inside the box; this keeps the room that the user left around them.
        extent = self._extent()
        self._shift = centres(box) - centres(extent)
        self._room = box[2:] - extent[2:]

    def update(self, grey: Array, expected: Array | None = None) -> Sighting:
        if not len(self._points):
            return Sighting(None, 0.0)
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            self._grey, grey, self._points, None, winSize=_WINDOW_PX, maxLevel=_LEVELS - 1
        )
        kept = (found.ravel() == 1) & np.all((moved >= 0) & (moved < grey.shape[::-1]), axis=1)
        matches = np.stack([self._points[kept], moved[kept]], axis=1) + 0.5
        self._grey = grey
        self._points = moved[kept]
        if not kept.any():
            return Sighting(None, 0.0)
        extent = self._extent()
        box = around(centres(extent) + self._shift, np.maximum(extent[2:] + self._room, 1))
        return Sighting(box, kept.sum() / self._first_count, matches=matches)

    def _extent(self) -> Array:
        return padded(enclosing(self._points.astype(float) + 0.5), 0.5)
