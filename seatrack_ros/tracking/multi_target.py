"""Many targets with stable ids, from each frame's candidate boxes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from seatrack_ros.core.assignment import assign
from seatrack_ros.core.boxes import Array, Boxes, areas, clipped, iou, share_inside, visible
from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.core.tracks import Tracks
from seatrack_ros.following.follower import Follower
from seatrack_ros.imaging.motion import moved
from seatrack_ros.imaging.step import Step
from seatrack_ros.settings import TrackingSettings
from seatrack_ros.tracking.association import common_jolt, pairing_costs
from seatrack_ros.tracking.identities import Reidentifier, note_crossings
from seatrack_ros.tracking.kalman import Box, BoxFilter
from seatrack_ros.tracking.track import STEADY_HITS, Track, boxes_of

MAX_TRACKS = 300

# A box's margin is its log odds over those of `min_score`.
_KEEPS, _STARTS, _PLAIN = -4.5, -1.7, 0.5
# Evidence gained in `confirm_s` at each margin. It is nearly flat in the middle, so that lasting
# counts for more than being bright; only a box that is beyond doubt confirms quickly.
_GAINS = [_KEEPS, -1.5, -0.6, 1.1, 2.0], [-1.6, 0.0, 0.8, 1.05, 4.0]
# What rises well above the horizon is no whitecap, but may be a house, and houses last.
_GAINS_IF_TALL = [_KEEPS, -0.5, 0.3, 1.0, 2.0], [-2.4, 0.0, 1.0, 4.0, 25.0]
_LEAST_RISE_PX, _LEAST_RISE_SHARE = 3, 0.3  # more than the horizon's error
_HIGHEST_CREST_PX = 9
_MISS_LOSS = 4.0  # in `confirm_s`
# 1 confirms a new target. A known one needs less proof, and none can hoard enough to outlive it.
_FIRST_EVIDENCE, _RETURN_EVIDENCE, _MOST_EVIDENCE = 0.1, 0.35, 3.0
_SCORE_GAIN = 0.5
_STALE_S = 0.5  # One sighting vouches for no longer, and a newborn is waited for no longer.

_APART_COST = 40  # above that of any pair in the gate
_MERGED_DOUBT = 5.0  # for a box that may span two crossing targets
_PART_SHARE = 0.7  # A box this far inside a track is a part of that ship.
_IN_VIEW_SHARE = 0.2
# How far the camera may carry a box in a second, beyond the motion that is known, or with none
_WANDER_PX, _BLIND_WANDER_PX, _BLIND_WANDER_SHARE = 5, 10, 1 / 40
_JOLT_REACH, _RETURN_REACH = 1 / 12, 1 / 6  # of the width
_JOLT_MARGIN, _BLIND_JOLT_MARGIN = 1.2, 0.5  # tracks: one alone cannot overrule a known motion

_MOST_BRIDGES = 2  # a frame; each costs as much as several windows of the scout
_BRIDGE_IOU, _BRIDGE_DOUBT = 0.3, 1.5  # A filter drifts, so it must stay by the prediction.
_TRAIL_EVERY, _TRAIL_POINTS = 3, 40


def _log_odds(score: float) -> float:
    score = min(max(score, 1e-4), 0.9999)
    return math.log(score / (1 - score))


def _stands_tall(track: Track, horizon: Horizon | None, width: int) -> bool:
    if horizon is None:
        return False
    x, y = track.filter.x, track.filter.y
    rise = horizon.row_at(x.centre, width) - (y.centre - y.size / 2)
    least_rise = max(_LEAST_RISE_PX, _LEAST_RISE_SHARE * y.size)
    return bool(rise > least_rise and y.size > _HIGHEST_CREST_PX)


class MultiTargetTracker:
    def __init__(
        self,
        settings: TrackingSettings,
        min_score: float,
        ids: Iterator[int],
        reidentifier: Reidentifier,
        new_bridge: Callable[[], Follower],
    ) -> None:
        """`min_score` is the score from which one frame's box counts."""
        self.settings = settings
        self.min_score = min_score
        self._ids = ids
        self._reidentifier = reidentifier
        self._new_bridge = new_bridge
        self.reset()

    def reset(self) -> None:
        self.tracks: list[Track] = []
        self._lost: list[Track] = []
        self._last_grey: Array | None = None
        self._before: dict[Track, Box] = {}  # where the last frame measured them
        self._reported = Tracks()

    def predict(self, step: Step) -> Expected:
        self._before = {track: track.filter.box for track in self.tracks if track.measured}
        sure = [not track.unseen_s and track.score > self._score_at(0) for track in self.tracks]
        motion, wander_px = step.motion, float(_WANDER_PX)
        if motion is None:
            motion, wander_px = (
                np.eye(3),
                _BLIND_WANDER_PX + _BLIND_WANDER_SHARE * step.grey.shape[1],
            )
        rows = motion.tolist()
        for track in self.tracks + self._lost:
            track.filter.predict(step.elapsed_s, rows, wander_px)
            track.unseen_s += max(step.elapsed_s, 1e-6)
            track.measured = False
        self._move_trails(lambda points: moved(motion, points))
        return Expected(boxes_of(self.tracks), np.array(sure, bool))

    def update(self, step: Step, detections: Detections) -> Tracks:
        found = detections.boxes[detections.boxes.scores > self._score_at(_KEEPS)]
        self._follow_jolt(step, found)
        crossing = note_crossings(self.tracks)
        unclaimed = self._match(found, crossing, step, detections.expected_horizon)
        self._bridge(step.grey, crossing)
        self._retire(step)
        self._start(unclaimed)
        keypoints, matches = self._reidentifier.look_in_turn(
            step.grey, self.tracks, crossing, step.elapsed_s
        )
        self._confirm(step)
        self._last_grey = step.grey
        self._reported = Tracks(
            self._confirmed(step, measured=True),
            self._confirmed(step, measured=False),
            keypoints,
            matches,
            {track.identity: track.trail for track in self.tracks if len(track.trail)},
        )
        return self._reported

    def hold(self, step: Step) -> Tracks:
        """The picture has not changed, so it says nothing new about a doubtful target."""
        for track in self.tracks:
            if not track.unseen_s and track.score > self._score_at(_PLAIN):
                self._credit(track, step.elapsed_s)
        self._confirm(step)
        return replace(self._reported, measured=self._confirmed(step, measured=True))

    def _confirmed(self, step: Step, measured: bool) -> Boxes:
        """Those that were measured in this frame, or those that are coasting."""
        tracks = [t for t in self.tracks if t.confirmed and t.measured == measured]
        kinds = [track.kind for track in tracks]
        boxes = Boxes.of(
            boxes_of(tracks),
            [track.identity for track in tracks],
            [track.score for track in tracks],
            [kind for kind, _ in kinds],
            [score for _, score in kinds],
        )
        return visible(boxes, step.grey.shape)

    def _score_at(self, margin: float) -> float:
        return 1 / (1 + math.exp(-margin - _log_odds(self.min_score)))

    def _move_trails(self, move: Callable[[Array], Array]) -> None:
        if tracks := [track for track in self.tracks + self._lost if len(track.trail)]:
            points = move(np.concatenate([track.trail for track in tracks]))
            for track in tracks:
                track.trail, points = points[: len(track.trail)], points[len(track.trail) :]

    def _follow_jolt(self, step: Step, found: Boxes) -> None:
        live = [track for track in self._before if track.hits >= STEADY_HITS]
        strong = found[found.scores > self._score_at(_STARTS)]
        margin = _BLIND_JOLT_MARGIN if step.motion is None else _JOLT_MARGIN
        if (
            jolt := common_jolt(live, strong, _JOLT_REACH * step.grey.shape[1], margin)
        ) is not None:
            for track in self.tracks + self._lost:
                track.filter.shift(*jolt.tolist())
            self._move_trails(lambda points: points + jolt)

    def _match(
        self, found: Boxes, crossing: set[Track], step: Step, horizon: Horizon | None
    ) -> Boxes:
        """Confirmed tracks choose first. Returns the boxes that nobody chose."""
        costs = pairing_costs(self.tracks, found)
        # A long-unseen track has a wide gate, with clutter in it.
        stale = np.array([track.unseen_s > _STALE_S for track in self.tracks], bool)
        costs[stale[:, None] & (found.scores < self._score_at(_STARTS))] = np.inf
        free = np.ones(len(found), bool)
        boxes, scores = found.xywh.tolist(), found.scores.tolist()
        for confirmed in (True, False):
            rows = [k for k, track in enumerate(self.tracks) if track.confirmed == confirmed]
            for row, column in assign(np.where(free, costs[rows], np.inf), _APART_COST):
                free[column] = False
                track = self.tracks[rows[row]]
                track.filter.correct(boxes[column], _MERGED_DOUBT if track in crossing else 1.0)
                track.score += _SCORE_GAIN * (scores[column] - track.score)
                track.vote(found.kinds[column], found.kind_scores[column])
                track.unseen_s = 0.0
                track.measured = True
                track.bridge = None
                self._credit(
                    track, step.elapsed_s, _stands_tall(track, horizon, step.grey.shape[1])
                )
        return found[free]

    def _credit(self, track: Track, elapsed_s: float, tall: bool = False) -> None:
        margin = _log_odds(track.score) - _log_odds(self.min_score) + track.words
        gain = float(np.interp(margin, *(_GAINS_IF_TALL if tall else _GAINS)))
        track.evidence = min(track.evidence + gain * self._share_of_wait(elapsed_s), _MOST_EVIDENCE)
        track.hits += 1

    def _share_of_wait(self, elapsed_s: float) -> float:
        return min(elapsed_s, _STALE_S) / max(self.settings.confirm_s, 1e-3)

    def _bridge(self, grey: Array, crossing: set[Track]) -> None:
        """Let a correlation filter measure the confirmed tracks that the detector just missed."""
        missed = [
            track
            for track in self._before
            if track.confirmed and track not in crossing
            if 0 < track.unseen_s <= self.settings.bridge_s
        ]
        for track in sorted(missed, key=lambda track: -track.score)[:_MOST_BRIDGES]:
            if track.bridge is None and self._last_grey is not None:
                track.bridge = self._new_bridge()
                track.bridge.start(self._last_grey, np.array(self._before[track]))
            box = track.bridge.update(grey, track.filter.centre).box if track.bridge else None
            if box is not None and iou(box[None], boxes_of([track])).item() > _BRIDGE_IOU:
                track.filter.correct(box.tolist(), _BRIDGE_DOUBT)
                track.measured = True

    def _retire(self, step: Step) -> None:
        kept = []
        boxes = boxes_of(self.tracks)
        in_view = areas(clipped(boxes, step.grey.shape)) > _IN_VIEW_SHARE * areas(boxes)
        for track, shows in zip(self.tracks, in_view, strict=True):
            if not track.confirmed and not track.measured:
                track.evidence -= _MISS_LOSS * self._share_of_wait(step.elapsed_s)
            patience_s = self.settings.coast_s if track.confirmed else _STALE_S
            if track.evidence >= 0 and track.unseen_s <= patience_s and (shows or track.measured):
                kept.append(track)
                if track.confirmed and track.measured and track.hits % _TRAIL_EVERY == 0:
                    track.trail = np.vstack([track.trail[-_TRAIL_POINTS:], track.filter.centre])
            elif track.confirmed:
                track.bridge = track.crossed = None
                track.unseen_s = max(track.unseen_s, 1e-6)
                self._lost.append(track)
        self.tracks = kept
        self._lost = [t for t in self._lost if t.unseen_s <= self.settings.remember_s][-MAX_TRACKS:]

    def _start(self, found: Boxes) -> None:
        if not len(found := found[found.scores > self._score_at(_STARTS)]):
            return
        taken = boxes_of(t for t in self.tracks if t.measured and t.score > self._score_at(0))
        found = found[~(share_inside(found.xywh, taken) > _PART_SHARE).any(axis=1)]
        found = found[: MAX_TRACKS - len(self.tracks)]
        for k, box in enumerate(found.xywh.tolist()):
            track = Track(BoxFilter(box), float(found.scores[k]), evidence=_FIRST_EVIDENCE)
            track.vote(found.kinds[k], found.kind_scores[k])
            self.tracks.append(track)

    def _confirm(self, step: Step) -> None:
        at_once = not self.settings.confirm_s
        reach_px = _RETURN_REACH * step.grey.shape[1]
        for track in [t for t in self.tracks if not t.confirmed and not t.unseen_s]:
            if not at_once and (track.hits < STEADY_HITS or track.evidence < _RETURN_EVIDENCE):
                continue
            unseen = [t for t in self.tracks if t.confirmed and not t.measured] + self._lost
            if old := self._reidentifier.former_self(track, unseen, reach_px):
                track.identity = old.identity
                track.trail = old.trail
                track.evidence = 1.0
                (self._lost if old in self._lost else self.tracks).remove(old)
            elif track.evidence >= 1 or at_once:
                track.identity = next(self._ids)
