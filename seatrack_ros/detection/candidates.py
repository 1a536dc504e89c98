"""From the scout's cells to scored boxes."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.special import expit

from seatrack_ros.core.boxes import Array, Boxes, areas, around, clipped, intersections, padded
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.detection import scout_input as channel
from seatrack_ros.detection.scout import Calibration, Level
from seatrack_ros.detection.scout_input import STRIDE

MAX_CANDIDATES = 500
_FAINTEST = -2.0  # a logit of the network
_MOST_ODDS = 20  # keeps a score's logit finite
_LOG_SIZES = -2, 4  # of a box's side in cells: from a pixel to more than the scout can see
_AGREE_CELLS, _AGREE_SHARE = (
    0.25,
    0.3,
)  # how near a neighbour's centre must be; the share is of size
_LEAST_HALVED_PX = 16

_SURE_HORIZON = 0.3  # a confidence
_AGROUND_SHARE = 0.012  # of the height: a foot this far above the horizon is past its error
_MAYBE_WET = -1  # a logit
_MAST_PX = 48  # above the water; anything taller shows in a halved picture

_GROWTH_SHARE, _MOST_GROWTH_PX = 0.1, 1.5
_REPEAT_IOU, _PART_SHARE = 0.35, 0.75
# A doubtful large box, such as a stretch of shore, must not swallow the boats in front of it.
_SURE_SCORE, _LARGEST_WHOLE = 0.7, 6  # The second is a ratio of areas.
_NEIGHBOURS = np.indices((3, 3)).reshape(2, -1) - 1
_PEAK = 4  # the middle one of them


@dataclass(frozen=True)
class WaterMap:
    """Where the water is."""

    horizon: Horizon | None = None
    level: Level | None = None  # of the whole frame

    def aground(self, xywh: Array, shape: tuple[int, ...]) -> Array:
        """From 0 to 1: how surely each box stands in the sky or on land.

        The horizon and the water map must both say so, so a wrong horizon alone costs nothing.
        """
        if self.horizon is None or self.level is None:
            return np.zeros(len(xywh))
        feet = xywh[:, :2] + xywh[:, 2:] * (0.5, 1)
        above_px = self.horizon.row_at(feet[:, 0], shape[1]) - feet[:, 1] - 1
        above = above_px / (_AGROUND_SHARE * shape[0])
        logits = self.level.cells[channel.WATER]
        columns, rows = (feet // (STRIDE * self.level.scale)).astype(int).T
        wetness = logits.take(np.ravel_multi_index((rows, columns), logits.shape, mode="clip"))
        sureness = min(1, self.horizon.confidence / _SURE_HORIZON)
        return above.clip(0, 1) * sureness * expit(-np.minimum(wetness, _MOST_ODDS))

    def first_row(self) -> int:
        """Above this row of the frame, the horizon and the water map agree that nothing floats."""
        if self.horizon is None or self.level is None or self.horizon.confidence < _SURE_HORIZON:
            return 0
        wet = (self.level.cells[channel.WATER] > _MAYBE_WET).any(axis=1).argmax()
        row = min(self.horizon.left, self.horizon.right, wet * STRIDE * self.level.scale)
        return max(0, int(row - _MAST_PX) // STRIDE * STRIDE)


def peaks(cells: Array) -> Boxes:
    """A box and a logit for each peak. Neighbouring cells that see the same target vote on it."""
    heat = np.ascontiguousarray(cells[channel.HEAT])
    rows, columns = np.nonzero((heat > _FAINTEST) & (heat == cv2.dilate(heat, None)))
    if not len(rows):
        return Boxes.of()
    rows = (rows[:, None] + _NEIGHBOURS[0]).clip(0, heat.shape[0] - 1)
    columns = (columns[:, None] + _NEIGHBOURS[1]).clip(0, heat.shape[1] - 1)
    near = cells[: channel.WATER, rows, columns]  # channel, peak, neighbour
    centres = near[channel.OFFSET] + (columns, rows) + 0.5
    log_sizes = near[channel.LOG_SIZE].clip(*_LOG_SIZES)
    slack = _AGREE_CELLS + _AGREE_SHARE * np.exp(log_sizes[..., _PEAK, None])
    agree = np.abs(centres - centres[..., _PEAK, None]) < slack
    votes = expit(near[channel.HEAT]) ** 2 * (agree[0] & agree[1])
    votes /= votes.sum(axis=1, keepdims=True)
    xywh = around((centres * votes).sum(axis=2).T, np.exp((log_sizes * votes).sum(axis=2)).T)
    return Boxes.of(STRIDE * xywh, scores=near[channel.HEAT, :, _PEAK])


def suits_halving(xywh: Array) -> Array:
    """Whether each box in a halved picture counts. Smaller ones show better at a finer level."""
    return xywh[:, 2:].max(axis=1) > _LEAST_HALVED_PX


def level_peaks(level: Level) -> Boxes:
    found = peaks(level.cells)
    if level.scale > 1:
        found = found[suits_halving(found.xywh)]
    return replace(found, xywh=found.xywh * level.scale + (0, level.top, 0, 0))


def scored(found: Boxes, fit: Calibration, water: WaterMap, shape: tuple[int, ...]) -> Boxes:
    """Peaks as distinct boxes in the frame, by falling score."""
    xywh = clipped(found.xywh, shape)
    odds = fit.gain * found.scores + fit.bias + fit.aground * water.aground(xywh, shape)
    order = np.argsort(-odds, kind="stable")
    order = order[areas(xywh)[order] > 0.5][:MAX_CANDIDATES]
    xywh = xywh[order]
    scores = expit(odds[order].clip(-_MOST_ODDS, _MOST_ODDS))
    # Of a doubtful target only the core shows, so its box comes out too small.
    growth = (1 - scores) * np.minimum(_GROWTH_SHARE * np.sqrt(areas(xywh)), _MOST_GROWTH_PX)
    grown = clipped(padded(xywh, growth[:, None]), shape)
    return _distinct(replace(found[order], xywh=grown, scores=scores))


def _distinct(found: Boxes) -> Boxes:
    """Drop each box that repeats a better one, or is a part of a ship."""
    sizes = areas(found.xywh)
    shared = intersections(found.xywh, found.xywh)
    own = sizes[:, None]
    swallows = (found.scores > _SURE_SCORE) | (sizes < _LARGEST_WHOLE * own)
    is_part = (shared > _PART_SHARE * own) & swallows
    repeats = (shared > _REPEAT_IOU * (own + sizes - shared)) | is_part
    keep = [True] * len(found)
    for worse, better in np.argwhere(repeats).tolist():
        if better < worse and keep[better]:
            keep[worse] = False
    return found[np.array(keep, bool)]
