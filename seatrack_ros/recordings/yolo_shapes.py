"""What the numbers of YOLO rows mean. Only the whole set shows that.

A row holds a box, a box and keypoints, or an outline. A score, a track's id or both may follow.
"""

from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import NO_ID, Array, around, contains, enclosing, padded
from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.label_rows import LARGEST_SHARE
from seatrack_ros.recordings.tables import is_whole

EXPECTED = "expected a class, then centre x, y, w and h, or an outline, from 0 to 1"
_BOX = 4  # values
_VISIBILITIES = (0, 1, 2)  # a keypoint's third value
_KEYPOINT_MARGIN = 0.25  # of a box's size; a keypoint may lie a little outside it


@dataclass(frozen=True)
class Row:
    where: str
    values: Array  # after the class
    keypoint_values: int  # as the set's YAML file states; 0 if it does not


def shapes_of(rows: list[Row]) -> list[tuple[Array, int]]:
    """Each row's box, in shares of its picture, and its id."""
    long = [row for row in rows if len(row.values) > _BOX + 1 and not row.keypoint_values]
    keypoint_values = _flagged_keypoints(long)
    # A score and an id leave the count even, like one more corner. No corner is always at an edge.
    ends = np.array([row.values[-1] for row in long if len(row.values) % 2 == 0])
    short = all(len(row.values) == _BOX + 2 for row in long)
    scored_ids = bool(is_whole(ends).all() and (short or np.any(ends > LARGEST_SHARE)))
    outlines = []
    boxes = []
    tails = []
    for row in rows:
        values = row.values
        keypoints = row.keypoint_values or keypoint_values
        length = (
            _BOX + keypoints if keypoints else len(values) - (len(values) % 2 or 2 * scored_ids)
        )
        if len(values) <= _BOX + 1:
            length = _BOX
        shape = values[:_BOX] if keypoints else values[:length]
        if not 0 <= len(values) - length <= 2 or not np.all(np.abs(shape) <= LARGEST_SHARE):
            raise InputError(f"{row.where}: {EXPECTED}")
        if len(shape) == _BOX:
            boxes.append(around(shape[:2], shape[2:]))
        else:
            outlines.append(shape.reshape(-1, 2))
            boxes.append(enclosing(outlines[-1]))
        tails.append(values[-1] if len(values) > length else NO_ID)
    alike = len({len(outline) for outline in outlines}) == 1
    if alike and 2 * sum(map(_may_be_pose, outlines)) > len(outlines):
        raise InputError(
            f"{long[0].where}: the rows may be outlines, or boxes with keypoints; "
            "for keypoints, give `kpt_shape` in a data.yaml beside the labels' folder"
        )
    ids = np.array(tails) if is_whole(np.array(tails)).all() else np.full(len(rows), NO_ID)
    return list(zip(boxes, ids.astype(int).tolist(), strict=True))


def _flagged_keypoints(rows: list[Row]) -> int:
    """How many values follow the box, if they are x, y and a visibility for each keypoint."""
    counts = {(len(row.values) - _BOX) // 3 * 3 for row in rows}
    if len(counts) != 1 or not (count := counts.pop()):
        return 0
    flags = np.array([row.values[_BOX + 2 : _BOX + count : 3] for row in rows])
    exact = all(len(row.values) == _BOX + count for row in rows)
    return count if np.isin(flags, _VISIBILITIES).all() and (exact or flags.max() == 2) else 0


def _may_be_pose(points: Array) -> bool:
    """Whether the second point looks like a box's size, and not like one of the others."""
    centre, size, *rest = points
    others = np.array([centre, *(point for point in rest if point.any())])  # 0, 0 is unseen.
    box = padded(around(centre, size), _KEYPOINT_MARGIN * size)[None]
    spread = enclosing(others)
    reach = padded(spread, np.hypot(*spread[2:]))[None]
    only_it_is_outside = contains(box, others).all() and not contains(box, size[None]).item()
    return bool(only_it_is_outside or not contains(reach, size[None]).item())
