"""What a Detector is told of the known targets, and what it finds."""

from dataclasses import dataclass, field

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.core.keypoints import Keypoints


@dataclass(frozen=True)
class Expected:
    """Where targets should be in the coming frame."""

    xywh: Array = field(default_factory=lambda: np.zeros((0, 4)))
    sure: Array = field(default_factory=lambda: np.zeros(0, bool))  # plain in the last frame
    # Those of them that are so new that they may be far from there
    newcomers: Array = field(default_factory=lambda: np.zeros((0, 4)))
    followed: bool = False  # The tracker has found them all by itself, and needs no boxes.


@dataclass(frozen=True)
class Detections:
    boxes: Boxes = field(default_factory=Boxes.of)  # by falling score, down to faint ones
    horizon: Horizon | None = None
    keypoints: Keypoints = field(default_factory=Keypoints)  # those that the scores rest on
    water: Array | None = None  # how likely it is, from 0 to 1, on a coarse grid over the frame
