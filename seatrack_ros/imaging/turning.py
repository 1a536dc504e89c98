"""Standing the picture of an upside-down or portrait camera upright, and back again."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.core.tracks import Tracks

_OPENCV = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


def quarter_turns(roll_deg: float) -> int:
    """How many, counter-clockwise, set the picture of a camera with that roll upright."""
    return round(-roll_deg / 90) % 4


@dataclass(frozen=True)
class Turn:
    quarters: int  # counter-clockwise, from 0 to 3
    shape: tuple[int, ...]  # of the picture before it

    @property
    def back(self) -> Turn:
        return Turn(-self.quarters % 4, self._shape_after)

    def image(self, image: Array) -> Array:
        return cv2.rotate(image, _OPENCV[self.quarters]) if self.quarters else image

    def motion(self, motion: Array | None) -> Array | None:
        if motion is None or not self.quarters:
            return motion
        return self._matrix @ motion @ self.back._matrix

    def points(self, points: Array) -> Array:
        return points @ self._matrix[:2, :2].T + self._matrix[:2, 2]

    def boxes(self, boxes: Boxes) -> Boxes:
        if not self.quarters:
            return boxes
        first = self.points(boxes.xywh[:, :2])
        second = self.points(boxes.xywh[:, :2] + boxes.xywh[:, 2:])
        return replace(boxes, xywh=np.hstack([np.minimum(first, second), np.abs(second - first)]))

    def horizon(self, horizon: Horizon | None) -> Horizon | None:
        if horizon is None or not self.quarters:
            return horizon
        sideways = horizon.sideways != bool(self.quarters % 2)
        ends = self.points(horizon.ends(self.shape))
        (_, first), (_, second) = sorted((ends[:, ::-1] if sideways else ends).tolist())
        return Horizon(first, second, horizon.confidence, sideways)

    def tracks(self, tracks: Tracks) -> Tracks:
        if not self.quarters:
            return tracks
        return Tracks(
            self.boxes(tracks.measured),
            self.boxes(tracks.coasting),
            replace(tracks.keypoints, points=self.points(tracks.keypoints.points)),
            self.points(tracks.matches),
            {identity: self.points(trail) for identity, trail in tracks.trails.items()},
        )

    @property
    def _shape_after(self) -> tuple[int, ...]:
        return self.shape[1::-1] if self.quarters % 2 else self.shape[:2]

    @property
    def _matrix(self) -> Array:
        rows, columns = self.shape[:2]
        affine = [
            [[1, 0, 0], [0, 1, 0]],
            [[0, 1, 0], [-1, 0, columns]],
            [[-1, 0, columns], [0, -1, rows]],
            [[0, -1, rows], [1, 0, 0]],
        ][self.quarters]
        return np.array([*affine, [0, 0, 1]], float)
