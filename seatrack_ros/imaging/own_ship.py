"""Finding own rails, bow and overlays: what stays fixed in the picture while the horizon moves.

A boat on a steady bearing rises and falls with the horizon, so it is never fixed. While the camera
stands still, nothing is learned.
"""

from dataclasses import replace

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, padded, window
from seatrack_ros.core.detections import Detections
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.imaging.motion import moved
from seatrack_ros.imaging.step import Step

# Pixels here are those of the small copy that is compared.
_WIDEST_PX = 480
_NEW_VIEW_PX = 1.0  # The horizon must have risen or fallen this far since the last view.
_LEAST_GAP_S = 0.15
_LEAST_VIEWS, _MOST_VIEWS = 5, 12  # With so few remembered, a camera that is moved is soon learned.
_LEAST_SWING_PX = 1.5  # one sigma of the horizon's row in those; an edge is about twice as wide
_STEADY = 0.7  # the share of a pixel's gradient energy that is in its mean
_MOST_CHANGE = 0.4  # the energy of this view's difference from that mean, over its own
_FIXED_SHARE = 0.55  # of a box's edges
_FIXED_HORIZON_SHARE = 0.35  # Past this the "horizon" is itself fixed, and proves nothing.
_FAR_SHARE = 0.03  # of the height; what floats this near the horizon is never own ship
_HORIZON_SLACK_PX = 2


class OwnShip:
    def __init__(self) -> None:
        self._mean: Array | None = None  # each pixel's gradient, down the picture and across
        self._energy: Array | None = None  # its mean square
        self._fixed: Array | None = None  # the mean where it is steady, or else 0
        self._rows: list[Array] = []  # of the horizon's ends, in each remembered view
        self._carried: Array | None = None  # the last view's ends, moved with the camera since
        self._since_s = 0.0

    def left_out(self, step: Step, detections: Detections) -> Detections:
        """Without the boxes on own ship."""
        halvings = step.pyramid.halvings_to(_WIDEST_PX)
        scale, horizon, boxes = 2**halvings, detections.horizon, detections.boxes
        if self._is_new_view(step, horizon, scale) and horizon:
            self._learn(step.pyramid[halvings], horizon.ends(step.grey.shape) / scale)
        if self._fixed is None or not len(boxes):
            return detections
        feet = boxes.xywh[:, :2] + boxes.xywh[:, 2:] * (0.5, 1)
        below = feet[:, 1] - horizon.row_at(feet[:, 0], step.grey.shape[1]) if horizon else np.inf
        own = np.broadcast_to(np.abs(below) > _FAR_SHARE * len(step.grey), len(boxes)).copy()
        for index in np.flatnonzero(own):
            box = padded(boxes.xywh[index] / scale, 2)
            own[index] = _fixed_share(step.pyramid[halvings], self._fixed, box) > _FIXED_SHARE
        return replace(detections, boxes=boxes[~own])

    def _is_new_view(self, step: Step, horizon: Horizon | None, scale: int) -> bool:
        """The fitted line and the camera's motion must both say so, as either can be wrong."""
        self._since_s += step.elapsed_s
        if self._carried is not None and step.motion is not None:
            self._carried = moved(step.motion, self._carried)
        if horizon is None or self._since_s < _LEAST_GAP_S:
            return False
        ends = horizon.ends(step.grey.shape)
        if self._carried is not None:
            rises = np.array([ends[:, 1], self._carried[:, 1]]) / scale - self._rows[-1]
            if not ((np.abs(rises).min(axis=0) > _NEW_VIEW_PX) & (rises.prod(axis=0) > 0)).any():
                return False
        self._carried = ends
        self._since_s = 0.0
        return True

    def _learn(self, small: Array, ends: Array) -> None:
        self._rows = [*self._rows[1 - _MOST_VIEWS :], ends[:, 1]]
        gradients = _gradients(small)
        if self._mean is None or self._energy is None:
            self._mean, self._energy = gradients.copy(), _energy(gradients)
        cv2.accumulateWeighted(gradients, self._mean, 1 / len(self._rows))
        cv2.accumulateWeighted(_energy(gradients), self._energy, 1 / len(self._rows))
        # A roll leaves the middle columns where they were, and the boats in them.
        lefts, rights = np.transpose(self._rows)
        swing = np.linspace(lefts, rights, small.shape[1]).std(axis=1)
        if len(self._rows) < _LEAST_VIEWS or not (swung := swing > _LEAST_SWING_PX).any():
            return
        fixed = self._mean * (swung & (_energy(self._mean) > _STEADY * self._energy))[..., None]
        line = np.zeros(small.shape, np.uint8)
        cv2.line(line, *map(tuple, ends.round().astype(int).tolist()), 1, 2 * _HORIZON_SLACK_PX + 1)
        on_line = swung & (line > 0)
        proves = _share(gradients[on_line], fixed[on_line]) < _FIXED_HORIZON_SHARE
        if self._fixed is not None:
            fixed[:, ~swung] = self._fixed[:, ~swung]
        self._fixed = fixed if proves else None


def _fixed_share(small: Array, fixed: Array, box: Array) -> float:
    """Of the edges now in the box. A boat behind a rail brings edges of its own."""
    rows, columns = window(box, small.shape)
    if min(small[rows, columns].shape) < 3 or not fixed[rows, columns].any():
        return 0.0
    return _share(_gradients(small[rows, columns])[1:-1, 1:-1], fixed[rows, columns][1:-1, 1:-1])


def _share(gradients: Array, fixed: Array) -> float:
    """By energy. Only the rise and fall of the horizon is known, so upright edges do not count."""
    agrees = _energy(gradients - fixed) < _MOST_CHANGE * _energy(gradients)
    energy = gradients[..., 0] ** 2
    return float((energy * agrees).sum() / (energy.sum() + 1e-6))


def _gradients(picture: Array) -> Array:
    return cv2.merge([cv2.Sobel(picture, cv2.CV_32F, *order) for order in ((0, 1), (1, 0))])


def _energy(vectors: Array) -> Array:
    return vectors[..., 0] ** 2 + vectors[..., 1] ** 2
