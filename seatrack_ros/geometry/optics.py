"""From pixels to rays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.messages import calibration
from seatrack_ros.settings import CameraSettings


@dataclass(frozen=True)
class Optics:
    size: tuple[int, int]
    matrix: Array  # for pixel-edge coordinates
    distortion: Array
    fisheye: bool = False

    @classmethod
    def of(cls, name: str, camera: CameraSettings, info: Any = None) -> Optics:
        """From a calibrated CameraInfo, or else from the rig file's field of view."""
        width, height = (
            (info.width, info.height) if info and info.width else (camera.width, camera.height)
        )
        matrix, distortion = calibration(info) if info else (np.zeros((3, 3)), np.zeros(0))
        if (
            matrix[0, 0] > 0
            and matrix[1, 1] > 0
            and width
            and np.isfinite([*matrix.flat, *distortion]).all()
        ):
            matrix[:2, 2] += 0.5 - np.array([info.roi.x_offset, info.roi.y_offset])
            binning = np.maximum([info.binning_x, info.binning_y], 1)
            matrix[:2] /= binning[:, None]
            width, height = (
                np.array([info.roi.width or width, info.roi.height or height]) // binning
            )
            fisheye = info.distortion_model in ("equidistant", "fisheye")
            padded = np.concatenate([distortion, np.zeros(14)])[: 4 if fisheye else 14]
            return cls((int(width), int(height)), matrix, padded, fisheye)
        if not (camera.fov_deg and width and height):
            raise InputError(
                f"{name} has no calibration; give its fov_deg, width and height in the rig file"
            )
        focal = width / 2 / np.tan(np.radians(camera.fov_deg) / 2)
        matrix = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
        return cls((width, height), matrix, np.zeros(4))

    @property
    def pixel(self) -> float:
        """The angle of one pixel."""
        return float(1 / self.matrix[1, 1])

    def rays(self, pixels: Array) -> Array:
        """Unit vectors in the optical frame."""
        flat = np.array(pixels, float).reshape(-1, 1, 2)
        if not len(flat):
            return np.zeros((*pixels.shape[:-1], 3))
        if self.fisheye:
            plane = cv2.fisheye.undistortPoints(flat, self.matrix, self.distortion)
        else:
            aim = flat.copy()
            # OpenCV stops after five steps, which leaves pixels of error in a wide lens's corners.
            for _ in range(4 if self.distortion.any() else 0):
                plane = cv2.undistortPoints(aim, self.matrix, self.distortion)
                aim += flat - cv2.projectPoints(
                    _with_depth(plane), np.zeros(3), np.zeros(3), self.matrix, self.distortion
                )[0].reshape(flat.shape)
            plane = cv2.undistortPoints(aim, self.matrix, self.distortion)
        rays = _with_depth(plane).reshape(*pixels.shape[:-1], 3)
        return rays / np.linalg.norm(rays, axis=-1, keepdims=True)


def _with_depth(plane: Array) -> Array:
    points = plane.reshape(-1, 2)
    return np.column_stack([points, np.ones(len(points))])
