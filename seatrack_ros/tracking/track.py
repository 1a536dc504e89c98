"""One target's state."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from seatrack_ros.bof.sift import Keypoints, ratio_matches
from seatrack_ros.core.boxes import NO_ID, Array
from seatrack_ros.following.follower import Follower
from seatrack_ros.tracking.kalman import BoxFilter

_REMEMBERED_KEYPOINTS = 40


@dataclass(eq=False)
class Track:
    filter: BoxFilter
    score: float
    identity: int = NO_ID  # given when it is confirmed
    evidence: float = 0.0  # 1 confirms it, and below 0 ends it
    hits: int = 1
    unseen_s: float = 0.0  # since the detector last saw it
    measured: bool = True  # in this frame, by the detector or by `bridge`
    bridge: Follower | None = None
    crossed: "Track | None" = None  # the track that it last overlapped
    words: float = 0.0  # evidence from its visual words
    looks: list[Keypoints] = field(default_factory=list)  # newest last
    shown: Keypoints | None = None  # its last look, relative to its centre
    since_look_s: float = np.inf
    trail: Array = field(default_factory=lambda: np.zeros((0, 2)))

    @property
    def confirmed(self) -> bool:
        return self.identity != NO_ID

    def remember(self, keypoints: Keypoints) -> None:
        if len(keypoints):
            self.looks = [*self.looks[-3:], keypoints[:_REMEMBERED_KEYPOINTS]]

    def likeness(self, keypoints: Keypoints) -> float:
        """The share of these keypoints that match a remembered look closely, from 0 to 1."""
        counts = [0]
        for look in self.looks:
            first, second = ratio_matches(keypoints.descriptors, look.descriptors, 0.7)
            gaps = np.linalg.norm(keypoints.descriptors[first] - look.descriptors[second], axis=1)
            counts.append(int((gaps < 150).sum()))
        return max(counts) / (len(keypoints) + 1)


def boxes_of(tracks: Iterable[Track]) -> Array:
    return np.array([track.filter.box for track in tracks]).reshape(-1, 4)
