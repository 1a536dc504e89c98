"""How the picture moved between frames because the camera did, as a 3x3 matrix on pixels."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, padded, window
from seatrack_ros.imaging.horizon import Horizon
from seatrack_ros.imaging.pyramid import Pyramid

_WIDEST = 480
_LEAST_POINTS = 8


def moved(motion: Array, points: Array) -> Array:
    mapped = points @ motion[:, :2].T + motion[:, 2]
    return mapped[..., :2] / np.maximum(mapped[..., 2:], 1e-3)


class MotionMeter:
    """Follows corners on the sky, the coast and the far sea. Near waves move by themselves."""

    def __init__(self) -> None:
        self._small: Array | None = None
        self._points = np.zeros((0, 2), np.float32)
        self._shift = np.zeros(2, np.float32)
        self._scale, self._age = 1, 0

    def measure(self, pyramid: Pyramid) -> Array | None:
        """The motion since the last frame; None if the picture does not show it."""
        halvings = max(0, int(np.ceil(np.log2(pyramid[0].shape[1] / _WIDEST))))
        small, points, shift = pyramid[halvings], self._points, self._shift
        self._points, self._shift = points[:0], np.zeros(2, np.float32)
        motion = self._follow(small, points, points + shift)  # A pan most often goes on.
        if motion is None and np.abs(shift).max() > 2:
            motion = self._follow(small, points, points.copy())
        self._small, self._scale, self._age = small, 2**halvings, self._age + 1
        if motion is not None:
            motion[:2, 2] = self._scale * (motion[:2, 2] + 0.5 - motion[:2, :2].sum(axis=1) / 2)
        return motion

    def renew(self, horizon: Horizon | None, targets: Array, allowed: Array | None) -> None:
        """Choose fresh corners in the frame just measured, if the old ones are stale or few."""
        if self._small is not None and (self._age >= 8 or len(self._points) < 2 * _LEAST_POINTS):
            self._points = _corners(self._small, self._scale, horizon, targets, allowed)
            self._age = 0

    def _follow(self, small: Array, before: Array, guess: Array) -> Array | None:
        if len(before) < _LEAST_POINTS:
            return None
        stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
        after, found, _ = cv2.calcOpticalFlowPyrLK(
            self._small,
            small,
            before,
            guess,
            winSize=(13, 13),
            maxLevel=3,
            criteria=stop,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        kept = found.ravel() == 1
        if kept.sum() < _LEAST_POINTS:
            return None
        before, after = before[kept], after[kept]
        shift = np.sort(after - before, axis=0)[len(after) // 2]
        # A wide lens stretches the picture as it pans.
        slack = 0.6 + 0.06 * float(np.hypot(*shift))
        fit, inliers = cv2.estimateAffinePartial2D(
            before, after, ransacReprojThreshold=slack, maxIters=200
        )
        if fit is None or inliers.sum() < max(_LEAST_POINTS, 0.4 * len(before)):
            return None
        self._points, self._shift = after[inliers.ravel() == 1], shift
        self._age += int(abs(shift[0]) / 3)
        return np.vstack([fit, [0, 0, 1]]) if 0.8 < np.hypot(*fit[0, :2]) < 1.25 else None


def _corners(
    small: Array, scale: int, horizon: Horizon | None, targets: Array, allowed: Array | None
) -> Array:
    rows, columns = small.shape
    usable, top, bottom = np.ones_like(small), 0, rows
    if horizon:
        line = np.linspace(horizon.left, horizon.right, columns) / scale
        top, bottom = np.clip([line.min() - 0.2 * rows, line.max() + 0.04 * rows], 0, rows).astype(
            int
        )
        usable[top:bottom] = np.arange(top, bottom)[:, None] < line + 0.04 * rows
    if allowed is not None:
        usable &= cv2.resize(allowed, (columns, rows), interpolation=cv2.INTER_NEAREST)
    for box in padded(targets / scale, 3):
        usable[window(box, small.shape)] = 0
    corners = None
    if bottom - top >= 4:
        corners = cv2.goodFeaturesToTrack(small[top:bottom], 40, 0.003, 10, mask=usable[top:bottom])
    return np.reshape([] if corners is None else corners + (0, top), (-1, 2)).astype(np.float32)
