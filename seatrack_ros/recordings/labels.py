"""Boxes by frame number: ground truth, or a method's output."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError

NO_BOXES = Boxes.of()
MAX_FRAME = 10_000_000
_LABELLED_NOTE = "# labelled frames:"


@dataclass
class Labels:
    targets: dict[int, Boxes] = field(default_factory=dict)
    ignored: dict[int, Boxes] = field(default_factory=dict)  # count neither for nor against
    horizons: dict[int, tuple[float, float]] = field(default_factory=dict)  # left and right rows
    labelled: set[int] | None = None  # None: every frame, so a frame with no box is empty sea
    files: list[Path] = field(default_factory=list)  # that they were read from, the main one first
    format: str = ""  # of a text file of rows: MOT, VOT or YOLO
    comments: list[str] = field(default_factory=list)  # a text file's

    def at(self, number: int) -> Boxes:
        return self.targets.get(number, NO_BOXES)

    def ignored_at(self, number: int) -> Boxes:
        return self.ignored.get(number, NO_BOXES)

    def covers(self, number: int) -> bool:
        return self.labelled is None or number in self.labelled

    @property
    def last_frame(self) -> int:
        return max([0, *self.targets, *self.ignored, *(self.labelled or ())])


def runs_of(frames: Collection[int]) -> list[tuple[int, int]]:
    """The first and the last frame of each unbroken run."""
    firsts = sorted(frame for frame in frames if frame - 1 not in frames)
    lasts = sorted(frame for frame in frames if frame + 1 not in frames)
    return list(zip(firsts, lasts, strict=True))


def labelled_note(frames: set[int]) -> str:
    """A first line for unfinished labels, so that the other frames are not taken for empty sea."""
    runs = (f"{first}-{last}" for first, last in runs_of(frames))
    return f"{_LABELLED_NOTE} {', '.join(runs)}\n"


def noted_frames(path: Path, comments: list[str]) -> set[int] | None:
    """The frames that such a line names, if the file has one."""
    notes = [
        found[1] for line in comments if (found := re.search(r"(?i)labell?ed frames:(.*)", line))
    ]
    if not notes:
        return None
    frames: set[int] = set()
    reached = 0
    for first, last in sorted(
        _run(path, text) for text in re.split(r"[,;]", ",".join(notes)) if text.strip(' \t"')
    ):
        frames.update(range(max(first, reached), last + 1))
        reached = max(reached, last)
    return frames


def _run(path: Path, text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"(\d{1,8})(?:\s*[-–]\s*(\d{1,8}))?", text.strip(' \t"')):
        first = int(found[1])
        last = int(found[2] or first)
        if 0 < first <= last <= MAX_FRAME:
            return first, last
    raise InputError(
        f"{path}: expected a line like `{_LABELLED_NOTE} 1-120, 200-240`, not {text!r}"
    )
