"""SIFT keypoints, and matching them by Lowe's ratio."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, window
from seatrack_ros.core.keypoints import Keypoints
from seatrack_ros.settings import SiftSettings

MAX_KEYPOINTS = 20_000  # The strongest are kept.
# OpenCV's coordinates are pixel centres, a quarter pixel off through its doubled image.
CENTRE_TO_EDGE_PX = 0.25


def keypoints_of(found: Sequence[Any], descriptors: Array | None) -> Keypoints:
    """From OpenCV's."""
    if descriptors is None or not len(found):
        return Keypoints()
    points = np.array([keypoint.pt for keypoint in found]) + CENTRE_TO_EDGE_PX
    sizes = np.array([keypoint.size for keypoint in found])
    return Keypoints(points, sizes, descriptors, np.ones(len(found), bool))


def sift_detector(settings: SiftSettings) -> Any:
    # OpenCV divides its contrast threshold by the number of levels.
    contrast = settings.contrast * settings.levels
    return cv2.SIFT_create(MAX_KEYPOINTS, settings.levels, contrast, settings.edge)


def extract(detector: Any, grey: Array, box: Array | None = None) -> Keypoints:
    """The keypoints of the whole picture, or of one box in it."""
    rows, columns = (slice(0, None),) * 2 if box is None else window(box, grey.shape)
    if min(grey[rows, columns].shape) < 4:
        return Keypoints()
    keypoints = keypoints_of(*detector.detectAndCompute(grey[rows, columns], None))
    keypoints.points[:] += columns.start, rows.start
    return keypoints


def squared_distances(a: Array, b: Array) -> Array:
    """Eq. 5, from each row of `a` to each row of `b`."""
    return np.maximum((a * a).sum(axis=1)[:, None] - 2 * a @ b.T + (b * b).sum(axis=1), 0)


def ratio_matches(before: Array, after: Array, ratio: float) -> tuple[Array, Array]:
    """The indices, in each set of descriptors, of pairs that pass Lowe's test."""
    pairs = []
    if len(before) and len(after) > 1:
        for best, second in cv2.BFMatcher(cv2.NORM_L2).knnMatch(before, after, 2):
            if best.distance < ratio * second.distance:
                pairs.append((best.queryIdx, best.trainIdx))
    first, second = np.array(pairs, int).reshape(-1, 2).T
    return first, second
