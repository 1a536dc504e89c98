"""Choosing which rows the scout searches at full size in each frame of a stream."""

from typing import Any

import numpy as np

from seatrack_ros.boxes import Array
from seatrack_ros.imaging.horizon import Horizon

STRIP = 32  # rows
_SEA_S, _SKY_S = 0.2, 0.8  # how often each is searched


class Scan:
    """The horizon and every known target in each frame; the rest of the picture in turn."""

    def __init__(self) -> None:
        self._waited: Array | None = None  # in periods, for each strip

    def bands(
        self, rows: int, elapsed_s: float, horizon: Horizon | None, targets: Array
    ) -> list[tuple[int, int]]:
        """The first row and the row past the end of each band."""
        tops = np.arange(0, rows, STRIP)
        if self._waited is None or rows <= 8 * STRIP:
            self._waited = np.zeros(len(tops))
            return [(0, rows)]
        small = targets[
            (targets[:, 2] < 160) & (targets[:, 3] < 160) | (targets[:, 3] < 24)
        ]  # Larger ones show in the small picture.
        spans = small[:, 1:2] + small[:, 3:4] * (0, 1) + (-6, 6)
        period_s = np.full(len(tops), _SEA_S)
        if horizon:
            high, low = sorted((horizon.left, horizon.right))
            spans = np.vstack([spans, [high - 12, low + 20]])
            period_s[tops + STRIP < high] = _SKY_S
        chosen: Any = ((tops + STRIP > spans[:, :1]) & (tops < spans[:, 1:])).any(axis=0)
        due = np.minimum(elapsed_s / period_s, 1)
        self._waited += due
        # Neighbours share their margins, so the others are taken in one run.
        others = np.flatnonzero(~chosen)
        if count := int(np.ceil(due[others].sum())):
            start = np.convolve(self._waited[others] ** 3, np.ones(count), "valid").argmax()
            chosen[others[start : start + count]] = True
        chosen[1:-1] |= chosen[:-2] & chosen[2:]
        self._waited[chosen] = 0
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)) * STRIP
        return [(int(top), min(int(end), rows)) for top, end in edges.reshape(-1, 2)]
