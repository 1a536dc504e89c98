"""Where a camera is on the vessel, for given joint angles."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from seatrack_ros.core.boxes import Array
from seatrack_ros.settings import Placement

OPTICAL_IN_BODY = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # REP 103
_NEARLY_VERTICAL = np.sin(np.radians(3))  # A camera that looks straight down has no way up.


@dataclass(frozen=True)
class Joint:
    offset: Array
    rotation: Array
    name: str = ""  # empty if it is fixed
    axis: tuple[float, ...] = (0, 0, 1)


TO_OPTICAL = Joint(np.zeros(3), OPTICAL_IN_BODY)


def turned(vector: Array) -> Array:
    """The rotation about that vector, by its length."""
    return cv2.Rodrigues(np.asarray(vector, float))[0]


def fixed_joint(place: Placement) -> Joint:
    angles = [place.roll_deg, place.pitch_deg, place.yaw_deg]
    rotation = Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
    return Joint(np.array([place.x_m, place.y_m, place.z_m]), rotation)


def pose(chain: list[Joint], angles: Mapping[str, float]) -> tuple[Array, Array]:
    """The position and rotation of the chain's end, in the frame of its start."""
    position = np.zeros(3)
    rotation = np.eye(3)
    for joint in chain:
        position = position + rotation @ joint.offset
        rotation = rotation @ joint.rotation
        if joint.name:
            rotation = rotation @ turned(np.multiply(joint.axis, angles[joint.name]))
    return position, rotation


def up_at_rest(chain: list[Joint]) -> Array:
    """The vessel's up in the frame of the chain's end, with every joint at zero."""
    return pose(chain, {joint.name: 0.0 for joint in chain})[1][2]


def picture_roll(up: Array) -> tuple[int, float]:
    """The turns of `np.rot90` that bring `up`, in the optical frame, nearest the top; and the
    angle that is left."""
    if np.hypot(up[0], up[1]) < _NEARLY_VERTICAL:
        return 0, 0.0
    roll = float(np.arctan2(up[0], -up[1]))
    turns = round(roll / (np.pi / 2))
    return turns % 4, roll - turns * np.pi / 2
