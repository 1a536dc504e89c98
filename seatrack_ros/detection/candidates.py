"""From the scout's cells to scored boxes."""

from dataclasses import dataclass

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
_NEIGHBOURS = np.indices((3, 3)).reshape(2, -1) - 1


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
        above = (self.horizon.row_at(feet[:, 0], shape[1]) - feet[:, 1] - 1) / (0.012 * shape[0])
        logits = self.level.cells[channel.WATER]
        columns, rows = (feet // (STRIDE * self.level.scale)).astype(int).T
        wetness = logits.take(np.ravel_multi_index((rows, columns), logits.shape, mode="clip"))
        sureness = min(1, self.horizon.confidence / 0.3)
        return above.clip(0, 1) * sureness * expit(-np.minimum(wetness, 20))

    def first_row(self) -> int:
        """Above this row of the frame, the horizon and the water map agree that nothing floats."""
        if self.horizon is None or self.level is None or self.horizon.confidence < 0.3:
            return 0
        wet = (self.level.cells[channel.WATER] > -1).any(axis=1).argmax()
        row = min(self.horizon.left, self.horizon.right, wet * STRIDE * self.level.scale)
        return max(0, int(row - 48) // STRIDE * STRIDE)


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
    log_sizes = near[channel.LOG_SIZE].clip(-2, 4)
    agree = np.abs(centres - centres[..., 4:5]) < 0.25 + 0.3 * np.exp(log_sizes[..., 4:5])
    votes = expit(near[channel.HEAT]) ** 2 * (agree[0] & agree[1])
    votes /= votes.sum(axis=1, keepdims=True)
    xywh = around((centres * votes).sum(axis=2).T, np.exp((log_sizes * votes).sum(axis=2)).T)
    return Boxes.of(STRIDE * xywh, scores=near[channel.HEAT, :, 4])


def suits_halving(xywh: Array) -> Array:
    """Whether each box in a halved picture counts. Smaller ones show better at a finer level."""
    return xywh[:, 2:].max(axis=1) > 16


def level_peaks(level: Level) -> Boxes:
    found = peaks(level.cells)
    if level.scale > 1:
        found = found[suits_halving(found.xywh)]
    return Boxes.of(found.xywh * level.scale + (0, level.top, 0, 0), scores=found.scores)


def scored(found: Boxes, fit: Calibration, water: WaterMap, shape: tuple[int, ...]) -> Boxes:
    """Peaks as distinct boxes in the frame, by falling score."""
    xywh = clipped(found.xywh, shape)
    odds = fit.gain * found.scores + fit.bias + fit.aground * water.aground(xywh, shape)
    order = np.argsort(-odds, kind="stable")
    order = order[areas(xywh)[order] > 0.5][:MAX_CANDIDATES]
    xywh, scores = xywh[order], expit(odds[order].clip(-20, 20))
    # Of a doubtful target only the core shows, so its box comes out too small.
    growth = (1 - scores) * np.minimum(0.1 * np.sqrt(areas(xywh)), 1.5)
    return _distinct(Boxes.of(clipped(padded(xywh, growth[:, None]), shape), scores=scores))


def _distinct(found: Boxes) -> Boxes:
    """Drop each box that repeats a better one, or is a part of a ship."""
    sizes, shared = areas(found.xywh), intersections(found.xywh, found.xywh)
    own = sizes[:, None]
    # A doubtful large box, such as a stretch of shore, must not swallow the boats in front of it.
    swallows = (found.scores > 0.7) | (sizes < 6 * own)
    repeats = (shared > 0.35 * (own + sizes - shared)) | ((shared > 0.75 * own) & swallows)
    keep = [True] * len(found)
    for worse, better in np.argwhere(repeats).tolist():
        if better < worse and keep[better]:
            keep[worse] = False
    return found[np.array(keep, bool)]
