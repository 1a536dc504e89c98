"""Looking at tracks with SIFT: for the words' verdict, and to keep an id through a gap."""

import numpy as np

from seatrack_ros.bof.sift import ratio_matches
from seatrack_ros.bof.words import Words
from seatrack_ros.core.boxes import Array
from seatrack_ros.core.keypoints import Keypoints, no_matches
from seatrack_ros.tracking.association import WAKE_MARGIN
from seatrack_ros.tracking.track import MATCH_RATIO, SIZE_SLACK_PX, STEADY_HITS, Track, boxes_of

_ALIKE = 0.25  # the share of keypoints that must match
_LOOK_EVERY_S = 1.0  # sooner for a track that has just come out of a crossing
_KNOWN_LOOKS, _REFRESH_S = 2, 3.0  # Looks that only keep an id last longer,
_WORTH_KNOWING = 0.15  # and need a track with this probability.
_WORDS_GAIN = 0.5  # One look is noisy.
_MOST_RESIZE = 0.8  # log ratio of sizes before and after a loss
_PLACE_SUPPORT = 0.45  # The very place counts for this much likeness, so it is enough alone.
_PLACE_SLACK_PX = 3
_SWAP_RATIO, _SWAP_MARGIN = 2, 0.1  # A wrong swap costs two ids, so the other must be far likelier.


class Reidentifier:
    def __init__(self, words: Words, looks_a_frame: int) -> None:
        self.looks_a_frame = looks_a_frame
        self._words = words

    def look_in_turn(
        self, grey: Array, tracks: list[Track], crossing: set[Track], elapsed_s: float
    ) -> tuple[Keypoints, Array]:
        """Describe the tracks that have waited longest: newborn first, and those just uncrossed.

        Returns each seen track's latest keypoints, and the new ones' matches with the look before.
        """
        for track in tracks:
            track.since_look_s += elapsed_s
        seen = [t for t in tracks if not t.unseen_s and (t.hits >= STEADY_HITS or t.confirmed)]
        due = [t for t in seen if self._is_due(t) or (t.crossed and t not in crossing)]
        due.sort(key=lambda t: (t in crossing, not t.crossed, -t.since_look_s, -t.probability))
        due = due[: self.looks_a_frame]
        self._judge(grey, due)
        looks = self._words.keypoints(grey, boxes_of(due))
        matches = [
            self._take_look(track, look, track in crossing)
            for track, look in zip(due, looks, strict=True)
        ]
        shown = [t for t in seen if t.confirmed or t.lesson or self._words.have_a_say]
        return _shown_keypoints(shown), np.concatenate([no_matches(), *matches])

    def former_self(self, newcomer: Track, unseen: list[Track], reach_px: float) -> Track | None:
        """The unseen track that the newcomer most likely is, by its looks or its place."""
        best, best_support = None, _ALIKE
        for old in unseen:
            if newcomer.clues.usual_margin < old.clues.usual_margin - WAKE_MARGIN:
                continue
            size, new_size = boxes_of([old, newcomer])[:, 2:]
            resize = np.abs(np.log((size + SIZE_SLACK_PX) / (new_size + SIZE_SLACK_PX))).max()
            offset = newcomer.filter.centre - old.filter.centre
            if resize > _MOST_RESIZE or np.hypot(*offset) > reach_px + size[0]:
                continue
            drift = old.filter.x.variance, old.filter.y.variance
            spread = (size / 2 + _PLACE_SLACK_PX) ** 2 + drift
            support = _PLACE_SUPPORT * np.exp(-(offset**2 / spread).sum() / 4 - resize)
            support += max((old.likeness(look) for look in newcomer.looks[-2:]), default=0)
            if support > best_support:
                best, best_support = old, support
        return best

    def _is_due(self, track: Track) -> bool:
        if self._words.have_a_say:
            return track.since_look_s >= _LOOK_EVERY_S
        wait_s = _LOOK_EVERY_S if len(track.looks) < _KNOWN_LOOKS else _REFRESH_S
        is_likely = track.confirmed or track.probability > _WORTH_KNOWING
        return is_likely and track.since_look_s >= wait_s

    def _judge(self, grey: Array, tracks: list[Track]) -> None:
        if not (tracks and self._words.have_a_say):
            return
        for track, verdict in zip(
            tracks, self._words.verdicts(grey, boxes_of(tracks)), strict=True
        ):
            gain = _WORDS_GAIN if np.isfinite(track.since_look_s) else 1
            track.words += gain * (verdict.evidence - track.words)
            if not track.lesson:
                track.show(verdict.keypoints)

    def _take_look(self, track: Track, keypoints: Keypoints, is_crossing: bool) -> Array:
        """Returns its matches with the look before."""
        track.since_look_s = 0.0
        if not (self._words.have_a_say or track.lesson):
            track.show(keypoints)  # Nothing classifies them: they stand for the target's id.
        if is_crossing:
            return no_matches()  # It may show two targets.
        if track.crossed:
            _mend_swap(track, track.crossed, keypoints)
        last = track.looks[-1] if track.looks else Keypoints()
        track.remember(keypoints)
        first, second = ratio_matches(last.descriptors, keypoints.descriptors, MATCH_RATIO)
        return np.stack([last.points[first], keypoints.points[second]], axis=1)


def _shown_keypoints(tracks: list[Track]) -> Keypoints:
    """Each one's last look, where the track now is."""
    shown = [(track.shown, track.filter.centre) for track in tracks if track.shown]
    keypoints = Keypoints.join(own for own, _ in shown)
    if shown:
        keypoints.points[:] += np.repeat([c for _, c in shown], [len(k) for k, _ in shown], axis=0)
    return keypoints


def _mend_swap(track: Track, other: Track, keypoints: Keypoints) -> None:
    track.crossed = None
    own, others = track.likeness(keypoints), other.likeness(keypoints)
    if other.crossed is track and others >= max(_ALIKE, _SWAP_RATIO * own + _SWAP_MARGIN):
        track.identity, other.identity = other.identity, track.identity
        track.looks, other.looks = other.looks, track.looks
        other.crossed = None
