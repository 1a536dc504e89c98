"""COCO annotations. Every category is a target; a crowd is an ignore region."""

import json
from pathlib import Path, PureWindowsPath
from typing import Any

from seatrack_ros.core.boxes import NO_ID, Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_text
from seatrack_ros.recordings.folders import ImageFolder
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.tables import check_box


def read_coco(path: Path, images: ImageFolder) -> Labels:
    try:
        return _parse(json.loads(read_text(path)), path, images)
    except KeyError as error:
        raise InputError(f"{path} is not COCO JSON: it lacks the key {error}") from error
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{path} is not COCO JSON: {error}") from error


def _parse(document: Any, path: Path, images: ImageFolder) -> Labels:
    numbers = {file.name.lower(): number for number, file in enumerate(images.files, 1)}
    labels, frames = Labels(), {}
    for image in document["images"]:
        # A Windows path splits on either kind of slash.
        name = PureWindowsPath(image["file_name"]).name
        if name.lower() not in numbers:
            raise InputError(f"{path} lists {name}, which is not in {images.path}")
        frames[str(image["id"])] = frame = numbers[name.lower()]
        if image.get("horizon"):
            left, right = map(float, image["horizon"])
            labels.horizons[frame] = left, right
    labels.labelled = set(frames.values())
    for index, annotation in enumerate(document["annotations"], 1):
        where = f"{path}, annotation {index}"
        if (image_id := str(annotation["image_id"])) not in frames:
            raise InputError(f"{where}: no image has the id {image_id}")
        x, y, width, height = map(float, annotation["bbox"])
        check_box(where, [x, y, width, height])
        box = Boxes.of([x, y, width, height], int(annotation.get("track_id", NO_ID)))
        kind = labels.ignored if int(annotation.get("iscrowd") or 0) else labels.targets
        kind[frames[image_id]] = Boxes.join([kind.get(frames[image_id], Boxes.of()), box])
    return labels
