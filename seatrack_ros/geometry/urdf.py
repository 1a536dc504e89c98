"""Reading a camera's mounting from a URDF."""

import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_text
from seatrack_ros.geometry.kinematics import OPTICAL_IN_BODY, TO_OPTICAL, Joint, up_at_rest

_VERTICAL = np.cos(np.radians(45))  # An axis is up or down if it is nearer that than level.
_ROUNDED_ANGLES = 0.01  # URDFs write a right angle as 1.57.


def optical_chain(path: Path, base: str, link: str, axes: str) -> list[Joint]:
    """The joints from `base` to the optical frame of the camera at `link`."""
    return ending_optical(_chain(path, base, link), link, axes)


def ending_optical(chain: list[Joint], link: str, axes: str) -> list[Joint]:
    if axes == "auto":
        axes = _axes_of(link, chain)
    return chain if axes == "optical" else [*chain, TO_OPTICAL]


def _axes_of(link: str, chain: list[Joint]) -> str:
    """Many descriptions end at a link whose x looks forward, and have no optical frame."""
    _, y_up, z_up = up_at_rest(chain)
    is_named_as_body = link.lower().endswith("link")
    if chain and np.allclose(chain[-1].rotation, OPTICAL_IN_BODY, atol=_ROUNDED_ANGLES):
        return "optical"
    if "optical" in link.lower():
        if z_up < _VERTICAL:  # Else it is misnamed, or looks at the sky.
            return "optical"
    elif z_up > _VERTICAL or (z_up < -_VERTICAL and is_named_as_body):
        return "body"
    elif y_up < -_VERTICAL and not is_named_as_body:
        return "optical"
    raise InputError(
        f"cannot tell which way the link {link} looks; set the camera's link_axes to optical "
        "(along z) or body (along x)"
    )


def _chain(path: Path, base: str, tip: str) -> list[Joint]:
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
            chain.insert(0, _joint(joint))
            link = _attribute(joint, "parent", "link")
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{path} is not a plain URDF: {error}") from error
    return chain


def _joint(joint: ElementTree.Element) -> Joint:
    offset = _vector(joint, "origin", "xyz", "0 0 0")
    rotation = Rotation.from_euler("xyz", _vector(joint, "origin", "rpy", "0 0 0")).as_matrix()
    if joint.get("type") == "fixed":
        return Joint(offset, rotation)
    axis = _vector(joint, "axis", "xyz", "1 0 0")
    if joint.get("type") not in ("revolute", "continuous") or not axis.any():
        raise ValueError(f"joint {joint.get('name')} must be fixed, or turn about an axis")
    return Joint(offset, rotation, joint.get("name", ""), tuple(axis / np.linalg.norm(axis)))


def _vector(joint: ElementTree.Element, tag: str, key: str, default: str) -> Array:
    vector = np.array(_attribute(joint, tag, key, default).split(), float)
    if vector.shape != (3,) or not np.isfinite(vector).all():
        raise ValueError(f"the {tag} {key} of joint {joint.get('name')} must be three numbers")
    return vector


def _attribute(element: ElementTree.Element, tag: str, key: str, default: str = "") -> str:
    child = element.find(tag)
    return default if child is None else child.get(key, default)
