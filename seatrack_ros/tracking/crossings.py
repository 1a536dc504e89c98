"""Boats that overlap in the picture, to which the detector often gives one box."""

import numpy as np

from seatrack_ros.core.boxes import Array, areas, intersections, padded
from seatrack_ros.tracking.kalman import Box
from seatrack_ros.tracking.track import Track, boxes_of

_MERGE_SHARE = 0.12  # of its width, each side: boxes merge before hulls touch
_SLIGHT_SHARE = 0.25  # of a box's area; a target this small adds little to it
_OUTGROWN = 1.25  # times the width of both; a box this wide shows a boat that has grown


def note_crossings(tracks: list[Track]) -> set[Track]:
    """The confirmed tracks that overlap another."""
    tracks = [track for track in tracks if track.confirmed]
    boxes = boxes_of(tracks)
    boxes = padded(boxes, 1 + boxes[:, 2:] * (_MERGE_SHARE, 0))
    shared = intersections(boxes, boxes)
    np.fill_diagonal(shared, 0)
    for index in np.flatnonzero(~shared.any(axis=1)):
        tracks[index].was_apart = True
    overlapping = np.flatnonzero(shared.any(axis=1))
    for index in overlapping:
        tracks[index].crossed = tracks[shared[index].argmax()]
    return {tracks[index] for index in overlapping}


def may_span_both(track: Track, pairs: dict[Track, int], xywh: Array) -> bool:
    """Not if the other track is far smaller, was born on this one, or has a box clear of it."""
    if (other := track.crossed) is None:
        return True
    both = boxes_of([track, other])
    own_area, others_area = areas(both)
    if others_area < _SLIGHT_SHARE * own_area or not (track.was_apart and other.was_apart):
        return False
    if xywh[pairs[track], 2] > _OUTGROWN * np.ptp([both[:, 0], both[:, 0] + both[:, 2]]):
        return False
    if other not in pairs:
        return True
    return intersections(xywh[[pairs[track]]], xywh[[pairs[other]]]).item() > 0


def own_part(box: Box, track: Track, pairs: dict[Track, int]) -> Box:
    """Of a box on both boats, only an end that this one should stick out at tells of it.

    The box's middle would hold the track back, until it left with the other boat.
    """
    if (other := track.crossed) is None or other in pairs:
        return box
    left, _, width, _ = track.filter.box
    others_left, _, others_width, _ = other.filter.box
    has_left, has_right = left <= others_left, left + width >= others_left + others_width
    if has_left == has_right and (has_left or box[2] < (width + others_width) / 2):
        return box
    shift = has_left * (box[0] - left) + has_right * (box[0] + box[2] - left - width)
    return left + shift, box[1], width, box[3]
