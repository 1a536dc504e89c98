"""Many targets with stable ids, from each frame's candidate boxes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from seatrack_ros.bof.sift import Keypoints
from seatrack_ros.core.assignment import assign
from seatrack_ros.core.boxes import Array, Boxes, areas, clipped, iou, share_inside
from seatrack_ros.following.follower import Follower
from seatrack_ros.imaging.horizon import Horizon
from seatrack_ros.imaging.motion import moved
from seatrack_ros.settings import Settings
from seatrack_ros.tracking.association import common_jolt, pairing_costs
from seatrack_ros.tracking.identities import Describe, former_self, look_in_turn, note_crossings
from seatrack_ros.tracking.kalman import Box, BoxFilter
from seatrack_ros.tracking.track import Track, boxes_of

MAX_TRACKS = 300
_MOST_BRIDGES = 2  # a frame

# A box's margin is its log odds over those of `min_score`.
_KEEPS, _STARTS = -4.5, -1.7
# Evidence gained in `confirm_s` at each margin. It is nearly flat in the middle, so that lasting
# counts for more than being bright; only a box that is beyond doubt confirms quickly.
_GAINS = [_KEEPS, -1.5, -0.6, 1.1, 2.0], [-1.6, 0.0, 0.8, 1.05, 4.0]
# What rises well above the horizon is no whitecap, but may be a house, and houses last.
_GAINS_IF_TALL = [_KEEPS, -0.5, 0.3, 1.0, 2.0], [-2.4, 0.0, 1.0, 4.0, 25.0]
_LEAST_RISE_PX, _HIGHEST_CREST_PX = 3, 9
_MISS_LOSS = 4.0
_MERGED_DOUBT = 5.0  # for a box that may span two crossing targets


def _log_odds(score: float) -> float:
    score = min(max(score, 1e-4), 0.9999)
    return math.log(score / (1 - score))


@dataclass(frozen=True)
class Step:
    """What the tracker is told about a frame besides its boxes."""

    grey: Array
    elapsed_s: float
    motion: Array | None  # None: not known
    horizon: Horizon | None = None


def _stands_tall(track: Track, step: Step) -> bool:
    if step.horizon is None:
        return False
    x, y = track.filter.x, track.filter.y
    rise = step.horizon.row_at(x.centre, step.grey.shape[1]) - (y.centre - y.size / 2)
    return bool(rise > max(_LEAST_RISE_PX, 0.3 * y.size) and y.size > _HIGHEST_CREST_PX)


class ManyTracker:
    def __init__(
        self,
        settings: Settings,
        ids: Iterator[int],
        new_bridge: Callable[[], Follower],
        word_strength: float = 0.0,
    ) -> None:
        self.settings, self._ids = settings, ids
        self._new_bridge, self._word_strength = new_bridge, word_strength
        self.tracks: list[Track] = []
        self._lost: list[Track] = []
        self._last_grey: Array | None = None
        self._before: dict[Track, Box] = {}  # where the last frame measured them

    def predict(self, step: Step) -> tuple[Array, Array]:
        """Move on to the next frame. Returns each track's box, and whether it should be seen."""
        self._before = {track: track.filter.box for track in self.tracks if track.measured}
        sure = [not track.unseen_s and track.score > self._score_at(0) for track in self.tracks]
        width, known = step.grey.shape[1], step.motion is not None
        motion = np.eye(3) if step.motion is None else step.motion
        rows = motion.tolist()
        for track in self.tracks + self._lost:
            track.filter.predict(step.elapsed_s, rows, 5 if known else 10 + width / 40)
            track.unseen_s += max(step.elapsed_s, 1e-6)
            track.measured = False
        self._move_trails(lambda points: moved(motion, points))
        return boxes_of(self.tracks), np.array(sure, bool)

    def update(self, step: Step, found: Boxes, describe: Describe) -> tuple[Keypoints, Array]:
        """Take in that frame's boxes. Returns the tracks' keypoints, and the latest matches."""
        found = found[found.scores > self._score_at(_KEEPS)]
        self._follow_jolt(step, found)
        crossing = note_crossings(self.tracks)
        unclaimed = self._match(found, crossing, step)
        self._bridge(step.grey, crossing)
        self._retire(step)
        self._start(unclaimed)
        budget = self.settings.guided.sift_windows
        seen = look_in_turn(self.tracks, crossing, describe, budget, step.elapsed_s)
        self._confirm(step.grey.shape[1] / 6)
        self._last_grey = step.grey
        return seen

    def hold(self, elapsed_s: float, width: int) -> None:
        """The picture has not changed, so it says nothing new about a doubtful target."""
        for track in self.tracks:
            if not track.unseen_s and track.score > self._score_at(0.5):
                self._credit(track, elapsed_s)
        self._confirm(width / 6)

    def boxes(self, shape: tuple[int, ...], measured: bool) -> Boxes:
        """The confirmed tracks that were measured in this frame, or those that are coasting."""
        tracks = [t for t in self.tracks if t.confirmed and t.measured == measured]
        xywh = clipped(boxes_of(tracks), shape)
        boxes = Boxes.of(xywh, [t.identity for t in tracks], [t.score for t in tracks])
        return boxes[(xywh[:, 2:] >= 0.5).all(axis=1)]

    def _score_at(self, margin: float) -> float:
        return 1 / (1 + math.exp(-margin - _log_odds(self.settings.guided.min_score)))

    def _move_trails(self, move: Callable[[Array], Array]) -> None:
        if tracks := [track for track in self.tracks + self._lost if len(track.trail)]:
            points = move(np.concatenate([track.trail for track in tracks]))
            for track in tracks:
                track.trail, points = points[: len(track.trail)], points[len(track.trail) :]

    def _follow_jolt(self, step: Step, found: Boxes) -> None:
        live = [track for track in self._before if track.hits > 2]
        strong = found[found.scores > self._score_at(_STARTS)]
        margin = 0.5 if step.motion is None else 1.2
        if (jolt := common_jolt(live, strong, step.grey.shape[1] / 12, margin)) is not None:
            for track in self.tracks + self._lost:
                track.filter.shift(*jolt.tolist())
            self._move_trails(lambda points: points + jolt)

    def _match(self, found: Boxes, crossing: set[Track], step: Step) -> Boxes:
        """Confirmed tracks choose first. Returns the boxes that nobody chose."""
        costs = pairing_costs(self.tracks, found)
        # A long-unseen track has a wide gate, with clutter in it.
        stale = np.array([track.unseen_s > 0.5 for track in self.tracks], bool)
        costs[stale[:, None] & (found.scores < self._score_at(_STARTS))] = np.inf
        free, boxes, scores = np.ones(len(found), bool), found.xywh.tolist(), found.scores.tolist()
        for confirmed in (True, False):
            rows = [k for k, track in enumerate(self.tracks) if track.confirmed == confirmed]
            for row, column in assign(np.where(free, costs[rows], np.inf), 40):
                track, free[column] = self.tracks[rows[row]], False
                track.filter.correct(boxes[column], _MERGED_DOUBT if track in crossing else 1.0)
                track.score += 0.5 * (scores[column] - track.score)
                track.unseen_s, track.measured, track.bridge = 0.0, True, None
                self._credit(track, step.elapsed_s, _stands_tall(track, step))
        return found[free]

    def _credit(self, track: Track, elapsed_s: float, tall: bool = False) -> None:
        margin = _log_odds(track.score) - _log_odds(self.settings.guided.min_score)
        margin += self._word_strength * track.words
        gain = float(np.interp(margin, *(_GAINS_IF_TALL if tall else _GAINS)))
        gain *= self._share_of_wait(elapsed_s)
        track.evidence, track.hits = min(track.evidence + gain, 3.0), track.hits + 1

    def _share_of_wait(self, elapsed_s: float) -> float:
        return min(elapsed_s, 0.5) / max(self.settings.tracking.confirm_s, 1e-3)

    def _bridge(self, grey: Array, crossing: set[Track]) -> None:
        """Let a correlation filter measure the confirmed tracks that the detector just missed."""
        missed = [
            track
            for track in self._before
            if track.confirmed and track not in crossing
            if 0 < track.unseen_s <= self.settings.tracking.bridge_s
        ]
        for track in sorted(missed, key=lambda track: -track.score)[:_MOST_BRIDGES]:
            if track.bridge is None and self._last_grey is not None:
                track.bridge = self._new_bridge()
                track.bridge.start(self._last_grey, np.array(self._before[track]))
            box = track.bridge.update(grey, track.filter.centre).box if track.bridge else None
            if box is not None and iou(box[None], boxes_of([track])).item() > 0.3:
                track.filter.correct(box.tolist(), 1.5)
                track.measured = True

    def _retire(self, step: Step) -> None:
        limits, kept = self.settings.tracking, []
        boxes = boxes_of(self.tracks)
        in_view = areas(clipped(boxes, step.grey.shape)) > 0.2 * areas(boxes)
        for track, visible in zip(self.tracks, in_view, strict=True):
            if not track.confirmed and not track.measured:
                track.evidence -= _MISS_LOSS * self._share_of_wait(step.elapsed_s)
            patience_s = limits.coast_s if track.confirmed else 0.5
            if track.evidence >= 0 and track.unseen_s <= patience_s and (visible or track.measured):
                kept.append(track)
                if track.confirmed and track.measured and track.hits % 3 == 0:
                    track.trail = np.vstack([track.trail[-40:], track.filter.centre])
            elif track.confirmed:
                track.bridge = track.crossed = None
                track.unseen_s = max(track.unseen_s, 1e-6)
                self._lost.append(track)
        self.tracks = kept
        self._lost = [t for t in self._lost if t.unseen_s <= limits.remember_s][-MAX_TRACKS:]

    def _start(self, found: Boxes) -> None:
        if not len(found := found[found.scores > self._score_at(_STARTS)]):
            return
        taken = boxes_of(t for t in self.tracks if t.measured and t.score > self._score_at(0))
        found = found[~(share_inside(found.xywh, taken) > 0.7).any(axis=1)]
        found = found[: MAX_TRACKS - len(self.tracks)]
        for box, score in zip(found.xywh.tolist(), found.scores.tolist(), strict=True):
            self.tracks.append(Track(BoxFilter(box), score, evidence=0.1))

    def _confirm(self, reach_px: float) -> None:
        least_hits = 3 if self.settings.tracking.confirm_s else 1
        for track in [t for t in self.tracks if not t.confirmed and t.hits >= least_hits]:
            if track.unseen_s or (track.evidence < 0.35 and least_hits > 1):
                continue
            unseen = [t for t in self.tracks if t.confirmed and not t.measured] + self._lost
            # A known target needs less proof than a new one.
            if old := former_self(track, unseen, reach_px):
                track.identity, track.evidence, track.trail = old.identity, 1.0, old.trail
                (self._lost if old in self._lost else self.tracks).remove(old)
            elif track.evidence >= 1 or least_hits == 1:
                track.identity = next(self._ids)
