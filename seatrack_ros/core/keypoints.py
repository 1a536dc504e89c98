"""SIFT keypoints as arrays."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from seatrack_ros.core.boxes import Array, contains


@dataclass(frozen=True, eq=False)
class Keypoints:
    points: Array = field(default_factory=lambda: np.zeros((0, 2)))  # pixel-edge coordinates
    sizes: Array = field(default_factory=lambda: np.zeros(0))  # diameters
    descriptors: Array = field(default_factory=lambda: np.zeros((0, 128), np.float32))
    is_target: Array = field(default_factory=lambda: np.zeros(0, bool))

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


def no_matches() -> Array:
    """A match is two points: from and to."""
    return np.zeros((0, 2, 2))
