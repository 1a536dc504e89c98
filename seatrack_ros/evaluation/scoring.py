"""All scores of one method on one recording. The node and the command both end here."""

from dataclasses import dataclass, field

import numpy as np

from seatrack_ros.core.boxes import Boxes, iou
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.evaluation.following import Following, following
from seatrack_ros.evaluation.identity_metrics import (
    false_tracks_a_minute,
    first_detections,
    identity_metrics,
)
from seatrack_ros.evaluation.paper_metrics import FrameMetrics, PaperTotals, frame_metrics, share
from seatrack_ros.evaluation.precision import MATCH_IOU, average_precision, judge, on_ignored
from seatrack_ros.recordings.labels import Labels


@dataclass
class Scores:
    name: str
    found: dict[int, Boxes]
    figures: dict[str, float | None]  # None: not defined for this input
    frames: dict[int, FrameMetrics]  # those with a target
    following: Following | None
    accuracy_robustness: dict[str, tuple[float, float]] = field(default_factory=dict)


def counted(found: Boxes, truth: Boxes, ignored: Boxes) -> Boxes:
    """Less the boxes that lie on an ignore region and on no target."""
    on_target = (iou(found.xywh, truth.xywh) >= MATCH_IOU).any(axis=1)
    return found[on_target | ~on_ignored(found.xywh, ignored.xywh)]


def score(name: str, found: dict[int, Boxes], truth: Labels, stamps_ns: dict[int, int]) -> Scores:
    """Score each labelled frame among `stamps_ns`. One missing from `found` had no output."""
    period_s = frame_period_s(list(stamps_ns.values()))
    numbers = [number for number in sorted(stamps_ns) if truth.covers(number)]
    none = Boxes.of()
    pairs = [
        (counted(found.get(n, none), truth.at(n), truth.ignored_at(n)), truth.at(n))
        for n in numbers
    ]
    totals, frames = PaperTotals(), {}
    for number, (boxes, targets) in zip(numbers, pairs, strict=True):
        if len(targets):
            frames[number] = frame_metrics(boxes.xywh, targets.xywh)
            totals.add(frames[number])
    judged = [(boxes, targets.xywh, none.xywh) for boxes, targets in pairs]
    followed = following(pairs)
    figures = {
        "frames": len(numbers),
        **totals.figures(),
        "AP": average_precision(judged),
        "false_boxes_a_frame": share(sum((judge(*j) == 0).sum() for j in judged), len(numbers)),
        **identity_metrics(pairs),
        "false_tracks_a_minute": false_tracks_a_minute(pairs, len(stamps_ns) * period_s),
        **first_detections(pairs, [number * period_s for number in numbers]),
        "mean_overlap": followed.mean_overlap if followed else None,
        "precision_20px": float(followed.precision[20]) if followed else None,
    }
    rounded = {key: None if value is None else round(value, 6) for key, value in figures.items()}
    return Scores(name, found, rounded, frames, followed)


def frame_period_s(stamps_ns: list[int]) -> float:
    """The usual step between stamps; that of 25 frames a second if they never advance."""
    steps = np.diff(stamps_ns)
    return float(np.median(steps[steps > 0])) / NANOSECONDS if (steps > 0).any() else 0.04
