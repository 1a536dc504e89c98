"""MOTChallenge rows: frame,id,x,y,w,h,score,..."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from seatrack_ros.core.boxes import NO_KIND, Array, Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_text
from seatrack_ros.recordings.label_rows import by_frame, kind_of, labels_of, sound_boxes
from seatrack_ros.recordings.labels import MAX_FRAME, Labels, noted_frames
from seatrack_ros.recordings.numbering import frames_by_order, stated_numbering
from seatrack_ros.recordings.recording import Recording, log
from seatrack_ros.recordings.tables import Table, is_whole, read_table

BOX_COLUMNS = {
    "x": {"x", "left", "bbleft", "bboxleft", "bboxx", "xmin", "x1"},
    "y": {"y", "top", "bbtop", "bboxtop", "bboxy", "ymin", "y1"},
    "w": {"w", "width", "bbwidth", "bboxwidth", "bboxw"},
    "h": {"h", "height", "bbheight", "bboxheight", "bboxh"},
}
_NEEDED = {
    "frame": {"frame", "frameid", "frameno", "framenumber", "frameindex", "frameidx"},
    "id": {"id", "trackid", "track", "objectid", "targetid", "identity"},
    **BOX_COLUMNS,
}
_OPTIONAL = {
    "score": {"score", "conf", "confidence", "flag", "notignored"},
    "class": {"class", "classid", "classname", "category", "label", "kind", "type"},
}
_OWN_WIDTH = 10  # cells in the rows that we write, before a kind
_FORMULA_MARKS = "=+-@'"  # A spreadsheet would run a cell that starts with one, but for the last.


def read_mot(path: Path, recording: Recording | None = None) -> dict[int, Boxes]:
    """A file of results."""
    table = read_table(path)
    frames, boxes = _rows(table)
    return by_frame(*_on_frames(table, frames, boxes, recording, "order"))


def read_mot_truth(table: Table, recording: Recording | None) -> Labels:
    """Rows with a score of 0, and all rows of an ignore.txt beside the file, are ignore regions."""
    path = table.path
    frames, boxes = _rows(table)
    if len(boxes) and not boxes.scores.any():
        log.warning("%s has no target: its 7th column is all 0, which marks ignore regions", path)
    files = [path]
    if beside := ignore_file(path):
        more_frames, regions = _rows(read_table(beside))
        frames = np.concatenate([frames, more_frames])
        boxes = Boxes.join([boxes, replace(regions, scores=np.zeros(len(regions)))])
        files.append(beside)
    labelled = noted_frames(path, table.comments)
    # `track` and `label` number by order. They end a row in -1,-1,-1, and only they write notes.
    ours = labelled is not None or _is_ours(table)
    labels = labels_of(*_on_frames(table, frames, boxes, recording, "order" if ours else ""))
    if labelled is not None:
        labelled.update(labels.targets)
    return replace(labels, labelled=labelled, files=files, format="MOT", comments=table.comments)


def ignore_file(path: Path) -> Path | None:
    beside = path.with_name("ignore.txt")
    return beside if beside.is_file() and beside != path else None


def mot_rows(frame: int, boxes: Boxes, kinds: bool = False) -> str:
    """With `kinds`, a box that has one gets it as an eleventh cell, which not every tool reads."""
    return "".join(
        f"{frame},{identity},{x:.2f},{y:.2f},{w:.2f},{h:.2f},{score:.4f},-1,-1,-1"
        f"{_kind_cell(kind) if kinds and kind else ''}\n"
        for (x, y, w, h), identity, score, kind in zip(
            boxes.xywh, boxes.ids, boxes.scores, boxes.kinds, strict=True
        )
    )


def named_columns(table: Table, needed: dict[str, set[str]]) -> list[str] | None:
    """The table's header, if it has one. A title or a comment names fewer than two columns."""
    for cells in reversed(table.headers):
        named = [any(cell in names for cell in cells) for names in needed.values()]
        if all(named):
            return cells
        if sum(named) >= 2 and len(cells) >= len(needed) and len(cells) in table.widths:
            raise InputError(
                f"{table.path}: the header must name {','.join(needed)}, "
                f"but it has {','.join(cells)[:100]}"
            )
    return None


def column_indices(header: list[str] | None, columns: dict[str, set[str]]) -> dict[str, int]:
    """Where each column stands. With no header, they come in their usual order."""
    if header is None:
        return {key: index for index, key in enumerate(columns)}
    # The longest name is the least in doubt: `track_id` beats a row's `id`.
    found = {key: names.intersection(header) for key, names in columns.items()}
    return {key: header.index(max(sorted(names), key=len)) for key, names in found.items() if names}


def _kind_cell(kind: str) -> str:
    text = f"'{kind}" if kind[0] in _FORMULA_MARKS else kind
    return f",{text}" if re.fullmatch(r"\w+", text) else ',"' + text.replace('"', '""') + '"'


def _is_ours(table: Table) -> bool:
    return bool(np.all(table.widths >= _OWN_WIDTH)) and not any(
        table.words(index).any() or np.any(table.column(index) != -1)
        for index in range(_OWN_WIDTH - 3, _OWN_WIDTH)
    )


def _on_frames(
    table: Table, frames: Array, boxes: Boxes, recording: Recording | None, usual: str
) -> tuple[Array, Boxes]:
    numbers = frames_by_order(
        table.path, frames, recording, stated_numbering(table.comments), usual
    )
    return numbers[numbers > 0], boxes[numbers > 0]


def _rows(table: Table) -> tuple[Array, Boxes]:
    header = named_columns(table, _NEEDED)
    if not len(table) and table.titles and header != table.headers[-1]:
        raise InputError(f"{table.path} has no rows of frame,id,x,y,w,h")
    columns = column_indices(header, _NEEDED | _OPTIONAL)
    table.require(table.widths > max(columns[key] for key in _NEEDED), "expected frame,id,x,y,w,h")
    frames, ids, *box = (table.column(columns[key]) for key in _NEEDED)
    table.require(
        is_whole(frames) & (frames >= 0) & (frames <= MAX_FRAME),
        f"the frame must be a whole number from 1 to {MAX_FRAME}",
    )
    table.require(is_whole(ids), "the id must be a whole number")
    scores = np.ones(len(table))
    if "score" in columns and not _is_text(table, columns["score"]):
        scores = table.column(columns["score"], default=1.0)
        table.require(np.isfinite(scores), "the score must be a finite number")
    boxes = Boxes.of(np.column_stack(box), ids, scores, _kinds(table, columns, header is None))
    sound = sound_boxes(boxes.xywh, table.where)
    return frames[sound].astype(int), boxes[sound]


def _is_text(table: Table, index: int) -> bool:
    return all(table.words(index)[table.widths > index])


def _kinds(table: Table, columns: dict[str, int], unnamed: bool) -> Array:
    """From a column of text, or from class numbers and CVAT's labels.txt."""
    places = range(len(_NEEDED), _OWN_WIDTH + 1) if unnamed else [columns.get("class", -1)]
    for index in places:
        if index >= 0 and (names := table.words(index)).any():
            return np.array([kind_of(name.removeprefix("'")) for name in names], object)
    listing = table.path.with_name("labels.txt")
    if "class" not in columns or not listing.is_file() or listing == table.path:
        return np.full(len(table), NO_KIND, object)
    known = dict(enumerate(map(kind_of, read_text(listing).splitlines()), 1))
    return np.array(
        [known.get(n, NO_KIND) for n in table.column(columns["class"]).tolist()], object
    )
