"""Deciding which box belongs to which track."""

import numpy as np

from seatrack_ros.core.assignment import assign
from seatrack_ros.core.boxes import Array, centres, iou
from seatrack_ros.tracking.track import SIZE_SLACK_PX, Track, boxes_of

_GATE = 14.0  # squared Mahalanobis distance that holds 99.9% of true pairs
_RESIZE_SIGMA = 0.3  # of a side's log ratio, from one frame to the next
_RESIZE_GATE = 9.0  # three sigma, squared
_PLAIN_IOU = 0.25  # A box on the predicted one is let in, however far the filter thinks it is.
_APART_COST = 40  # above that of any pair in the gate
_STALE_S, _STALE_MARGIN = 0.5, -1.7  # A long-unseen track has a wide gate, with clutter in it.
# A box much weaker than a track's usual ones may be its wake, so it must lie right on the track.
WAKE_MARGIN, _WAKE_IOU = 3.0, 0.4

_FASTEST_PX_S, _LEAST_LEAP_PX = 1600, 70  # a near boat through a long lens, at 25 and at 9 Hz
_LEAP_RESIZE_GATE, _LEAP_FADING = 2.0, 1.5  # The far box must be of like size and margin.


def pair(tracks: list[Track], xywh: Array, margins: Array) -> list[tuple[Track, int]]:
    """Tracks with the index of their box. Confirmed ones choose first, and leaps come last."""
    costs = _costs(tracks, xywh, margins)
    free, pairs = np.ones(len(xywh), bool), []

    def choose(rows: list[int], costs: Array) -> None:
        for row, column in assign(np.where(free, costs, np.inf), _APART_COST):
            free[column] = False
            pairs.append((tracks[rows[row]], column))

    for confirmed in (True, False):
        rows = [k for k, track in enumerate(tracks) if track.confirmed == confirmed]
        choose(rows, costs[rows])
    paired = {track for track, _ in pairs}
    if rows := [k for k, track in enumerate(tracks) if track.may_leap and track not in paired]:
        choose(rows, _leap_costs([tracks[row] for row in rows], xywh, margins))
    return pairs


def resize_costs(a: Array, b: Array) -> Array:
    ratios = (a[:, None, 2:] + SIZE_SLACK_PX) / (b[None, :, 2:] + SIZE_SLACK_PX)
    return ((np.log(ratios) / _RESIZE_SIGMA) ** 2).sum(axis=2)


def _costs(tracks: list[Track], xywh: Array, margins: Array) -> Array:
    """Twice the negative log likelihood of each pair; infinite outside the gate."""
    predicted = boxes_of(tracks)
    axes = [axis for track in tracks for axis in (track.filter.x, track.filter.y)]
    noise = np.array([axis.noise for axis in axes]).reshape(-1, 2)
    variance = noise + np.array([axis.variance for axis in axes]).reshape(-1, 2)
    offsets = centres(xywh)[None] - centres(predicted)[:, None]
    distance = (offsets**2 / variance[:, None]).sum(axis=2)
    resize, overlap = resize_costs(predicted, xywh), iou(predicted, xywh)
    allowed = ((distance < _GATE) & (resize < _RESIZE_GATE)) | (overlap > _PLAIN_IOU)
    usual, unseen_s = np.reshape([(t.clues.usual_margin, t.unseen_s) for t in tracks], (-1, 2)).T
    allowed &= (unseen_s[:, None] <= _STALE_S) | (margins > _STALE_MARGIN)
    allowed &= (margins > usual[:, None] - WAKE_MARGIN) | (overlap > _WAKE_IOU)
    vagueness = np.log(variance / noise).sum(axis=1)[:, None]
    faintness = 2 * np.logaddexp(0, -margins)
    return np.where(allowed, np.minimum(distance, _GATE) + resize + vagueness + faintness, np.inf)


def _leap_costs(tracks: list[Track], xywh: Array, margins: Array) -> Array:
    """A track that has been seen once may have any plausible speed. Its next box will test that."""
    first = boxes_of(tracks)
    reach = np.maximum([_FASTEST_PX_S * track.unseen_s for track in tracks], _LEAST_LEAP_PX)
    leap = np.linalg.norm(centres(xywh)[None] - centres(first)[:, None], axis=2) / reach[:, None]
    resize = resize_costs(first, xywh)
    fading = np.array([track.clues.last.margin for track in tracks])[:, None] - margins
    is_alike = (resize < _LEAP_RESIZE_GATE) & (fading < _LEAP_FADING)
    return np.where((leap < 1) & is_alike, leap + resize, np.inf)
