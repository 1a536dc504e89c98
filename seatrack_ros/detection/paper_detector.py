"""The 2011 method's detection step, as a Detector."""

from seatrack_ros.bof.paper import PaperTracker
from seatrack_ros.core.boxes import NO_ID
from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.imaging.horizon import paper_horizon
from seatrack_ros.imaging.step import Step


class PaperDetector:
    def __init__(self, method: PaperTracker) -> None:
        self._method = method

    def detect(self, step: Step, expected: Expected) -> Detections:
        """In a stream the paper finds its target by matches between frames, in its tracker."""
        return Detections(horizon=paper_horizon(step.grey))

    def detect_still(self, step: Step) -> Detections:
        seen = self._method.detect(step.grey)
        return Detections(seen.boxes(NO_ID), paper_horizon(step.grey), seen.keypoints)

    def reset(self) -> None:
        pass
