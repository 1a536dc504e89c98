"""What a Tracker holds after a frame, and what a Follower sees in one."""

from dataclasses import dataclass, field

from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.core.keypoints import Keypoints, no_matches


@dataclass(frozen=True)
class Tracks:
    """Only confirmed ones."""

    measured: Boxes = field(default_factory=Boxes.of)  # in this frame
    coasting: Boxes = field(default_factory=Boxes.of)
    keypoints: Keypoints = field(default_factory=Keypoints)
    matches: Array = field(default_factory=no_matches)
    trails: dict[int, Array] = field(default_factory=dict)  # past centres, by id


@dataclass(frozen=True)
class Sighting:
    box: Array | None  # None: not seen in this frame
    score: float
    keypoints: Keypoints = field(default_factory=Keypoints)
    matches: Array = field(default_factory=no_matches)

    def boxes(self, identity: int) -> Boxes:
        return Boxes.of(() if self.box is None else self.box, identity, self.score)
