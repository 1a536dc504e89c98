"""Using SIFT to keep a target's id through a crossing, an occlusion or a freeze."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from seatrack_ros.boxes import Array, intersections, padded
from seatrack_ros.detection.guided import Appearance
from seatrack_ros.detection.sift import Keypoints, ratio_matches
from seatrack_ros.tracking.track import Track

Describe = Callable[[Array], list[Appearance]]
_ALIKE = 0.25
_LOOK_EVERY = 12  # frames; sooner for a track that has just come out of a crossing


def note_crossings(tracks: list[Track]) -> set[Track]:
    """The confirmed tracks that overlap another."""
    tracks = [track for track in tracks if track.confirmed]
    boxes = padded(np.reshape([track.filter.box for track in tracks], (-1, 4)), 1)
    shared = intersections(boxes, boxes)
    np.fill_diagonal(shared, 0)
    overlapping = np.flatnonzero(shared.any(axis=1))
    for index in overlapping:
        tracks[index].crossed = tracks[shared[index].argmax()]
    return {tracks[index] for index in overlapping}


def look_in_turn(
    tracks: list[Track], crossing: set[Track], describe: Describe, budget: int
) -> tuple[Keypoints, Array]:
    """Describe the tracks that have waited longest: newborn first, and those just uncrossed.

    Returns each seen track's latest keypoints, and the new ones' matches with the look before.
    """
    for track in tracks:
        track.since_look += 1
    seen = [track for track in tracks if not track.unseen_s]
    due = [t for t in seen if t.since_look >= _LOOK_EVERY or (t.crossed and t not in crossing)]
    due.sort(key=lambda t: (t in crossing, not t.crossed, -t.since_look, -t.score))
    due = due[:budget]
    looks = describe(np.reshape([track.filter.box for track in due], (-1, 4)))
    matches = [np.zeros((0, 2, 2))]
    for track, look in zip(due, looks, strict=True):
        track.since_look, keypoints = 0, look.keypoints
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
    shown = [replace(t.shown, points=t.shown.points + t.filter.centre) for t in seen if t.shown]
    return Keypoints.join(shown), np.concatenate(matches)


def former_self(newcomer: Track, unseen: list[Track], reach_px: float) -> Track | None:
    """The unseen track that the newcomer most likely is, by its looks or its place."""
    best, best_support = None, _ALIKE
    for old in unseen:
        resize = np.abs(np.log((old.filter.size + 2) / (newcomer.filter.size + 2))).max()
        offset = newcomer.filter.centre - old.filter.centre
        if resize > 0.8 or np.hypot(*offset) > reach_px + old.filter.size[0]:
            continue
        spread = old.filter.variance + (0.5 * old.filter.size + 3) ** 2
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
