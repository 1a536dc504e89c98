"""What a watchkeeper asks of tracks: how many are false, and how soon a target gets one."""

import numpy as np

from seatrack_ros.core.boxes import NO_ID, Array
from seatrack_ros.evaluation.identity_metrics import has_ids
from seatrack_ros.evaluation.overlaps import Overlaps
from seatrack_ros.evaluation.paper_metrics import share
from seatrack_ros.evaluation.precision import MATCH_IOU

_ON_TARGET_IOU = 0.1  # A poor box on a real boat is no false alarm.


def on_nothing(overlaps: Overlaps) -> Array:
    """For each box of the output, whether it lies on no target."""
    astray = np.ones(len(overlaps.found.boxes), bool)
    astray[overlaps.found_index[overlaps.iou > _ON_TARGET_IOU]] = False
    return astray


def false_tracks(overlaps: Overlaps, seconds: float) -> dict[str, float | None]:
    """A track is false if it lies on no target in most of its frames."""
    astray = on_nothing(overlaps)
    count = None
    if has_ids(overlaps.found):
        tracks = np.unique(overlaps.found.boxes.ids, return_inverse=True)[1]
        count = int((2 * np.bincount(tracks, astray) > np.bincount(tracks)).sum())
    return {
        "false_tracks": count,
        "false_tracks_a_minute": None if count is None else share(count, seconds / 60),
        "boxes_on_nothing": share(astray.sum(), len(astray)),
    }


def first_detections(overlaps: Overlaps, times_s: Array) -> dict[str, float | None]:
    """The median wait from a target's first frame to its first box, and how many never got one."""
    truth = overlaps.truth
    if NO_ID in truth.boxes.ids:
        return dict.fromkeys(["targets_never_found", "targets", "first_detection_s"])
    box_times_s = times_s[truth.frames]
    targets, appearances = np.unique(truth.boxes.ids, return_index=True)
    hits = overlaps.truth_index[overlaps.iou >= MATCH_IOU]
    found, first_hits = np.unique(truth.boxes.ids[hits], return_index=True)
    waits_s = box_times_s[hits[first_hits]] - box_times_s[appearances[np.isin(targets, found)]]
    return {
        "targets_never_found": len(targets) - len(found),
        "targets": len(targets),
        "first_detection_s": float(np.median(waits_s)) if len(found) else None,
    }
