"""Where a recording's labels lie by convention."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_head
from seatrack_ros.recordings.bags import Bag
from seatrack_ros.recordings.cameras import band_names
from seatrack_ros.recordings.coco import read_coco
from seatrack_ros.recordings.cvat import read_cvat
from seatrack_ros.recordings.exports import (
    LABEL_FOLDERS,
    folders_under,
    sequence_info,
    subfolders,
    subset_of,
)
from seatrack_ros.recordings.folders import ImageFolder
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.mot import read_mot_truth
from seatrack_ros.recordings.named_pictures import check_stream_size, plain, root_of
from seatrack_ros.recordings.recording import Recording
from seatrack_ros.recordings.sources import IMAGE_FOLDERS
from seatrack_ros.recordings.tables import read_table
from seatrack_ros.recordings.voc import read_voc
from seatrack_ros.recordings.vot import is_vot, read_vot
from seatrack_ros.recordings.yolo import read_yolo
from seatrack_ros.settings import BANDS

SEQUENCE_NAMES = ("gt.txt", "gt/gt.txt", "groundtruth.txt", "groundtruth_rect.txt")


@dataclass(frozen=True)
class LabelSet:
    """Files of one format that belong together."""

    reader: Callable[[list[Path], Recording | None], Labels]
    files: list[Path]

    def read(self, recording: Recording | None) -> Labels:
        return self.reader(self.files, recording)


def own_label_file(recording: Recording) -> Path:
    """gt.txt beside a sequence. A file, or one camera of several, gets its name in front."""
    path = plain(recording.path)
    if path.name in IMAGE_FOLDERS or (path.is_file() and path.stem == "video"):
        return path.with_name("gt.txt")
    prefixes = [path.stem] if path.is_file() else []
    if isinstance(recording, Bag) and len(recording.cameras) > 1:
        prefixes.append(recording.topic.strip("/").replace("/", "_"))
    return (path.parent if path.is_file() else path) / ".".join([*prefixes, "gt.txt"])


def usual_label_sets(recording: Recording) -> list[LabelSet]:
    """All that are there; the first is the one that counts."""
    own = own_label_file(recording)
    names = SEQUENCE_NAMES if own.name == "gt.txt" else (own.name,)
    sets = [LabelSet(read_rows, [own.parent / n]) for n in names if (own.parent / n).is_file()]
    shared = own.parent.parent / "groundtruth.txt"
    if any(own.parent.name in band_names(band) for band in BANDS) and shared.is_file():
        sets.append(LabelSet(read_rows, [shared]))  # VOT's one file for color/ and ir/
    if isinstance(recording, ImageFolder):
        root = root_of(recording)
        beside = {plain(file).parent for file in recording.files}
        tops = [root, *(folder for folder in subfolders(root) if subset_of(folder.name))]
        stores = [f for top in tops for f in subfolders(top) if f.name.lower() in LABEL_FOLDERS]
        folders = {*tops, *beside, *(folder for store in stores for folder in folders_under(store))}
        return sets + list(_sets_in(sorted(folders), recording))
    # CVAT's export for a video holds only the labels.
    stems = ["annotations", recording.path.stem] if own.name == "gt.txt" else [recording.path.stem]
    exports = [own.with_name(f"{stem}.xml") for stem in stems]
    return sets + [LabelSet(read_cvat, [f]) for f in exports if f.is_file() and _is_cvat(f)]


def named_label_set(path: Path, recording: Recording | None) -> LabelSet:
    """The labels in a file or a folder that the user names."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not path.is_dir():
        if path.suffix.lower() == ".json":
            return LabelSet(read_coco, [path])
        if path.suffix.lower() == ".xml":
            is_voc = re.search(rb"<annotation[\s>]", read_head(path)) and not _is_cvat(path)
            return LabelSet(read_voc if is_voc else read_cvat, [path])
        pictures = recording.files if isinstance(recording, ImageFolder) else []
        is_yolo = [picture.stem for picture in pictures] == [path.stem]
        return LabelSet(read_yolo if is_yolo else read_rows, [path])
    for name in SEQUENCE_NAMES:
        if (path / name).is_file():
            return LabelSet(read_rows, [path / name])
    for found in _sets_in(list(folders_under(path)), recording):
        return found
    source = f"the pictures of {recording.path}" if recording else "a folder of pictures"
    raise InputError(f"{path} holds no COCO or CVAT file, and no .txt or .xml named after {source}")


def read_rows(files: list[Path], recording: Recording | None) -> Labels:
    """MOTChallenge or VOT."""
    table = read_table(files[0])
    info = sequence_info(files[0].parent)
    if recording and info.path:
        check_stream_size(info.path, info.size, recording)
    return read_vot(table, recording) if is_vot(table) else read_mot_truth(table, recording)


def _sets_in(folders: list[Path], recording: Recording | None) -> Iterator[LabelSet]:
    pictures = recording.files if isinstance(recording, ImageFolder) else []
    stems = {name.lower() for picture in pictures for name in (picture.stem, picture.name)}
    files: dict[str, list[Path]] = {".json": [], ".txt": [], ".xml": []}
    for file in (file for folder in folders for file in sorted(folder.iterdir())):
        if file.suffix.lower() in files and not file.name.startswith(".") and file.is_file():
            files[file.suffix.lower()].append(file)

    def is_of_a_picture(file: Path) -> bool:
        return file.stem.lower() in stems

    if main := [file for file in files[".json"] if file.name == "annotations.json"]:
        yield LabelSet(read_coco, main)
    if any(map(is_of_a_picture, files[".txt"])):
        yield LabelSet(read_yolo, files[".txt"])
    others = [file for file in files[".json"] if file not in main and not is_of_a_picture(file)]
    instances = [file for file in others if file.name.startswith("instances")]
    if coco := instances or list(filter(_is_coco, others)):
        yield LabelSet(read_coco, coco)
    if cvat := [file for file in files[".xml"] if not is_of_a_picture(file) and _is_cvat(file)]:
        yield LabelSet(read_cvat, cvat)
    if any(b"<annotation" in read_head(file) for file in files[".xml"] if file not in cvat):
        yield LabelSet(read_voc, [file for file in files[".xml"] if file not in cvat])


def _is_coco(file: Path) -> bool:
    if file.name.endswith(".coco.json"):
        return True
    data = file.read_bytes()
    return b'"images"' in data and b'"annotations"' in data


def _is_cvat(file: Path) -> bool:
    return file.name == "annotations.xml" or b"<annotations" in read_head(file)
