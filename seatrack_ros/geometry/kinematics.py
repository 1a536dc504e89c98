"""Where a camera is on the vessel, for given joint angles."""

import xml.etree.ElementTree as ElementTree
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_text
from seatrack_ros.settings import Placement

OPTICAL_IN_BODY = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # REP 103


@dataclass(frozen=True)
class Joint:
    offset: Array
    rotation: Array
    name: str = ""  # empty if it is fixed
    axis: tuple[float, ...] = (0, 0, 1)


def turned(vector: Array) -> Array:
    """The rotation about that vector, by its length."""
    return cv2.Rodrigues(np.asarray(vector, float))[0]


def fixed_joint(place: Placement) -> Joint:
    angles = [place.roll_deg, place.pitch_deg, place.yaw_deg]
    rotation = Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
    return Joint(np.array([place.x_m, place.y_m, place.z_m]), rotation)


def pose(chain: list[Joint], angles: Mapping[str, float]) -> tuple[Array, Array]:
    """The position and rotation of the chain's end, in the frame of its start."""
    position, rotation = np.zeros(3), np.eye(3)
    for joint in chain:
        position, rotation = position + rotation @ joint.offset, rotation @ joint.rotation
        if joint.name:
            rotation = rotation @ turned(np.multiply(joint.axis, angles[joint.name]))
    return position, rotation


def upright_turns(up: Array) -> int:
    """The turns of `np.rot90` that bring `up`, a vector of the optical frame, to the top."""
    if np.hypot(up[0], up[1]) < 0.05:
        return 0
    return round(np.arctan2(up[0], -up[1]) / (np.pi / 2)) % 4


def urdf_chain(path: Path, base: str, tip: str) -> list[Joint]:
    try:
        root = ElementTree.fromstring(read_text(path).strip())
        joints = {_attribute(j, "child", "link"): j for j in root.findall("joint")}
        chain: list[Joint] = []
        link = tip
        while link != base:
            if (joint := joints.pop(link, None)) is None:
                raise InputError(
                    f"no joints lead from {base} to {tip} in {path} (expand xacro first)"
                )
            chain.insert(0, _urdf_joint(joint))
            link = _attribute(joint, "parent", "link")
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{path} is not a plain URDF: {error}") from error
    return chain


def _urdf_joint(joint: ElementTree.Element) -> Joint:
    offset, angles, axis = (
        np.array(_attribute(joint, tag, key, default).split(), float).reshape(3)
        for tag, key, default in (
            ("origin", "xyz", "0 0 0"),
            ("origin", "rpy", "0 0 0"),
            ("axis", "xyz", "1 0 0"),
        )
    )
    rotation = Rotation.from_euler("xyz", angles).as_matrix()
    if joint.get("type") == "fixed":
        return Joint(offset, rotation)
    if joint.get("type") not in ("revolute", "continuous") or not axis.any():
        raise ValueError(f"joint {joint.get('name')} must be fixed, or turn about an axis")
    return Joint(offset, rotation, joint.get("name", ""), tuple(axis / np.linalg.norm(axis)))


def _attribute(element: ElementTree.Element, tag: str, key: str, default: str = "") -> str:
    child = element.find(tag)
    return default if child is None else child.get(key, default)
