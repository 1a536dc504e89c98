"""Finding a box's picture again in a later frame."""

import math
from collections.abc import Sequence

import cv2

from seatrack_ros.core.boxes import Array
from seatrack_ros.imaging.peaks import vertex
from seatrack_ros.imaging.pyramid import Pyramid

Point = tuple[float, float]  # Plain floats are several times faster than arrays of two.
# These pixels are those of the halved picture in which a box is matched.
_LONGEST_PX, _LEAST_THICK_PX = 40, 8
_RIM_PX = 1  # A plain hull shows only by its outline.
_REACH_PX = 5
_LEAST_LIKENESS = 0.5  # a correlation; below it, the target has gone or is hidden
_LEAP_PX = 70, 12  # across and down, in the frame's own pixels: a fast boat's first step
_LEAST_LEAP_LIKENESS = 0.8  # A wider search meets more that is somewhat alike.
_LEAST_SPREAD = 0.5  # grey levels; a blank patch would match anywhere


class Patch:
    """A box's picture in one frame. Always matching that one means that it cannot drift."""

    def __init__(self, pyramid: Pyramid, box: Sequence[float]) -> None:
        x, y, width, height = box
        shrinking = min(max(width, height) / _LONGEST_PX, min(width, height) / _LEAST_THICK_PX / 2)
        self._halvings = math.ceil(math.log2(max(shrinking, 1)))
        self._scale = scale = 1 << self._halvings
        left, top = (max(math.floor(low / scale) - _RIM_PX, 0) for low in (x, y))
        right = max(math.ceil((x + width) / scale) + _RIM_PX, 0)
        bottom = max(math.ceil((y + height) / scale) + _RIM_PX, 0)
        self._pixels = pyramid[self._halvings][top:bottom, left:right]
        self._corner = left - (x + width / 2) / scale, top - (y + height / 2) / scale
        self.is_blank = not self._pixels.size or cv2.meanStdDev(self._pixels)[1] < _LEAST_SPREAD

    def near(self, pyramid: Pyramid, centre: Point) -> Point | None:
        """Where the box's centre now is, if that is close by."""
        return self._match(pyramid, centre, (_REACH_PX, _REACH_PX), _LEAST_LIKENESS)

    def after_a_leap(self, pyramid: Pyramid, centre: Point) -> Point | None:
        across, down = (math.ceil(leap / self._scale) for leap in _LEAP_PX)
        return self._match(pyramid, centre, (across, down), _LEAST_LEAP_LIKENESS)

    def _match(
        self, pyramid: Pyramid, centre: Point, reach: tuple[int, int], least_likeness: float
    ) -> Point | None:
        picture = pyramid[self._halvings]
        rows, columns = self._pixels.shape
        left = round(centre[0] / self._scale + self._corner[0]) - reach[0]
        top = round(centre[1] / self._scale + self._corner[1]) - reach[1]
        size = columns + 2 * reach[0], rows + 2 * reach[1]
        middle = left + (size[0] - 1) / 2, top + (size[1] - 1) / 2
        if not (0 <= middle[0] < picture.shape[1] and 0 <= middle[1] < picture.shape[0]):
            return None
        around_it = cv2.getRectSubPix(picture, size, middle)  # repeats the border
        likeness = cv2.matchTemplate(around_it, self._pixels, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(likeness)
        if best < least_likeness:
            return None
        return (
            (left + _peak(likeness[y], x) - self._corner[0]) * self._scale,
            (top + _peak(likeness[:, x], y) - self._corner[1]) * self._scale,
        )


def _peak(values: Array, index: int) -> float:
    """Between pixels, by a parabola."""
    if not 0 < index < len(values) - 1:
        return index
    return index + vertex(*values[index - 1 : index + 2].tolist())
