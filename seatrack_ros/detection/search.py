"""Showing the scout one frame: whole, in strips of rows, or in windows around known targets."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, centres
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.detection.candidates import WaterMap, level_peaks, peaks, scored, suits_halving
from seatrack_ros.detection.horizon_fit import fit_horizon
from seatrack_ros.detection.scout import Level, Scout
from seatrack_ros.detection.scout_input import CELL_HALVINGS, STRIDE, extended
from seatrack_ros.imaging.horizon import sharpened
from seatrack_ros.imaging.pyramid import Pyramid, halved

Rows = tuple[int, int]  # the first row, a multiple of STRIDE, and the row past the end
MARGIN = 16  # rows of context beside a strip
_MOST_PIXELS = 1_000_000  # in a run; the runtime keeps the memory of its largest
_LONGEST = 135  # pixels of a target that the scout sees whole
_SHORTEST_SIDE = 16  # pixels of a halved picture
_SKYLINE_ABOVE, _SKYLINE_BELOW = 24, 56  # rows about the horizon, where far targets are
_SQUASH = 8
_HULL_ASPECT = 18  # Anything stouter shows in a halved picture.
_SQUASHED_PENALTY = 0.7  # a logit; squashed, a shore looks like a hull too
_SEAM_PX = 4
_WINDOW_ROWS, _WINDOW_SIDES = 64, 48  # a window's height, and its width beyond the target's
_LEAST_WIDTH = 112  # A dim speck shows only against a good stretch of water.
_FITS = np.array([88, 40])  # the largest target in a window


class Search:
    """Gathers the peaks, as boxes with the network's own logits, of each look at the frame."""

    def __init__(self, scout: Scout, pyramid: Pyramid, colour: Array | None) -> None:
        self._scout = scout
        self._pyramid = pyramid
        self._colour = colour
        self._grey = pyramid[0]
        self.shape = self._grey.shape
        self._found: list[Boxes] = []

    @property
    def found(self) -> Boxes:
        return Boxes.join(self._found)

    def candidates(self, water: WaterMap) -> Boxes:
        """Distinct boxes by falling score, down to very faint ones."""
        return scored(self.found, self._scout.calibration, water, self.shape)

    def survey(self, whole: bool, expected: Horizon | None = None) -> tuple[WaterMap, Rows]:
        """Find the water and the large ships, and search the horizon's strip or all the water.

        Returns the rows that were searched at full size, too.
        """
        rows = len(self._grey)
        coarse = self._coarse_levels()
        rough = WaterMap(fit_horizon(coarse[:1], self._grey.shape[1]), next(iter(coarse), None))
        skyline = 0, rows
        if line := rough.horizon or expected:
            high, low = sorted(np.clip([line.left, line.right], 0, rows - 1))
            top = max(0, int(high - _SKYLINE_ABOVE) // STRIDE * STRIDE)
            skyline = top, min(rows, int(low) + _SKYLINE_BELOW)
        strip = skyline if line else (0, 0)
        if whole or not coarse:
            strip = rough.first_row(), rows
        fine = self.rows([strip])
        self.long_hulls(skyline)
        horizon = fit_horizon(fine + coarse[:1], self._grey.shape[1])
        return WaterMap(horizon and sharpened(horizon, self._grey), (coarse or fine)[0]), strip

    def rows(self, strips: Sequence[Rows]) -> list[Level]:
        levels = []
        for top, end in (strip for strip in strips if strip[0] < strip[1]):
            step = max(_MOST_PIXELS // self.shape[1] // STRIDE, 1) * STRIDE
            parts = [self._cells(row, min(row + step, end)) for row in range(top, end, step)]
            levels.append(Level(np.concatenate(parts, axis=1), 1, top))
        self._found += [level_peaks(level) for level in levels]
        return levels

    def _cells(self, top: int, end: int) -> Array:
        rows = slice(max(top - MARGIN, 0), end + MARGIN)
        colour = self._coarse_colour(rows, slice(None), CELL_HALVINGS)
        cells = self._scout.run(self._grey[rows], colour)
        return cells[:, (top - rows.start) // STRIDE : -((rows.start - end) // STRIDE)]

    def windows(self, targets: Array) -> None:
        """Look around each target at a size that suits it. Side by side, they take one run."""
        greys, colours, places = [], [], []
        left = 0
        for (x, y), halvings, width in zip(
            centres(targets).tolist(), *window_sizes(targets), strict=True
        ):
            picture = self._pyramid[halvings]
            scale = 1 << halvings
            rows = _span(y / scale, _WINDOW_ROWS, picture.shape[0])
            columns = _span(x / scale, width, picture.shape[1])
            greys.append(extended(picture[rows, columns], _WINDOW_ROWS, width))
            down, across = (slice(s.start * scale, s.stop * scale) for s in (rows, columns))
            if (colour := self._coarse_colour(down, across, CELL_HALVINGS + halvings)) is not None:
                colours.append(extended(colour, _WINDOW_ROWS // STRIDE, width // STRIDE))
            places.append([left, left + width, columns.start - left, rows.start, scale])
            left += width
        if not places:
            return
        cells = self._scout.run(cv2.hconcat(greys), cv2.hconcat(colours) if colours else None)
        self._found.append(_in_frame(peaks(cells), np.array(places), self.shape[1]))

    def _coarse_levels(self) -> list[Level]:
        """Smaller and smaller, until a ship that fills the frame is small."""
        levels: list[Level] = []
        halvings = 0
        colour = self._coarse_colour(slice(None), slice(None), CELL_HALVINGS)
        while (
            max(shape := self._pyramid[halvings].shape) > _LONGEST and min(shape) >= _SHORTEST_SIDE
        ):
            step = 2 if max(shape) > 2 * _LONGEST or not levels else 1
            halvings += step
            colour = None if colour is None else halved(colour, step)
            levels.append(Level(self._scout.run(self._pyramid[halvings], colour), 1 << halvings))
        self._found += [level_peaks(level) for level in levels]
        return levels

    def long_hulls(self, strip: Rows) -> None:
        """Squashed sideways, for hulls too long for one size and too low for the next."""
        if self._grey.shape[1] <= _LONGEST:
            return
        top = max(strip[0] - MARGIN, 0)
        picture = self._grey[top : strip[1] + MARGIN]
        narrow = cv2.resize(picture, None, fx=1 / _SQUASH, fy=1, interpolation=cv2.INTER_AREA)
        found = peaks(self._scout.run(narrow, None))
        xywh = found.xywh * (_SQUASH, 1, _SQUASH, 1) + (0, top, 0, 0)
        hulls = replace(found, xywh=xywh, scores=found.scores - _SQUASHED_PENALTY)
        self._found.append(hulls[is_long_hull(xywh)])

    def _coarse_colour(self, rows: slice, columns: slice, halvings: int) -> Array | None:
        return None if self._colour is None else halved(self._colour[rows, columns], halvings)


def _in_frame(found: Boxes, places: Array, frame_width: int) -> Boxes:
    """Peaks in a strip of windows, moved to where those were cut from.

    A row of `places` is a window's two ends in the strip, its shift across and down, and its scale.
    """
    middles = centres(found.xywh)[:, 0]
    own = places[np.searchsorted(places[:-1, 1], middles)]
    left, right, scale = own[:, 0], own[:, 1], own[:, 4]
    # What reaches a window's edge may be cut off, or be the seam itself.
    margins = np.minimum(middles - left, right - middles) - found.xywh[:, 2] / 2
    shows = (scale == 1) | suits_halving(found.xywh)
    xywh = np.hstack([found.xywh[:, :2] + own[:, 2:4], found.xywh[:, 2:]]) * scale[:, None]
    at_side = (xywh[:, 0] < STRIDE) | (xywh[:, 0] + xywh[:, 2] > frame_width - STRIDE)
    return replace(found, xywh=xywh)[shows & (margins > np.where(at_side, -_SEAM_PX, _SEAM_PX))]


def is_long_hull(xywh: Array) -> Array:
    return xywh[:, 2] > np.maximum(_LONGEST, _HULL_ASPECT * xywh[:, 3])


def window_sizes(targets: Array) -> tuple[list[int], list[int]]:
    """How often each target's picture is halved, and its window's width after that."""
    halvings = np.ceil(np.log2(np.maximum(targets[:, 2:] / _FITS, 1).max(axis=1))).astype(int)
    widths = np.maximum(targets[:, 2] / 2.0**halvings + _WINDOW_SIDES, _LEAST_WIDTH)
    widths = np.ceil(widths / STRIDE) * STRIDE
    return halvings.tolist(), widths.astype(int).tolist()


def window_pixels(targets: Array) -> int:
    return _WINDOW_ROWS * sum(window_sizes(targets)[1])


def _span(middle: float, length: int, limit: int) -> slice:
    """Puts `middle` in the middle of a cell, where a dim target scores best."""
    lead = (length - 1) // (2 * STRIDE) * STRIDE + STRIDE // 2
    start = max(0, min(round(middle - lead), limit - length))
    return slice(start, start + length)
