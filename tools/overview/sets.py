"""The footage that the overview learns from, and the one fixed split."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from seatrack_ros.core.boxes import KINDS, Array
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.training.examples import load_examples
from seatrack_ros.training.overview.pictures import KIND_UNKNOWN, TrainingPicture, shrunk
from tools.footage import examples_of


@dataclass(frozen=True)
class Use:
    weight: float  # how often training draws from the set; variety earns it, not size
    longest_px: int  # pictures are kept no larger
    patches: int  # how finely the teacher describes a picture
    stretch: float = 1.0
    most: int = 1000  # frames of a clip


WITH_KINDS = {
    "vis/web_boats": Use(30, 864, 440),
    "vis/small_craft": Use(10, 544, 256),
    "vis/split_harbour": Use(14, 1152, 640),
    "vis/ship_types": Use(11, 416, 196, stretch=1.45),
    "vis/ships_close": Use(7, 416, 196, stretch=1.45),
}
WITH_BOXES = {
    "vis/ship_portraits": Use(2.5, 512, 196, stretch=1.45),
    "vis/mastr": Use(6, 256, 256, stretch=4 / 3, most=500),
    "vis/drone_buoys": Use(0.4, 1152, 640),
    "vis/zoom_to_ship": Use(0.4, 640, 440),
    "vis/rough_sea_spray": Use(1.2, 640, 440, most=40),
    "ir/ships_unlabelled": Use(2, 640, 440),
    "ir/surf_horizon": Use(1.2, 384, 256, most=80),
    "ir/sea_clutter": Use(0.2, 640, 256),
}
LAND = {
    "ir/raw16_road": Use(0.3, 640, 440),
    "paired/vtuav_bus/ir": Use(0.2, 640, 440, most=6),
    "paired/vtuav_bus/vis": Use(0.2, 640, 440, most=6),
}
UNLABELLED = {"vis/bank_boats": Use(0.6, 640, 640, most=12)}
USES = WITH_KINDS | WITH_BOXES | LAND | UNLABELLED
# Every fifth picture of these is for the benchmark, and serves nothing else.
SCORED = ("vis/web_boats", "vis/small_craft", "vis/split_harbour")


def part_of(name: str, index: int) -> str:
    """`test`, `calibration` or `training`, for a set's picture counted from 0."""
    if name in SCORED and index % 5 == 4:
        return "test"
    return "calibration" if name in SCORED and index % 20 == 2 else "training"


def pictures_of(data: Path, name: str) -> Iterator[TrainingPicture]:
    """All of a set, in order, at the size kept for training."""
    use = USES[name]
    if name in WITH_KINDS:
        for file, targets, kinds in stills_with_kinds(data / name):
            yield shrunk(cv2.imread(str(file)), targets, np.zeros((0, 4)), use.longest_px, kinds)
        return
    if name in WITH_BOXES:
        examples = examples_of(data, name, use.most)
    else:
        band = "ir" if "ir" in name.split("/") else "vis"
        examples = list(load_examples(open_source(data / name), Labels(), use.most, band).values())
    for example in examples:
        yield shrunk(example.image, example.targets, example.ignored, use.longest_px)


def stills_with_kinds(folder: Path) -> Iterator[tuple[Path, Array, Array]]:
    """Each picture's file, boxes and their indices into KINDS."""
    document = json.loads((folder / "annotations.json").read_text())
    kinds = {c["id"]: KINDS.index(c["name"]) for c in document["categories"] if c["name"] in KINDS}
    rows = defaultdict(list)
    for box in document["annotations"]:
        rows[box["image_id"]].append([*box["bbox"], kinds.get(box["category_id"], KIND_UNKNOWN)])
    for image in document["images"]:
        table = np.reshape(rows[image["id"]], (-1, 5))
        yield folder / "images" / image["file_name"], table[:, :4], table[:, 4].astype(int)
