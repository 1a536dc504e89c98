"""What one band makes of one frame."""

from dataclasses import dataclass, field

import numpy as np

from seatrack_ros.bof.sift import Keypoints
from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.imaging.horizon import Horizon


@dataclass(frozen=True)
class Result:
    grey: Array
    tracks: Boxes = field(default_factory=Boxes.of)  # confirmed, and measured in this frame
    predictions: Boxes = field(default_factory=Boxes.of)  # confirmed, and coasting
    horizon: Horizon | None = None
    keypoints: Keypoints = field(default_factory=Keypoints)
    matches: Array = field(default_factory=lambda: np.zeros((0, 2, 2)))  # from and to
    trails: dict[int, Array] = field(default_factory=dict)
    designated: int | None = None  # the id that the user chose to follow
