"""Reading a recording's labels, whatever their format."""

import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.bags import Bag
from seatrack_ros.recordings.label_search import named_label_set, usual_label_sets
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.messages import DETECTIONS, read_detections, stamp_ns
from seatrack_ros.recordings.mot import mot_rows
from seatrack_ros.recordings.named_pictures import OtherSubset
from seatrack_ros.recordings.recording import Recording, log
from seatrack_ros.recordings.stamps import frame_numbers
from seatrack_ros.recordings.vot import exact_count

_ORIGIN_NOTE = "# started from labels:"


def load_truth(recording: Recording, labels: str = "") -> Labels:
    """The labels named (a file, a folder or a bag's topic), or else the recording's own."""
    if (truth := find_truth(recording, labels)) is None:
        raise InputError(
            f"{recording.path} has no labels: no gt.txt, groundtruth.txt, COCO, CVAT, YOLO or VOC "
            "files for its pictures, or ground_truth topic; name them"
        )
    return truth


def find_truth(recording: Recording, labels: str = "") -> Labels | None:
    if labels:
        topics = recording.types if isinstance(recording, Bag) else {}
        for topic in (labels, f"/{labels}"):
            if isinstance(recording, Bag) and topics.get(topic) == DETECTIONS:
                return _read_topic(recording, topic)
        return read_labels(Path(labels).expanduser(), recording)
    sources = list(_usual_sources(recording))
    while sources:
        _, read = sources.pop(0)
        try:
            truth = _within(read(), recording)
        except OtherSubset:
            continue
        if sources:
            _reconcile(truth, *sources[0])
        return truth
    return None


def has_labels(recording: Recording) -> bool:
    return any(_usual_sources(recording))


def read_labels(path: Path, recording: Recording | None = None) -> Labels:
    return _within(named_label_set(path, recording).read(recording), recording)


def origin_note(labels: Labels) -> str:
    """A line for a gt.txt that starts from these labels, by which a later change to them shows."""
    checksum = 0
    for frame in sorted({*labels.targets, *labels.ignored, *(labels.labelled or ())}):
        rows = mot_rows(frame, Boxes.join([labels.at(frame), labels.ignored_at(frame)]), kinds=True)
        checksum = zlib.crc32(f"{frame}\n{rows}".encode(errors="replace"), checksum)
    return f"{_ORIGIN_NOTE} {checksum:08x}\n"


def noted_origin(labels: Labels) -> str:
    """That line, if the labels have it."""
    found = re.search(rf"{_ORIGIN_NOTE} [0-9a-f]{{8}}", "\n".join(labels.comments))
    return f"{found[0]}\n" if found else ""


def labels_from_messages(frames: list[int], heard: list[tuple[int, Boxes, Boxes]]) -> Labels:
    """Labels from the stamp, targets and ignore regions of each truth message."""
    numbers = frame_numbers(frames, [stamp for stamp, *_ in heard], "the ground truth")
    labels = Labels()
    for number, (_, targets, ignored) in zip(numbers, heard, strict=True):
        if number:
            labels.targets[number] = targets
            labels.ignored[number] = ignored
    if heard and not labels.targets:
        raise InputError("no ground truth message has the stamp of a frame")
    labels.labelled = set(labels.targets)
    return labels


def _usual_sources(recording: Recording) -> Iterator[tuple[str, Callable[[], Labels]]]:
    """The name of each set of labels that is there, and what reads it."""
    for found in usual_label_sets(recording):
        yield str(found.files[0]), partial(found.read, recording)
    if isinstance(recording, Bag) and (topic := recording.sibling("ground_truth", DETECTIONS)):
        yield topic, partial(_read_topic, recording, topic)


def _reconcile(truth: Labels, name: str, read: Callable[[], Labels]) -> None:
    """Labels that come first must not hide the next in silence."""
    if not (note := noted_origin(truth)):
        log.warning("reading %s, not %s; --labels picks another", truth.files[0], name)
        return
    origin = read()
    if note != origin_note(origin):
        raise InputError(
            f"{name} or its pictures changed after {truth.files[0]} was started from it; "
            "name the labels that you want, or remove the others"
        )
    truth.horizons = origin.horizons
    truth.files += origin.files


def _within(truth: Labels, recording: Recording | None) -> Labels:
    last = truth.last_frame
    if recording and last > recording.count and last > (count := exact_count(recording)):
        raise InputError(f"{truth.files[0]} labels frame {last}, but {recording.path} has {count}")
    return truth


def _read_topic(bag: Bag, topic: str) -> Labels:
    frames = []
    heard = []
    for name, _, message in bag.messages(bag.topic, topic):
        if name == topic:
            heard.append((stamp_ns(message.header), *read_detections(message)))
        else:
            frames.append(stamp_ns(message.header))
    return labels_from_messages(frames, heard)
