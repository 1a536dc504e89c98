"""Mountings and joints as tf publishes them."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from seatrack_ros.core.boxes import MAX_COORDINATE, Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.geometry.history import AttitudeHistory, unit_quaternion
from seatrack_ros.geometry.kinematics import Joint, pose

_MOST_FRAMES = 1000  # far more than any vessel has


@dataclass
class _Link:
    parent: str
    offset: Array  # the latest; a slide is too slow to matter
    fixed: Array | None = None  # its rotation, if it never turns
    turns: AttitudeHistory = field(default_factory=AttitudeHistory)


class TransformTree:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(
        self, parent: str, child: str, time_s: float | None, offset: Array, quaternion: Array
    ) -> None:
        """With no time, it is static."""
        parent, child = parent.lstrip("/"), child.lstrip("/")
        turn = unit_quaternion(quaternion)
        link = self._links.get(child)
        if turn is None or not np.linalg.norm(offset) < MAX_COORDINATE:
            return
        if link is None and len(self._links) >= _MOST_FRAMES:
            return
        if link is None or link.parent != parent:
            link = _Link(parent, offset)
        link.offset = offset
        link.fixed = Rotation.from_quat(turn).as_matrix() if time_s is None else None
        if time_s is not None:
            link.turns.add(time_s, turn)
        self._links[child] = link

    def chain(self, base: str, tip: str, time_s: float, may_hold: bool = True) -> list[Joint]:
        """From `base` to `tip`, which need not lie below it. Raises InputError if it is broken."""
        above_base, above_tip = self._ancestry(base), self._ancestry(tip)
        if (common := next((name for name in above_tip if name in above_base), None)) is None:
            raise InputError(f"no transforms lead from {base} to {tip} on /tf or /tf_static")
        to_base, to_tip = (
            [self._joint(name, time_s, may_hold) for name in names[: names.index(common)][::-1]]
            for names in (above_base, above_tip)
        )
        position, rotation = pose(to_base, {})
        return [Joint(-rotation.T @ position, rotation.T), *to_tip]

    def _ancestry(self, frame: str) -> list[str]:
        names = [frame.lstrip("/")]
        while (link := self._links.get(names[-1])) and link.parent not in names:
            names.append(link.parent)
        return names

    def _joint(self, child: str, time_s: float, may_hold: bool) -> Joint:
        link = self._links[child]
        if (fixed := link.fixed) is not None:
            return Joint(link.offset, fixed)
        if (turn := link.turns.at(time_s, may_hold)) is None:
            raise InputError(f"no transform from {link.parent} to {child} on /tf near the stamps")
        return Joint(link.offset, Rotation.from_quat(turn).as_matrix())
