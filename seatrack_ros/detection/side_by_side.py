"""Another Detector beside ours."""

from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import NO_KIND, Boxes, iou
from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.detection.detector import Detector
from seatrack_ros.imaging.step import Step

_SAME_IOU = 0.35


class SideBySide:
    """The horizon is ours. Of two boxes on one target the surer stays, with the other's kind."""

    def __init__(self, ours: Detector, other: Detector) -> None:
        self._ours = ours
        self._other = other

    def detect(self, step: Step, expected: Expected) -> Detections:
        return _both(self._ours.detect(step, expected), self._other.detect(step, expected).boxes)

    def detect_still(self, step: Step) -> Detections:
        return _both(self._ours.detect_still(step), self._other.detect_still(step).boxes)

    def reset(self) -> None:
        self._ours.reset()
        self._other.reset()


def _both(ours: Detections, others: Boxes) -> Detections:
    boxes, count = Boxes.join([ours.boxes, others]), len(ours.boxes)
    kept = np.ones(len(boxes), bool)
    for our, other in (
        np.argwhere(iou(ours.boxes.xywh, others.xywh) > _SAME_IOU) + (0, count)
    ).tolist():
        if kept[our] and kept[other]:
            surer, doubted = (
                (our, other) if boxes.scores[our] > boxes.scores[other] else (other, our)
            )
            kept[doubted] = False
            named = our if boxes.kinds[other] == NO_KIND else other  # The user chose its classes.
            boxes.kinds[surer], boxes.kind_scores[surer] = (
                boxes.kinds[named],
                boxes.kind_scores[named],
            )
    boxes = boxes[kept]
    return replace(ours, boxes=boxes[np.argsort(-boxes.scores, kind="stable")])
