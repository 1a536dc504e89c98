"""Deciding which contact each of a camera's tracks belongs to."""

import itertools
from collections import Counter
from collections.abc import Callable

import numpy as np

from seatrack_ros.core.assignment import assign
from seatrack_ros.core.boxes import NO_ID, Array
from seatrack_ros.geometry.observations import Observation
from seatrack_ros.geometry.sea import wrapped
from seatrack_ros.world.contacts import SLACK, Contact, size_ratios

# Costs are squares, and under 1 where a view and a contact look like one target.
_JOINING_COST = 1
_RESUMING_COST = 4  # An unseen contact has had time to move.
_PARTING_COST = 9  # A pair holds until it is clearly wrong.
_BOX_PLAY = 0.6  # of a box's size: bands see different parts of a target
_UNRANGED_M = 500  # the range that parallax is allowed for, where there is none

Misalignment = Callable[[str, str], float]  # how far two cameras may still point apart


class ContactList:
    def __init__(self, first_id: int, misalignment: Misalignment) -> None:
        self.contacts: list[Contact] = []
        self._ids = itertools.count(first_id)
        self._misalignment = misalignment

    def drop_unseen_since(self, time_s: float) -> None:
        self.contacts = [contact for contact in self.contacts if contact.seen_s >= time_s]

    def join(self, camera: str, views: list[Observation], time_s: float, now_s: float) -> None:
        """Pair views with what other cameras see; the rest keep, resume or start a contact."""
        owners = self._owners(camera, views)
        shared = [c for c in self.contacts if set(c.cameras(time_s)) - {camera}]
        columns = {contact: column for column, contact in enumerate(shared)}
        costs = self._costs(camera, views, shared, time_s, others_only=True)
        for row, owner in owners.items():
            if owner in columns:
                costs[row, columns[owner]] /= _PARTING_COST
        chosen = {row: shared[column] for row, column in assign(costs, _JOINING_COST)}
        for row, owner in owners.items():
            if row not in chosen and owner not in columns:
                chosen[row] = owner
            elif chosen.get(row) is not owner:
                self._leave(owner, camera, chosen.get(row), now_s)

        loose = [row for row in range(len(views)) if row not in chosen]
        taken = {*shared, *chosen.values()}
        idle = [contact for contact in self.contacts if contact not in taken]
        costs = self._costs(camera, [views[row] for row in loose], idle, time_s, others_only=False)
        chosen |= {loose[row]: idle[column] for row, column in assign(costs, _RESUMING_COST)}

        for row, view in enumerate(views):
            if row not in chosen:
                chosen[row] = Contact(next(self._ids))
                self.contacts.append(chosen[row])
            chosen[row].add(camera, view)

    def _owners(self, camera: str, views: list[Observation]) -> dict[int, Contact]:
        """The contact that each row's track was in. A third party's ids may be absent or repeat."""
        held = [(c.views[camera].track, c) for c in self.contacts if camera in c.views]
        by_track = dict(held)
        before = Counter(track for track, _ in held)
        now = Counter(view.track for view in views)
        return {
            row: by_track[view.track]
            for row, view in enumerate(views)
            if view.track != NO_ID and before[view.track] == now[view.track] == 1
        }

    def _leave(self, contact: Contact, camera: str, new_home: Contact | None, now_s: float) -> None:
        del contact.views[camera]
        if new_home and not contact.cameras(now_s):  # The two were one target all along.
            new_home.identity = min(new_home.identity, contact.identity)
            contact.views.clear()
        if not contact.views:
            self.contacts.remove(contact)

    def _costs(
        self,
        camera: str,
        views: list[Observation],
        contacts: list[Contact],
        time_s: float,
        others_only: bool,
    ) -> Array:
        if not views or not contacts:
            return np.zeros((len(views), len(contacts)))
        partners, angles, slacks = [], [], []
        for contact in contacts:
            names = [name for name in contact.views if not (others_only and name == camera)]
            name = max(names, key=lambda name: contact.views[name].time_s)
            partner = contact.views[name]
            partners.append(partner)
            angles.append(contact.angles_at(partner, time_s))
            slacks.append(SLACK + _parallax(views[0], partner) + self._misalignment(camera, name))
        offsets = wrapped(np.array([view.angles for view in views])[:, None] - angles)
        ours = np.array([view.size for view in views])[:, None]
        theirs = np.array([partner.size for partner in partners])
        play = np.array(slacks)[:, None] + _BOX_PLAY * np.maximum(ours, theirs)
        cut_off = np.array([v.cut_off for v in views])[:, None] | [p.cut_off for p in partners]
        resize = size_ratios(ours, theirs) * ~cut_off[..., None]
        return ((offsets / play) ** 2 + resize**2).sum(axis=2)


def _parallax(view: Observation, partner: Observation) -> float:
    range_m = partner.range.metres if partner.range else _UNRANGED_M
    return float(np.linalg.norm(view.origin - partner.origin) / range_m)
