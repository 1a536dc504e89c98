"""The horizon over time."""

from dataclasses import replace

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.imaging.horizon import sharpened
from seatrack_ros.imaging.motion import moved

_HOLD_S = 0.5  # for which a line outlasts fits that miss it
_FADE = 0.8  # of its confidence, at each fit
_AGREE_PX, _AGREE_SHARE = 3, 1 / 200  # the error of a fit; the share is of the width
_GAIN = 0.5


class SteadyHorizon:
    """Moves the last line with the camera, then leans towards each new measurement."""

    def __init__(self) -> None:
        self.line: Horizon | None = None
        self._doubted_s = 0.0

    def carry(self, grey: Array, motion: Array | None, elapsed_s: float) -> None:
        """Into the next frame. Where the camera's motion is not known, it clings to its edge."""
        self._doubted_s += elapsed_s
        if self.line is None:
            return
        if motion is None:
            self.line = sharpened(self.line, grey)
            return
        width = grey.shape[1]
        (x, y), (far_x, far_y) = moved(motion, self.line.ends(grey.shape)).tolist()
        slope = (far_y - y) / max(far_x - x, 1e-3)
        self.line = Horizon(y - slope * x, y + slope * (width - x), self.line.confidence)

    def correct(self, seen: Horizon | None, width: int) -> None:
        last = self.line
        if last is None or self._doubted_s > _HOLD_S:
            self.line = seen
            self._doubted_s = 0.0
            return
        self.line = replace(last, confidence=_FADE * last.confidence)
        if seen:
            left, right = seen.left - last.left, seen.right - last.right
            agrees = max(abs(left), abs(right)) < _AGREE_PX + _AGREE_SHARE * width
            if agrees or seen.confidence > self.line.confidence:
                share = _GAIN if agrees else 1
                self.line = Horizon(
                    last.left + share * left, last.right + share * right, seen.confidence
                )
                self._doubted_s = 0.0
