"""Deciding which contact each of a camera's tracks belongs to."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from seatrack_ros.core.assignment import assign
from seatrack_ros.core.boxes import NO_ID, Array
from seatrack_ros.core.ids import SHOWN_NUMBERS, shown_number
from seatrack_ros.geometry.observations import Observations
from seatrack_ros.geometry.sea import wrapped
from seatrack_ros.world.contacts import LIVE_S, SLACK, Contacts, size_ratios
from seatrack_ros.world.motion_filter import BEARING

MOST_CONTACTS = 2000  # six cameras with as many tracks as a tracker keeps
# Costs are squares, and under 1 where a view and a contact look like one target.
_JOINING_COST = 1
_RESUMING_COST = 4  # An unseen contact has had time to move.
_PARTING_COST = 9  # A pair holds until it is clearly wrong.
_TRADING_COST = 0.15  # Even where boats cross, a track more often than not stays on its own.
_APART_S = 1.0  # or until its boxes have not touched for this long
_ALIKE = 0.5  # the log of the ratio of two bands' sizes of one target, at most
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
        self.misalignment = np.zeros(len(rows))
        coasts = (time_s - known.time_s[rows, cameras] > LIVE_S) & contacts.is_settled[rows]
        coasts |= contacts.is_crossing[rows]
        if coasts.any():
            self._coast(contacts, rows, cameras, coasts, time_s)

    def costs(self, views: Observations, rows: Array, columns: Array) -> Array:
        """Of those views and those of these contacts, pair by pair."""
        offsets = wrapped(views.angles[rows] - self.angles[columns])
        ours, theirs = views.size[rows], self.size[columns]
        resize = size_ratios(ours, theirs) * ~(views.cut_off[rows] | self.cut_off[columns])[:, None]
        # Only boxes that look alike can be one target in cameras that point apart.
        slack = self.slack[columns] + self.misalignment[columns] * (abs(resize) < _ALIKE).all(
            axis=1
        )
        play = slack[:, None] + _BOX_PLAY * np.maximum(ours, theirs)
        return ((offsets / play) ** 2 + resize**2).sum(axis=1)

    def are_apart(self, views: Observations, rows: Array, columns: Array) -> Array:
        """Whether there is clear water between the boxes, pair by pair."""
        offsets = abs(wrapped(views.angles[rows] - self.angles[columns]))
        gaps = (offsets - (views.size[rows] + self.size[columns]) / 2).max(axis=1)
        return gaps > (self.slack + self.misalignment)[columns]

    def all_costs(self, views: Observations, rows: Array, limit: float) -> Array:
        """Of each of those views with each contact. Only near pairs are worked out."""
        apart = abs(np.subtract.outer(views.angles[rows, 0], wrapped(self.angles[:, 0]), dtype="f"))
        ours = _BOX_PLAY * views.size[rows, 0]
        theirs = self.slack + self.misalignment + _BOX_PLAY * self.size[:, 0]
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
        is_shared &= ~contacts.is_crossing

        def expected(rows: Array, times_s: Array) -> _Expected:
            latest = times_s[rows].argmax(axis=1)
            found = _Expected(contacts, rows, latest, views)
            found.misalignment = misalignments[latest]
            return found

        owners = self._owners(camera, views)
        held = np.full(len(views), _NONE)
        if len(crossing := np.flatnonzero(contacts.is_crossing)):
            held = self._hold_courses(
                camera, views, owners, expected(crossing, contacts.views.time_s)
            )
        chosen = np.full(len(views), _NONE)
        if len(shared := np.flatnonzero(is_shared)):
            partners = self._partners(camera, views, owners, shared, expected(shared, others_s))
            chosen = np.where(partners == _NONE, _NONE, shared[partners])
        stays = (chosen == _NONE) & (_columns(owners, shared) == _NONE)
        chosen[stays] = owners[stays]
        chosen = np.where(held == _NONE, chosen, held)
        for row in np.flatnonzero((owners != _NONE) & (chosen != owners)).tolist():
            self._leave(owners[row], camera, chosen[row], now_s)

        is_idle = ~is_shared & ~contacts.is_crossing & np.isfinite(contacts.seen_s)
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
        return Contacts.started(self._new_ids(len(views)), views, self._cameras)

    def _new_ids(self, count: int) -> Array:
        """Whose numbers, as the crew sees them, no living contact has."""
        taken = {0, *map(shown_number, self.contacts.identity.tolist())} if count else set()
        identities: list[int] = []
        while len(identities) < count:
            number = shown_number(self._next_id)
            if number not in taken or len(taken) >= SHOWN_NUMBERS:
                taken.add(number)
                identities.append(self._next_id)
            self._next_id += 1
        return np.array(identities, int)

    def _owners(self, camera: int, views: Observations) -> Array:
        """The contact that each view's track was in. Others' ids may be absent or repeat."""
        held = self.contacts.views.track[:, camera].tolist()
        tracks = views.track.tolist()
        rows = {track: row for row, track in enumerate(held) if track != NO_ID}
        before, now = Counter(held), Counter(tracks)
        return np.array([rows.get(t, _NONE) if before[t] == now[t] == 1 else _NONE for t in tracks])

    def _partners(
        self, camera: int, views: Observations, owners: Array, shared: Array, expected: _Expected
    ) -> Array:
        """For each view, which of the `shared` contacts it joins. Most stay where they were."""
        columns = _columns(owners, shared)
        owned = np.flatnonzero(columns != _NONE)
        is_settled = expected.costs(views, owned, columns[owned]) < _JOINING_COST
        settled, strained = owned[is_settled], owned[~is_settled]
        time_s = views.time_s[0]
        apart_s = self.contacts.apart_s[:, camera]
        apart = strained[expected.are_apart(views, strained, columns[strained])]
        since_s = np.minimum(apart_s[owners[apart]], time_s)
        apart_s[owners[owned]] = np.inf
        apart_s[owners[apart]] = since_s
        holding = np.setdiff1d(strained, apart[time_s - since_s >= _APART_S])

        partners = np.full(len(views), _NONE)
        partners[settled] = columns[settled]
        if len(rows := np.flatnonzero(partners == _NONE)):
            costs = expected.all_costs(views, rows, _PARTING_COST)
            costs[:, columns[settled]] = np.inf
            costs[np.searchsorted(rows, holding), columns[holding]] /= _PARTING_COST
            near = np.flatnonzero((costs < _JOINING_COST).any(axis=0))
            for row, column in assign(costs[:, near], _JOINING_COST):
                partners[rows[row]] = near[column]
        return partners

    def _hold_courses(
        self, camera: int, views: Observations, owners: Array, expected: _Expected
    ) -> Array:
        """The crossing contact that each view goes to. Their tracks no longer count as `owners`."""
        contacts = self.contacts
        crossing = np.flatnonzero(contacts.is_crossing)
        is_own = owners[:, None] == crossing
        owners[is_own.any(axis=1)] = _NONE
        tracks = contacts.views.track[:, camera]
        tracks[contacts.is_crossing & np.isin(tracks, views.track)] = NO_ID
        # A contact that has only just started may be one of them, come out from behind the other.
        free = np.flatnonzero((owners == _NONE) | ~contacts.is_settled[owners])
        costs = expected.all_costs(views, free, _RESUMING_COST) + _TRADING_COST * ~is_own[free]
        costs[owners[free] != _NONE] += _JOINING_COST
        held = np.full(len(views), _NONE)
        for row, column in assign(costs, _RESUMING_COST):
            held[free[row]] = crossing[column]
        return held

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
