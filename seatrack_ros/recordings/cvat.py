"""CVAT's own XML: shapes by picture, or tracks by frame."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from seatrack_ros.core.boxes import NO_ID, Array, around, enclosing
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_xml
from seatrack_ros.recordings.folders import ImageFolder
from seatrack_ros.recordings.label_rows import Annotation, collected, turned
from seatrack_ros.recordings.labels import MAX_FRAME, Labels
from seatrack_ros.recordings.messages import numeric_id
from seatrack_ros.recordings.named_pictures import Entry, NamedPictures, Size, check_stream_size
from seatrack_ros.recordings.numbering import numbers_in_names
from seatrack_ros.recordings.recording import Recording, log

Frames = dict[int, list[Annotation]]
_VIDEO_FRAME = re.compile(r"frame_(\d{1,7})(\.\w+)?")  # CVAT's name for it, counting from 0


def read_cvat(files: list[Path], recording: Recording | None) -> Labels:
    documents = [_Document(file) for file in files]
    first = documents[0]
    if isinstance(recording, ImageFolder) and not any(document.tracks for document in documents):
        entries = [entry for document in documents for entry in document.entries]
        if entries:
            return NamedPictures(recording, first.path).listed(entries, first.path)
    if len(documents) > 1:
        raise InputError(f"{files[0]} and {files[1]} both number their frames; name one of them")
    if recording:
        check_stream_size(first.path, first.size, recording)
    return replace(first.numbered(recording), files=files)


class _Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._where = str(path)
        self._unboxed: list[str] = []  # where a shape has no extent
        root = read_xml(path)
        if root.tag != "annotations" or not any(
            root.find(tag) is not None for tag in ("meta", "image", "track")
        ):
            raise InputError(f"{path} is neither CVAT's XML nor Pascal VOC")
        try:
            self._read_meta(root)
            self.entries = [e for image in root.iterfind("image") if (e := self._entry(image))]
            self._doubtful: set[int] = set()  # frames with such a shape
            self.tracks = [row for track in root.iterfind("track") for row in self._track(track)]
        except KeyError as error:
            raise InputError(f"{self._where} lacks the attribute {error}") from error
        except (ValueError, OverflowError) as error:
            raise InputError(f"{self._where}: {error}") from error
        if self._unboxed:
            if not (self.tracks or any(entry.annotations for entry in self.entries)):
                raise InputError(f"{path} has only points or lines, and no boxes")
            log.warning("%s: left out %d point(s) or line(s)", self._unboxed[0], len(self._unboxed))

    def numbered(self, recording: Recording | None) -> Labels:
        """The labels by the frame numbers of CVAT's task."""
        if self._several_tasks:
            raise InputError(f"{self.path} numbers the frames of several tasks; export them singly")
        rows = list(self.tracks)
        listed = []
        for entry in self.entries:
            if not (name := _VIDEO_FRAME.fullmatch(entry.name)):
                raise InputError(f"{self.path} names its pictures, so it needs them as the source")
            listed.append(int(name[1]))
            rows += [(listed[-1], row) for row in entry.annotations]
        boxed = {number for number, _ in rows}
        task = (
            listed
            or self._task
            or range(max(recording.count if recording else 0, max(boxed, default=-1) + 1))
        )
        if stray := boxed.difference(task):
            raise InputError(f"{self.path} labels frame {min(stray)}, which is not in its task")
        places = self._places(list(task), recording)
        unsure = self._doubtful - boxed
        frames: Frames = {frame: [] for number, frame in places.items() if number not in unsure}
        for number, row in rows:
            if number in places:
                frames[places[number]].append(row)
        return collected(frames)

    def _places(self, task: list[int], recording: Recording | None) -> dict[int, int]:
        """The source's frame for each of the task's."""
        if isinstance(recording, ImageFolder):
            files = recording.files
            named = numbers_in_names(recording)
            if _VIDEO_FRAME.fullmatch(files[0].name) and named and named.keys() <= set(task):
                return named
            if len(task) != recording.count and max(task) >= recording.count:
                raise InputError(
                    f"{self.path} labels {len(task)} frames, but {recording.path} has {len(files)}"
                )
            if files != sorted(files) and not self._of_video:
                raise InputError(
                    f"{self.path} counts frames, and CVAT may have put 10 before 2; "
                    "export it for images, or with its pictures"
                )
            if len(task) == recording.count:
                return {number: frame for frame, number in enumerate(task, 1)}
        return {number: number + 1 for number in task}

    def _read_meta(self, root: Element) -> None:
        tasks = root.findall("meta//task") or root.findall("meta/job")
        self._several_tasks = len(tasks) > 1
        self._of_video = root.findtext("meta//mode") == "interpolation"
        width, height = (root.findtext(f"meta//original_size/{s}") for s in ("width", "height"))
        self.size: Size = int(width or 0), int(height or 0)
        task = tasks[0] if tasks else root
        step = re.search(r"step\s*=\s*([1-9]\d*)", task.findtext("frame_filter") or "")
        self._step = int(step[1]) if step else 1
        start = _frame(task.findtext("start_frame") or "0")
        end = start + self._step * _frame(task.findtext("size") or "0")
        if stop := task.findtext("stop_frame"):
            end = _frame(stop) + 1
        self._task = range(start, min(end, MAX_FRAME), self._step)

    def _entry(self, image: Element) -> Entry | None:
        """None for a picture whose only shapes have no extent: it is not known to be empty."""
        name = image.attrib["name"]
        self._where = f"{self.path}, image {name}"
        size = int(image.get("width") or 0), int(image.get("height") or 0)
        entry = Entry(self.path, name, image.get("subset") or self.path.stem, size)
        shapes = [shape for shape in image if shape.tag != "tag"]
        for shape in shapes:
            if (box := self._box(shape)) is not None:
                identity = shape.get("track_id") or shape.findtext("attribute[@name='track_id']")
                entry.annotations.append(
                    Annotation(
                        self._where,
                        box,
                        shape.get("label", ""),
                        numeric_id(identity) if identity else NO_ID,
                    )
                )
        return entry if entry.annotations or not shapes else None

    def _track(self, track: Element) -> Iterator[tuple[int, Annotation]]:
        identity = numeric_id(track.get("id", ""))
        boxes: dict[int, Array | None] = {}
        for shape in track.iterfind("*[@frame]"):
            self._where = f"{self.path}, track {identity}, frame {shape.attrib['frame']}"
            number = _frame(shape.attrib["frame"])
            shown = shape.get("outside") != "1"
            boxes[number] = self._box(shape) if shown else None
            if shown and boxes[number] is None:
                self._doubtful.add(number)
        for number, end in pairwise([*sorted(boxes), max(boxes, default=0) + 1]):
            if (box := boxes[number]) is None:
                continue
            # CVAT writes every frame, but other tools write only the key frames.
            later = boxes.get(end)
            for between in range(number, end, self._step):
                moved = 0 if later is None else (later - box) * (between - number) / (end - number)
                where = f"{self.path}, track {identity}, frame {number}"
                yield between, Annotation(where, box + moved, track.get("label", ""), identity)

    def _box(self, shape: Element) -> Array | None:
        def numbers(*keys: str) -> Array:
            return np.array([shape.attrib[key] for key in keys], float)

        rotation_deg = float(shape.get("rotation") or 0)
        if shape.tag == "box":
            return turned(
                enclosing(numbers("xtl", "ytl", "xbr", "ybr").reshape(2, 2)), rotation_deg
            )
        if shape.tag == "ellipse":
            cosine, sine = np.cos(np.radians(rotation_deg)), np.sin(np.radians(rotation_deg))
            radii = numbers("rx", "ry")
            return around(numbers("cx", "cy"), 2 * np.hypot(radii * cosine, radii[::-1] * sine))
        if shape.tag == "mask":
            return numbers("left", "top", "width", "height")
        if shape.tag == "polygon":
            return enclosing(
                np.array(re.split("[,;]", shape.attrib["points"]), float).reshape(-1, 2)
            )
        if shape.tag == "cuboid":
            corners = [f"{a}{c}{f}" for f in "12" for c in ("tl", "bl", "tr", "br") for a in "xy"]
            return enclosing(numbers(*corners).reshape(-1, 2))
        self._unboxed.append(self._where)
        return None


def _frame(text: str) -> int:
    if not 0 <= (number := int(text)) < MAX_FRAME:
        raise ValueError(f"a frame must be from 0 to {MAX_FRAME}, not {number}")
    return number
