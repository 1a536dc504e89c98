"""VOT ground truth: one line a frame, as x,y,w,h or a polygon's corners."""

from pathlib import Path

import numpy as np

from seatrack_ros.core.boxes import Boxes, enclosing
from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.tables import check_box, read_table


def read_vot(path: Path) -> Labels:
    rows = read_table(path).rows
    labels = Labels(labelled=set(range(1, len(rows) + 1)))
    for frame, (where, cells) in enumerate(rows, 1):
        if np.isnan(cells).any() or not any(cells):  # out of view
            continue
        if len(cells) < 4 or len(cells) % 2:
            raise InputError(f"{where}: expected x,y,w,h or corners but found {len(cells)} values")
        box = cells if len(cells) == 4 else enclosing(np.reshape(cells, (-1, 2))).tolist()
        check_box(where, box)
        labels.targets[frame] = Boxes.of(box, ids=1)
    return labels


def read_attributes(folder: Path) -> dict[str, set[int]]:
    """The frames flagged 1 in each NAME.label or NAME.tag file."""
    return {
        file.stem: {n for n, (_, cells) in enumerate(read_table(file).rows, 1) if cells[0]}
        for file in sorted([*folder.glob("*.label"), *folder.glob("*.tag")])
    }
