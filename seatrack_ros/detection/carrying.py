"""Carrying boxes from the frame in which a slow detector found them to the frames after it."""

import math
from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, around, centres, iou, visible
from seatrack_ros.imaging.motion import moved
from seatrack_ros.imaging.patches import Patch
from seatrack_ros.imaging.step import Step

_MOST_MATCHED = 16  # boxes a frame; the rest go with the camera
_LEAST_MATCHED_SCORE = 0.15
_ON_TRACK_IOU = 0.4


class _Drifter:
    """A target that may have a speed of its own."""

    def __init__(self, step: Step, box: Array) -> None:
        self._patch = Patch(step.pyramid, box.tolist())
        self._drift = np.zeros(2)  # its last step, in the frame's pixels

    def found_near(self, step: Step, centre: Array) -> Array | None:
        if self._patch.is_blank:
            return centre
        found = self._patch.near(step.pyramid, (centre + self._drift).tolist())
        if found := found or self._patch.after_a_leap(step.pyramid, centre.tolist()):
            self._drift = found - centre
            return centre + self._drift
        return None


class CarriedBoxes:
    def __init__(self, boxes: Boxes, step: Step, tracks: Array | None = None) -> None:
        """`boxes` were found in `step`, and come by falling score. One on a track counts more."""
        self.boxes = visible(boxes, step.grey.shape)
        matters = self.boxes.scores > _LEAST_MATCHED_SCORE
        if tracks is not None and len(self.boxes):
            on_track = iou(tracks, self.boxes.xywh) > _ON_TRACK_IOU
            matters[on_track.argmax(axis=1)[on_track.any(axis=1)]] = True
        matters &= matters.cumsum() <= _MOST_MATCHED
        self._patches = [
            _Drifter(step, box) if matched else None
            for box, matched in zip(self.boxes.xywh, matters, strict=True)
        ]

    def advance(self, step: Step) -> Boxes:
        """To the next step. Returns the boxes that were lost on the way."""
        if not len(self.boxes):
            return self.boxes
        middles, sizes = centres(self.boxes.xywh), self.boxes.xywh[:, 2:]
        if step.motion is not None:
            middles = moved(step.motion, middles)
            sizes = sizes * math.hypot(*step.motion[0, :2])
        kept = np.ones(len(middles), bool)
        for index, patch in enumerate(self._patches):
            if patch is None:
                continue
            if (found := patch.found_near(step, middles[index])) is None:
                kept[index] = False
            else:
                middles[index] = found
        self._patches = [patch for patch, keep in zip(self._patches, kept, strict=True) if keep]
        boxes = replace(self.boxes, xywh=around(middles, sizes))
        self.boxes = boxes[kept]
        return boxes[~kept]
