"""YOLO labels: a text file a picture, with rows of a class and a shape in shares of the picture."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_head, read_text
from seatrack_ros.core.yaml_files import read_yaml
from seatrack_ros.recordings.exports import is_layout_folder
from seatrack_ros.recordings.label_rows import Annotation, collected
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.named_pictures import Entry, NamedPictures, plain
from seatrack_ros.recordings.recording import Recording, log
from seatrack_ros.recordings.tables import is_whole, read_table
from seatrack_ros.recordings.yolo_shapes import EXPECTED, Row, shapes_of

_NAME_LISTS = ("classes.txt", "*.names", "_darknet.labels")
_A_ROW = re.compile(rb"\s*\d+[ \t]+\d*[.,]\d")


@dataclass(frozen=True)
class _Classes:
    names: dict[int, str] = field(default_factory=dict)
    keypoint_values: int = 0  # in a row of a pose set
    file: Path | None = None


def read_yolo(files: list[Path], recording: Recording | None) -> Labels:
    pictures = NamedPictures(recording, files[0].parent)
    found, absent = pictures.find([Entry(file, file.name) for file in files])
    entries = pictures.ours(found, files[0].parent)
    classes_of = cache(_classes)
    rows: list[Row] = []
    owners: list[tuple[int, str]] = []  # each row's frame and class
    for frame, entry in entries.items():
        classes = classes_of(plain(entry.file).parent)
        for row, name in _rows(entry.file, classes):
            rows.append(row)
            owners.append((frame, name))
    frames: dict[int, list[Annotation]] = {frame: [] for frame in entries}
    size_of = cache(pictures.size)
    for row, (frame, name), (box, identity) in zip(rows, owners, shapes_of(rows), strict=True):
        if size := size_of(frame):
            frames[frame].append(Annotation(row.where, box * np.tile(size, 2), name, identity))
        else:
            frames.pop(frame, None)
    frames |= {frame: [] for frame in _backgrounds(pictures, entries, absent)}
    labels = collected(frames)
    labels.format = "YOLO"
    labels.files = [entry.file for entry in entries.values()]
    lists = (classes_of(folder).file for folder in {plain(file).parent for file in labels.files})
    labels.files += filter(None, lists)
    return labels


def _backgrounds(
    pictures: NamedPictures, entries: dict[int, Entry], absent: list[Entry]
) -> list[int]:
    """As in YOLO itself, a picture with no file has no target; unless its file may be astray."""
    folders = {pictures.files[frame - 1].parent for frame in entries}
    bare = [n for file, n in pictures.frames.items() if n not in entries and file.parent in folders]
    places = {entry.file.parent for entry in entries.values()}
    for entry in absent if bare else ():
        if entry.file.parent in places and _A_ROW.match(read_head(entry.file)):
            log.warning(
                "%s matches no picture, so the %d picture(s) with no file count as not labelled",
                entry.file,
                len(bare),
            )
            return []
    return bare


def _rows(path: Path, classes: _Classes) -> list[tuple[Row, str]]:
    table = read_table(path)
    for title in table.titles:
        if not re.match(r"\W*(class|cls|label|category)", title, re.IGNORECASE):
            raise InputError(f"{path}: {EXPECTED}, not {title[:40]!r}")
    names = table.words(0)
    if not names.all():
        numbers = table.column(0)
        table.require(is_whole(numbers) & (numbers >= 0), EXPECTED)
        names = np.array([classes.names.get(int(number), "") for number in numbers], object)
    return [
        (Row(table.where(index), table.row(index, start=1), classes.keypoint_values), name)
        for index, name in enumerate(names)
    ]


def _classes(folder: Path) -> _Classes:
    """From a list in the labels' folder, or above it in their export."""
    for path in sorted(folder.glob("*.y*ml"), key=lambda path: ("data" not in path.stem, path)):
        if not path.name.startswith(".") and re.search(
            r"(?m)^(names|kpt_shape) *:", read_text(path)
        ):
            return _described(path)
    for path in (path for pattern in _NAME_LISTS for path in sorted(folder.glob(pattern))):
        if not path.name.startswith("."):
            return _Classes(dict(enumerate(read_text(path).strip().splitlines())), file=path)
    inside = is_layout_folder(folder) or folder.parent.name.lower() == "labels"
    return _classes(folder.parent) if inside else _Classes()


def _described(path: Path) -> _Classes:
    document = read_yaml(path)
    names = document.get("names") or {}
    try:
        pairs = enumerate(names) if isinstance(names, list) else names.items()
        keypoints, values_each = document.get("kpt_shape") or (0, 0)
        return _Classes({int(k): str(n) for k, n in pairs}, int(keypoints) * int(values_each), path)
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: `names` must list the classes, and `kpt_shape` two numbers"
        ) from error
