"""The strip along the horizon or the far shore, which the overview is shown large.

Small boats crowd there, against a shore that hides them from the scout.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, around, centres, clipped
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.detection.overview import Glance, Overview
from seatrack_ros.detection.overview_layout import ALIGN
from seatrack_ros.imaging.pyramid import halved

# These pixels are those that the network is shown.
_ABOVE_PX, _ROWS = 72, 128
_WIDEST_PX = 1920
_MOST_ENLARGED = 1.4  # More gained nothing, and costs time.
_EDGE_PX = 3  # A box any nearer the strip's edge may be a part of something larger.
_LONGEST_PX = 200


@dataclass(frozen=True)
class Waterline:
    """The strip is sheared, so that a tilted horizon is level in it."""

    horizon: Horizon
    width: int  # of the frame

    @property
    def scale(self) -> float:
        return self._columns / self.width

    def holds(self, xywh: Array) -> Array:
        """Whether each of the frame's boxes shows whole."""
        line = self.horizon.row_at(centres(xywh)[:, 0], self.width)
        tops = (xywh[:, 1] - line) * self.scale + _ABOVE_PX
        lengths, heights = xywh[:, 2:].T * self.scale
        return (tops > _EDGE_PX) & (tops + heights < _ROWS - _EDGE_PX) & (lengths < _LONGEST_PX)

    def glance(self, overview: Overview, image: Array) -> Glance:
        seen = overview.glance(self._cut(image), self._columns + _ROWS)
        middles = (centres(seen.xywh) - (0, _ABOVE_PX)) / self.scale
        middles[:, 1] += self.horizon.row_at(middles[:, 0], self.width)
        xywh = around(middles, seen.xywh[:, 2:] / self.scale)
        return replace(seen, xywh=clipped(xywh, image.shape), scale=self.scale).only(
            self.holds(xywh)
        )

    @property
    def _columns(self) -> int:
        return max(round(min(_WIDEST_PX, _MOST_ENLARGED * self.width) / ALIGN), 1) * ALIGN

    def _cut(self, image: Array) -> Array:
        ends = np.array([self.horizon.left, self.horizon.right]) - _ABOVE_PX / self.scale
        first = int(np.clip(ends.min(), 0, len(image) - 1))
        end = max(int(ends.max() + _ROWS / self.scale) + 2, first + 1)
        rows = halved(image[first:end], max(int(-np.log2(self.scale)), 0))
        shrunk = rows.shape[1] / self.width
        linear = np.array([[1, 0], [(ends[1] - ends[0]) / self.width, 1]]) * shrunk / self.scale
        # OpenCV's whole numbers are pixels' centres.
        shift = linear.sum(axis=1) / 2 - 0.5 + (0, (ends[0] - first) * shrunk)
        return cv2.warpAffine(
            rows,
            np.column_stack([linear, shift]),
            (self._columns, _ROWS),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
