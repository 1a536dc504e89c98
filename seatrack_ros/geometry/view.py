"""One camera at one moment: which way each pixel looks, and from how high."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.kinematics import picture_roll
from seatrack_ros.geometry.optics import Optics
from seatrack_ros.geometry.sea import angles_of, dip, wrapped
from seatrack_ros.geometry.state import CameraPose
from seatrack_ros.settings import VesselSettings

# The middles of a box's sides, in shares of its size: bottom, left, top and right. Each turn of
# `np.rot90` brings the next of them to the bottom.
_SIDES = np.array([[0.5, 1], [0, 0.5], [0.5, 0], [1, 0.5]])
FOOT, LEFT, TOP, RIGHT = range(4)


@dataclass(frozen=True)
class CameraView:
    vessel: VesselSettings
    optics: Optics
    pose: CameraPose
    time_s: float
    level: Array  # from the vessel's frame to the level one

    @cached_property
    def rotation(self) -> Array:
        """From the optical frame to the level one."""
        return self.level @ self.pose.rotation

    @cached_property
    def origin(self) -> Array:
        """The camera's position in the level frame."""
        return self.level @ self.pose.position

    @cached_property
    def roll(self) -> tuple[int, float]:
        """The quarter turns that stand its picture upright, and the angle that is left."""
        return picture_roll(self.rotation[2])

    @cached_property
    def height_m(self) -> float:
        return max(float(self.vessel.height_m + self.origin[2]), 0.0)

    @cached_property
    def height_error_m(self) -> float:
        return float(np.hypot(self.vessel.height_error * self.height_m, self.vessel.heave_m))

    @property
    def tilt_error(self) -> float:
        """One sigma of where level is taken to be."""
        has_imu = self.pose.attitude is not None
        return float(np.radians(self.vessel.imu.error_deg if has_imu else self.vessel.sway_deg))

    def below_horizon(self, rays: Array) -> Array:
        """Of rays in the optical frame, going by the pose alone."""
        return -angles_of(rays @ self.rotation.T)[..., 1] - dip(self.height_m)

    def sides(self, xywh: Array) -> Array:
        """The pixels at the FOOT, LEFT, TOP and RIGHT of each box, however the camera is rolled."""
        turns, _ = self.roll
        return xywh[:, None, :2] + np.roll(_SIDES, -turns, axis=0) * xywh[:, None, 2:]

    def field_of_view(self) -> tuple[float, float]:
        """The bearings of its left and right edges, from the bow."""
        bearings = self.edges[[LEFT, RIGHT], 0] - angles_of(self.level[:, 0])[0]
        left, right = wrapped(bearings).tolist()
        return left, right

    @cached_property
    def edges(self) -> Array:
        """The bearing and elevation of the picture's FOOT, LEFT, TOP and RIGHT."""
        pixels = self.sides(np.array([[0, 0, *self.optics.size]]))[0]
        return angles_of(self.optics.rays(pixels) @ self.rotation.T)
