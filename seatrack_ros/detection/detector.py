"""What all detectors have in common."""

from typing import Protocol

from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.imaging.step import Step


class Detector(Protocol):
    def detect(self, step: Step, expected: Expected) -> Detections:
        """In the next frame of a stream. How it shares its search out over time is its business."""

    def detect_still(self, step: Step) -> Detections:
        """In all of one frame, with no regard to any other."""

    def reset(self) -> None:
        """The stream starts anew."""


class NoDetector:
    """For `method: follow`."""

    def detect(self, step: Step, expected: Expected) -> Detections:
        return Detections()

    def detect_still(self, step: Step) -> Detections:
        return Detections()

    def reset(self) -> None:
        pass
