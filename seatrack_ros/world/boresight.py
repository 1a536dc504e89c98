"""Learning how far a camera points from where the rig file says."""

from collections import deque

import numpy as np

from seatrack_ros.core.boxes import Array

_AGREEMENT = np.radians(0.1)
_LEAST_VOTES = 25


class Boresight:
    """Each pair of like targets in two cameras votes for an offset.

    True pairs all vote alike, frame after frame; chance pairs scatter.
    """

    def __init__(self) -> None:
        self.offset = np.zeros(3)  # a rotation vector in the optical frame
        self.learned = False
        self._votes: deque[Array] = deque(maxlen=400)
        self._fresh = 0

    def vote(self, ray: Array, reference_ray: Array, limit: float) -> None:
        """Both are in the optical frame as already corrected."""
        offset = self.offset + np.cross(ray, reference_ray) * (1, 1, 0)
        if np.linalg.norm(offset) > limit:
            return
        self._votes.append(offset)
        self._fresh += 1

    def count(self) -> None:
        if self._fresh < 10 or len(self._votes) < _LEAST_VOTES:
            return
        votes, self._fresh = np.array(self._votes), 0
        near = np.linalg.norm(votes[::8, None] - votes[None], axis=2) < _AGREEMENT
        best = votes[near[near.sum(axis=1).argmax()]]
        if len(best) >= max(_LEAST_VOTES, 0.4 * len(votes)):
            around = np.linalg.norm(votes - best.mean(axis=0), axis=1) < 1.5 * _AGREEMENT
            self.offset, self.learned = np.median(votes[around], axis=0), True
