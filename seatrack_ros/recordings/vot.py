"""VOT ground truth: one line a frame, as x,y,w,h or a polygon's corners."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from seatrack_ros.core.boxes import enclosing
from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.label_rows import Annotation, collected
from seatrack_ros.recordings.labels import Labels, noted_frames
from seatrack_ros.recordings.mot import BOX_COLUMNS, column_indices, named_columns
from seatrack_ros.recordings.recording import Recording
from seatrack_ros.recordings.tables import Table, is_whole, read_table

_MOT_SCORE_COLUMN = 6
_ROUNDING_PX = 2  # by which the sums of a rectangle's opposite corners may differ


def is_vot(table: Table) -> bool:
    """Rather than MOT, which may have eight values too; but then its seventh is a score."""
    named_so = table.path.stem.lower().startswith("groundtruth")
    widths = table.widths[table.widths > 1]
    if not len(widths):
        return named_so
    if (usual := np.bincount(widths).argmax()) != 8:
        return bool(usual == 4)
    has_frames = any("frame" in header for header in table.headers if len(header) == 8)
    if has_frames or table.words(_MOT_SCORE_COLUMN).all():
        return False
    if not np.any(table.column(_MOT_SCORE_COLUMN) > 1):
        return False
    if named_so or not is_whole(table.column(0)[table.widths == 8]).all():
        return True
    x1, x2, x3, x4 = (table.column(index) for index in range(0, 8, 2))
    return bool(np.nanmedian(np.abs(x1 + x3 - x2 - x4)) <= _ROUNDING_PX)


def read_vot(table: Table, recording: Recording | None) -> Labels:
    if not len(table):
        raise InputError(f"{table.path} has no rows, but needs one for each frame")
    header = named_columns(table, BOX_COLUMNS) if table.widths.max() == 4 else None
    order = list(column_indices(header, BOX_COLUMNS).values())
    frames: dict[int, list[Annotation]] = {}
    for row, frame in enumerate(_frames(table, recording)):
        frames[frame] = []
        cells = table.row(row)
        if np.isnan(cells).all() or not cells.any():  # out of view
            continue
        if len(cells) < 4 or len(cells) % 2:
            raise InputError(
                f"{table.where(row)}: expected x,y,w,h or corners but found {len(cells)} values"
            )
        box = cells[order] if len(cells) == 4 else enclosing(cells.reshape(-1, 2))
        frames[frame].append(Annotation(table.where(row), box, identity=1))
    return replace(collected(frames), files=[table.path], format="VOT")


def read_attributes(labels: Labels) -> dict[str, set[int]]:
    """The frames flagged 1 in each NAME.label or NAME.tag file beside the labels."""
    folders = [file.parent for file in labels.files[:1]]
    files = [
        file for folder in folders for end in ("label", "tag") for file in folder.glob(f"*.{end}")
    ]
    return {file.stem: _flagged(file) for file in sorted(files)}


def _flagged(path: Path) -> set[int]:
    table = read_table(path)
    return set((table.lines[table.column(0) != 0] - len(table.headers)).tolist())


def _frames(table: Table, recording: Recording | None) -> list[int]:
    """Only a row's place gives its frame, so the rows must add up to the frames."""
    rows = len(table)
    by_row = list(range(1, rows + 1))
    by_line = (table.lines - len(table.headers)).tolist()
    if (noted := noted_frames(table.path, table.comments)) is not None:
        if len(noted) != rows:
            raise InputError(f"{table.path} has {rows} rows for {len(noted)} labelled frames")
        return sorted(noted)
    if recording is None:
        titled = table.titles and len(table.headers[-1]) != table.widths[0]
        if by_line != by_row or titled:
            raise InputError(
                f"{table.path}: a blank line or a line of words may stand for a frame; "
                "remove it, or give the SOURCE so that the frames can be counted"
            )
        return by_row
    if rows == recording.count:
        return by_row
    count = exact_count(recording)
    if rows == count:
        return by_row
    if by_line[-1] == count:  # Each blank line is a frame that was not labelled.
        return by_line
    raise InputError(
        f"{table.path} has {rows} rows of boxes, but {recording.path} has {count} frames; "
        "give each frame a row, or add a first line like `# labelled frames: 1-120`"
    )


def exact_count(recording: Recording) -> int:
    """A video's own count of its frames may be an estimate."""
    return sum(1 for _ in recording.frames())
