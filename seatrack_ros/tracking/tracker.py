"""What all trackers have in common."""

from typing import Protocol

from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.core.tracks import Tracks
from seatrack_ros.imaging.step import Step


class Tracker(Protocol):
    """Each frame brings either `predict` and then `update`, or `hold`."""

    def predict(self, step: Step) -> Expected:
        """Move on by the step's time and camera motion."""

    def update(self, step: Step, detections: Detections) -> Tracks: ...

    def hold(self, step: Step) -> Tracks:
        """The last picture has come again. Its time is part of the next `predict`."""

    def reset(self) -> None:
        """Forget every target. Ids are never used again."""


class NoTracker:
    """For `method: follow`."""

    def predict(self, step: Step) -> Expected:
        return Expected()

    def update(self, step: Step, detections: Detections) -> Tracks:
        return Tracks()

    def hold(self, step: Step) -> Tracks:
        return Tracks()

    def reset(self) -> None:
        pass
