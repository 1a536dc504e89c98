"""From pixels to rays."""

from __future__ import annotations

from dataclasses import dataclass, field

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array

# By itself OpenCV stops after five steps, which leaves pixels of error in a wide lens's corners.
_UNTIL_EXACT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-4)
_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # One name from OpenCV 5 on.


@dataclass(frozen=True)
class Optics:
    size: tuple[int, int]
    matrix: Array  # for pixel-edge coordinates
    distortion: Array = field(default_factory=lambda: np.zeros(4))
    fisheye: bool = False
    rectification: Array = field(default_factory=lambda: np.eye(3))  # optical frame to picture's
    is_calibrated: bool = False  # by the camera's own word, and not only the rig file's
    focal_error: float = 0.0  # one sigma, as a share, where a zoom was only measured in the picture

    @classmethod
    def of_view(cls, size: tuple[int, int], fov_deg: float) -> Optics:
        """A perfect lens with that field of view across the picture's width."""
        width, height = size
        focal = width / 2 / np.tan(np.radians(fov_deg) / 2)
        return cls(size, np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]))

    @property
    def pixel(self) -> float:
        """The angle of one pixel."""
        return float(1 / self.matrix[1, 1])

    @property
    def projection(self) -> Array:
        """From a ray to its pixel, but for the distortion."""
        return self.matrix @ self.rectification

    def rays(self, pixels: Array) -> Array:
        """Unit vectors in the optical frame."""
        flat = np.array(pixels, float).reshape(-1, 1, 2)
        if not len(flat):
            return np.zeros((*pixels.shape[:-1], 3))
        if self.fisheye:
            plane = cv2.fisheye.undistortPoints(flat, self.matrix, self.distortion)
        else:
            plane = _undistort(
                flat, self.matrix, self.distortion, R=None, P=None, criteria=_UNTIL_EXACT
            )
        rays = np.column_stack([plane.reshape(-1, 2), np.ones(len(flat))]) @ self.rectification
        rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
        return rays.reshape(*pixels.shape[:-1], 3)
