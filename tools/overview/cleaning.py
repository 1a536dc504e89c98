"""Leaving out pictures that would teach wrongly or leak into the benchmark, and mending labels."""

from functools import cache

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, iou, share_inside
from seatrack_ros.detection.overview_layout import SKY, WATER
from seatrack_ros.training.overview.pictures import KIND_UNKNOWN
from tools.overview.describing import Described

_LIKE = 0.6  # cosine between the teacher's vectors, above which two pictures are compared closely
_NEAREST = 3
_SAME_POINTS = 14  # SIFT matches that agree on one warp
_BLANK_SHARE = 0.3
_SURE_BOAT, _POSSIBLE_BOAT = 0.9, 0.5  # the teacher's scores


def copies_of(kept_back: list[Described], others: list[Described]) -> set[int]:
    """Indices of the others that show the same photograph, even cropped, squashed or mirrored."""
    vectors = [np.float32([item.summary for item in items]) for items in (kept_back, others)]
    ours, theirs = (rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in vectors)

    @cache
    def points(index: int, mirrored: bool) -> tuple[Array, Array]:
        return _points(others[index].picture.image[:, :: -1 if mirrored else 1])

    copies = set()
    for item, likeness in zip(kept_back, ours @ theirs.T, strict=True):
        own = _points(item.picture.image)
        for index in np.argsort(-likeness)[:_NEAREST].tolist():
            if likeness[index] > _LIKE and any(
                _agree(own, points(index, m)) for m in (False, True)
            ):
                copies.add(index)
    return copies


def _points(image: Array) -> tuple[Array, Array]:
    scale = 256 / image.shape[1]
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    keypoints, descriptors = cv2.SIFT.create(300).detectAndCompute(small, None)
    return np.float32([keypoint.pt for keypoint in keypoints]), descriptors


def _agree(a: tuple[Array, Array], b: tuple[Array, Array]) -> bool:
    if min(len(a[0]), len(b[0])) < _SAME_POINTS:
        return False
    matches = cv2.BFMatcher(crossCheck=True).match(a[1], b[1])
    if len(matches) < _SAME_POINTS:
        return False
    first, second = np.array([(match.queryIdx, match.trainIdx) for match in matches]).T
    _, inliers = cv2.estimateAffine2D(
        a[0][first], b[0][second], ransacReprojThreshold=2, maxIters=300
    )
    return inliers is not None and inliers.sum() >= _SAME_POINTS


def is_drawing(item: Described) -> bool:
    """Much of it is pure white, or pure black and white, as clip art is."""
    levels = item.picture.image[::4, ::4].reshape(-1, 3)
    white, black = np.mean(levels.min(axis=1) > 252), np.mean(levels.max(axis=1) < 3)
    return white > _BLANK_SHARE or white + black > 2 * _BLANK_SHARE


def is_upside_down(item: Described) -> bool:
    wetness = item.picture.surfaces[..., WATER] - item.picture.surfaces[..., SKY]
    third = len(wetness) // 3
    return wetness[:third].mean() > wetness[-third:].mean() - 0.3


def ignore_unboxed_boats(item: Described) -> None:
    if item.boats is None:
        return
    picture, boats = item.picture, item.boats.xywh[item.boats.scores > _POSSIBLE_BOAT]
    # A box on a labelled vessel, or on a part of one, must still count as wrong.
    known = np.maximum(
        iou(boats, picture.targets) / 0.3, share_inside(boats, picture.targets) / 0.7
    )
    picture.ignored = np.vstack([picture.ignored, boats[known.max(axis=1, initial=0) < 1]])


def take_teachers_boats(item: Described) -> None:
    picture, sure = item.picture, item.boats.xywh[item.boats.scores > _SURE_BOAT]
    picture.targets, picture.kinds = sure, np.full(len(sure), KIND_UNKNOWN)
    ignore_unboxed_boats(item)
