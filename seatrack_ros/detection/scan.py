"""Sharing the search of a stream's frames out over time."""

import math

import numpy as np

from seatrack_ros.boxes import Array, Boxes, centres, contains, padded
from seatrack_ros.detection.candidates import Waters
from seatrack_ros.detection.scout_input import ALIGN, STRIDE
from seatrack_ros.detection.search import MARGIN, Band, Search, is_long_hull, window_pixels
from seatrack_ros.imaging.horizon import Horizon

ROUND_S = 0.2
_MOST_PAN = 0.04  # of the width, between surveys
_LEAST_ROWS = 160  # A thinner band would be mostly margin.


class Scan:
    """Known targets are looked at in every frame, and all the water once in each round.

    A round opens with a survey. The rest of the water follows in bands, spread over its frames.
    """

    def __init__(self) -> None:
        self.waters = Waters()
        self._since_s, self._panned = math.inf, 0.0
        self._waiting: list[tuple[float, Band]] = []  # with the time in the round when each is due

    def hurry(self, share: float) -> None:
        """The view has moved by that share of its width, so new water has come into it."""
        self._panned += share

    def look(
        self, search: Search, elapsed_s: float, horizon: Horizon | None, targets: Array, sure: Array
    ) -> bool:
        """Search this frame's share, and say whether that included a survey.

        `sure` marks the targets that should be found where they are expected.
        """
        rows = search.shape[0]
        self._since_s += elapsed_s
        due = self._since_s + elapsed_s / 2 > ROUND_S
        surveys = due or self._panned > _MOST_PAN
        if surveys:
            whole = self._since_s == math.inf or elapsed_s > 0.13  # No later frame would share it.
            self.waters, done = search.survey(whole, horizon)
            self._panned, (targets, sure) = 0.0, _outside(done, targets, sure)
        if due:
            rest = [(self.waters.first_row(), done[0]), (done[1] // STRIDE * STRIDE, rows)]
            self._plan([(top, end) for top, end in rest if end - top >= STRIDE], elapsed_s)
        for band in self._due(elapsed_s):
            search.rows([band])
            targets, sure = _outside(band, targets, sure)
        if len(targets):
            _look_at(search, targets, sure)
        return surveys

    def _plan(self, bands: list[Band], elapsed_s: float) -> None:
        frames = max(1, round(ROUND_S / max(elapsed_s, 0.01)) - 1)
        share = sum(end - top for top, end in bands) / frames
        height = max(_LEAST_ROWS, math.ceil(share / ALIGN) * ALIGN)
        pieces = [
            (row, min(row + height, end)) for top, end in bands for row in range(top, end, height)
        ]
        times = np.linspace(0, ROUND_S, len(pieces) + 2)[1:-1]
        self._waiting, self._since_s = list(zip(times, pieces, strict=True)), 0.0

    def _due(self, elapsed_s: float) -> list[Band]:
        """In a round's last frame, that is all that are left."""
        is_last = self._since_s + 1.5 * elapsed_s > ROUND_S
        due = [
            band
            for time_s, band in self._waiting
            if is_last or time_s < self._since_s + elapsed_s / 2
        ]
        del self._waiting[: len(due)]
        return due


def _look_at(search: Search, targets: Array, sure: Array) -> None:
    rows, columns = search.shape
    hulls, small = is_long_hull(targets), _is_small(targets)
    for band in _covering(targets[hulls], rows):
        search.long_hulls(band)
    bands = _covering(targets[small], rows)
    in_bands = columns * sum(end - top + 2 * MARGIN for top, end in bands)
    crowded = window_pixels(targets[small]) > in_bands
    search.windows(targets[~(hulls | (small & crowded))])
    if crowded or _mostly_missed(targets[small & sure], search.found):
        search.rows(bands)


def _is_small(targets: Array) -> Array:
    return np.maximum(targets[:, 2], targets[:, 3]) < 120


def _outside(band: Band, targets: Array, sure: Array) -> tuple[Array, Array]:
    """The targets that a search of the band at full size leaves unseen."""
    middles = targets[:, 1] + targets[:, 3] / 2
    seen = (middles > band[0] + 4) & (middles < band[1] - 4) & _is_small(targets)
    return targets[~seen], sure[~seen]


def _covering(targets: Array, rows: int) -> list[Band]:
    bands: list[Band] = []
    for top, height in sorted(targets[:, 1::2].tolist()):
        first, end = max(0, int(top - 8) // STRIDE * STRIDE), min(rows, int(top + height) + 8)
        if bands and first <= bands[-1][1] + 2 * MARGIN:
            first, earlier_end = bands.pop()
            end = max(end, earlier_end)
        bands.append((first, end))
    return bands


def _mostly_missed(targets: Array, found: Boxes) -> bool:
    """As after a jolt of the camera that was not measured."""
    seen = contains(padded(targets, 4), centres(found.xywh)).any(axis=1)
    return 2 * int(seen.sum()) < len(targets)
