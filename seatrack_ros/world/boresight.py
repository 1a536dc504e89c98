"""Learning how far a camera points from where the rig file says."""

from collections import deque

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.observations import Observations
from seatrack_ros.geometry.sea import direction, wrapped
from seatrack_ros.world.contacts import LIVE_S, SLACK, Contacts, size_ratios

_AGREEMENT = np.radians(0.1)  # the scatter of true pairs' votes
_REFINED = 1.5  # in such scatters: the votes around the peak whose median is taken
_MODESTY = 0.3  # of its votes, that the largest offset forfeits: in a tie, the rig file is right
_LEAST_VOTES = 25  # a second of one pair
_LEAST_SHARE = 0.4  # of all votes, that must agree
_KEPT_VOTES = 400
_VOTES_A_COUNT = 10  # A count costs more than a frame.
_COUNT_EVERY_S = 0.3
_PEAK_TRIED_EVERY = 11  # votes; a prime over the number of voters, so that each is tried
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
        self._counted_s = -np.inf
        self._is_proven = False
        self._lone: tuple[int, Array] | None = None  # the one voter so far, and its first offset

    def learn(
        self, views: Observations, contacts: Contacts, reference: int, to_level: Array, limit: float
    ) -> None:
        """`to_level` turns from the optical frame, as already corrected."""
        if not len(views := views[np.flatnonzero(~views.cut_off)[:_MOST_VOTERS]]):
            return
        time_s = float(views.time_s[0])
        known = contacts.views[:, reference]
        rows = np.flatnonzero((abs(time_s - known.time_s) < _SAME_MOMENT_S) & ~known.cut_off)
        apart = wrapped(views.angles[:, :1] - known.angles[rows, 0])
        ours, theirs = np.nonzero(abs(apart) < 2 * limit + SLACK)
        rows = rows[theirs]
        are_alike = (abs(size_ratios(views.size[ours], known.size[rows])) < _SAME_SIZE).all(axis=1)
        ours, rows = ours[are_alike], rows[are_alike]
        if len(rows):
            sights = direction(*contacts.angles_at(rows, reference, time_s).T)
            parallax = (known.origin[rows] - views.origin[0]) / known.range_m[rows, None]
            sights = sights + np.nan_to_num(parallax)
            sights /= np.linalg.norm(sights, axis=1, keepdims=True)
            rays = direction(*views.angles[ours].T)
            offsets = self.offset + np.cross(rays @ to_level, sights @ to_level) * (1, 1, 0)
            self._vote(offsets, known.track[rows], limit)
        is_due = self._fresh >= _VOTES_A_COUNT and abs(time_s - self._counted_s) >= _COUNT_EVERY_S
        if is_due and len(self._votes) >= _LEAST_VOTES and limit:
            self._counted_s = time_s
            self._count(limit)

    def _vote(self, offsets: Array, voters: Array, limit: float) -> None:
        counted = np.linalg.norm(offsets, axis=1) <= limit
        self._votes.extend(offsets[counted])
        self._voters.extend(voters[counted].tolist())
        self._fresh += int(counted.sum())

    def _count(self, limit: float) -> None:
        self._fresh = 0
        votes = np.array(self._votes)
        near = np.linalg.norm(votes[::_PEAK_TRIED_EVERY, None] - votes[None], axis=2) < _AGREEMENT
        sizes = np.linalg.norm(votes[::_PEAK_TRIED_EVERY], axis=1)
        best = votes[near[(near.sum(axis=1) * (1 - _MODESTY * sizes / limit)).argmax()]]
        if len(best) < max(_LEAST_VOTES, _LEAST_SHARE * len(votes)):
            return
        around = np.linalg.norm(votes - best.mean(axis=0), axis=1) < _REFINED * _AGREEMENT
        offset = np.median(votes[around], axis=0)
        stays_proven = self._is_proven and np.linalg.norm(offset - self.offset) < _AGREEMENT
        voter, *others = set(np.array(self._voters)[around].tolist())
        is_proven = bool(stays_proven or others)
        if is_proven or self._is_proven:
            self._lone = None
        elif not self._lone or self._lone[0] != voter:
            self._lone = voter, offset
        elif np.linalg.norm(offset - self._lone[1]) > _AGREEMENT:
            return  # A mounting does not creep, so these are two targets on different courses.
        self._is_proven = is_proven
        self.offset = offset
        self.learned = True
        self.doubt = 0.0 if self._is_proven else float(np.linalg.norm(offset))
