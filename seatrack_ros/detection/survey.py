"""The overview's three looks at a frame, and what it makes of them."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np
from scipy.special import expit

from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.detection.overview import Glance, Overview
from seatrack_ros.detection.overview_layout import SKY, WATER
from seatrack_ros.detection.overview_vessels import vessels
from seatrack_ros.detection.waterline import Waterline
from seatrack_ros.imaging.motion import moved
from seatrack_ros.imaging.step import Step

# A frame is shown with the area of a square of these sides.
COARSE_PX, _FINEST_PX = 256, 640
_FINE_SHARE = 0.7  # of the frame's own side; what is smaller than that shows, the scout finds
_LEAST_GAIN = 1.3  # A fine look no larger than this over the coarse one is not worth its time.
_LONGEST_FINE_PX = 144  # It was taught ships whole only up to the coarse size.
_NEAR_PX = 40  # The coarse look alone does well on a box this long in it.
_LAND_CELLS = np.ones((3, 5), np.uint8)
_DOUBTFUL_TO_SURE_LAND = 0.4, 0.8


class Look(IntEnum):
    COARSE = 0  # the whole frame, for near vessels
    WATERLINE = 1
    FINE = 2  # the whole frame, for small vessels elsewhere


class Looks:
    """Those that suit one frame."""

    def __init__(self, shape: tuple[int, ...], horizon: Horizon | None) -> None:
        self._side_px = math.sqrt(shape[0] * shape[1])
        self._waterline = Waterline(horizon, shape[1]) if horizon else None
        self._fine_px = min(_FINEST_PX, round(_FINE_SHARE * self._side_px))
        self.finest = Look.FINE if self._fine_px > _LEAST_GAIN * COARSE_PX else Look.COARSE
        self.all = {Look.COARSE, self.finest, *([Look.WATERLINE] if horizon else [])}

    def best_for(self, xywh: Array) -> Array:
        """The look that knows each box best."""
        best = np.full(len(xywh), self.finest)
        if self._waterline:
            best[self._waterline.holds(xywh)] = Look.WATERLINE
        best[xywh[:, 2:].max(axis=1) * COARSE_PX >= _NEAR_PX * self._side_px] = Look.COARSE
        return best

    def scales(self, xywh: Array) -> Array:
        """Pixels of the finest look at each box, to one of the frame."""
        shown_px = self._fine_px if self.finest == Look.FINE else COARSE_PX
        scales = np.full(len(xywh), min(shown_px / self._side_px, 1))
        if self._waterline:
            scales[self._waterline.holds(xywh)] = self._waterline.scale
        return scales

    def take(self, overview: Overview, step: Step, which: Collection[Look]) -> dict[Look, Glance]:
        image, taken = step.grey if step.colour is None else step.colour, {}
        if Look.COARSE in which:
            taken[Look.COARSE] = overview.glance(image, COARSE_PX)
        if Look.WATERLINE in which and self._waterline:
            taken[Look.WATERLINE] = self._waterline.glance(overview, image)
        if Look.FINE in which:
            fine = overview.glance(image, self._fine_px)
            taken[Look.FINE] = fine.only(fine.xywh[:, 2:].max(1) * fine.scale < _LONGEST_FINE_PX)
        return taken


@dataclass(frozen=True)
class Surfaces:
    """From 0 to 1, on a grid over the whole frame that was looked at."""

    land: Array
    water: Array
    back: Array | None = None  # 3x3, from this frame's pixels to that one's

    @classmethod
    def of(cls, glance: Glance) -> "Surfaces":
        water, sky = expit(glance.surfaces[[WATER, SKY]])
        # A target is neither water nor sky, nor is a hazy horizon; land goes on beside and below.
        least = cv2.erode(1 - water - sky, _LAND_CELLS, anchor=(_LAND_CELLS.shape[1] // 2, 0))
        return cls(np.interp(least, _DOUBTFUL_TO_SURE_LAND, (0, 1)), water)

    def ashore(self, xywh: Array, shape: tuple[int, ...]) -> Array:
        """How surely each box has its foot on land."""
        feet = xywh[:, :2] + xywh[:, 2:] * (0.5, 1)
        if self.back is not None:
            feet = moved(self.back, feet)
        rows, columns = self.land.shape
        x, y = (feet * (columns / shape[1], rows / shape[0])).astype(int).T
        return self.land.take(np.ravel_multi_index((y, x), self.land.shape, mode="clip"))


@dataclass(frozen=True)
class Survey:
    vessels: Boxes  # scored by the network alone
    looks: Looks
    surfaces: Surfaces
    is_grey: bool = False


def survey(overview: Overview, step: Step, horizon: Horizon | None) -> Survey:
    looks = Looks(step.grey.shape, horizon)
    taken = looks.take(overview, step, looks.all)
    surfaces = Surfaces.of(taken[looks.finest])
    return Survey(vessels(list(taken.values())), looks, surfaces, step.colour is None)
