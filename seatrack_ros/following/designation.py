"""The one target that the user chose to follow."""

from dataclasses import dataclass, field

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, clipped
from seatrack_ros.following.follower import Follower, Sighting


@dataclass
class Designation:
    follower: Follower
    box: Array  # where it was last seen
    identity: int
    unseen_s: float = 0.0
    sighting: Sighting = field(default_factory=lambda: Sighting(None, 0.0))
    started: bool = False

    def start(self, grey: Array, box: Array) -> None:
        self.follower.start(grey, box)
        self.box, self.sighting, self.unseen_s, self.started = box, Sighting(box, 1.0), 0.0, True

    def update(self, grey: Array, elapsed_s: float) -> None:
        self.sighting = self.follower.update(grey)
        if self.sighting.box is None:
            self.unseen_s += elapsed_s
        else:
            self.box, self.unseen_s = self.sighting.box, 0.0

    def boxes(self, shape: tuple[int, ...], measured: bool) -> Boxes:
        box = clipped(self.box, shape)
        wanted = (self.sighting.box is not None) == measured and np.all(box[2:] >= 0.5)
        return Boxes.of(box if wanted else (), self.identity, self.sighting.score)
