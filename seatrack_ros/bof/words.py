"""What the visual words say of a box: target, or background."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from seatrack_ros.bof.grid import grid_keypoints
from seatrack_ros.bof.site import Described, SiteWords
from seatrack_ros.bof.vocabulary import Vocabulary
from seatrack_ros.bof.windows import WindowSift
from seatrack_ros.core.boxes import Array
from seatrack_ros.core.detections import Detections
from seatrack_ros.core.keypoints import Keypoints

SITE_BOXES = 40  # of a still. A site's words lift targets from far down the detector's list.
_WORTH_WORDS = 0.1  # No verdict of general words lifts a fainter score to where it matters.
_LEAST_STRENGTH = 0.01  # Weaker words move no score by as much, and are not worth their time.
_SUREST = 1e-6  # keeps log odds finite


@dataclass(frozen=True)
class Appearance:
    keypoints: Keypoints
    evidence: float  # for a target; 0 for a box too small to have keypoints


class Words:
    """A site's words where it has any, and else the general vocabulary."""

    def __init__(self, vocabulary: Vocabulary, site: SiteWords | None = None) -> None:
        self.vocabulary = vocabulary
        self.site = site
        self._sift = WindowSift()

    @property
    def have_a_say(self) -> bool:
        return self.site is not None or abs(self.vocabulary.strength) >= _LEAST_STRENGTH

    def keypoints(self, grey: Array, xywh: Array) -> list[Keypoints]:
        """Each box's own, by which it can be known again."""
        return self._sift.describe(grey, xywh)

    def appearances(self, grey: Array, xywh: Array) -> list[Appearance]:
        """By the general vocabulary, before its strength is applied."""
        return [self._classified(own) for own in self.keypoints(grey, xywh)]

    def verdicts(self, grey: Array, xywh: Array) -> list[Appearance]:
        """The log odds to add to each box, and the keypoints that they rest on."""
        if self.site is None:
            strength, looks = self.vocabulary.strength, self.appearances(grey, xywh)
            return [replace(look, evidence=strength * look.evidence) for look in looks]
        described = Described.of(grey, xywh)
        odds, for_target = self.site.verdicts(described)
        keypoints = map(grid_keypoints, xywh, described.descriptors, for_target)
        return list(map(Appearance, keypoints, odds.tolist()))

    def weighed(self, grey: Array, detections: Detections, most: int) -> Detections:
        """With the words' verdict in the scores of the best boxes; of none if `most` is 0."""
        if not (most and self.have_a_say):
            return detections
        boxes = detections.boxes
        count = SITE_BOXES if self.site else min(most, int((boxes.scores > _WORTH_WORDS).sum()))
        return rescored(detections, dict(enumerate(self.verdicts(grey, boxes.xywh[:count]))))

    def _classified(self, keypoints: Keypoints) -> Appearance:
        weights = self.vocabulary.weights[self.vocabulary.nearest_words(keypoints.descriptors)]
        evidence = float(weights.sum() / np.sqrt(max(len(weights), 1)))
        return Appearance(replace(keypoints, is_target=weights > 0), evidence)


def log_odds(scores: Array) -> Array:
    return logit(np.clip(scores, _SUREST, 1 - _SUREST))


def rescored(detections: Detections, verdicts: dict[int, Appearance]) -> Detections:
    """With those verdicts on the boxes of those indices, and still by falling score."""
    scores, judged = detections.boxes.scores.copy(), list(verdicts)
    scores[judged] = expit(log_odds(scores[judged]) + [v.evidence for v in verdicts.values()])
    boxes = replace(detections.boxes, scores=scores)[np.argsort(-scores, kind="stable")]
    keypoints = Keypoints.join([detections.keypoints, *(v.keypoints for v in verdicts.values())])
    return replace(detections, boxes=boxes, keypoints=keypoints)
