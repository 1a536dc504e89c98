"""MOTChallenge rows: frame,id,x,y,w,h,score,..."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_text
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.tables import Table, check_box, read_table

MAX_FRAME = 10_000_000
_COLUMN_NAMES = [
    {"frame", "frameid", "frameno", "framenumber", "frameindex"},
    {"id", "trackid", "track", "objectid", "targetid", "identity"},
    {"x", "left", "bbleft", "bboxleft", "xmin", "x1"},
    {"y", "top", "bbtop", "bboxtop", "ymin", "y1"},
    {"w", "width", "bbwidth", "bboxwidth"},
    {"h", "height", "bbheight", "bboxheight"},
    {"score", "conf", "confidence", "flag", "notignored"},
]


def read_mot(path: Path) -> dict[int, Boxes]:
    table = read_table(path)
    if not (table.rows or table.header or read_labelled(path)) and read_text(path).strip(" \t\n,;"):
        raise InputError(f"{path} has no rows of frame,id,x,y,w,h")
    columns = _columns(path, table)
    by_frame = defaultdict(list)
    for where, cells in table.rows:
        if len(cells) <= max(columns[:6]):
            raise InputError(f"{where}: expected frame,id,x,y,w,h but found {len(cells)} values")
        frame, identity, *box = [cells[c] if c < len(cells) else 1.0 for c in columns]
        if frame == 0:
            raise InputError(f"{where}: frame 0, but frames count from 1; add 1 to each frame")
        if not (frame.is_integer() and 0 < frame <= MAX_FRAME):
            raise InputError(f"{where}: the frame must be a whole number from 1 to {MAX_FRAME}")
        if not (identity.is_integer() and abs(identity) < 2**53):
            raise InputError(f"{where}: the id must be a whole number, not {identity}")
        check_box(where, box)
        by_frame[int(frame)].append([identity, *box])
    arrays = {frame: np.array(rows) for frame, rows in by_frame.items()}
    return {frame: Boxes.of(a[:, 1:5], a[:, 0], a[:, 5]) for frame, a in arrays.items()}


def read_mot_truth(path: Path) -> Labels:
    """Rows with a score of 0, and all rows of an ignore.txt beside the file, are ignore regions."""
    beside = path.with_name("ignore.txt")
    labels = Labels(ignored=read_mot(beside) if beside.is_file() and beside != path else {})
    labels.labelled = read_labelled(path)
    for frame, boxes in read_mot(path).items():
        labels.targets[frame] = boxes[boxes.scores != 0]
        labels.ignored[frame] = Boxes.join([labels.ignored_at(frame), boxes[boxes.scores == 0]])
    return labels


def labelled_note(frames: set[int]) -> str:
    """A first line for unfinished labels, so that the other frames are not taken for empty sea."""
    return f"# labelled frames: {min(frames)}-{max(frames)}\n"


def read_labelled(path: Path) -> set[int] | None:
    note = re.search(r"# labelled frames: (\d{1,7})-(\d{1,7})", read_text(path))
    return set(range(int(note[1]), int(note[2]) + 1)) if note else None


def mot_rows(frame: int, boxes: Boxes) -> str:
    return "".join(
        f"{frame},{identity},{x:.2f},{y:.2f},{w:.2f},{h:.2f},{score:.4f},-1,-1,-1\n"
        for (x, y, w, h), identity, score in zip(boxes.xywh, boxes.ids, boxes.scores, strict=True)
    )


def _columns(path: Path, table: Table) -> list[int]:
    """Where frame, id, x, y, w, h and score stand."""
    found = [
        next((index for index, name in enumerate(table.header) if name in names), None)
        for names in _COLUMN_NAMES
    ]
    if sum(index is not None for index in found) < 2:  # no header, or a title
        return list(range(7))
    if None in found[:6]:
        raise InputError(
            f"{path}: the header must name frame,id,x,y,w,h, but it has {','.join(table.header)}"
        )
    return [10_000 if index is None else index for index in found]
