"""Stepping back and forth through a recording that can only be read forwards."""

from collections import OrderedDict

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import BadFrame
from seatrack_ros.recordings.recording import Recording

_KEPT_BYTES = 300e6  # of decoded frames; 50 at 1080p
_LOOK_BACK = 40  # frames decoded on the way to a far one


class FrameStore:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._kept: OrderedDict[int, Array | None] = OrderedDict()
        self._rewind()

    def step(self, number: int, by: int) -> tuple[int, Array] | None:
        """The next readable frame in that direction; None at either end."""
        while (number := number + by) >= 1 and self._read_to(number):
            if (image := self._kept[number]) is not None:
                return number, image
        return None

    def _rewind(self) -> None:
        self._frames = self.recording.frames()
        self._reached = 0

    def _read_to(self, number: int) -> bool:
        if number not in self._kept and number <= self._reached:
            self._rewind()
        while number not in self._kept:
            if (frame := next(self._frames, None)) is None:
                return False
            self._reached = frame.number
            if frame.number > number - _LOOK_BACK:
                try:
                    self._kept[frame.number] = image = frame.load()
                except BadFrame:
                    self._kept[frame.number] = None
                    continue
                while len(self._kept) > max(2, _KEPT_BYTES / image.nbytes):
                    self._kept.popitem(last=False)
        return True
