"""Deciding which contact each of a camera's tracks belongs to."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from seatrack_ros.core.assignment import assign
from seatrack_ros.core.boxes import NO_ID, Array
from seatrack_ros.geometry.observations import Observations
from seatrack_ros.geometry.sea import wrapped
from seatrack_ros.world.contacts import LIVE_S, SLACK, Contacts, size_ratios
from seatrack_ros.world.motion_filter import BEARING

MOST_CONTACTS = 2000  # six cameras with as many tracks as a tracker keeps
# Costs are squares, and under 1 where a view and a contact look like one target.
_JOINING_COST = 1
_RESUMING_COST = 4  # An unseen contact has had time to move.
_PARTING_COST = 9  # A pair holds until it is clearly wrong.
_BOX_PLAY = 0.6  # of a box's size: bands see different parts of a target
_UNRANGED_M = 500  # the range that parallax is allowed for, where there is none
_WIDEST_COAST = np.radians(5)  # Past this doubt, a coasting contact would take any newcomer.
_NONE = -1


class _Expected:
    """How some contacts should look to a camera, each going by one of its views."""

    def __init__(self, contacts: Contacts, rows: Array, cameras: Array, views: Observations):
        time_s = float(views.time_s[0])
        known = contacts.views
        self.angles = contacts.angles_at(rows, cameras, time_s)
        self.size = known.size[rows, cameras]
        self.cut_off = known.cut_off[rows, cameras]
        baseline_m = np.linalg.norm(known.origin[rows, cameras] - views.origin[0], axis=1)
        range_m = known.range_m[rows, cameras]
        self.slack = SLACK + baseline_m / np.where(range_m > 0, range_m, _UNRANGED_M)
        coasts = (time_s - known.time_s[rows, cameras] > LIVE_S) & contacts.is_settled[rows]
        if coasts.any():
            self._coast(contacts, rows, cameras, coasts, time_s)

    def costs(self, views: Observations, rows: Array, columns: Array) -> Array:
        """Of those views and those of these contacts, pair by pair."""
        offsets = wrapped(views.angles[rows] - self.angles[columns])
        ours, theirs = views.size[rows], self.size[columns]
        play = self.slack[columns, None] + _BOX_PLAY * np.maximum(ours, theirs)
        resize = size_ratios(ours, theirs) * ~(views.cut_off[rows] | self.cut_off[columns])[:, None]
        return ((offsets / play) ** 2 + resize**2).sum(axis=1)

    def all_costs(self, views: Observations, rows: Array, limit: float) -> Array:
        """Of each of those views with each contact. Only near pairs are worked out."""
        apart = abs(np.subtract.outer(views.angles[rows, 0], wrapped(self.angles[:, 0]), dtype="f"))
        ours, theirs = _BOX_PLAY * views.size[rows, 0], self.slack + _BOX_PLAY * self.size[:, 0]
        reach = np.add.outer(ours * limit**0.5, theirs * limit**0.5, dtype="f")
        near = np.nonzero((apart < reach) | (apart > np.float32(2 * np.pi) - reach))
        costs = np.full(apart.shape, np.inf)
        costs[near] = self.costs(views, rows[near[0]], near[1])
        return costs

    def _coast(
        self, contacts: Contacts, rows: Array, cameras: Array, coasts: Array, time_s: float
    ) -> None:
        filters = contacts.filters[rows[coasts]]
        filters.predict(time_s, is_steady=True)
        expected = contacts.coasted(rows[coasts], cameras[coasts], filters)
        self.angles[coasts], self.size[coasts] = expected
        doubt = np.sqrt(filters.covariance[:, BEARING, BEARING])
        self.slack[coasts] += np.minimum(doubt, _WIDEST_COAST)


class ContactList:
    def __init__(self, first_id: int, cameras: int, on_merge: Callable[[int, int], None]) -> None:
        """`on_merge` is told of an id that is given up, and of the one that goes on."""
        self._next_id = first_id
        self._cameras = cameras
        self._on_merge = on_merge
        self.contacts = self._started(Observations.none(0))

    def keep(self, chosen: Array) -> None:
        if not chosen.all():
            self.contacts = self.contacts[chosen]

    def join(
        self, camera: int, views: Observations, misalignments: Array, now_s: float, is_steady: bool
    ) -> None:
        """Pair views with what other cameras see; the rest keep, resume or start a contact.

        `misalignments`: how far each camera may still point from this one.
        """
        if not len(views):
            return
        contacts = self.contacts
        others_s = np.where(np.arange(self._cameras) == camera, -np.inf, contacts.views.time_s)
        is_shared = views.time_s[0] - others_s.max(axis=1) < LIVE_S

        def expected(rows: Array, times_s: Array) -> _Expected:
            latest = times_s[rows].argmax(axis=1)
            found = _Expected(contacts, rows, latest, views)
            found.slack += misalignments[latest]
            return found

        owners = self._owners(camera, views)
        chosen = np.full(len(views), _NONE)
        if len(shared := np.flatnonzero(is_shared)):
            partners = _partners(views, _columns(owners, shared), expected(shared, others_s))
            chosen = np.where(partners == _NONE, _NONE, shared[partners])
        stays = (chosen == _NONE) & (_columns(owners, shared) == _NONE)
        chosen[stays] = owners[stays]
        for row in np.flatnonzero((owners != _NONE) & (chosen != owners)).tolist():
            self._leave(owners[row], camera, chosen[row], now_s)

        is_idle = ~is_shared & np.isfinite(contacts.seen_s)
        is_idle[chosen[chosen != _NONE]] = False
        loose, idle = np.flatnonzero(chosen == _NONE), np.flatnonzero(is_idle)
        if len(loose) and len(idle):
            costs = expected(idle, contacts.views.time_s).all_costs(views, loose, _RESUMING_COST)
            for row, column in assign(costs, _RESUMING_COST):
                chosen[loose[row]] = idle[column]

        new = np.flatnonzero(chosen == _NONE)[: max(MOST_CONTACTS - len(contacts), 0)]
        if len(new):
            chosen[new] = len(contacts) + np.arange(len(new))
            self.contacts = contacts.joined(self._started(views[new]))
        if (placed := chosen != _NONE).any():
            self.contacts.add(chosen[placed], camera, views[placed], is_steady)
        self.keep(np.isfinite(self.contacts.seen_s))

    def _started(self, views: Observations) -> Contacts:
        identities = self._next_id + np.arange(len(views))
        self._next_id += len(views)
        return Contacts.started(identities, views, self._cameras)

    def _owners(self, camera: int, views: Observations) -> Array:
        """The contact that each view's track was in. Others' ids may be absent or repeat."""
        held = self.contacts.views.track[:, camera].tolist()
        tracks = views.track.tolist()
        rows = {track: row for row, track in enumerate(held) if track != NO_ID}
        before, now = Counter(held), Counter(tracks)
        return np.array([rows.get(t, _NONE) if before[t] == now[t] == 1 else _NONE for t in tracks])

    def _leave(self, row: int, camera: int, new_home: int, now_s: float) -> None:
        contacts = self.contacts
        contacts.views[[row], camera] = Observations.none(1)
        if new_home == _NONE or contacts.is_live(now_s)[row].any():
            return
        # The two were one target all along, and the older knows more of its motion.
        older, newer = sorted(contacts.identity[[row, new_home]].tolist())
        if contacts.identity[row] == older:
            views = contacts.views[[new_home]]
            contacts[[new_home]] = contacts[[row]]
            contacts.views[[new_home]] = views
        contacts.views[[row]] = Observations.none(1, self._cameras)
        self._on_merge(newer, older)


def _columns(rows: Array, among: Array) -> Array:
    """Where each row is in that sorted list."""
    columns = np.searchsorted(among, rows)
    return np.where(np.append(among, _NONE)[columns] == rows, columns, _NONE)


def _partners(views: Observations, owners: Array, expected: _Expected) -> Array:
    """For each view, the column of `expected` that it joins. Most simply stay where they were."""
    partners = np.full(len(views), _NONE)
    owned = np.flatnonzero(owners != _NONE)
    settled = owned[expected.costs(views, owned, owners[owned]) < _JOINING_COST]
    partners[settled] = owners[settled]
    if len(rows := np.flatnonzero(partners == _NONE)):
        costs = expected.all_costs(views, rows, _PARTING_COST)
        costs[:, owners[settled]] = np.inf
        strained = np.flatnonzero(owners[rows] != _NONE)
        costs[strained, owners[rows[strained]]] /= _PARTING_COST
        columns = np.flatnonzero((costs < _JOINING_COST).any(axis=0))
        for row, column in assign(costs[:, columns], _JOINING_COST):
            partners[rows[row]] = columns[column]
    return partners
