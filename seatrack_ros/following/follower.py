"""What all followers of one box have in common."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from seatrack_ros.bof.sift import Keypoints
from seatrack_ros.core.boxes import Array


@dataclass(frozen=True)
class Sighting:
    box: Array | None  # None: not seen in this frame
    score: float
    keypoints: Keypoints = field(default_factory=Keypoints)
    matches: Array = field(default_factory=lambda: np.zeros((0, 2, 2)))  # from and to


class Follower(Protocol):
    def start(self, grey: Array, box: Array) -> None: ...

    def update(self, grey: Array, expected: Array | None = None) -> Sighting:
        """`expected` is where the caller thinks the centre now is. A follower may ignore it."""
