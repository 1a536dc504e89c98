"""Catching, from the boxes themselves, camera motion that was not measured."""

import numpy as np

from seatrack_ros.core.boxes import Array, centres
from seatrack_ros.tracking.association import resize_costs

_TRACKS, _BOXES = 10, 30  # The cost grows with the square of their product.
_ALIKE = 0.3  # Only a box of about a track's size suggests a shift.
_SLACK_PX, _SLACK_SHARE = 3, 0.2  # how near a shifted track must land
_REACH = 1 / 12  # of the frame's width
_MARGIN, _BLIND_MARGIN = 1.2, 0.5  # tracks: one alone cannot overrule a known motion


def common_jolt(predicted: Array, found: Array, width: int, knows_motion: bool) -> Array | None:
    """A shift that lands the tracks on the boxes clearly better than no shift does."""
    predicted, found = predicted[:_TRACKS], found[:_BOXES]
    offsets = centres(found)[None] - centres(predicted)[:, None]
    alike = np.exp(-resize_costs(predicted, found) / 2)
    trials = offsets[(np.linalg.norm(offsets, axis=2) < _REACH * width) & (alike > _ALIKE)]
    if not len(trials):
        return None
    trials = np.vstack([[0, 0], trials])
    tolerance = (_SLACK_PX + _SLACK_SHARE * predicted[:, 2:])[:, None]
    misses = (((offsets[None] - trials[:, None, None]) / tolerance) ** 2).sum(axis=3)
    support = (np.exp(-misses / 2) * alike).max(axis=2).sum(axis=1)
    margin = _MARGIN if knows_motion else _BLIND_MARGIN
    return trials[support.argmax()] if support.max() > support[0] + margin else None
