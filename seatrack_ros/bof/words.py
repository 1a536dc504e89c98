"""What the visual words say of a box: target, or background."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from seatrack_ros.bof.vocabulary import Vocabulary
from seatrack_ros.bof.windows import WindowSift
from seatrack_ros.core.boxes import Array
from seatrack_ros.core.detections import Detections
from seatrack_ros.core.keypoints import Keypoints

_WORTH_WORDS = 0.1  # No verdict of the words lifts a fainter score to where it matters.


@dataclass(frozen=True)
class Appearance:
    keypoints: Keypoints
    evidence: float  # for a target; 0 for a box too small to have keypoints


class Words:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._sift = WindowSift()

    def appearances(self, grey: Array, xywh: Array) -> list[Appearance]:
        if not len(xywh):
            return []
        each = self._sift.describe(grey, xywh)
        words = self.vocabulary.nearest_words(np.concatenate([own.descriptors for own in each]))
        ends = np.cumsum([len(own) for own in each])[:-1]
        return [
            Appearance(
                replace(keypoints, is_target=weights > 0),
                float(weights.sum() / np.sqrt(max(len(weights), 1))),
            )
            for keypoints, weights in zip(
                each, np.split(self.vocabulary.weights[words], ends), strict=True
            )
        ]

    def weighed(self, grey: Array, detections: Detections, most: int) -> Detections:
        """With the words' verdict in the scores of the best `most` boxes."""
        boxes = detections.boxes
        count = min(most, int((boxes.scores > _WORTH_WORDS).sum()))
        looks = self.appearances(grey, boxes.xywh[:count])
        evidence = np.zeros(len(boxes))
        evidence[:count] = [look.evidence for look in looks]
        scores = expit(logit(boxes.scores) + self.vocabulary.strength * evidence)
        keypoints = Keypoints.join(look.keypoints for look in looks)
        return replace(detections, boxes=replace(boxes, scores=scores), keypoints=keypoints)
