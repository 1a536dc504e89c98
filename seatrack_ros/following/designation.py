"""Click-to-follow: the one target that the user chose."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from seatrack_ros.core.boxes import (
    MAX_COORDINATE,
    Array,
    Boxes,
    around,
    centres,
    clipped,
    contains,
    iou,
    padded,
    share_inside,
    visible,
)
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.keypoints import Keypoints
from seatrack_ros.core.tracks import Sighting, Tracks
from seatrack_ros.following.follower import Follower
from seatrack_ros.following.followers import new_follower
from seatrack_ros.following.reboxing import ReboxingFollower, VesselFinder
from seatrack_ros.settings import Settings

_SAME_TARGET_IOU = 0.3  # as loose as a person's box is against a detector's
_PART_SHARE = 0.7  # of a track, inside the followed box
_SURE_SCORE = 0.55  # as much as the filter learns from
_CLICK_SLACK_PX = 6  # A speck is hard to hit.


@dataclass
class _Target:
    follower: Follower
    known_as: Boxes  # one row: its id and kind, and where it was last seen
    sighting: Sighting | None = None  # None until the follower has started
    unseen_s: float = 0.0

    def start(self, grey: Array, box: Array) -> Sighting:
        self.follower.start(grey, box)
        return self._note(Sighting(box, 1.0), 0.0)

    def update(self, grey: Array, elapsed_s: float, motion: Array | None, own: Boxes) -> Sighting:
        if isinstance(self.follower, ReboxingFollower):  # The others stay as they were published.
            self.follower.inform(motion, own)
        return self._note(self.follower.update(grey), elapsed_s)

    def agrees_with(self, track: Boxes) -> bool:
        followed = self.known_as
        sure = isinstance(self.follower, ReboxingFollower) and followed.scores[0] > _SURE_SCORE
        if sure and share_inside(track.xywh, followed.xywh).item() > _PART_SHARE:
            return True  # A track may shrink to a bridge or a hot funnel.
        return bool(iou(track.xywh, followed.xywh).item() >= _SAME_TARGET_IOU)

    def _note(self, sighting: Sighting, elapsed_s: float) -> Sighting:
        self.sighting = sighting
        self.unseen_s = self.unseen_s + elapsed_s if sighting.box is None else 0.0
        xywh = self.known_as.xywh if sighting.box is None else sighting.box[None]
        self.known_as = replace(self.known_as, xywh=xywh, scores=np.array([sighting.score]))
        return sighting


class Designation:
    def __init__(
        self, settings: Settings, ids: Iterator[int], find_vessels: VesselFinder | None
    ) -> None:
        self.check(settings)
        self.settings = settings
        self.find_vessels = find_vessels
        self._ids = ids
        self.reset()

    @staticmethod
    def check(settings: Settings) -> None:
        """Missing weights should stop the start, not the first click."""
        new_follower(settings)

    @property
    def identity(self) -> int | None:
        return int(self._target.known_as.ids[0]) if self._target else None

    def reset(self) -> None:
        self._target: _Target | None = None
        self._grey: Array | None = None  # the last frame
        self._shown = Boxes.of()  # its tracks

    def release(self) -> None:
        self._target = None

    def choose(self, box: Array) -> None:
        """A box on a track takes that track's id."""
        box = np.array(box, float)
        if not (np.all(np.abs(box) < MAX_COORDINATE) and np.all(box[2:] >= 1)):
            raise InputError(f"cannot follow {box.tolist()}: a box is x,y,w,h, 1 pixel or larger")
        box = box if self._grey is None else _inside(box, self._grey.shape)
        overlaps = iou(box[None], self._shown.xywh)[0]
        if overlaps.max(initial=0) > _SAME_TARGET_IOU:
            known_as = replace(self._shown[[overlaps.argmax()]], xywh=box[None])
        else:
            known_as = Boxes.of(box, next(self._ids))
        self._target = _Target(new_follower(self.settings, self.find_vessels), known_as)
        if self._grey is not None:
            self._target.start(self._grey, box)

    def choose_at(self, point: Array) -> None:
        hit = self._shown.xywh
        hit = hit[contains(padded(hit, _CLICK_SLACK_PX), point[None])[:, 0]]
        if len(hit):
            self.choose(hit[np.linalg.norm(centres(hit) - point, axis=1).argmin()])
        else:
            self.choose(around(point, np.full(2, self.settings.follower.click_px)))

    def miss(self, elapsed_s: float) -> None:
        """Time has passed with no picture to look in."""
        if self._target:
            self._target.unseen_s += elapsed_s
            self._give_up_if_lost(self._target)

    def follow(self, grey: Array, tracks: Tracks, elapsed_s: float, motion: Array | None) -> Tracks:
        """The tracks of the next frame, with the chosen target first and not there twice."""
        if target := self._target:
            sighting = self._look(target, grey, tracks.measured, elapsed_s, motion)
            if not self._give_up_if_lost(target):
                tracks = _merged(tracks, visible(target.known_as, grey.shape), sighting)
        self._grey = grey
        self._shown = tracks.measured.rounded()
        return tracks

    def _look(
        self, target: _Target, grey: Array, tracks: Boxes, elapsed_s: float, motion: Array | None
    ) -> Sighting:
        own = tracks[tracks.ids == target.known_as.ids[0]]
        if target.sighting:
            sighting = target.update(grey, elapsed_s, motion, own)
        else:
            self.release()  # It stays released if the box is refused.
            sighting = target.start(grey, _inside(target.known_as.xywh[0], grey.shape))
            self._target = target
        if len(own):
            agree = target.agrees_with(own)
            target.known_as = replace(own, xywh=target.known_as.xywh, scores=target.known_as.scores)
            if target.unseen_s or not agree:  # The detector still has what the follower let slip.
                sighting = target.start(grey, own.xywh[0])
        return sighting

    def _give_up_if_lost(self, target: _Target) -> bool:
        if lost := target.unseen_s > self.settings.follower.give_up_s:
            self.release()
        return lost


def _merged(tracks: Tracks, chosen: Boxes, sighting: Sighting) -> Tracks:
    followed, coasting = (Boxes.of(), chosen) if sighting.box is None else (chosen, Boxes.of())

    def without_twin(boxes: Boxes) -> Boxes:
        twin = (iou(boxes.xywh, followed.xywh) > _SAME_TARGET_IOU).any(axis=1)
        return boxes[~(twin | np.isin(boxes.ids, chosen.ids))]

    return replace(
        tracks,
        measured=Boxes.join([followed, without_twin(tracks.measured)]),
        coasting=Boxes.join([coasting, without_twin(tracks.coasting)]),
        keypoints=Keypoints.join([tracks.keypoints, sighting.keypoints]),
        matches=np.concatenate([tracks.matches, sighting.matches]),
    )


def _inside(box: Array, shape: tuple[int, ...]) -> Array:
    if np.any(clipped(box, shape)[2:] < 1):
        raise InputError(
            f"cannot follow {box.tolist()}: it is outside the {shape[1]}x{shape[0]} frame"
        )
    return clipped(box, shape)
