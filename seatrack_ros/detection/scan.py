"""Sharing the search of a stream's frames out over time."""

import math
from collections.abc import Iterable

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, iou, padded
from seatrack_ros.core.detections import Expected
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.detection.candidates import WaterMap
from seatrack_ros.detection.scout_input import STRIDE
from seatrack_ros.detection.search import MARGIN, Rows, Search, is_long_hull, window_pixels

ROUND_S = 0.25
_MOST_PAN = 0.025  # of the width, between surveys
_PIECE_ROWS = 160  # A thinner one would be mostly margin.
_ROUND_PIXELS = 1_000_000  # A larger frame's near water takes two rounds.
_SLOW_SHARE = 0.7  # of the time for all the water; after such a step, no later frame would help
_SMALL_PX = 120  # The scout sees a target whole at full size up to this, with room to grow.
_INSIDE_PX, _AROUND_PX = 4, 8  # how far inside a strip a target must be, and one reaches past it
_LEAP_PX = 24  # up or down; across, a new target may be anywhere in its rows
_SEEN_SLACK_PX, _SEEN_IOU = 2, 0.4


class Scan:
    """Known targets are looked at in every search, and all the water once in each round.

    A round opens with a survey. The rest of the water follows in strips, spread over its frames.
    """

    def __init__(self) -> None:
        self.water = WaterMap()
        self._since_s = math.inf
        self._panned = 0.0
        self._rounds = 0
        self._waiting: list[tuple[float, Rows]] = []  # with the time in the round when each is due

    def hurry(self, share: float) -> None:
        """The view has moved by that share of its width, so new water has come into it."""
        self._panned += share

    def look(
        self, search: Search, elapsed_s: float, horizon: Horizon | None, expected: Expected
    ) -> bool:
        """Search this frame's share, and say whether that included a survey."""
        targets, sure = expected.xywh, expected.sure
        self._since_s += elapsed_s
        turns = 1 + (math.prod(search.shape) > _ROUND_PIXELS)
        whole = self._since_s == math.inf or elapsed_s > _SLOW_SHARE * turns * ROUND_S
        due = self._since_s + elapsed_s / 2 > ROUND_S
        surveys = due or self._panned > _MOST_PAN
        if surveys:
            self.water, done = search.survey(whole, horizon)
            self._panned = 0.0
            targets, sure = _outside(done, targets, sure)
        if due and whole:  # The next frame opens a round.
            self._waiting = []
            self._since_s = ROUND_S
        elif due:
            rows = search.shape[0]
            rest = [(self.water.first_row(), done[0]), (done[1] // STRIDE * STRIDE, rows)]
            overdue = [(0.0, strip) for _, strip in self._waiting]
            self._waiting = overdue + _spread(rest, self._rounds % turns, turns)
            self._rounds += 1
            self._since_s = 0.0
        for strip in self._due(elapsed_s):
            search.rows([strip])
            targets, sure = _outside(strip, targets, sure)
        if len(expected.newcomers):
            search.rows(_covering(padded(expected.newcomers, _LEAP_PX), search.shape[0]))
        if len(targets):
            _look_at(search, targets, sure)
        return surveys

    def _due(self, elapsed_s: float) -> list[Rows]:
        """In a round's last frame, that is all that are left."""
        is_last = self._since_s + 1.5 * elapsed_s > ROUND_S
        due = [
            strip
            for time_s, strip in self._waiting
            if is_last or time_s < self._since_s + elapsed_s / 2
        ]
        del self._waiting[: len(due)]
        return _joined(due)


def _spread(strips: list[Rows], turn: int, turns: int) -> list[tuple[float, Rows]]:
    """This round's share of the strips, in pieces, each with its time in the round."""
    pieces = [
        (row, min(row + _PIECE_ROWS, end))
        for top, end in strips
        for row in range(top, end, _PIECE_ROWS)
    ]
    pieces = pieces[len(pieces) * turn // turns : len(pieces) * (turn + 1) // turns]
    return [(ROUND_S * k / (len(pieces) + 1), piece) for k, piece in enumerate(pieces, 1)]


def _look_at(search: Search, targets: Array, sure: Array) -> None:
    rows, columns = search.shape
    hulls, small = is_long_hull(targets), _is_small(targets)
    for strip in _covering(targets[hulls], rows):
        search.long_hulls(strip)
    strips = _covering(targets[small], rows)
    in_bands = columns * sum(end - top + 2 * MARGIN for top, end in strips)
    crowded = window_pixels(targets[small]) > in_bands
    search.windows(targets[~(hulls | (small & crowded))])
    if crowded or _mostly_missed(targets[small & sure], search.found):
        search.rows(strips)


def _is_small(targets: Array) -> Array:
    return np.maximum(targets[:, 2], targets[:, 3]) < _SMALL_PX


def _outside(strip: Rows, targets: Array, sure: Array) -> tuple[Array, Array]:
    """The targets that a search of the strip at full size leaves unseen."""
    middles = targets[:, 1] + targets[:, 3] / 2
    seen = (
        (middles > strip[0] + _INSIDE_PX) & (middles < strip[1] - _INSIDE_PX) & _is_small(targets)
    )
    return targets[~seen], sure[~seen]


def _covering(targets: Array, rows: int) -> list[Rows]:
    return _joined(
        (
            max(0, int(top - _AROUND_PX) // STRIDE * STRIDE),
            min(rows, int(top + height) + _AROUND_PX),
        )
        for top, height in targets[:, 1::2].tolist()
        if -height < top < rows
    )


def _joined(pieces: Iterable[Rows]) -> list[Rows]:
    """Neighbours as one, where they would share a margin."""
    strips: list[Rows] = []
    for first, end in sorted(pieces):
        if strips and first <= strips[-1][1] + 2 * MARGIN:
            first, earlier_end = strips.pop()
            end = max(end, earlier_end)
        strips.append((first, end))
    return strips


def _mostly_missed(targets: Array, found: Boxes) -> bool:
    """As after a jolt of the camera that was not measured."""
    overlaps = iou(padded(targets, _SEEN_SLACK_PX), padded(found.xywh, _SEEN_SLACK_PX))
    seen = (overlaps > _SEEN_IOU).any(axis=1)
    return len(targets) > 0 and 2 * int(seen.sum()) <= len(targets)
