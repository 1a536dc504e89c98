"""The 2011 paper's four metrics and its detection rate."""

from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array, areas, centres, intersections

DETECTED_SHARE = 0.5  # the paper's bound on M3 and M4 for a true detection
_ROUNDING = 1e-9  # An exact half must pass.


@dataclass(frozen=True)
class FrameMetrics:
    m: tuple[float, ...] | None  # M1 to M4, averaged over the boxes; None with no box
    detected: bool


def frame_metrics(found: Array, truth: Array) -> FrameMetrics:
    """For a frame with a target. Each box meets the truth it overlaps most, else the nearest."""
    if not len(found):
        return FrameMetrics(None, False)
    shared = intersections(found, truth)
    overlaps = shared / (areas(found)[:, None] + areas(truth) - shared)
    offsets = centres(found)[:, None] - centres(truth)[None]
    nearest = np.linalg.norm(offsets, axis=2).argmin(axis=1)
    pairs = np.arange(len(found)), np.where(overlaps.any(axis=1), overlaps.argmax(axis=1), nearest)
    across, down = np.abs(offsets[pairs]).T
    missed = 1 - shared[pairs] / areas(truth)[pairs[1]]
    on_target = shared[pairs] / areas(found)
    means = np.mean([np.hypot(across, down), across + down, missed, on_target], axis=1)
    detected = np.minimum(1 - missed, on_target).max() >= DETECTED_SHARE - _ROUNDING
    return FrameMetrics(tuple(means.tolist()), bool(detected))


class PaperTotals:
    """Running figures over the frames that have a target."""

    def __init__(self) -> None:
        self._sums = np.zeros(4)
        self._frames = self._covered = self._detected = 0

    def add(self, metrics: FrameMetrics) -> None:
        self._frames += 1
        self._detected += metrics.detected
        if metrics.m:
            self._sums += metrics.m
            self._covered += 1

    def figures(self) -> dict[str, float | None]:
        means = {f"M{k}": share(total, self._covered) for k, total in enumerate(self._sums, 1)}
        return means | {
            "covered": share(self._covered, self._frames),
            "detection_rate": share(self._detected, self._frames),
        }


def share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
