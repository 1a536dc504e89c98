"""Using SIFT to keep a target's id through a crossing, an occlusion or a freeze."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from seatrack_ros.bof.sift import Keypoints, ratio_matches
from seatrack_ros.core.boxes import Array, intersections, padded
from seatrack_ros.detection.guided import Appearance
from seatrack_ros.tracking.track import Track, boxes_of

Describe = Callable[[Array], list[Appearance]]
_ALIKE = 0.25
_LOOK_EVERY_S = 1.0  # sooner for a track that has just come out of a crossing


def note_crossings(tracks: list[Track]) -> set[Track]:
    """The confirmed tracks that overlap another."""
    tracks = [track for track in tracks if track.confirmed]
    boxes = boxes_of(tracks)
    boxes = padded(boxes, 1 + boxes[:, 2:] * (0.12, 0))  # Boxes merge before hulls touch.
    shared = intersections(boxes, boxes)
    np.fill_diagonal(shared, 0)
    overlapping = np.flatnonzero(shared.any(axis=1))
    for index in overlapping:
        tracks[index].crossed = tracks[shared[index].argmax()]
    return {tracks[index] for index in overlapping}


def look_in_turn(
    tracks: list[Track], crossing: set[Track], describe: Describe, budget: int, elapsed_s: float
) -> tuple[Keypoints, Array]:
    """Describe the tracks that have waited longest: newborn first, and those just uncrossed.

    Returns each seen track's latest keypoints, and the new ones' matches with the look before.
    """
    for track in tracks:
        track.since_look_s += elapsed_s
    seen = [track for track in tracks if not track.unseen_s and (track.hits > 2 or track.confirmed)]
    due = [t for t in seen if t.since_look_s >= _LOOK_EVERY_S or (t.crossed and t not in crossing)]
    due.sort(key=lambda t: (t in crossing, not t.crossed, -t.since_look_s, -t.score))
    due = due[:budget]
    looks = describe(boxes_of(due))
    matches = [np.zeros((0, 2, 2))]
    for track, look in zip(due, looks, strict=True):
        track.since_look_s, keypoints = 0.0, look.keypoints
        track.shown = replace(keypoints, points=keypoints.points - track.filter.centre)
        track.words += 0.5 * (look.evidence - track.words)
        if track in crossing:
            continue  # It may show two targets.
        if track.crossed:
            _mend_swap(track, track.crossed, keypoints)
        for last in track.looks[-1:]:
            first, second = ratio_matches(last.descriptors, keypoints.descriptors, 0.7)
            matches.append(np.stack([last.points[first], keypoints.points[second]], axis=1))
        track.remember(keypoints)
    shown = [(track.shown, track.filter.centre) for track in seen if track.shown]
    keypoints = Keypoints.join(own for own, _ in shown)
    if shown:
        keypoints.points[:] += np.repeat([c for _, c in shown], [len(k) for k, _ in shown], axis=0)
    return keypoints, np.concatenate(matches)


def former_self(newcomer: Track, unseen: list[Track], reach_px: float) -> Track | None:
    """The unseen track that the newcomer most likely is, by its looks or its place."""
    best, best_support = None, _ALIKE
    for old in unseen:
        size, new_size = boxes_of([old, newcomer])[:, 2:]
        resize = np.abs(np.log((size + 2) / (new_size + 2))).max()
        offset = newcomer.filter.centre - old.filter.centre
        if resize > 0.8 or np.hypot(*offset) > reach_px + size[0]:
            continue
        spread = (0.5 * size + 3) ** 2 + (old.filter.x.variance, old.filter.y.variance)
        support = 0.45 * np.exp(-(offset**2 / spread).sum() / 4 - resize)
        support += max((old.likeness(look) for look in newcomer.looks[-2:]), default=0)
        if support > best_support:
            best, best_support = old, support
    return best


def _mend_swap(track: Track, other: Track, keypoints: Keypoints) -> None:
    track.crossed = None
    own, others = track.likeness(keypoints), other.likeness(keypoints)
    if other.crossed is track and others >= max(_ALIKE, 2 * own + 0.1):
        track.identity, other.identity = other.identity, track.identity
        track.looks, other.looks = other.looks, track.looks
        other.crossed = None
