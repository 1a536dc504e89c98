"""Finding and reading a recording's labels, whatever their format."""

from pathlib import Path

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.bags import Bag
from seatrack_ros.recordings.coco import read_coco
from seatrack_ros.recordings.folders import ImageFolder
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.messages import DETECTIONS, read_detections, stamp_ns
from seatrack_ros.recordings.mot import read_mot_truth
from seatrack_ros.recordings.recording import Recording
from seatrack_ros.recordings.sources import IMAGE_FOLDERS
from seatrack_ros.recordings.stamps import frame_numbers
from seatrack_ros.recordings.tables import read_table
from seatrack_ros.recordings.vot import read_vot
from seatrack_ros.recordings.yolo import read_yolo

_USUAL_NAMES = ("gt.txt", "gt/gt.txt", "groundtruth.txt", "annotations.json", "labels")


def load_truth(recording: Recording, labels: str = "") -> Labels:
    """The labels named (a file, a folder or a bag's topic), or else the recording's own."""
    if (truth := find_truth(recording, labels)) is None:
        raise InputError(
            f"{recording.path} has no labels: none of {', '.join(_USUAL_NAMES)} "
            "or a ground_truth topic; name them"
        )
    return truth


def find_truth(recording: Recording, labels: str = "") -> Labels | None:
    if isinstance(recording, Bag):
        topic = labels or recording.sibling("ground_truth", DETECTIONS)
        if topic and recording.types.get(topic) == DETECTIONS:
            return _read_topic(recording, topic)
    path = Path(labels).expanduser() if labels else usual_labels(recording)
    if path is None:
        return None
    truth = read_labels(path, recording)
    # A video's own count of its frames is an estimate.
    if truth.last_frame > recording.count * 1.02 + 1 and recording.count:
        raise InputError(
            f"{path} labels frame {truth.last_frame}, but {recording.path} has {recording.count}"
        )
    return truth


def read_labels(path: Path, recording: Recording | None = None) -> Labels:
    if path.is_dir() or path.suffix.lower() == ".json":
        if not isinstance(recording, ImageFolder):
            raise InputError(f"{path}: COCO and YOLO labels need a folder of images as the source")
        return read_yolo(path, recording) if path.is_dir() else read_coco(path, recording)
    return read_vot(path) if _is_vot(path) else read_mot_truth(path)


def own_label_file(recording: Recording) -> Path:
    """gt.txt beside a sequence. A file, or one camera of several, gets its name in front."""
    path = recording.path.absolute()
    if path.name in IMAGE_FOLDERS or (path.is_file() and path.stem == "video"):
        return path.with_name("gt.txt")
    prefixes = [path.stem] if path.is_file() else []
    if isinstance(recording, Bag) and len(recording.cameras) > 1:
        prefixes.append(recording.topic.strip("/").replace("/", "_"))
    return (path.parent if path.is_file() else path) / ".".join([*prefixes, "gt.txt"])


def usual_labels(recording: Recording) -> Path | None:
    """Where the recording's labels lie by convention."""
    path, own = recording.path.absolute(), own_label_file(recording)
    candidates = [own.parent / name for name in _USUAL_NAMES] if own.name == "gt.txt" else [own]
    if isinstance(recording, ImageFolder):
        candidates += [path / "_annotations.coco.json", path.parent.parent / "labels" / path.name]
        if any(file.with_suffix(".txt").exists() for file in recording.files):
            candidates.append(path)
    return next((candidate for candidate in candidates if candidate.exists()), None)


def labels_from_messages(frames: list[int], heard: list[tuple[int, Boxes, Boxes]]) -> Labels:
    """Labels from the stamp, targets and ignore regions of each truth message."""
    numbers = frame_numbers(frames, [stamp for stamp, *_ in heard], "the ground truth")
    labels = Labels()
    for number, (_, targets, ignored) in zip(numbers, heard, strict=True):
        if number:
            labels.targets[number], labels.ignored[number] = targets, ignored
    if heard and not labels.targets:
        raise InputError("no ground truth message has the stamp of a frame")
    labels.labelled = set(labels.targets)
    return labels


def _read_topic(bag: Bag, topic: str) -> Labels:
    frames, heard = [], []
    for name, _, message in bag.messages(bag.topic, topic):
        if name == topic:
            heard.append((stamp_ns(message.header), *read_detections(message)))
        else:
            frames.append(stamp_ns(message.header))
    return labels_from_messages(frames, heard)


def _is_vot(path: Path) -> bool:
    """Eight values could be either format, so there the file's name decides."""
    widths = {len(cells) for _, cells in read_table(path).rows}
    return widths == {4} or (path.stem.lower().startswith("groundtruth") and widths <= {1, 4, 8})
