"""Class-free average precision."""

from collections.abc import Iterable

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, iou, share_inside

MATCH_IOU = 0.3  # Boats are often a few pixels tall, where one pixel halves the overlap.


def judge(found: Boxes, truth: Array, ignored: Array) -> Array:
    """For each box: 1 if it is the best claim on a target, 0 if false, -1 if it is not scored."""
    verdicts = np.where(on_ignored(found.xywh, ignored), -1, 0)
    overlaps = iou(found.xywh, truth)
    for index in np.argsort(-found.scores, kind="stable") if len(truth) else ():
        best = overlaps[index].argmax()
        if overlaps[index, best] >= MATCH_IOU:
            verdicts[index], overlaps[:, best] = 1, 0
    return verdicts


def on_ignored(xywh: Array, ignored: Array) -> Array:
    return share_inside(xywh, ignored).max(axis=1, initial=0) >= 0.5


def average_precision(frames: Iterable[tuple[Boxes, Array, Array]]) -> float | None:
    """All-point AP over each frame's boxes, truth and ignore regions. None with no truth."""
    scores, verdicts, targets = [np.zeros(0)], [np.zeros(0)], 0
    for found, truth, ignored in frames:
        scores.append(found.scores)
        verdicts.append(judge(found, truth, ignored))
        targets += len(truth)
    hits = np.concatenate(verdicts)[np.argsort(-np.concatenate(scores), kind="stable")]
    hits = hits[hits >= 0]
    precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    return float(envelope @ hits / targets) if targets else None
