"""COCO annotations. Every category is a target; a crowd is an ignore region."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from seatrack_ros.core.boxes import NO_ID, Array, enclosing
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_text
from seatrack_ros.recordings.label_rows import Annotation, turned
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.messages import numeric_id
from seatrack_ros.recordings.named_pictures import Entry, NamedPictures
from seatrack_ros.recordings.recording import Recording

_DETECTRON_XYWH = 1  # its `bbox_mode` for COCO's own form


def read_coco(files: list[Path], recording: Recording | None) -> Labels:
    pictures = NamedPictures(recording, files[0])
    return pictures.listed([entry for file in files for entry in _read(file)], files[0])


def _read(path: Path) -> list[Entry]:
    try:
        return _entries(json.loads(read_text(path)), path)
    except KeyError as error:
        raise InputError(f"{path} is not COCO JSON of boxes: it lacks the key {error}") from error
    except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} is not COCO JSON: {error}") from error


def _entries(document: Any, path: Path) -> list[Entry]:
    if not isinstance(document, dict):
        raise ValueError("it must be one object with `images` and `annotations`")
    if path.name.startswith("image_info"):  # Its `annotations` may be there, and empty.
        raise InputError(f"{path} only lists pictures, and does not label them")
    subset = re.sub(r"^(instances|person_keypoints|annotations)_", "", path.stem)
    names = {str(c["id"]): str(c.get("name") or "") for c in document.get("categories") or ()}
    entries: dict[str, Entry] = {}
    for image in document["images"]:
        size = int(float(image.get("width") or 0)), int(float(image.get("height") or 0))
        entry = Entry(path, str(image["file_name"]), subset, size)
        if image.get("horizon"):
            left, right = map(float, image["horizon"])
            entry.horizon = left, right
        if entries.setdefault(str(image["id"]), entry) is not entry:
            raise InputError(f"{path}: two images have the id {image['id']}")
    for index, annotation in enumerate(document["annotations"], 1):
        where = f"{path}, annotation {index}"
        if (image_id := str(annotation["image_id"])) not in entries:
            raise InputError(f"{where}: no image has the id {image_id}")
        values = annotation
        if isinstance(annotation.get("attributes"), dict):  # where CVAT keeps ids and rotation
            values = annotation["attributes"] | annotation
        entries[image_id].annotations.append(
            Annotation(
                where,
                turned(_box(where, annotation), float(values.get("rotation") or 0)),
                names.get(str(annotation.get("category_id")), ""),
                _identity(values.get("track_id")),
                any(int(annotation.get(key) or 0) for key in ("iscrowd", "ignore")),
            )
        )
    return list(entries.values())


def _identity(value: Any) -> int:
    if value is None or value == NO_ID:
        return NO_ID
    return numeric_id(str(value).removesuffix(".0"))


def _box(where: str, annotation: Any) -> Array:
    box = annotation.get("bbox")
    outlines = annotation.get("segmentation")
    if outlines and isinstance(outlines, list) and not any(box or ()):
        return enclosing(np.hstack(outlines).astype(float).reshape(-1, 2))
    if len(annotation["bbox"] or ()) != 4:
        raise InputError(f"{where}: bbox must be x, y, width and height, not {box}")
    if annotation.get("bbox_mode", _DETECTRON_XYWH) != _DETECTRON_XYWH:
        raise InputError(f"{where}: its bbox_mode is not x, y, width and height")
    return np.array(box, float).reshape(4)
