"""The 2011 method: bag-of-features detection and SIFT tracking of one region."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from seatrack_ros.bof.paper_rules import consistent, enclosing_roi, in_largest_region, verified
from seatrack_ros.bof.sift import extract, ratio_matches, sift_detector
from seatrack_ros.bof.vocabulary import Vocabulary
from seatrack_ros.core.boxes import Array, around, clipped, padded
from seatrack_ros.core.keypoints import Keypoints
from seatrack_ros.core.tracks import Sighting
from seatrack_ros.imaging.mask import Mask
from seatrack_ros.settings import SHIPPED_MODELS, Settings

_CONTEXT_PX = 12  # Descriptors near the edge of the search need pixels beyond it.
_EVEN_ODDS_KEYPOINTS = 3  # The paper has no score; the least that make a ROI give 0.5.


def paper_vocabulary(settings: Settings) -> Vocabulary:
    path = settings.paper.vocabulary or SHIPPED_MODELS / f"paper_{settings.band}.npz"
    return Vocabulary.load(Path(path).expanduser(), "paper")


def _score(keypoints: Keypoints) -> float:
    return len(keypoints) / (len(keypoints) + _EVEN_ODDS_KEYPOINTS)


class PaperTracker:
    """With no vocabulary every keypoint counts as a target's, and it is a plain SIFT follower."""

    def __init__(self, settings: Settings, vocabulary: Vocabulary | None) -> None:
        self._rules = settings.paper
        self._ratio = settings.sift.ratio
        self._detector = sift_detector(settings.sift)
        self._vocabulary = vocabulary
        self._mask = Mask(settings)
        self.reset()

    def reset(self) -> None:
        self.roi: Array | None = None
        self._previous = Keypoints()
        self._misses = 0

    def start(self, grey: Array, box: Array) -> None:
        self.roi = box
        self._misses = 0
        self._previous = self._classified(grey).inside(box)

    def update(self, grey: Array, expected: Array | None = None) -> Sighting:
        keypoints = self._classified(grey)
        targets = keypoints[keypoints.is_target]
        first, second = ratio_matches(self._previous.descriptors, targets.descriptors, self._ratio)
        before, after = self._previous.points[first], targets[second]
        kept = consistent(before, after.points, self._rules.pruning_floor_px)
        if self.roi is None:
            kept[kept] = in_largest_region(after.points[kept], grey.shape, self._rules.dilation_px)
        before, after = before[kept], after[kept]
        matches = np.stack([before, after.points], axis=1)
        if self._too_few(after):
            self._miss(targets)
            return Sighting(None, 0.0, keypoints, matches)
        roi = clipped(enclosing_roi(after.points, after.sizes), grey.shape)
        self.roi = roi if self.roi is None else verified(self.roi, roi, self._rules.roi_tolerance)
        # Without words to tell target from sea, a margin would let the ROI creep outwards.
        margin = self._rules.roi_margin_px if self._vocabulary else 1
        self._previous = targets.inside(padded(self.roi, margin))
        self._misses = 0
        return Sighting(self.roi, _score(after), keypoints, matches)

    def detect(self, grey: Array) -> Sighting:
        """The detection step on one frame, where there are no matches to prune."""
        self.reset()
        keypoints = self._classified(grey)
        targets = keypoints[keypoints.is_target]
        best = targets[in_largest_region(targets.points, grey.shape, self._rules.dilation_px)]
        if self._too_few(best):
            return Sighting(None, 0.0, keypoints)
        roi = clipped(enclosing_roi(best.points, best.sizes), grey.shape)
        return Sighting(roi, _score(best), keypoints)

    def _too_few(self, keypoints: Keypoints) -> bool:
        # SIFT repeats a point for each of its orientations.
        return len(np.unique(keypoints.points, axis=0)) < self._rules.min_matches

    def _miss(self, targets: Keypoints) -> None:
        self._misses += 1
        if self._vocabulary and (self.roi is None or self._misses >= self._rules.lost_after):
            self.roi = None
            self._previous = targets

    def _classified(self, grey: Array) -> Keypoints:
        if self.roi is None:
            keypoints = extract(self._detector, grey)
        else:
            reach = self._rules.roi_margin_px * min(1 + self._misses, self._rules.lost_after)
            search = padded(self.roi, reach)
            keypoints = extract(self._detector, grey, padded(search, _CONTEXT_PX)).inside(search)
        dots = around(keypoints.points, np.ones_like(keypoints.points))
        keypoints = keypoints[self._mask.admits(dots, grey.shape)]
        if self._vocabulary is None:
            return keypoints
        return replace(keypoints, is_target=self._vocabulary.is_target(keypoints.descriptors))
