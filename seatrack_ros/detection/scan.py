"""Sharing the search of a stream's frames out over time."""

import math
from collections.abc import Iterable

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, iou, padded
from seatrack_ros.detection.candidates import Waters
from seatrack_ros.detection.scout_input import STRIDE
from seatrack_ros.detection.search import MARGIN, Band, Search, is_long_hull, window_pixels
from seatrack_ros.imaging.horizon import Horizon

ROUND_S = 0.2
_MOST_PAN = 0.025  # of the width, between surveys
_PIECE_ROWS = 160  # A thinner one would be mostly margin.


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
        self._since_s += elapsed_s
        whole = self._since_s == math.inf or elapsed_s > 0.13  # No later frame would share it.
        due = self._since_s + elapsed_s / 2 > ROUND_S
        surveys = due or self._panned > _MOST_PAN
        if surveys:
            self.waters, done = search.survey(whole, horizon)
            self._panned, (targets, sure) = 0.0, _outside(done, targets, sure)
        if due and whole:  # The next frame opens a round.
            self._waiting, self._since_s = [], ROUND_S
        elif due:
            rows = search.shape[0]
            rest = [(self.waters.first_row(), done[0]), (done[1] // STRIDE * STRIDE, rows)]
            overdue = [(0.0, band) for _, band in self._waiting]
            self._waiting, self._since_s = overdue + _spread(rest), 0.0
        for band in self._due(elapsed_s):
            search.rows([band])
            targets, sure = _outside(band, targets, sure)
        if len(targets):
            _look_at(search, targets, sure)
        return surveys

    def _due(self, elapsed_s: float) -> list[Band]:
        """In a round's last frame, that is all that are left."""
        is_last = self._since_s + 1.5 * elapsed_s > ROUND_S
        due = [
            band
            for time_s, band in self._waiting
            if is_last or time_s < self._since_s + elapsed_s / 2
        ]
        del self._waiting[: len(due)]
        return _joined(due)


def _spread(bands: list[Band]) -> list[tuple[float, Band]]:
    """The bands in pieces, each with its time in the round."""
    pieces = [
        (row, min(row + _PIECE_ROWS, end))
        for top, end in bands
        for row in range(top, end, _PIECE_ROWS)
    ]
    return [(ROUND_S * k / (len(pieces) + 1), piece) for k, piece in enumerate(pieces, 1)]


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
    return _joined(
        (max(0, int(top - 8) // STRIDE * STRIDE), min(rows, int(top + height) + 8))
        for top, height in targets[:, 1::2].tolist()
        if -height < top < rows
    )


def _joined(pieces: Iterable[Band]) -> list[Band]:
    """Neighbours as one, where they would share a margin."""
    bands: list[Band] = []
    for first, end in sorted(pieces):
        if bands and first <= bands[-1][1] + 2 * MARGIN:
            first, earlier_end = bands.pop()
            end = max(end, earlier_end)
        bands.append((first, end))
    return bands


def _mostly_missed(targets: Array, found: Boxes) -> bool:
    """As after a jolt of the camera that was not measured."""
    seen = (iou(padded(targets, 2), padded(found.xywh, 2)) > 0.4).any(axis=1)
    return len(targets) > 0 and 2 * int(seen.sum()) <= len(targets)
