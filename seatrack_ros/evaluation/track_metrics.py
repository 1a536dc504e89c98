"""What a watchkeeper asks of tracks: how many are false, and how soon a target gets one."""

import numpy as np

from seatrack_ros.core.boxes import NO_ID, Array
from seatrack_ros.evaluation.identity_metrics import has_ids
from seatrack_ros.evaluation.overlaps import Overlaps
from seatrack_ros.evaluation.paper_metrics import share
from seatrack_ros.evaluation.precision import MATCH_IOU

_ON_TARGET_IOU = 0.1  # A poor box on a real boat is no false alarm.


def false_tracks_a_minute(overlaps: Overlaps, seconds: float) -> float | None:
    """A track is false if it lies on no target in most of its frames."""
    if not has_ids(overlaps.found):
        return None
    tracks = np.unique(overlaps.found.boxes.ids, return_inverse=True)[1]
    on_target = np.zeros(len(tracks))
    on_target[overlaps.found_index[overlaps.iou > _ON_TARGET_IOU]] = 1
    false = 2 * np.bincount(tracks, on_target) < np.bincount(tracks)
    return share(false.sum(), seconds / 60)


def first_detections(overlaps: Overlaps, times_s: Array) -> dict[str, float | None]:
    """The median wait from a target's first frame to its first box, and how many never got one."""
    truth = overlaps.truth
    if NO_ID in truth.boxes.ids:
        return dict.fromkeys(["first_detection_s", "targets_never_found"])
    box_times_s = times_s[truth.frames]
    targets, appearances = np.unique(truth.boxes.ids, return_index=True)
    hits = overlaps.truth_index[overlaps.iou >= MATCH_IOU]
    found, first_hits = np.unique(truth.boxes.ids[hits], return_index=True)
    waits_s = box_times_s[hits[first_hits]] - box_times_s[appearances[np.isin(targets, found)]]
    return {
        "first_detection_s": float(np.median(waits_s)) if len(found) else None,
        "targets_never_found": len(targets) - len(found),
    }
