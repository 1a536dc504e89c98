"""SIFT keypoints, and matching them by Lowe's ratio."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, contains, window
from seatrack_ros.settings import SiftSettings

MAX_KEYPOINTS = 20_000  # The strongest are kept.


@dataclass(frozen=True, eq=False)
class Keypoints:
    points: Array = field(default_factory=lambda: np.zeros((0, 2)))  # pixel-edge coordinates
    sizes: Array = field(default_factory=lambda: np.zeros(0))  # diameters
    descriptors: Array = field(default_factory=lambda: np.zeros((0, 128), np.float32))
    is_target: Array = field(default_factory=lambda: np.zeros(0, bool))

    @classmethod
    def from_opencv(cls, found: Sequence[Any], descriptors: Array | None) -> Keypoints:
        if descriptors is None or not len(found):
            return cls()
        # OpenCV's coordinates are pixel centres, a quarter pixel off through its doubled image.
        points = np.array([keypoint.pt for keypoint in found]) + 0.25
        sizes = np.array([keypoint.size for keypoint in found])
        return cls(points, sizes, descriptors, np.ones(len(found), bool))

    @classmethod
    def join(cls, parts: Iterable[Keypoints]) -> Keypoints:
        columns = zip(*(vars(part).values() for part in (cls(), *parts)), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, chosen: Any) -> Keypoints:
        return Keypoints(*(column[chosen] for column in vars(self).values()))

    def inside(self, box: Array) -> Keypoints:
        return self[contains(box[None], self.points)[0]]


def sift_detector(settings: SiftSettings) -> Any:
    # OpenCV divides its contrast threshold by the number of levels.
    contrast = settings.contrast * settings.levels
    return cv2.SIFT_create(MAX_KEYPOINTS, settings.levels, contrast, settings.edge)


def extract(detector: Any, grey: Array, box: Array | None = None) -> Keypoints:
    """The keypoints of the whole picture, or of one box in it."""
    rows, columns = (slice(0, None),) * 2 if box is None else window(box, grey.shape)
    if min(grey[rows, columns].shape) < 4:
        return Keypoints()
    keypoints = Keypoints.from_opencv(*detector.detectAndCompute(grey[rows, columns], None))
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
