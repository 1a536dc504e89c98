"""When the overview looks, and at what size: often for near ships, now and then for far ones."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.special import expit

from seatrack_ros.core.boxes import Array, Boxes, iou, visible
from seatrack_ros.core.detections import Expected
from seatrack_ros.detection.carrying import CarriedBoxes
from seatrack_ros.detection.overview import Glance, Overview
from seatrack_ros.detection.overview_layout import SKY, WATER
from seatrack_ros.detection.overview_vessels import vessels
from seatrack_ros.imaging.motion import moved
from seatrack_ros.imaging.step import Step

# A frame is shown with the area of a square of these sides.
COARSE_PX, _FINEST_PX = 256, 640
_FINE_SHARE = 0.7  # of the frame's own side; what is smaller than that shows, the scout finds
_LEAST_GAIN = 1.3  # A fine look no larger than this over the coarse one is not worth its time.
_LONGEST_FINE_PX = 144  # It was taught ships whole only up to the coarse size.
_COARSE_LOOKS_A_FINE = 4
_LOOKS_BEFORE_A_HURRIED = 1.5  # Glitter is always new, and must not keep it looking.
_NEAR_PX = 40  # The coarse look alone does well on a box this long in it.
_SAME_IOU = 0.4
_SURE_SCORE = 0.4  # Losing a box as good as this brings the next look forward.
_LAND_CELLS = np.ones((3, 5), np.uint8)
_DOUBTFUL_TO_SURE_LAND = 0.4, 0.8


@dataclass(frozen=True)
class Survey:
    """What the overview makes of a frame."""

    vessels: Boxes  # scored by the network alone
    scale: float  # pixels of its finest look to one of the frame
    land: Array  # from 0 to 1, over the whole frame that it last looked at
    water: Array
    back: Array | None = None  # 3x3, from this frame's pixels to that one's
    is_grey: bool = False

    def ashore(self, xywh: Array, shape: tuple[int, ...]) -> Array:
        """From 0 to 1: how surely each box has its foot on land."""
        feet = xywh[:, :2] + xywh[:, 2:] * (0.5, 1)
        if self.back is not None:
            feet = moved(self.back, feet)
        rows, columns = self.land.shape
        x, y = (feet * (columns / shape[1], rows / shape[0])).astype(int).T
        return self.land[y.clip(0, rows - 1), x.clip(0, columns - 1)]


def survey(overview: Overview, step: Step, finely: bool = True) -> Survey:
    side_px = math.sqrt(step.grey.size)
    fine_px = min(_FINEST_PX, round(_FINE_SHARE * side_px))
    has_fine_look = fine_px > _LEAST_GAIN * COARSE_PX
    image = step.grey if step.colour is None else step.colour
    glances = [overview.glance(image, COARSE_PX)]
    if finely and has_fine_look:
        glances.append(_only_small(overview.glance(image, fine_px)))
    water, sky = expit(glances[-1].surfaces[[WATER, SKY]])
    scale = fine_px / side_px if has_fine_look else glances[0].scale
    return Survey(vessels(glances), scale, _inland(1 - water - sky), water, is_grey=image.ndim == 2)


def _inland(neither: Array) -> Array:
    """A target is neither water nor sky, nor is a hazy horizon; land goes on beside and below."""
    least = cv2.erode(neither, _LAND_CELLS, anchor=(_LAND_CELLS.shape[1] // 2, 0))
    return np.interp(least, _DOUBTFUL_TO_SURE_LAND, (0, 1))


def _only_small(glance: Glance) -> Glance:
    return glance.only(glance.xywh[:, 2:].max(axis=1) * glance.scale < _LONGEST_FINE_PX)


class OverviewScan:
    """Gives a survey of every frame of a stream, by carrying the last one along."""

    def __init__(self) -> None:
        self._last: tuple[Survey, CarriedBoxes] | None = None
        self._since_s = 0.0
        self._looks = 0
        self._is_behind = False

    def look(self, overview: Overview, step: Step, period_s: float, expected: Expected) -> Survey:
        if self._last is None:
            return self._take(survey(overview, step), step, expected)
        self._since_s += step.elapsed_s
        last, carried = self._last
        lost = carried.advance(step)
        if step.motion is not None:
            back = np.linalg.pinv(step.motion)
            last = replace(last, back=back if last.back is None else last.back @ back)
        waited = (self._since_s + step.elapsed_s / 2) / period_s
        # Until it has looked at a new target, its silence counts against that target.
        known = (iou(expected.newcomers, carried.boxes.xywh) > _SAME_IOU).any(axis=1)
        self._is_behind |= not known.all()
        if self._is_behind and self._looks + waited >= _LOOKS_BEFORE_A_HURRIED:
            waited = _COARSE_LOOKS_A_FINE
        if waited < (0.5 if np.any(lost.scores > _SURE_SCORE) else 1):
            self._last = last, carried
            return replace(last, vessels=visible(carried.boxes, step.grey.shape))
        self._looks += max(1, round(waited))
        if self._looks >= _COARSE_LOOKS_A_FINE:
            self._looks = 0
            self._is_behind = False
            return self._take(survey(overview, step), step, expected)
        coarse = survey(overview, step, finely=False)
        if coarse.land.shape == last.land.shape:
            return self._take(coarse, step, expected)
        both = _near_and_far(coarse.vessels, carried.boxes, step)
        return self._take(replace(last, vessels=both), step, expected)

    def _take(self, taken: Survey, step: Step, expected: Expected) -> Survey:
        self._last = taken, CarriedBoxes(taken.vessels, step, expected.xywh)
        self._since_s = 0.0
        return replace(taken, vessels=self._last[1].boxes)


def _near_and_far(fresh: Boxes, carried: Boxes, step: Step) -> Boxes:
    """The coarse look's boxes, but for the small ones of which the last fine look knows better."""
    near_px = _NEAR_PX * math.sqrt(step.grey.size) / COARSE_PX
    fresh = fresh[fresh.xywh[:, 2:].max(axis=1) >= near_px]
    renewed = (iou(carried.xywh, fresh.xywh) > _SAME_IOU).any(axis=1)
    both = Boxes.join([fresh, carried[~renewed & (carried.xywh[:, 2:].max(axis=1) < near_px)]])
    return both[np.argsort(-both.scores, kind="stable")]
