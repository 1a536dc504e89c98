"""The 2011 method's loop, as a Tracker. It finds its one region itself."""

from collections.abc import Iterator

from seatrack_ros.bof.paper import PaperTracker
from seatrack_ros.core.boxes import NO_ID
from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.core.tracks import Tracks
from seatrack_ros.imaging.step import Step


class OneRegionTracker:
    def __init__(self, method: PaperTracker, ids: Iterator[int]) -> None:
        self._method = method
        self._ids = ids
        self._identity = NO_ID

    def predict(self, step: Step) -> Expected:
        return Expected()

    def update(self, step: Step, detections: Detections) -> Tracks:
        searching = self._method.roi is None
        seen = self._method.update(step.grey)
        if searching and seen.box is not None:
            self._identity = next(self._ids)
        return Tracks(seen.boxes(self._identity), keypoints=seen.keypoints, matches=seen.matches)

    def hold(self, step: Step) -> Tracks:
        return self.update(step, Detections())

    def reset(self) -> None:
        self._method.reset()
