"""Lay the five sets with kinds out as COCO stills: python -m tools.overview.lay_out CLONES DATA

CLONES holds a clone of each of the three repositories, in a folder of the repository's name.
"""

import argparse
import io
import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from seatrack_ros.core.boxes import KINDS, Array, around, enclosing


@dataclass(frozen=True)
class Source:
    repository: str
    folders: str
    kinds: str  # of its classes in order; `-` leaves the picture out, and `vessel` is no kind


COMMITS = {
    "MCoE-boat-detection": "bb4ab3dfdecf4c550f528f37045911712dd6175f",
    "ship_dataset2": "179196e5b24f0aeed8f40edeb8e8a7d58c85b1dd",
    "YOLOv4-boat-detection": "6c016031cfb71c7e5bac54b8594df4a67065b0f0",
}
SOURCES = {
    "web_boats": Source(
        "MCoE-boat-detection", "data/boat-dataset", "ship ship ship paddle boat paddle - sail buoy"
    ),
    "ship_types": Source("ship_dataset2", "YOLOv5.v1i.yolov5pytorch", "ship " * 5),
    "ships_close": Source("ship_dataset2", "Ship2.v3i.yolov5pytorch", "vessel"),
    "small_craft": Source(
        "ship_dataset2",
        "typesofships.v6i.yolov5pytorch",
        "ship ship buoy ship ship paddle ship sail boat boat",
    ),
    "split_harbour": Source(
        "YOLOv4-boat-detection", "obj test", "boat ship ship boat sail boat boat boat boat"
    ),
}
_CATEGORIES = "vessel", *KINDS


def labelled_pictures(
    clones: Path, source: Source
) -> Iterator[tuple[bytes, list[tuple[str, Array]]]]:
    """One copy of each photograph, with its kinds and YOLO numbers. The order fixes the split."""
    commit, kinds, taken = COMMITS[source.repository], source.kinds.split(), set()

    def git(*arguments: str) -> bytes:
        return subprocess.check_output(["git", "-C", clones / source.repository, *arguments])

    files = set(
        git("ls-tree", "-rz", "--name-only", commit, *source.folders.split()).decode().split("\0")
    )
    # Copies that were meant for training have been turned and flipped, so the others come first.
    for file in sorted((f for f in files if f.endswith(".jpg")), key=lambda f: ("/train/" in f, f)):
        original = Path(file).name.partition(".rf.")[0]
        labels = file.replace("/images/", "/labels/").removesuffix("jpg") + "txt"
        if original in taken or labels not in files:
            continue
        rows = filter(None, map(bytes.split, git("show", f"{commit}:{labels}").splitlines()))
        targets = [(kinds[int(number)], np.array(rest, float)) for number, *rest in rows]
        if targets and all(kind != "-" for kind, _ in targets):
            taken.add(original)
            yield git("show", f"{commit}:{file}"), targets


def _box(numbers: Array, size: tuple[int, int]) -> list[float]:
    """From a centre and a size, or an outline, as shares of the picture."""
    if len(numbers) == 4:
        numbers = around(numbers[:2], numbers[2:]).reshape(2, 2).cumsum(axis=0)
    return enclosing(numbers.reshape(-1, 2).clip(0, 1) * size).round(1).tolist()


def lay_out(clones: Path, source: Source, folder: Path) -> None:
    (folder / "images").mkdir(parents=True)
    images, boxes = [], []
    for number, (jpeg, targets) in enumerate(labelled_pictures(clones, source), 1):
        images.append({"id": number, "file_name": f"{number:05d}.jpg"})
        (folder / "images" / images[-1]["file_name"]).write_bytes(jpeg)
        size = ImageOps.exif_transpose(Image.open(io.BytesIO(jpeg))).size
        for kind, numbers in targets:
            if min((box := _box(numbers, size))[2:]) >= 1:
                category = _CATEGORIES.index(kind) + 1
                boxes.append(
                    {"id": len(boxes) + 1, "image_id": number, "category_id": category, "bbox": box}
                )
    categories = [{"id": number, "name": name} for number, name in enumerate(_CATEGORIES, 1)]
    document = {"images": images, "annotations": boxes, "categories": categories}
    (folder / "annotations.json").write_text(json.dumps(document))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("data", type=Path)
    options = parser.parse_args()
    for name, source in SOURCES.items():
        lay_out(options.clones, source, options.data / "vis" / name)
