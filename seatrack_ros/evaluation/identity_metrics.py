"""Scores that need ids: HOTA, MOTA, IDF1, switches, false tracks and time to first detection."""

from collections import defaultdict

import motrics
import numpy as np

from seatrack_ros.core.boxes import NO_ID, Boxes, iou
from seatrack_ros.evaluation.paper_metrics import share
from seatrack_ros.evaluation.precision import MATCH_IOU

Pair = tuple[Boxes, Boxes]  # a frame's output and truth


def identity_metrics(frames: list[Pair]) -> dict[str, float | None]:
    """As MOTChallenge defines them: MOTA, IDF1 and switches pair boxes at an IoU of 0.5."""
    found, truth = ([pair[side] for pair in frames] for side in (0, 1))
    if not (_has_ids(found) and _has_ids(truth) and any(map(len, truth))):
        return dict.fromkeys(["HOTA", "MOTA", "IDF1", "id_switches"])
    sides = (
        motrics.Frames([b.ids.tolist() for b in side], [b.xywh.tolist() for b in side])
        for side in (truth, found)
    )
    scores = motrics.evaluate(*sides, box_format="xywh")
    return {
        "HOTA": scores.hota.hota,
        "MOTA": scores.clear.mota,
        "IDF1": scores.identity.idf1,
        "id_switches": scores.clear.num_switches,
    }


def false_tracks_a_minute(frames: list[Pair], seconds: float) -> float | None:
    """A track is false if it lies on no target in most of its frames."""
    if not _has_ids([found for found, _ in frames]):
        return None
    on_target = defaultdict(list)
    for found, truth in frames:
        for identity, hit in zip(
            found.ids, iou(found.xywh, truth.xywh).max(axis=1, initial=0) > 0.1, strict=True
        ):
            on_target[identity].append(hit)
    return share(sum(np.mean(hits) < 0.5 for hits in on_target.values()), seconds / 60)


def first_detections(frames: list[Pair], times_s: list[float]) -> dict[str, float | None]:
    """The median wait from a target's first frame to its first box, and how many never got one."""
    appeared: dict[int, float] = {}
    waits: dict[int, float] = {}
    for (found, truth), time_s in zip(frames, times_s, strict=True):
        hits = iou(truth.xywh, found.xywh).max(axis=1, initial=0) >= MATCH_IOU
        for identity, hit in zip(truth.ids, hits, strict=True):
            since = appeared.setdefault(identity, time_s)
            if hit:
                waits.setdefault(identity, time_s - since)
    known = NO_ID not in appeared
    return {
        "first_detection_s": float(np.median(list(waits.values()))) if waits and known else None,
        "targets_never_found": len(appeared) - len(waits) if known else None,
    }


def _has_ids(frames: list[Boxes]) -> bool:
    return all(NO_ID not in b.ids and len(set(b.ids)) == len(b) for b in frames)
