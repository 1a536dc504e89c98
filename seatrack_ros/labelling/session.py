"""The labels of one recording while they are being drawn."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from seatrack_ros.core.boxes import NO_ID, Array, Boxes, areas, clipped, contains, iou, padded
from seatrack_ros.core.errors import InputError
from seatrack_ros.following.follower import Follower
from seatrack_ros.following.followers import new_follower
from seatrack_ros.imaging.tone import ToneMapper
from seatrack_ros.labelling.frames import FrameStore
from seatrack_ros.labelling.saved import SavedLabels
from seatrack_ros.recordings.recording import Recording
from seatrack_ros.settings import Settings

_SMALLEST_DRAWN_PX = 2  # A shorter drag is a slip of the hand.
_SMALLEST_CARRIED_PX = 1  # Less is a target that has left the picture.
_CLICK_REACH_PX = 3  # so that a speck can be hit


class Session:
    """A follower may replace the boxes that it made, but never one drawn or saved before."""

    def __init__(self, recording: Recording, path: Path, settings: Settings) -> None:
        self.count = recording.count
        self._settings = settings
        self._store = FrameStore(recording)
        self._saved = SavedLabels(recording, path)
        self._boxes = self._saved.boxes
        self._seen = self._saved.seen
        self._had_labels = bool(self._seen)  # Merely opening a recording labels nothing.
        # Labels with no ids are of stills, where a box says nothing of the next picture.
        has_stills = any(NO_ID in b.ids[b.scores != 0] for b in self._boxes.values())
        self._stills = set(self._seen) if has_stills else set()
        self._carried: set[tuple[int, int]] = set()  # frame and id
        self._followers: dict[int, tuple[Follower, Boxes]] = {}  # with the box that each began at
        self._unsaved = False
        unfinished = self._saved.resumed and len(self._seen) < self.count
        start = (max if unfinished else min)(self._seen, default=1)
        if not (first := self._store.step(start - 1, 1)):
            raise InputError(f"{recording.path} has no frame {start} that can be read")
        self._show(*first)

    @property
    def boxes(self) -> Boxes:
        """The targets, and with a score of 0 the ignore regions."""
        return self._boxes[self.number]

    def draw(self, box: Array, new: bool = False) -> None:
        """Correct the box that this one overlaps most, or else add a target."""
        box = clipped(box, self.grey.shape)
        if box[2:].min() < _SMALLEST_DRAWN_PX:
            return
        overlaps = iou(box[None], self.boxes.xywh)[0] * (self.boxes.scores != 0)
        if not new and overlaps.any():
            chosen = np.arange(len(overlaps)) == overlaps.argmax()
            drawn = replace(self.boxes[chosen], xywh=box[None].astype(float))
        else:
            chosen = np.zeros(len(overlaps), bool)
            newest = max(int(boxes.ids.max(initial=0)) for boxes in self._boxes.values())
            drawn = Boxes.of(box, newest + 1)
        self._put(drawn, chosen)
        self._carried.discard((self.number, int(drawn.ids[0])))
        self._follow(drawn)
        self.save()

    def remove(self, point: Array) -> None:
        """Delete the smallest box at this point, and all that was carried on from it."""
        under = np.flatnonzero(contains(padded(self.boxes.xywh, _CLICK_REACH_PX), point[None]))
        if not len(under):
            return
        index = under[areas(self.boxes.xywh[under]).argmin()]
        identity = int(self.boxes.ids[index])
        self._boxes[self.number] = self.boxes[np.arange(len(self.boxes)) != index]
        later = self.number + 1
        while (later, identity) in self._carried:
            self._boxes[later] = self._boxes[later][self._boxes[later].ids != identity]
            later += 1
        self._followers.pop(identity, None)
        self._unsaved = True
        self.save()

    def back(self) -> None:
        if found := self._store.step(self.number, -1):
            self._followers.clear()
            self._show(*found)

    def forward(self) -> bool:
        """False at the end, or if a follower lost its target, so that the user can step in."""
        if not (found := self._store.step(self.number, 1)):
            return False
        if found[0] in self._stills:
            self._followers.clear()
        elif found[0] not in self._seen:  # New ground: every box comes along.
            for index, identity in enumerate(self.boxes.ids.tolist()):
                if identity not in self._followers:
                    self._follow(self.boxes[[index]])
        self._show(*found)
        held = True
        for identity, (follower, begun) in list(self._followers.items()):
            own = self.boxes.ids == identity
            if own.any() and (self.number, identity) not in self._carried:
                del self._followers[identity]
                continue
            seen = follower.update(self.grey).box
            if seen is None or not self._is_inside(seen):
                del self._followers[identity]
                held = False
            else:
                self._put(replace(begun, xywh=clipped(seen, self.grey.shape)[None]), own)
                self._carried.add((self.number, identity))
        return held

    def save(self) -> None:
        if self._unsaved and (self._had_labels or len(self._seen) > 1 or len(self.boxes)):
            self._saved.save()
            self._unsaved = False
            self._had_labels = True

    def _show(self, number: int, image: Array) -> None:
        self.number = number
        self.image = image
        self.grey = ToneMapper().grey(image)
        self._unsaved |= number not in self._seen
        self._seen.add(number)

    def _put(self, box: Boxes, in_place_of: Array) -> None:
        self._boxes[self.number] = Boxes.join([self.boxes[~in_place_of], box])
        self._unsaved = True

    def _follow(self, box: Boxes) -> None:
        if (identity := int(box.ids[0])) != NO_ID and self._is_inside(box.xywh[0]):
            follower = new_follower(self._settings)
            follower.start(self.grey, clipped(box.xywh[0], self.grey.shape))
            self._followers[identity] = follower, box

    def _is_inside(self, box: Array) -> bool:
        return bool(clipped(box, self.grey.shape)[2:].min() >= _SMALLEST_CARRIED_PX)
