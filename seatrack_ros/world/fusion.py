"""Joining the tracks of any number of cameras into contacts."""

import itertools
from dataclasses import replace

import numpy as np

from seatrack_ros.core.assignment import assign
from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.geometry.kinematics import turned
from seatrack_ros.geometry.observations import Observation, observe
from seatrack_ros.geometry.sea import angles_of, direction, wrapped
from seatrack_ros.geometry.state import RigState, levelling
from seatrack_ros.settings import FusionSettings
from seatrack_ros.world.boresight import Boresight
from seatrack_ros.world.contacts import LIVE_S, Contact
from seatrack_ros.world.snapshot import Situation, bow_bearing, report
from seatrack_ros.world.timekeeping import Timekeeper

_SLACK = np.radians(0.12)


class Fusion:
    def __init__(self, state: RigState, settings: FusionSettings, first_id: int = 1) -> None:
        self.state, self.settings = state, settings
        self.boresights = {name: Boresight() for name in state.rig.cameras}
        self._reference = next(iter(state.rig.cameras))
        self._time = Timekeeper(list(state.rig.cameras))
        self._ids = itertools.count(first_id)
        self._contacts: list[Contact] = []
        self._fields: dict[str, tuple[float, float]] = {}
        self._faults: dict[str, str] = {}
        self._now_s, self._level, self._has_heading = 0.0, np.eye(3), False

    def update(
        self,
        camera: str,
        stamp_s: float,
        arrival_s: float,
        boxes: Boxes,
        horizon: Horizon | None = None,
    ) -> None:
        """Take one camera's tracks. `arrival_s` is on any steady clock."""
        time_s = self._time.time_of(camera, stamp_s, arrival_s)
        attitude = self.state.attitude(time_s)
        has_heading = attitude is not None and self.state.rig.vessel.imu.heading
        if time_s < self._now_s - 1.5:
            self._contacts, self._now_s = [], time_s
        level = levelling(attitude, has_heading)
        if has_heading != self._has_heading:  # Bearings go from true to relative, or back.
            for contact in self._contacts:
                contact.turn(bow_bearing(level) - bow_bearing(self._level))
            self._level = level
        if time_s >= self._now_s:
            self._now_s, self._level = time_s, level
        self._has_heading = has_heading
        self._contacts = [c for c in self._contacts if time_s - c.seen_s <= self.settings.keep_s]
        try:
            optics, pose = self.state.optics(camera), self.state.camera_pose(camera, time_s)
        except InputError as error:
            self._faults[camera] = str(error)
            return
        lacks_imu = self.state.rig.vessel.imu.topic and attitude is None
        self._faults[camera] = (
            f"no orientation on {self.state.rig.vessel.imu.topic} near the stamps"
            if lacks_imu
            else ""
        )
        pose = replace(pose, rotation=pose.rotation @ turned(self.boresights[camera].offset))
        views = observe(self.state.rig, optics, pose, time_s, boxes, horizon)
        edges = optics.rays(np.array([[0, 0.5], [1, 0.5]]) * optics.size) @ pose.rotation.T
        self._fields[camera] = tuple(angles_of(edges @ levelling(attitude, False).T)[:, 0])
        if camera != self._reference:
            self._learn_boresight(camera, views, levelling(attitude, has_heading) @ pose.rotation)
        self._join(camera, views, time_s)

    def situation(self, arrival_s: float) -> Situation:
        if not (alive := self._time.alive(arrival_s)):
            self._contacts = []
        bow = bow_bearing(self._level)
        bow_up, steady = turned(np.array([0, 0, bow])), self.settings.steady_deg_s
        return Situation(
            self._now_s,
            float(np.degrees(bow) % 360) if self._has_heading else None,
            [
                report(c, self._now_s, self._level, bow_up, steady if self._has_heading else None)
                for c in self._contacts
            ],
            {name: edges for name, edges in self._fields.items() if name in alive},
        )

    def problems(self, arrival_s: float) -> list[str]:
        return self._time.problems(arrival_s) + sorted(set(filter(None, self._faults.values())))

    def _join(self, camera: str, views: list[Observation], time_s: float) -> None:
        """Pair views with what other cameras see; the rest keep, resume or start a contact."""
        owners = {c.views[camera].track: c for c in self._contacts if camera in c.views}
        shared = [c for c in self._contacts if set(c.cameras(time_s)) - {camera}]
        costs = self._costs(camera, views, shared, time_s, others_only=True)
        for row, view in enumerate(views):
            if (owner := owners.get(view.track)) in shared:
                costs[row, shared.index(owner)] /= 9  # A pair holds until it is clearly wrong.
        chosen = {row: shared[column] for row, column in assign(costs, 1)}
        for row, view in enumerate(views):
            owner = owners.get(view.track)
            if owner and row not in chosen and owner not in shared:
                chosen[row] = owner
            elif owner and chosen.get(row) is not owner:
                self._leave(owner, camera, chosen.get(row))
        loose = [row for row in range(len(views)) if row not in chosen]
        idle = [c for c in self._contacts if c not in shared and c not in chosen.values()]
        costs = self._costs(camera, [views[row] for row in loose], idle, time_s, others_only=False)
        chosen |= {loose[row]: idle[column] for row, column in assign(costs, 4)}
        for row, view in enumerate(views):
            if row not in chosen:
                chosen[row] = Contact(next(self._ids))
                self._contacts.append(chosen[row])
            chosen[row].add(camera, view)

    def _leave(self, contact: Contact, camera: str, new_home: Contact | None) -> None:
        del contact.views[camera]
        if new_home and not contact.cameras(self._now_s):  # The two were one target all along.
            new_home.identity = min(new_home.identity, contact.identity)
            contact.views.clear()
        if not contact.views:
            self._contacts.remove(contact)

    def _costs(
        self,
        camera: str,
        views: list[Observation],
        contacts: list[Contact],
        time_s: float,
        others_only: bool,
    ) -> Array:
        """Under 1 where a view and a contact look like one target."""
        if not views or not contacts:
            return np.zeros((len(views), len(contacts)))
        partners = [
            max(
                ((v.time_s, n, v) for n, v in c.views.items() if not (others_only and n == camera)),
                key=lambda e: e[0],
            )[1:]
            for c in contacts
        ]
        angles = np.array(
            [c.angles_at(v, time_s) for c, (_, v) in zip(contacts, partners, strict=True)]
        )
        offsets = wrapped(np.array([view.angles for view in views])[:, None] - angles)
        ours, theirs = (
            np.array([v.size for v in views])[:, None],
            np.array([v.size for _, v in partners]),
        )
        slack = np.array([self._slack(camera, views[0].origin, *partner) for partner in partners])
        cut_off = np.array([v.cut_off for v in views])[:, None] | [v.cut_off for _, v in partners]
        resize = np.log((ours + _SLACK) / (theirs + _SLACK)) * ~cut_off[..., None]
        return ((offsets / (slack[:, None] + 0.6 * np.maximum(ours, theirs))) ** 2 + resize**2).sum(
            axis=2
        )

    def _slack(self, camera: str, origin: Array, other: str, view: Observation) -> float:
        unsure = camera != other and not all(
            self.boresights[name].learned or name == self._reference for name in (camera, other)
        )
        parallax = np.linalg.norm(origin - view.origin) / (view.range_m[0] if view.range_m else 500)
        return float(_SLACK + parallax + unsure * np.radians(self.settings.boresight_deg))

    def _learn_boresight(self, camera: str, views: list[Observation], to_level: Array) -> None:
        boresight, limit = self.boresights[camera], np.radians(self.settings.boresight_deg)
        known = [
            (c, c.views[self._reference]) for c in self._contacts if self._reference in c.views
        ]
        for view in [view for view in views if not view.cut_off][:10]:
            for contact, other in known:
                fresh = abs(view.time_s - other.time_s) < LIVE_S / 4 and not other.cut_off
                near = abs(wrapped(view.angles[0] - other.angles[0])) < 2 * limit + _SLACK
                if (
                    fresh
                    and near
                    and np.abs(np.log((view.size + _SLACK) / (other.size + _SLACK))).max() < 0.35
                ):
                    sight = direction(*contact.angles_at(other, view.time_s))
                    if other.range_m:  # as it would look from this camera's place
                        sight = other.origin + sight * other.range_m[0] - view.origin
                    boresight.vote(
                        direction(*view.angles) @ to_level,
                        sight / np.linalg.norm(sight) @ to_level,
                        limit,
                    )
        boresight.count()
