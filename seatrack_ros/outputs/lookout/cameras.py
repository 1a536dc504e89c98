"""What the lookout knows of one camera. Times are of arrival, on the steady clock."""

import math
from collections import deque
from collections.abc import Callable
from functools import cache

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, centres
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.health import Health, State
from seatrack_ros.core.picture import PictureFormat
from seatrack_ros.imaging.turning import Turn

# A camera is dead once it is quiet for longer than a thermal shutter. One with long gaps between
# its frames gets more, so that 1 Hz passes, and there is still time to say so within 2 s.
_QUIET_S = (1.0, 1.4)
_LONGEST_GAP_S = (0.0, 1.0)  # of late, for each of those
_REPORT_LASTS_S = 2.5  # A tracker reports once a second.
_KEPT_FRAMES = 60  # two seconds: the page takes no tap on an older picture

Frame = Callable[[], tuple[int, Boxes]]  # gives the stamp and the tracks, once they are wanted


class Camera:
    """A `place` is a point of the crew's upright picture, in shares of its width and height."""

    def __init__(self, namespace: str) -> None:
        self.namespace = namespace
        self.name = namespace or "camera"  # A tracker that is run by hand may have none.
        self.frame_s = -math.inf
        self._frames: deque[Frame] = deque(maxlen=_KEPT_FRAMES)
        self._gaps_s: deque[float] = deque(maxlen=_KEPT_FRAMES)
        self._reported = Health()
        self._reported_s = -math.inf
        self._picture: PictureFormat | None = None

    def note_frame(self, frame: Frame, now_s: float) -> None:
        self._frames.append(cache(frame))
        if self.frame_s > -math.inf:
            self._gaps_s.append(now_s - self.frame_s)
        self.frame_s = now_s

    def note_report(self, health: Health, picture: PictureFormat | None, now_s: float) -> None:
        self._reported = health
        self._reported_s = now_s
        self._picture = picture or self._picture

    def is_quiet(self, now_s: float) -> bool:
        gap_s = max(self._gaps_s, default=_LONGEST_GAP_S[1])
        return bool(now_s - self.frame_s >= np.interp(gap_s, _LONGEST_GAP_S, _QUIET_S))

    def health(self, now_s: float) -> Health:
        is_reporting = now_s - self._reported_s < _REPORT_LASTS_S
        if not self.is_quiet(now_s):
            return self._reported if is_reporting else Health()
        if not is_reporting:
            return Health(State.SILENT, "its tracker does not answer")
        if self._reported.watching:
            return Health(State.SILENT, "its frames have stopped")
        return self._reported

    def tracks(self, stamp_ns: int | None = None) -> Boxes:
        """Of the frame with that stamp, or else of the newest."""
        for frame in reversed(self._frames):
            if stamp_ns in (None, frame()[0]):
                return frame()[1]
        return self._frames[-1]()[1] if self._frames else Boxes.of()

    def track_near(self, place: Array, reach: float, stamp_ns: int) -> Boxes:
        """One row or none. `reach` is a share of the picture's width."""
        tracks = self.tracks(stamp_ns)
        from_centre = np.abs(centres(tracks.xywh) - self.pixel_at(place))
        outside = np.linalg.norm((from_centre - tracks.xywh[:, 2:] / 2).clip(0), axis=1)
        # A speck before a ship lies inside the ship's box too.
        order = np.lexsort([tracks.xywh[:, 2:].prod(axis=1), outside])
        return tracks[order[outside[order] <= reach * self._upright_size[0]][:1]]

    def pixel_at(self, place: Array) -> Array:
        return self._turn.back.points(place * self._upright_size)

    def places_of(self, boxes: Boxes) -> Array:
        return self._turn.boxes(boxes).xywh / np.tile(self._upright_size, 2)

    @property
    def _turn(self) -> Turn:
        if self._picture is None:
            raise InputError(f"the tracker of {self.name} has not said how large its picture is")
        return Turn(self._picture.quarter_turns or 0, self._picture.size[::-1])

    @property
    def _upright_size(self) -> Array:
        return np.array(self._turn.back.shape[::-1], float)
