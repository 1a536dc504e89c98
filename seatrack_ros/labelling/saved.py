"""The file that `label` writes, and the labels that it starts from."""

import itertools
import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_text, staged
from seatrack_ros.recordings.label_search import own_label_file
from seatrack_ros.recordings.labels import NO_BOXES, Labels, labelled_note
from seatrack_ros.recordings.mot import ignore_file, mot_rows, read_mot
from seatrack_ros.recordings.recording import Recording
from seatrack_ros.recordings.truth import find_truth, noted_origin, origin_note, read_labels


class SavedLabels:
    """MOTChallenge rows, where a score of 0 marks an ignore region.

    A new file starts with all the labels that the recording has, so that it hides none of them.
    """

    def __init__(self, recording: Recording, path: Path) -> None:
        self.path = path
        self._count = recording.count
        self._usual = path.resolve() == own_label_file(recording).resolve()
        self.resumed = path.exists()
        if path.suffix.lower() in (".json", ".xml") or path.is_dir():
            raise InputError(f"{path} cannot hold MOTChallenge rows; name a .txt file")
        labels = self._read(recording) if self.resumed else find_truth(recording)
        self._origin = ""
        self.seen: set[int] = set()
        self.boxes: dict[int, Boxes] = defaultdict(Boxes.of)
        if labels:
            self._origin = noted_origin(labels) or ("" if self.resumed else origin_note(labels))
            everything = range(1, max(self._count, labels.last_frame) + 1)
            self.seen = set(everything if labels.labelled is None else labels.labelled)
            self._take(labels, recording)
        # Another tool's file may have columns that ours lack.
        self._foreign = self.resumed and read_text(path) != self._text()

    def save(self) -> None:
        if self._foreign:
            names = (Path(f"{self.path}.orig{n if n > 1 else ''}") for n in itertools.count(1))
            with staged(next(name for name in names if not name.exists())) as scratch:
                shutil.copyfile(self.path, scratch)
            self._foreign = False
        with staged(self.path) as scratch:
            scratch.write_text(self._text(), "utf-8")

    def _read(self, recording: Recording) -> Labels:
        labels = read_labels(self.path, recording)
        if labels.format != "MOT":
            raise InputError(f"{self.path} holds {labels.format} labels; name a new file")
        return labels

    def _take(self, labels: Labels, recording: Recording) -> None:
        """Less the regions of an ignore.txt beside our file, which go on counting from there."""
        beside = ignore_file(self.path)
        elsewhere = read_mot(beside, recording) if beside else {}
        for number in {*labels.targets, *labels.ignored}:
            regions = labels.ignored_at(number)
            same = regions.xywh[:, None] == elsewhere.get(number, NO_BOXES).xywh
            own = regions[~same.all(axis=2).any(axis=1)]
            self.boxes[number] = Boxes.join(
                [labels.at(number), replace(own, scores=np.zeros(len(own)))]
            )

    def _text(self) -> str:
        # Under any other name, the note is also what tells labels from results.
        whole = len(self.seen) >= self._count and self._usual
        note = labelled_note(self.seen) if self.seen and not whole else ""
        rows = (mot_rows(number, self.boxes[number], kinds=True) for number in sorted(self.boxes))
        return note + self._origin + "".join(rows)
