"""Boxes that another program found, as a Detector."""

from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import MAX_COORDINATE, Boxes, visible
from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.detection.candidates import MAX_CANDIDATES
from seatrack_ros.imaging.step import Step

_KEPT_STAMPS = 60  # Boxes may come well before their frame is taken up.


class OutsideDetector:
    """Is given boxes, in the image's own pixels, under the stamp of their frame."""

    def __init__(self) -> None:
        self._given: dict[int, Boxes] = {}

    def give(self, stamp_ns: int, boxes: Boxes) -> None:
        # A new dict each time, as `detect` may be reading on another thread.
        others = [entry for entry in self._given.items() if entry[0] != stamp_ns]
        self._given = dict([*others[-_KEPT_STAMPS:], (stamp_ns, boxes)])

    def has(self, stamp_ns: int) -> bool:
        return stamp_ns in self._given

    def detect(self, step: Step, expected: Expected) -> Detections:
        return self.detect_still(step)

    def detect_still(self, step: Step) -> Detections:
        boxes = self._given.get(step.stamp_ns, Boxes.of())
        finite = np.all(np.abs(boxes.xywh) < MAX_COORDINATE, axis=1) & np.isfinite(boxes.scores)
        boxes = visible(step.turn.boxes(boxes[finite]), step.grey.shape)
        boxes = replace(boxes, scores=np.clip(boxes.scores, 0, 1))
        return Detections(boxes[np.argsort(-boxes.scores, kind="stable")[:MAX_CANDIDATES]])

    def reset(self) -> None:
        """The boxes stay: those of a restarted stream's first frame are already here."""
