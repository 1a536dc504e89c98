"""Learning how far a camera points from where the rig file says."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.observations import Observation
from seatrack_ros.geometry.sea import direction, wrapped
from seatrack_ros.world.contacts import LIVE_S, SLACK, Contact, size_ratios

_AGREEMENT = np.radians(0.1)  # the scatter of true pairs' votes
_REFINED = 1.5  # in such scatters: the votes around the peak whose median is taken
_LEAST_VOTES = 25  # a second of one pair
_LEAST_SHARE = 0.4  # of all votes, that must agree
_KEPT_VOTES = 400
_VOTES_A_COUNT = 10  # A count costs more than a frame.
_PEAK_TRIED_EVERY = 8  # votes
_MOST_VOTERS = 10  # in one frame, which bounds its cost
_SAME_MOMENT_S = LIVE_S / 4
_SAME_SIZE = 0.35  # the log of the ratio


class Boresight:
    """Each pair of like targets, in this camera and the reference, votes for an offset.

    True pairs all vote alike, frame after frame; chance pairs scatter.
    """

    def __init__(self) -> None:
        self.offset = np.zeros(3)  # a rotation vector in the optical frame
        self.learned = False
        self.doubt = 0.0  # all of the offset while one pair gave it, which may be two targets
        self._votes: deque[Array] = deque(maxlen=_KEPT_VOTES)
        self._voters: deque[int] = deque(maxlen=_KEPT_VOTES)
        self._fresh = 0
        self._is_proven = False

    def learn(
        self,
        views: list[Observation],
        references: Iterable[tuple[Contact, Observation]],
        to_level: Array,
        limit: float,
    ) -> None:
        """`to_level` turns from the optical frame, as already corrected."""
        whole = [view for view in views if not view.cut_off][:_MOST_VOTERS]
        known = [(contact, other) for contact, other in references if not other.cut_off]
        for view in whole:
            for contact, other in known:
                if _are_alike(view, other, limit):
                    ray = direction(*view.angles) @ to_level
                    sight = _sight_from(view, contact, other) @ to_level
                    self._vote(self.offset + np.cross(ray, sight) * (1, 1, 0), other.track, limit)
        if self._fresh >= _VOTES_A_COUNT and len(self._votes) >= _LEAST_VOTES:
            self._count()

    def _vote(self, offset: Array, voter: int, limit: float) -> None:
        if np.linalg.norm(offset) <= limit:
            self._votes.append(offset)
            self._voters.append(voter)
            self._fresh += 1

    def _count(self) -> None:
        self._fresh = 0
        votes = np.array(self._votes)
        near = np.linalg.norm(votes[::_PEAK_TRIED_EVERY, None] - votes[None], axis=2) < _AGREEMENT
        best = votes[near[near.sum(axis=1).argmax()]]
        if len(best) < max(_LEAST_VOTES, _LEAST_SHARE * len(votes)):
            return
        around = np.linalg.norm(votes - best.mean(axis=0), axis=1) < _REFINED * _AGREEMENT
        offset = np.median(votes[around], axis=0)
        stays_proven = self._is_proven and np.linalg.norm(offset - self.offset) < _AGREEMENT
        self._is_proven = bool(stays_proven or len(set(np.array(self._voters)[around])) > 1)
        self.offset = offset
        self.learned = True
        self.doubt = 0.0 if self._is_proven else float(np.linalg.norm(offset))


def _are_alike(view: Observation, other: Observation, limit: float) -> bool:
    return bool(
        abs(view.time_s - other.time_s) < _SAME_MOMENT_S
        and abs(wrapped(view.angles[0] - other.angles[0])) < 2 * limit + SLACK
        and np.abs(size_ratios(view.size, other.size)).max() < _SAME_SIZE
    )


def _sight_from(view: Observation, contact: Contact, other: Observation) -> Array:
    """The way to the target of `other`, from the place and at the time of `view`."""
    sight = direction(*contact.angles_at(other, view.time_s))
    if other.range:
        sight = other.origin + sight * other.range.metres - view.origin
    return sight / np.linalg.norm(sight)
