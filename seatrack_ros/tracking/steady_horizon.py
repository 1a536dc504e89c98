"""The horizon over time."""

import numpy as np

from seatrack_ros.boxes import Array
from seatrack_ros.imaging.horizon import Horizon
from seatrack_ros.imaging.motion import moved

_HOLD_S = 0.4


class SteadyHorizon:
    """Moves the last line with the camera, then leans towards the new measurement."""

    def __init__(self) -> None:
        self._line: Horizon | None = None
        self._doubted_s = 0.0

    def update(
        self, seen: Horizon | None, motion: Array | None, width: int, elapsed_s: float
    ) -> Horizon | None:
        last = self._line
        self._doubted_s += elapsed_s
        if last is None or motion is None or self._doubted_s > _HOLD_S:
            self._line, self._doubted_s = seen, 0.0
            return seen
        ends = moved(motion, np.array([[0, last.left], [width, last.right]]))
        slope = (ends[1, 1] - ends[0, 1]) / max(ends[1, 0] - ends[0, 0], 1e-3)
        rows = ends[0, 1] + slope * (np.array([0, width]) - ends[0, 0])
        confidence = last.confidence * 0.9
        if seen:
            error = np.array([seen.left, seen.right]) - rows
            if np.abs(error).max() < 3 + width / 200:
                rows, confidence, self._doubted_s = rows + 0.4 * error, seen.confidence, 0.0
            elif seen.confidence > confidence:
                rows, confidence, self._doubted_s = rows + error, seen.confidence, 0.0
        self._line = Horizon(float(rows[0]), float(rows[1]), confidence)
        return self._line
