"""The default Tracker: many targets, each with the probability that it is real."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, areas, clipped, visible
from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.core.tracks import Tracks
from seatrack_ros.imaging.motion import moved
from seatrack_ros.imaging.step import Step
from seatrack_ros.tracking.association import pair
from seatrack_ros.tracking.belief import BIRTH_MARGIN, MAX_TRACKS, Belief
from seatrack_ros.tracking.bridge import Bridge
from seatrack_ros.tracking.clues import MISSED, Sign
from seatrack_ros.tracking.crossings import may_span_both, note_crossings, own_part
from seatrack_ros.tracking.identities import Reidentifier
from seatrack_ros.tracking.interim import Interim
from seatrack_ros.tracking.jolts import common_jolt
from seatrack_ros.tracking.kalman import BoxFilter
from seatrack_ros.tracking.signs import signs_of
from seatrack_ros.tracking.teaching import Teaching
from seatrack_ros.tracking.track import STEADY_HITS, Track, boxes_of

# How far the camera may carry a box in a second, beyond the motion that is known, or with none
_WANDER_PX, _BLIND_WANDER_PX, _BLIND_WANDER_SHARE = 12, 15, 1 / 40
_MERGED_DOUBT = 5.0  # for a box that may span two crossing targets
_PLAIN_MARGIN = 0.5
_IN_VIEW_SHARE = 0.2
_RETURN_REACH = 1 / 6  # of the width


class MultiTargetTracker:
    def __init__(
        self,
        belief: Belief,
        reidentifier: Reidentifier,
        teaching: Teaching,
        bridge: Bridge,
        interim: Interim,
        ids: Iterator[int],
        min_score: float,
    ) -> None:
        """`min_score` is the score from which one frame's box counts."""
        self.belief = belief
        self.reidentifier = reidentifier
        self.teaching = teaching
        self.bridge = bridge
        self.interim = interim
        self.min_score = min_score
        self._ids = ids
        self.reset()

    def reset(self) -> None:
        self.tracks: list[Track] = []
        self._lost: list[Track] = []
        self._last_grey = np.zeros((0, 0), np.uint8)
        self._reported = Tracks()
        self._followed = False
        self.interim.end()

    def predict(self, step: Step) -> Expected:
        sure = [not track.unseen_s and track.clues.last.margin > 0 for track in self.tracks]
        motion = np.eye(3) if step.motion is None else step.motion
        blind_wander_px = _BLIND_WANDER_PX + _BLIND_WANDER_SHARE * step.grey.shape[1]
        wander_px = blind_wander_px if step.motion is None else _WANDER_PX
        rows = motion.tolist()
        for track in self.tracks + self._lost:
            track.predict(step.elapsed_s, rows, wander_px)
        self._move_trails(lambda points: moved(motion, points))
        self._followed = self.interim.follows(step)
        if self._followed:
            return Expected(followed=True)
        for track in self.tracks + self._lost:
            track.age(self.interim.since_s)
        newcomers = boxes_of(track for track in self.tracks if track.may_leap)
        return Expected(boxes_of(self.tracks), np.array(sure, bool), newcomers)

    def update(self, step: Step, detections: Detections) -> Tracks:
        if self._followed:
            self._last_grey = step.grey
            return self._report_again(step)
        step = replace(step, elapsed_s=self.interim.since_s)
        detections = self.teaching.lifted(step.grey, detections, self.tracks)
        signs = signs_of(detections.boxes, detections, self.min_score, step.grey.shape)
        found, signs = detections.boxes[signs[:, 0] > MISSED], signs[signs[:, 0] > MISSED]
        self._follow_jolt(step, found.xywh[signs[:, 0] > BIRTH_MARGIN])
        crossing = note_crossings(self.tracks)
        unclaimed = self._take_boxes(found, signs, crossing, step.elapsed_s)
        self._start(found[unclaimed], signs[unclaimed], step.elapsed_s)
        self.teaching.review(step.grey, self.tracks, step.elapsed_s)
        keypoints, matches = self.reidentifier.look_in_turn(
            step.grey, self.tracks, crossing, step.elapsed_s
        )
        self.belief.weigh(self.tracks)
        bridgeable = [t for t in self.tracks if t.was_believed and t not in crossing]
        self.bridge.carry(bridgeable, self._last_grey, step.grey)
        self._retire(step)
        self._confirm(step)
        self._last_grey = step.grey
        self.interim.start(step, self.tracks)
        self._reported = replace(self._report(step), keypoints=keypoints, matches=matches)
        return self._reported

    def hold(self, step: Step) -> Tracks:
        """The picture has not changed, so it says nothing new about a doubtful target."""
        for track in self.tracks:
            if not track.unseen_s and track.clues.last.margin > _PLAIN_MARGIN:
                track.clues.note(track.clues.last, step.elapsed_s)
                track.hits += 1
        self.belief.weigh(self.tracks)
        self._confirm(step)
        self.interim.end()
        return self._report_again(step)

    def teach(self, what: int | Array, is_target: bool) -> str:
        self.interim.end()
        return self.teaching.teach(self._last_grey, self.tracks, what, is_target)

    def undo_lesson(self) -> str:
        self.interim.end()
        return self.teaching.undo(self.tracks)

    def _follow_jolt(self, step: Step, found: Array) -> None:
        # A box that two boats share jumps by itself.
        unshared = (t for t in self.tracks if t.doubt == 1)
        steady = boxes_of(t for t in unshared if t.last_box and t.hits >= STEADY_HITS)
        jolt = common_jolt(steady, found, step.grey.shape[1], step.motion is not None)
        if jolt is not None:
            for track in self.tracks + self._lost:
                track.filter.shift(*jolt.tolist())
            self._move_trails(lambda points: points + jolt)

    def _take_boxes(
        self, found: Boxes, signs: Array, crossing: set[Track], elapsed_s: float
    ) -> Array:
        """Give each track its box, or a miss. Returns which boxes nobody took."""
        unclaimed = np.ones(len(found), bool)
        boxes, rows = found.xywh.tolist(), signs.tolist()
        pairs = dict(pair(self.tracks, found.xywh, signs[:, 0]))
        for track, index in pairs.items():
            unclaimed[index] = False
            box, doubt = boxes[index], 1.0
            if track in crossing and may_span_both(track, pairs, found.xywh):
                box, doubt = own_part(box, track, pairs), _MERGED_DOUBT
            surprise = track.correct(box, doubt)
            track.clues.note(Sign(*rows[index])._replace(surprise=surprise), elapsed_s)
            track.vote(found.kinds[index], found.kind_scores[index])
        for track in self.tracks:
            if track.unseen_s:
                track.clues.note_miss(track.unseen_s, elapsed_s)
        return unclaimed

    def _start(self, found: Boxes, signs: Array, elapsed_s: float) -> None:
        for index in self.belief.newborn(found, signs[:, 0], self.tracks):
            track = Track(BoxFilter(found.xywh[index].tolist()))
            track.clues.note(Sign(*signs[index].tolist()), elapsed_s)
            track.vote(found.kinds[index], found.kind_scores[index])
            self.tracks.append(track)

    def _retire(self, step: Step) -> None:
        boxes, kept = boxes_of(self.tracks), []
        in_view = areas(clipped(boxes, step.grey.shape)) > _IN_VIEW_SHARE * areas(boxes)
        for track, shows in zip(self.tracks, in_view.tolist(), strict=True):
            if (shows or track.measured) and not self.belief.has_ended(track):
                kept.append(track)
            elif track.confirmed:
                track.bridge = track.crossed = None
                self._lost.append(track)
        self.tracks = kept
        remember_s = self.belief.settings.remember_s
        self._lost = [track for track in self._lost if track.unbelieved_s <= remember_s]
        del self._lost[:-MAX_TRACKS]

    def _confirm(self, step: Step) -> None:
        reach_px = _RETURN_REACH * step.grey.shape[1]
        for track in [t for t in self.tracks if not (t.confirmed or t.unseen_s)]:
            if not self.belief.keeps(track):
                continue
            unseen = [t for t in self.tracks if t.confirmed and not t.shown_now] + self._lost
            if old := self.reidentifier.former_self(track, unseen, reach_px):
                track.confirm(old.identity, old.trail)
                (self._lost if old in self._lost else self.tracks).remove(old)
            elif self.belief.confirms(track, self.tracks):
                track.confirm(next(self._ids), track.trail)

    def _move_trails(self, move: Callable[[Array], Array]) -> None:
        if tracks := [track for track in self.tracks + self._lost if len(track.trail)]:
            points = move(np.concatenate([track.trail for track in tracks]))
            for track in tracks:
                track.trail, points = points[: len(track.trail)], points[len(track.trail) :]

    def _report_again(self, step: Step) -> Tracks:
        last = self._reported
        return replace(self._report(step), keypoints=last.keypoints, matches=last.matches)

    def _report(self, step: Step) -> Tracks:
        confirmed = [track for track in self.tracks if track.confirmed]
        shown = [t for t in confirmed if t.shown_now and self.belief.keeps(t)]
        return Tracks(
            visible(_as_boxes(shown), step.grey.shape),
            visible(_as_boxes([t for t in confirmed if t not in shown]), step.grey.shape),
            trails={track.identity: track.trail for track in confirmed if len(track.trail)},
        )


def _as_boxes(tracks: list[Track]) -> Boxes:
    kinds = [track.kind for track in tracks]
    return Boxes.of(
        boxes_of(tracks),
        [track.identity for track in tracks],
        [track.probability for track in tracks],
        [kind for kind, _ in kinds],
        [score for _, score in kinds],
    )
