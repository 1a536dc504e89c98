"""Carrying boxes from the frame in which a slow detector found them to the frames after it."""

import math
from dataclasses import replace

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, around, centres, iou, visible, window
from seatrack_ros.imaging.motion import moved
from seatrack_ros.imaging.peaks import vertex
from seatrack_ros.imaging.step import Step

_MOST_MATCHED = 16  # boxes a frame; the rest go with the camera
_LEAST_MATCHED_SCORE = 0.15
_ON_TRACK_IOU = 0.4
# These pixels are those of the halved picture in which a box is matched.
_LONGEST_PX, _LEAST_THICK_PX = 40, 8
_RIM_PX = 1  # A plain hull shows only by its outline.
_REACH_PX = 5
_LEAST_LIKENESS = 0.5  # a correlation; below it, the target has gone or is hidden
_LEAP_PX = 70, 12  # across and down, in the frame's own pixels: a fast boat's first step
_LEAST_LEAP_LIKENESS = 0.8  # A wider search meets more that is somewhat alike.
_LEAST_SPREAD = 0.5  # grey levels; a blank patch would match anywhere


class _Patch:
    """A box's picture when it was found. Always matching that one means that it cannot drift."""

    def __init__(self, step: Step, box: Array) -> None:
        width, height = box[2:].tolist()
        shrinking = min(max(width, height) / _LONGEST_PX, min(width, height) / _LEAST_THICK_PX / 2)
        self._halvings = math.ceil(math.log2(max(shrinking, 1)))
        self._scale = 1 << self._halvings
        picture = step.pyramid[self._halvings]
        rim = np.array([-1, -1, 2, 2]) * _RIM_PX
        rows, columns = window(box / self._scale + rim, picture.shape)
        self._pixels = picture[rows, columns]
        self._corner = (columns.start, rows.start) - centres(box) / self._scale
        self._is_blank = not self._pixels.size or cv2.meanStdDev(self._pixels)[1] < _LEAST_SPREAD
        self._drift = np.zeros(2)  # the target's own last step, in the frame's pixels

    def found_near(self, step: Step, centre: Array) -> Array | None:
        if self._is_blank:
            return centre
        found = self._match(step, centre + self._drift, (_REACH_PX, _REACH_PX), _LEAST_LIKENESS)
        if found is None:
            reach = tuple(math.ceil(leap / self._scale) for leap in _LEAP_PX)
            found = self._match(step, centre, reach, _LEAST_LEAP_LIKENESS)
        if found is not None:
            self._drift = found - centre
        return found

    def _match(
        self, step: Step, centre: Array, reach: tuple[int, ...], least_likeness: float
    ) -> Array | None:
        picture = step.pyramid[self._halvings]
        rows, columns = self._pixels.shape
        x, y = (centre / self._scale + self._corner).tolist()
        left, top = round(x) - reach[0], round(y) - reach[1]
        size = columns + 2 * reach[0], rows + 2 * reach[1]
        middle = left + (size[0] - 1) / 2, top + (size[1] - 1) / 2
        if not (0 <= middle[0] < picture.shape[1] and 0 <= middle[1] < picture.shape[0]):
            return None
        around_it = cv2.getRectSubPix(picture, size, middle)  # repeats the border
        likeness = cv2.matchTemplate(around_it, self._pixels, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(likeness)
        if best < least_likeness:
            return None
        corner = left + _peak(likeness[y], x), top + _peak(likeness[:, x], y)
        return (corner - self._corner) * self._scale


def _peak(values: Array, index: int) -> float:
    """Between pixels, by a parabola."""
    if not 0 < index < len(values) - 1:
        return index
    return index + vertex(*values[index - 1 : index + 2].tolist())


class CarriedBoxes:
    def __init__(self, boxes: Boxes, step: Step, tracks: Array | None = None) -> None:
        """`boxes` were found in `step`, and come by falling score. One on a track counts more."""
        self.boxes = visible(boxes, step.grey.shape)
        matters = self.boxes.scores > _LEAST_MATCHED_SCORE
        if tracks is not None and len(self.boxes):
            on_track = iou(tracks, self.boxes.xywh) > _ON_TRACK_IOU
            matters[on_track.argmax(axis=1)[on_track.any(axis=1)]] = True
        matters &= matters.cumsum() <= _MOST_MATCHED
        self._patches = [
            _Patch(step, box) if matched else None
            for box, matched in zip(self.boxes.xywh, matters, strict=True)
        ]

    def advance(self, step: Step) -> Boxes:
        """To the next step. Returns the boxes that were lost on the way."""
        if not len(self.boxes):
            return self.boxes
        middles, sizes = centres(self.boxes.xywh), self.boxes.xywh[:, 2:]
        if step.motion is not None:
            middles = moved(step.motion, middles)
            sizes = sizes * math.hypot(*step.motion[0, :2])
        kept = np.ones(len(middles), bool)
        for index, patch in enumerate(self._patches):
            if patch is None:
                continue
            if (found := patch.found_near(step, middles[index])) is None:
                kept[index] = False
            else:
                middles[index] = found
        self._patches = [patch for patch, keep in zip(self._patches, kept, strict=True) if keep]
        boxes = replace(self.boxes, xywh=around(middles, sizes))
        self.boxes = boxes[kept]
        return boxes[~kept]
