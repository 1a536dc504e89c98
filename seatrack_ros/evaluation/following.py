"""Scores for following one target: success and precision, and VOT's accuracy and robustness."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, centres, iou
from seatrack_ros.following.follower import Follower

# The OTB benchmark's curves, and the distance at which it ranks precision.
OVERLAPS = np.linspace(0, 1, 21)
DISTANCES_PX = np.arange(51)
PRECISION_PX = 20
# VOT's protocol.
_RESTART_AFTER_FRAMES = 5
_BURN_IN_FRAMES = 10  # A box that was just given would flatter the follower.
_RELIABILITY_FRAMES = 100


@dataclass(frozen=True)
class Following:
    mean_overlap: float  # a lost frame counts 0
    success: Array  # the share of frames above each of OVERLAPS
    precision: Array  # the share of frames within each of DISTANCES_PX


def following(frames: list[tuple[Boxes, Boxes]]) -> Following | None:
    """Defined where output and truth each have at most one box a frame."""
    pairs = [(found.xywh, truth.xywh) for found, truth in frames if len(truth)]
    if not pairs or any(len(found) > 1 or len(truth) > 1 for found, truth in pairs):
        return None
    overlaps = np.array([iou(found, truth).sum() for found, truth in pairs])
    distances = np.array(
        [np.linalg.norm(centres(f) - centres(t)) if len(f) else np.inf for f, t in pairs]
    )
    return Following(
        float(overlaps.mean()),
        (overlaps[:, None] > OVERLAPS).mean(axis=0),
        (distances[:, None] <= DISTANCES_PX).mean(axis=0),
    )


@dataclass
class Restarts:
    """VOT's protocol: zero overlap is a failure, and the follower starts again 5 frames later."""

    new_follower: Callable[[], Follower]
    frames: list[int] = field(default_factory=list)
    overlaps: dict[int, float] = field(default_factory=dict)  # less the frames after each start
    failures: list[int] = field(default_factory=list)
    _follower: Follower | None = None
    _started: int = 0

    def step(self, number: int, grey: Array, truth: Array | None) -> None:
        self.frames.append(number)
        if self._follower is None:
            if truth is not None and (
                not self.failures or number >= self.failures[-1] + _RESTART_AFTER_FRAMES
            ):
                self._follower = self.new_follower()
                self._started = number
                self._follower.start(grey, truth)
            return
        box = self._follower.update(grey).box
        if truth is None:
            return
        overlap = 0.0 if box is None else iou(box[None], truth[None]).item()
        if overlap == 0:
            self.failures.append(number)
            self._follower = None
        elif number >= self._started + _BURN_IN_FRAMES:
            self.overlaps[number] = overlap

    def accuracy_robustness(
        self, attributes: dict[str, set[int]]
    ) -> dict[str, tuple[float, float]]:
        """For all frames and each attribute's. Robustness is the chance of lasting 100 frames."""
        groups = {"all": set(self.frames), **attributes}
        if attributes:
            groups["empty"] = set(self.frames).difference(*attributes.values())
        figures = {}
        for name, numbers in groups.items():
            if overlaps := [value for number, value in self.overlaps.items() if number in numbers]:
                rate = len(numbers.intersection(self.failures)) / len(numbers)
                figures[name] = float(np.mean(overlaps)), float(np.exp(-_RELIABILITY_FRAMES * rate))
        return figures
