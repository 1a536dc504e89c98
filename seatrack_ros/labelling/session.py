"""The labels of one recording while they are being drawn."""

import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, areas, clipped, contains, iou, padded
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_text, staged
from seatrack_ros.following.follower import Follower
from seatrack_ros.following.followers import new_follower
from seatrack_ros.imaging.tone import ToneMapper
from seatrack_ros.labelling.frames import FrameStore
from seatrack_ros.recordings.mot import labelled_note, mot_rows, read_labelled, read_mot
from seatrack_ros.recordings.recording import Recording
from seatrack_ros.settings import Settings


class Session:
    """A follower may replace the boxes that it made, but never one drawn or saved before."""

    def __init__(self, recording: Recording, path: Path, settings: Settings) -> None:
        self.path, self._settings, self._store = path, settings, FrameStore(recording)
        self.count = recording.count
        self._boxes: dict[int, Boxes] = defaultdict(
            Boxes.of, read_mot(path) if path.exists() else {}
        )
        self._seen: set[int] = set()
        if path.exists():
            self._seen = read_labelled(path) or set(range(1, self.count + 1))
        # Another tool's file may have columns that ours lack.
        self._foreign = path.exists() and read_text(path) != self._text()
        self._carried: set[tuple[int, int]] = set()  # frame and id
        self._followers: dict[int, Follower] = {}
        self._unsaved = False
        resume = max(self._seen, default=1) if len(self._seen) < self.count else 1
        if not (first := self._store.step(resume - 1, 1)):
            raise InputError(f"{recording.path} has no frame {resume} that can be read")
        self._show(*first)

    @property
    def boxes(self) -> Boxes:
        return self._boxes[self.number]

    def draw(self, box: Array, new: bool = False) -> None:
        """Correct the box that this one overlaps most, or else add a target."""
        box = clipped(box, self.grey.shape)
        if box[2:].min() < 2:
            return
        overlaps = (
            iou(box[None], self.boxes.xywh)[0] * (self.boxes.scores != 0) * (self.boxes.ids > 0)
        )
        if not new and overlaps.any():
            identity = int(self.boxes.ids[overlaps.argmax()])
        else:
            identity = 1 + max(int(boxes.ids.max(initial=0)) for boxes in self._boxes.values())
        self._put(identity, box)
        self._carried.discard((self.number, identity))
        self._follow(identity, box)
        self.save()

    def remove(self, point: Array) -> None:
        """Delete the smallest box at this point, and all that was carried on from it."""
        under = np.flatnonzero(contains(padded(self.boxes.xywh, 3), point[None]))
        if not len(under):
            return
        index = under[areas(self.boxes.xywh[under]).argmin()]
        identity, later = int(self.boxes.ids[index]), self.number + 1
        self._boxes[self.number] = self.boxes[np.arange(len(self.boxes)) != index]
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
        if found[0] not in self._seen:  # New ground: every box comes along.
            for box, identity in zip(self.boxes.xywh, self.boxes.ids.tolist(), strict=True):
                if identity > 0 and identity not in self._followers:
                    self._follow(identity, box)
        self._show(*found)
        held = True
        for identity, follower in list(self._followers.items()):
            if identity in self.boxes.ids and (self.number, identity) not in self._carried:
                del self._followers[identity]
                continue
            seen = follower.update(self.grey).box
            if seen is None or clipped(seen, self.grey.shape)[2:].min() < 1:
                del self._followers[identity]
                held = False
            else:
                self._put(identity, clipped(seen, self.grey.shape))
                self._carried.add((self.number, identity))
        return held

    def save(self) -> None:
        begun = self.path.exists() or len(self._seen) > 1 or len(self.boxes)
        if not (self._unsaved and begun):
            return
        if self._foreign and not (original := Path(f"{self.path}.orig")).exists():
            shutil.copyfile(self.path, original)
        with staged(self.path) as scratch:
            scratch.write_text(self._text())
        self._unsaved = False

    def _text(self) -> str:
        note = labelled_note(self._seen) if 0 < len(self._seen) < self.count else ""
        return note + "".join(
            mot_rows(number, self._boxes[number]) for number in sorted(self._boxes)
        )

    def _show(self, number: int, image: Array) -> None:
        self.number, self.image, self.grey = number, image, ToneMapper().grey(image)
        self._unsaved |= number not in self._seen
        self._seen.add(number)

    def _put(self, identity: int, box: Array) -> None:
        others = self.boxes[self.boxes.ids != identity]
        self._boxes[self.number], self._unsaved = (
            Boxes.join([others, Boxes.of(box, identity)]),
            True,
        )

    def _follow(self, identity: int, box: Array) -> None:
        self._followers[identity] = new_follower(self._settings)
        self._followers[identity].start(self.grey, box)
