"""How the picture moved between frames because the camera did, as a 3x3 matrix on pixels."""

from dataclasses import replace

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, padded, window
from seatrack_ros.core.detections import Detections
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.imaging.pyramid import Pyramid
from seatrack_ros.imaging.step import Step

# Pixels here are those of the small copy that is measured.
_WIDEST_PX = 480
_LEAST_POINTS = 8
_LEAST_AGREEING = 0.4  # the share of corners that one motion must explain
ZOOMS = 0.8, 1.25  # No lens zooms further in one frame.
_FLOW = {
    "winSize": (13, 13),
    "maxLevel": 3,
    "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03),
    "flags": cv2.OPTFLOW_USE_INITIAL_FLOW,
}
_FLOW_MARGIN_PX = 56  # Fewer rows would leave the flow no room for its coarsest level.
_SLACK_PX, _STRETCH = 0.6, 0.06  # A wide lens stretches the picture by this share of a pan.
_PAN_PX = 2  # a frame; a guess any smaller cannot have misled the flow
_STALE_FRAMES = 8  # Corners drift, and leave by the edge:
_PAN_PX_A_FRAME_OF_AGE = 3  # sooner in a pan.
_CORNERS = {"maxCorners": 40, "qualityLevel": 0.003, "minDistance": 10}  # Haze leaves faint ones.
_SKY_SHARE, _FAR_SEA_SHARE = 0.2, 0.04  # of the height, above and below the horizon
_TARGET_MARGIN_PX = 3


def moved(motion: Array, points: Array) -> Array:
    mapped = points @ motion[:, :2].T + motion[:, 2]
    return mapped[..., :2] / np.maximum(mapped[..., 2:], 1e-3)


class CameraMotion:
    """As the rig's sensors give it, or else as measured."""

    def __init__(self) -> None:
        self._meter: MotionMeter | None = None

    def added_to(self, step: Step, given: Array | None, may_measure: bool) -> Step:
        """`given` is in the image's own pixels."""
        if given is not None or not may_measure:
            self._meter = None  # Its corners would be those of an older frame.
            return replace(step, motion=step.turn.motion(given))
        self._meter = self._meter or MotionMeter()
        return replace(step, motion=self._meter.measure(step.pyramid))

    def renew(self, detections: Detections, min_score: float, allowed: Array | None) -> None:
        if self._meter:
            targets = detections.boxes.xywh[detections.boxes.scores > min_score]
            self._meter.renew(detections.horizon, targets, allowed)


class MotionMeter:
    """Follows corners on the sky, the coast and the far sea. Near waves move by themselves."""

    def __init__(self) -> None:
        self._small: Array | None = None
        self._points = np.zeros((0, 2), np.float32)
        self._shift = np.zeros(2, np.float32)
        self._scale = 1
        self._age = 0  # of the corners, in frames

    def measure(self, pyramid: Pyramid) -> Array | None:
        """The motion since the last frame; None if the picture does not show it."""
        halvings = pyramid.halvings_to(_WIDEST_PX)
        small = pyramid[halvings]
        points, self._points = self._points, self._points[:0]
        shift, self._shift = self._shift, np.zeros(2, np.float32)
        motion = self._follow(small, points, points + shift)  # A pan most often goes on.
        if motion is None and np.abs(shift).max() > _PAN_PX:
            motion = self._follow(small, points, points.copy())
        self._small = small
        self._scale = 2**halvings
        self._age += 1
        if motion is not None:
            motion[:2, 2] = self._scale * (motion[:2, 2] + 0.5 - motion[:2, :2].sum(axis=1) / 2)
        return motion

    def renew(self, horizon: Horizon | None, targets: Array, allowed: Array | None) -> None:
        """Choose fresh corners in the frame just measured, if the old ones are stale or few."""
        worn = self._age >= _STALE_FRAMES or len(self._points) < 2 * _LEAST_POINTS
        if self._small is not None and worn:
            self._points = _corners(self._small, self._scale, horizon, targets, allowed)
            self._age = 0

    def _follow(self, small: Array, before: Array, guess: Array) -> Array | None:
        if len(before) < _LEAST_POINTS or self._small is None:
            return None
        after, found = _flow(self._small, small, before, guess)
        kept = found.ravel() == 1
        if kept.sum() < _LEAST_POINTS:
            return None
        before, after = before[kept], after[kept]
        shift = np.sort(after - before, axis=0)[len(after) // 2]
        slack = _SLACK_PX + _STRETCH * float(np.hypot(*shift))
        fit, inliers = cv2.estimateAffinePartial2D(
            before, after, ransacReprojThreshold=slack, maxIters=200
        )
        if fit is None or inliers.sum() < max(_LEAST_POINTS, _LEAST_AGREEING * len(before)):
            return None
        self._points = after[inliers.ravel() == 1]
        self._shift = shift
        self._age += int(abs(shift[0]) / _PAN_PX_A_FRAME_OF_AGE)
        plausible = ZOOMS[0] < np.hypot(*fit[0, :2]) < ZOOMS[1]
        return np.vstack([fit, [0, 0, 1]]) if plausible else None


def _flow(last: Array, small: Array, before: Array, guess: Array) -> tuple[Array, Array]:
    """In the corners' rows alone, as most of the cost is in preparing the pictures."""
    rows = np.concatenate([before[:, 1], guess[:, 1]])
    top = min(max(int(rows.min()) - _FLOW_MARGIN_PX, 0), len(small) - 1)
    band = slice(top, max(int(rows.max()) + _FLOW_MARGIN_PX, top + 1))
    shift = np.array([0, top], np.float32)
    after, found, _ = cv2.calcOpticalFlowPyrLK(
        last[band], small[band], before - shift, guess - shift, **_FLOW
    )
    return after + shift, found


def _corners(
    small: Array, scale: int, horizon: Horizon | None, targets: Array, allowed: Array | None
) -> Array:
    rows, columns = small.shape
    usable = np.ones_like(small)
    top, bottom = 0, rows
    if horizon:
        line = np.linspace(horizon.left, horizon.right, columns) / scale
        lowest = line + _FAR_SEA_SHARE * rows
        top, bottom = np.clip([line.min() - _SKY_SHARE * rows, lowest.max()], 0, rows).astype(int)
        usable[top:bottom] = np.arange(top, bottom)[:, None] < lowest
    if allowed is not None:
        usable &= cv2.resize(allowed, (columns, rows), interpolation=cv2.INTER_NEAREST)
    for box in padded(targets / scale, _TARGET_MARGIN_PX):
        usable[window(box, small.shape)] = 0
    corners = None
    if bottom - top >= 4:
        corners = cv2.goodFeaturesToTrack(small[top:bottom], mask=usable[top:bottom], **_CORNERS)
    return np.reshape([] if corners is None else corners + (0, top), (-1, 2)).astype(np.float32)
