"""Deciding which box belongs to which track."""

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, centres, iou
from seatrack_ros.tracking.track import Track, boxes_of

_GATE = 14.0  # squared Mahalanobis distance that holds 99.9% of true pairs


def pairing_costs(tracks: list[Track], found: Boxes) -> Array:
    """Twice the negative log likelihood of each pair; infinite outside the gate."""
    predicted, axes = boxes_of(tracks), [a for t in tracks for a in (t.filter.x, t.filter.y)]
    noise = np.array([axis.noise for axis in axes]).reshape(-1, 2)
    variance = noise + np.array([axis.variance for axis in axes]).reshape(-1, 2)
    offsets = centres(found.xywh)[None] - centres(predicted)[:, None]
    distance = (offsets**2 / variance[:, None]).sum(axis=2)
    resize = _resize(predicted, found.xywh)
    allowed = ((distance < _GATE) & (resize < 9)) | (iou(predicted, found.xywh) > 0.25)
    vagueness = np.log(variance / noise).sum(axis=1)[:, None]
    costs = np.minimum(distance, _GATE) + resize + vagueness - 2 * np.log(found.scores + 1e-3)
    return np.where(allowed, costs, np.inf)


def common_jolt(tracks: list[Track], found: Boxes, reach_px: float, margin: float) -> Array | None:
    """A shift that lands the tracks on the boxes better, by `margin` tracks, than no shift does."""
    predicted = boxes_of(tracks[:10])
    offsets = centres(found.xywh[:30])[None] - centres(predicted)[:, None]
    alike = np.exp(-_resize(predicted, found.xywh[:30]) / 2)
    trials = offsets[(np.linalg.norm(offsets, axis=2) < reach_px) & (alike > 0.3)]
    if not len(trials):
        return None
    trials = np.vstack([[0, 0], trials])
    tolerance = (3 + 0.2 * predicted[:, 2:])[:, None]
    misses = (((offsets[None] - trials[:, None, None]) / tolerance) ** 2).sum(axis=3)
    support = (np.exp(-misses / 2) * alike).max(axis=2).sum(axis=1)
    return trials[support.argmax()] if support.max() > support[0] + margin else None


def _resize(a: Array, b: Array) -> Array:
    return ((np.log((a[:, None, 2:] + 2) / (b[None, :, 2:] + 2)) / 0.3) ** 2).sum(axis=2)
