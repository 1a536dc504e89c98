"""All scores of one method on one recording. The node and the command both end here."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from seatrack_ros.core.boxes import NO_KIND, Array, Boxes, iou
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.evaluation.following import PRECISION_PX, Following, following
from seatrack_ros.evaluation.identity_metrics import identity_metrics
from seatrack_ros.evaluation.mistakes import Mistake, worst_misses, worst_phantoms
from seatrack_ros.evaluation.overlaps import Overlaps
from seatrack_ros.evaluation.paper_metrics import FrameMetrics, PaperTotals, frame_metrics, share
from seatrack_ros.evaluation.precision import (
    MATCH_IOU,
    NO_TARGET,
    area_under_curve,
    claimed_targets,
    on_ignored,
)
from seatrack_ros.evaluation.track_metrics import false_tracks, first_detections
from seatrack_ros.recordings.labels import NO_BOXES, Labels

DECIMALS = 6  # Rounding hides the last bits, in which two machines may differ.
_USUAL_PERIOD_S = 0.04  # 25 frames a second


@dataclass
class Scores:
    name: str
    found: dict[int, Boxes]
    figures: dict[str, float | None]  # None: not defined for this input
    frames: dict[int, FrameMetrics]  # those with a target
    following: Following | None
    misses: list[Mistake]
    phantoms: list[Mistake]
    accuracy_robustness: dict[str, tuple[float, float]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what a reader of the figures must know


def counted(found: Boxes, truth: Boxes, ignored: Boxes) -> Boxes:
    """Less the boxes that lie on an ignore region and on no target."""
    if not len(ignored):
        return found
    on_target = (iou(found.xywh, truth.xywh) >= MATCH_IOU).any(axis=1)
    return found[on_target | ~on_ignored(found.xywh, ignored.xywh)]


def score(
    name: str,
    found: dict[int, Boxes],
    truth: Labels,
    stamps_ns: dict[int, int],
    unwatched: Collection[int] = (),
    lost: int = 0,
) -> Scores:
    """Score each labelled frame among `stamps_ns`. One missing from `found` had no output.

    In an `unwatched` frame a target is missed, but the lack of false alarms earns nothing.
    `lost` frames are not in `stamps_ns`, and are only reported.
    """
    period_s = frame_period_s(list(stamps_ns.values()))
    labelled = [number for number in sorted(stamps_ns) if truth.covers(number)]
    busy = [number for number in labelled if number in found or number in truth.targets]
    pairs = [
        (counted(found.get(n, NO_BOXES), truth.at(n), truth.ignored_at(n)), truth.at(n))
        for n in busy
    ]
    totals = PaperTotals()
    frames = {}
    for number, (boxes, targets) in zip(busy, pairs, strict=True):
        if len(targets):
            frames[number] = frame_metrics(boxes.xywh, targets.xywh)
            totals.add(frames[number])
    overlaps = Overlaps(pairs)
    box_scores = overlaps.found.boxes.scores
    claims = claimed_targets(box_scores, overlaps.found_index, overlaps.truth_index, overlaps.iou)
    hits = claims != NO_TARGET
    held = np.isin(np.arange(len(overlaps.truth.boxes)), claims)
    # Labels may cover every tenth frame, or only the start: tracks are counted over their span.
    span = range(labelled[0], labelled[-1] + 1) if labelled else range(0)
    watched_s = period_s * sum(n in span and n not in unwatched for n in stamps_ns)
    followed = following(pairs)
    numbers = np.array(busy, int)
    figures = {
        "targets_held": share(held.sum(), len(held)),
        **first_detections(overlaps, numbers * period_s),
        **false_tracks(overlaps, watched_s),
        "frames": len(labelled),
        "frames_lost": lost,
        "frames_not_watched": len(unwatched),
        "AP": area_under_curve(box_scores, hits.astype(int), len(overlaps.truth.boxes)),
        "false_boxes_a_frame": share((~hits).sum(), sum(n not in unwatched for n in labelled)),
        "right_kind": _right_kind(overlaps, claims),
        **identity_metrics(overlaps),
        "mean_overlap": followed.mean_overlap if followed else None,
        "precision_20px": float(followed.precision[PRECISION_PX]) if followed else None,
        **totals.figures(),
    }
    rounded = {key: value and round(value, DECIMALS) for key, value in figures.items()}
    misses = worst_misses(overlaps, held, numbers)
    return Scores(name, found, rounded, frames, followed, misses, worst_phantoms(overlaps, numbers))


def frame_period_s(stamps_ns: list[int]) -> float:
    """The usual step between stamps; that of a usual camera if they never advance."""
    steps = np.diff(stamps_ns)
    steps = steps[steps > 0]
    return float(np.median(steps)) / NANOSECONDS if len(steps) else _USUAL_PERIOD_S


def _right_kind(overlaps: Overlaps, claims: Array) -> float | None:
    """The share of the boxes on a target that name its kind, where both have one."""
    hits = claims != NO_TARGET
    said = overlaps.found.boxes.kinds[hits]
    true = overlaps.truth.boxes.kinds[claims[hits]]
    known = (said != NO_KIND) & (true != NO_KIND)
    return share(np.sum(said[known] == true[known]), np.sum(known))
