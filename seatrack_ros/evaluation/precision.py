"""Class-free average precision."""

from collections.abc import Iterable

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, iou, share_inside

MATCH_IOU = 0.3  # Boats are often a few pixels tall, where one pixel halves the overlap.
_IGNORED_SHARE = 0.5  # of a box's area on an ignore region, as in COCO's rule for crowds
NO_TARGET = -1


def claimed_targets(scores: Array, boxes: Array, targets: Array, overlaps: Array) -> Array:
    """The target that each box gets, or NO_TARGET. The surest box picks first.

    `boxes`, `targets` and `overlaps` list the pairs that overlap.
    """
    order = np.lexsort([targets, -overlaps, boxes, -scores[boxes]])
    order = order[overlaps[order] >= MATCH_IOU]
    claims = [NO_TARGET] * len(scores)
    taken = set()
    for box, target in zip(boxes[order].tolist(), targets[order].tolist(), strict=True):
        if claims[box] == NO_TARGET and target not in taken:
            claims[box] = target
            taken.add(target)
    return np.array(claims, int)


def judge(found: Boxes, truth: Array, ignored: Array, least_iou: float = MATCH_IOU) -> Array:
    """For each box: 1 if it is the best claim on a target, 0 if false, -1 if it is not scored."""
    overlaps = iou(found.xywh, truth)
    boxes, targets = (overlaps >= least_iou).nonzero()
    claims = claimed_targets(found.scores, boxes, targets, overlaps[boxes, targets])
    return np.where(claims != NO_TARGET, 1, np.where(on_ignored(found.xywh, ignored), -1, 0))


def on_ignored(xywh: Array, ignored: Array) -> Array:
    return share_inside(xywh, ignored).max(axis=1, initial=0) >= _IGNORED_SHARE


def average_precision(
    frames: Iterable[tuple[Boxes, Array, Array]], least_iou: float = MATCH_IOU
) -> float | None:
    """All-point AP over each frame's boxes, truth and ignore regions. None with no truth."""
    scores = [np.zeros(0)]
    verdicts = [np.zeros(0)]
    targets = 0
    for found, truth, ignored in frames:
        scores.append(found.scores)
        verdicts.append(judge(found, truth, ignored, least_iou))
        targets += len(truth)
    return area_under_curve(np.concatenate(scores), np.concatenate(verdicts), targets)


def area_under_curve(scores: Array, verdicts: Array, targets: int) -> float | None:
    """Of precision against recall, from each box's score and what `judge` would say of it."""
    hits = verdicts[np.argsort(-scores, kind="stable")]
    hits = hits[hits >= 0]
    precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    return float(envelope @ hits / targets) if targets else None
