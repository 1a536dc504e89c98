"""A pinhole camera above a round sea. World axes: x ahead, y left, z up, in metres."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.kinematics import OPTICAL_IN_BODY
from seatrack_ros.geometry.sea import EARTH_RADIUS_M, dip, sea_range


@dataclass(frozen=True)
class Lens:
    width: int
    height: int
    fov_deg: float  # horizontal

    @property
    def focal(self) -> float:
        return float(self.width / 2 / np.tan(np.radians(self.fov_deg) / 2))

    @property
    def matrix(self) -> Array:
        """As in CameraInfo, where whole numbers are pixel centres."""
        cx, cy = (self.width - 1) / 2, (self.height - 1) / 2
        return np.array([[self.focal, 0, cx], [0, self.focal, cy], [0, 0, 1]])


@dataclass(frozen=True)
class View:
    lens: Lens
    height_m: float
    attitude: tuple[float, float, float]  # yaw to the left, pitch down and roll, in radians

    @classmethod
    def turned(cls, lens: Lens, height_m: float, rotation: Array) -> "View":
        yaw, pitch, roll = Rotation.from_matrix(rotation @ OPTICAL_IN_BODY.T).as_euler("ZYX")
        return cls(lens, height_m, (yaw, pitch, roll))

    @cached_property
    def rotation(self) -> Array:
        """From the optical frame to the world."""
        return Rotation.from_euler("ZYX", self.attitude).as_matrix() @ OPTICAL_IN_BODY

    def project(self, points: Array) -> tuple[Array, Array]:
        """Pixel-edge coordinates and depths of points whose z is their height above the sea."""
        relative = points.copy()
        relative[..., 2] -= self.height_m + (points[..., :2] ** 2).sum(-1) / (2 * EARTH_RADIUS_M)
        optical = relative @ self.rotation
        depth = optical[..., 2]
        pixels = self.lens.focal * optical[..., :2] / np.maximum(depth, 1e-3)[..., None]
        return pixels + (self.lens.width / 2, self.lens.height / 2), depth

    def angles(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Azimuth (to the right) and depression below the horizon, at pixel-edge coordinates."""
        rays = np.stack(
            [x - self.lens.width / 2, y - self.lens.height / 2, np.full_like(x, self.lens.focal)],
            -1,
        )
        ahead, left, up = np.moveaxis(rays @ self.rotation.T, -1, 0)
        yaw = self.attitude[0]
        azimuth = (np.arctan2(-left, ahead) + yaw + np.pi) % (2 * np.pi) - np.pi - yaw
        return azimuth, np.arctan2(-up, np.hypot(ahead, left)) - dip(self.height_m)

    def angle_maps(self) -> tuple[Array, Array]:
        """`angles` at every pixel, interpolated from a coarse grid."""
        step, width, height = 8, self.lens.width, self.lens.height
        grid = np.meshgrid(*((np.arange(-1, n // step + 2) + 0.5) * step for n in (width, height)))
        azimuth, depression = (
            cv2.resize(a.astype(np.float32), None, fx=step, fy=step)[step:, step:][:height, :width]
            for a in self.angles(*grid)
        )
        return azimuth, depression

    def horizon(self) -> tuple[float, float]:
        """The horizon's row at the left and right edges."""
        # A little way in from the edges, where the chord best fits the slightly bowed line.
        x, y = np.array([0.15, 0.85]) * self.lens.width, np.full(2, self.lens.height / 2)
        for _ in range(8):
            y = y - self.angles(x, y)[1] * self.lens.focal
        left, right = np.polyval(np.polyfit(x, y, 1), [0, self.lens.width])
        return float(left), float(right)

    def range_at(self, depression: float) -> float:
        """The range of the sea seen at that angle below the horizon."""
        return float(sea_range(self.height_m, min(depression, 1.5)))
