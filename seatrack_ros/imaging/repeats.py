"""Passing over pictures that come again, as from a 9 Hz core or during a thermal shutter."""

from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.imaging.step import Step

_GLANCE_ROWS = 16  # Nearly every new picture differs in one row of this many.


class Repeats:
    def __init__(self) -> None:
        self._last: Array | None = None
        self._skipped_s = 0.0

    def is_repeat(self, step: Step) -> bool:
        return self._last is not None and all(
            np.array_equal(step.grey[::rows], self._last[::rows]) for rows in (_GLANCE_ROWS, 1)
        )

    def skip(self, step: Step) -> None:
        self._skipped_s += step.elapsed_s

    def with_skipped_time(self, step: Step) -> Step:
        """The next step that is not skipped."""
        step = replace(step, elapsed_s=step.elapsed_s + self._skipped_s)
        self._last = step.grey
        self._skipped_s = 0.0
        return step
