"""YOLO labels: a text file an image, with rows of class and a box in shares of the image."""

from pathlib import Path

import numpy as np

from seatrack_ros.core.boxes import Boxes, around, enclosing
from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.folders import ImageFolder
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.tables import check_box, read_table


def read_yolo(folder: Path, images: ImageFolder) -> Labels:
    """As in YOLO itself, an image with no file has no target."""
    texts = {file.stem: file for file in folder.iterdir() if file.suffix.lower() == ".txt"}
    files = {n: texts[i.stem] for n, i in enumerate(images.files, 1) if i.stem in texts}
    if not files:
        raise InputError(f"no .txt file in {folder} is named after an image in {images.path}")
    labels = Labels()
    for frame, image in images.images("reading labels", files.__contains__):
        shares = [_box(where, cells) for where, cells in read_table(files[frame.number]).rows]
        size = np.tile(image.shape[1::-1], 2)
        labels.targets[frame.number] = Boxes.of(np.reshape(shares, (-1, 4)) * size)
    return labels


def _box(where: str, cells: list[float]) -> list[float]:
    values = np.array(cells[1:5] if len(cells) == 6 else cells[1:])  # A sixth value is a score.
    if len(values) < 4 or len(values) % 2 or not np.all(np.abs(values) <= 1.5):
        raise InputError(f"{where}: expected a class, then centre x, y, w and h from 0 to 1")
    box = around(values[:2], values[2:]) if len(values) == 4 else enclosing(values.reshape(-1, 2))
    check_box(where, box.tolist())
    return list(box)
