"""Deciding which box belongs to which track."""

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, centres, iou
from seatrack_ros.tracking.track import SIZE_SLACK_PX, Track, boxes_of

_GATE = 14.0  # squared Mahalanobis distance that holds 99.9% of true pairs
_RESIZE_SIGMA = 0.3  # of a side's log ratio, from one frame to the next
_RESIZE_GATE = 9.0  # three sigma, squared
_PLAIN_IOU = 0.25  # A box on the predicted one is let in, however far the filter thinks it is.
_LEAST_SCORE = 1e-3  # keeps its log finite

_JOLT_TRACKS, _JOLT_BOXES = 10, 30  # The cost grows with the square of their product.
_JOLT_ALIKE = 0.3  # Only a box of about a track's size suggests a shift.
_JOLT_SLACK_PX, _JOLT_SLACK_SHARE = 3, 0.2  # how near a shifted track must land


def pairing_costs(tracks: list[Track], found: Boxes) -> Array:
    """Twice the negative log likelihood of each pair; infinite outside the gate."""
    predicted = boxes_of(tracks)
    axes = [axis for track in tracks for axis in (track.filter.x, track.filter.y)]
    noise = np.array([axis.noise for axis in axes]).reshape(-1, 2)
    variance = noise + np.array([axis.variance for axis in axes]).reshape(-1, 2)
    offsets = centres(found.xywh)[None] - centres(predicted)[:, None]
    distance = (offsets**2 / variance[:, None]).sum(axis=2)
    resize = _resize(predicted, found.xywh)
    in_gate = (distance < _GATE) & (resize < _RESIZE_GATE)
    allowed = in_gate | (iou(predicted, found.xywh) > _PLAIN_IOU)
    vagueness = np.log(variance / noise).sum(axis=1)[:, None]
    faintness = -2 * np.log(found.scores + _LEAST_SCORE)
    return np.where(allowed, np.minimum(distance, _GATE) + resize + vagueness + faintness, np.inf)


def common_jolt(tracks: list[Track], found: Boxes, reach_px: float, margin: float) -> Array | None:
    """A shift that lands the tracks on the boxes better, by `margin` tracks, than no shift does."""
    predicted, boxes = boxes_of(tracks[:_JOLT_TRACKS]), found.xywh[:_JOLT_BOXES]
    offsets = centres(boxes)[None] - centres(predicted)[:, None]
    alike = np.exp(-_resize(predicted, boxes) / 2)
    trials = offsets[(np.linalg.norm(offsets, axis=2) < reach_px) & (alike > _JOLT_ALIKE)]
    if not len(trials):
        return None
    trials = np.vstack([[0, 0], trials])
    tolerance = (_JOLT_SLACK_PX + _JOLT_SLACK_SHARE * predicted[:, 2:])[:, None]
    misses = (((offsets[None] - trials[:, None, None]) / tolerance) ** 2).sum(axis=3)
    support = (np.exp(-misses / 2) * alike).max(axis=2).sum(axis=1)
    return trials[support.argmax()] if support.max() > support[0] + margin else None


def _resize(a: Array, b: Array) -> Array:
    ratios = (a[:, None, 2:] + SIZE_SLACK_PX) / (b[None, :, 2:] + SIZE_SLACK_PX)
    return ((np.log(ratios) / _RESIZE_SIGMA) ** 2).sum(axis=2)
