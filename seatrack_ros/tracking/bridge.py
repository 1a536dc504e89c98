"""Measuring, with a correlation filter, the tracks that the detector has just missed."""

from collections.abc import Callable

import numpy as np

from seatrack_ros.core.boxes import Array, iou
from seatrack_ros.following.follower import Follower
from seatrack_ros.tracking.track import Track, boxes_of

_MOST_A_FRAME = 2  # Each costs as much as several windows of the scout.
_LEAST_IOU, _DOUBT = 0.3, 1.5  # A filter drifts, so it must stay by the prediction.


class Bridge:
    def __init__(self, new_follower: Callable[[], Follower], longest_s: float) -> None:
        self.longest_s = longest_s
        self._new_follower = new_follower

    def carry(self, tracks: list[Track], last_grey: Array, grey: Array) -> None:
        missed = [t for t in tracks if t.last_box and 0 < t.unseen_s <= self.longest_s]
        for track in sorted(missed, key=lambda track: -track.probability)[:_MOST_A_FRAME]:
            if track.bridge is None:
                track.bridge = self._new_follower()
                track.bridge.start(last_grey, np.array(track.last_box))
            box = track.bridge.update(grey, track.filter.centre).box
            if box is not None and iou(box[None], boxes_of([track])).item() > _LEAST_IOU:
                track.filter.correct(box.tolist(), _DOUBT)
                track.measured = True
