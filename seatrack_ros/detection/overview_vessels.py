"""From the overview's cells to one box a vessel."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.special import expit

from seatrack_ros.core.boxes import KINDS, NO_KIND, Boxes, areas, iou
from seatrack_ros.detection.overview import Glance

_SAME_IOU = 0.5
_VOTING_IOU = 0.55  # Cells whose boxes agree this well are averaged, which steadies the box.
_NAMES = np.array([*KINDS, NO_KIND], object)
_LEAST_KIND_SHARE = 0.4  # of the vote; below it, no kind is named
_LEAST_PX = 30  # of the frame. Shown larger, a shorter blob still has no shape, and may be a wave.


def vessels(glances: Sequence[Glance]) -> Boxes:
    """By falling score, which is not yet calibrated."""
    xywh = np.vstack([glance.xywh for glance in glances])
    scores = expit(np.concatenate([glance.log_odds for glance in glances])) * (areas(xywh) > 0)
    best = np.ravel(cv2.dnn.NMSBoxes(xywh.tolist(), scores.tolist(), 0, _SAME_IOU)).astype(int)
    if not len(best):
        return Boxes.of()
    votes = (iou(xywh[best], xywh) > _VOTING_IOU) * scores**2
    kind_votes = votes @ np.vstack([glance.kind_shares for glance in glances])
    shares = kind_votes / votes.sum(axis=1, keepdims=True)
    shows = (shares.max(axis=1) >= _LEAST_KIND_SHARE) & (xywh[best, 2:].max(axis=1) >= _LEAST_PX)
    kinds = np.where(shows, shares.argmax(axis=1), -1)
    return Boxes.of(
        votes @ xywh / votes.sum(axis=1, keepdims=True),
        scores=scores[best],
        kinds=_NAMES[kinds],
        kind_scores=np.where(kinds < 0, 1.0, shares.max(axis=1)),
    )
