"""Joining the tracks of any number of cameras into contacts."""

import math
from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.geometry.horizon import HorizonLine, SeaLevel
from seatrack_ros.geometry.kinematics import turned
from seatrack_ros.geometry.navigation import Level, OwnShip, Reference
from seatrack_ros.geometry.observations import observe
from seatrack_ros.geometry.optics import Optics
from seatrack_ros.geometry.state import CameraPose, RigState
from seatrack_ros.geometry.view import CameraView
from seatrack_ros.settings import FusionSettings, ZoneSettings
from seatrack_ros.world.ais import AisWatch
from seatrack_ros.world.ais_sentences import AisReport
from seatrack_ros.world.alarms import CPA, GUARD, Alarms
from seatrack_ros.world.association import ContactList
from seatrack_ros.world.boresight import Boresight
from seatrack_ros.world.contacts import Contacts
from seatrack_ros.world.crossings import note_crossings
from seatrack_ros.world.estimates import Estimates, estimated
from seatrack_ros.world.keeping import Keeper
from seatrack_ros.world.reporting import Viewpoint, contact_reports, own_report
from seatrack_ros.world.sectors import watched_sectors
from seatrack_ros.world.snapshot import CameraReport, ContactReport, Snapshot
from seatrack_ros.world.timekeeping import Timekeeper
from seatrack_ros.world.watch import Watch

_REVIEW_EVERY_S = 0.19  # for AIS and alarms; a fifth of a second, less what stamps jitter by
_TRAIL_STEP_S = 1.0
_LEAST_MANOEUVRE_M_S = 0.3  # A smaller change of own velocity, or one within two sigmas, is noise.
_FAR_OUTSIDE = 1.2  # picture sizes; a track that has just left the picture is nearer
_MISFIT_LASTS_S = 10.0  # Boxes that fall inside a misjudged picture are as wrong as the rest.


class Fusion:
    """Every `arrival_s` is on one steady clock."""

    def __init__(self, state: RigState, settings: FusionSettings, first_id: int = 1) -> None:
        cameras = list(state.rig.cameras)
        self.state = state
        self.settings = settings
        self.watches = {name: Watch(name) for name in cameras}
        self.boresights = {name: Boresight() for name in cameras}
        self.alarms = Alarms()
        self._heading_error = math.radians(state.rig.vessel.heading_error_deg)
        self.ais = AisWatch(cameras, self._heading_error)
        self._cameras = cameras
        self._sea_levels = {name: SeaLevel() for name in cameras}
        self._misfit_s = dict.fromkeys(cameras, -math.inf)
        self._time = Timekeeper(cameras)
        self._list = ContactList(first_id, len(cameras), self._on_merge)
        self._keeper = Keeper(state.rig)
        self._now_s = -math.inf
        self._ahead_of_arrival_s = 0.0  # the shared time line is
        self._level = Level(np.eye(3), Reference.BOW)
        self._own_velocity: complex | None = None  # as the filters last heard
        self._reviewed_s = -math.inf
        self._trailed_s = -math.inf

    def update(
        self,
        camera: str,
        stamp_s: float,
        arrival_s: float,
        boxes: Boxes,
        horizon: HorizonLine | None = None,
    ) -> None:
        """Take one camera's tracks, in its picture's own pixels."""
        time_s, level = self._advance(camera, stamp_s, arrival_s)
        try:
            view = self._view(camera, stamp_s, arrival_s, boxes, time_s, level)
        except InputError as error:
            self.watches[camera].note_unusable(str(error), arrival_s)
        else:
            self.watches[camera].note_used(view.field_of_view(), arrival_s)
            self._join(camera, view, boxes, horizon)
        if abs(self._now_s - self._reviewed_s) >= _REVIEW_EVERY_S:
            self._review(arrival_s)

    def add_ais(self, report: AisReport, arrival_s: float) -> None:
        self.ais.table.add(report, arrival_s + self._ahead_of_arrival_s)

    def snapshot(self, arrival_s: float, with_contacts: bool = True) -> Snapshot:
        """The contacts are most of its cost."""
        is_alive = np.array([self._time.is_alive(name, arrival_s) for name in self._cameras])
        cameras = {name: self._camera_report(name, arrival_s) for name in self._cameras}
        viewpoint = self._viewpoint(knows_own_ship=bool(is_alive.any()))
        level = viewpoint.level
        self.alarms.check_cameras(cameras, self.settings.alarms, arrival_s, viewpoint.time_s)
        faults = [*self.state.faults(self._now_s), *self.ais.faults(viewpoint)]
        has_heading = level.reference is Reference.NORTH
        snapshot = Snapshot(
            time_s=viewpoint.time_s,
            heading_deg=math.degrees(level.bow) % 360 if has_heading else None,
            contacts=[],
            cameras=cameras,
            blind_sectors=self.state.rig.blind_sectors,
            remark="; ".join(faults) if is_alive.any() else "",
            own=own_report(viewpoint),
            alarms=self.alarms.raised,
            watched=watched_sectors(cameras, self.state.rig.blind_sectors),
            guard_zones=self._guard_zones(),
            plan_to_vessel=level.rotation.T @ turned(np.array([0, 0, -level.bow])),
        )
        if not with_contacts:
            return snapshot
        known = self._list.contacts
        if not snapshot.watching:  # A light in fog still counts; what is only remembered does not.
            known = known[(known.is_live(self._now_s) & is_alive).any(axis=1)]
        return replace(snapshot, contacts=self._reports(known, viewpoint) if len(known) else [])

    def _advance(self, camera: str, stamp_s: float, arrival_s: float) -> tuple[float, Level]:
        """Bring the time and the vessel's attitude up to a message, and give those of it."""
        time_s, restarted = self._time.tick(camera, stamp_s, arrival_s)
        if restarted or self._now_s == -math.inf:
            self._list.keep(np.zeros(len(self._list.contacts), bool))
            self.ais.table.shift(time_s - arrival_s - self._ahead_of_arrival_s)
            self._now_s = time_s
        level = self.state.level(time_s)
        if level.reference is not self._level.reference:
            self._list.contacts.turn(level.bow - self._level.bow)
            self._level = level
            self._own_velocity = None
        if time_s >= self._now_s:
            self._now_s = time_s
            self._ahead_of_arrival_s = time_s - arrival_s
            self._level = level
        contacts = self._list.contacts
        self._list.keep(
            time_s - contacts.seen_s <= np.maximum(contacts.kept_s, self.settings.keep_s)
        )
        return time_s, level

    def _view(
        self,
        camera: str,
        stamp_s: float,
        arrival_s: float,
        boxes: Boxes,
        time_s: float,
        level: Level,
    ) -> CameraView:
        optics = self.state.optics(camera, stamp_s or time_s, self.watches[camera].picture)
        pose = self.state.camera_pose(camera, time_s)
        self._check_fit(camera, optics, pose, boxes, arrival_s)
        pose = replace(pose, rotation=pose.rotation @ turned(self.boresights[camera].offset))
        return CameraView(self.state.rig.vessel, optics, pose, time_s, level.rotation)

    def _join(
        self, camera: str, view: CameraView, boxes: Boxes, horizon: HorizonLine | None
    ) -> None:
        index = self._cameras.index(camera)
        views = observe(self.state.rig, view, self._sea_levels[camera], boxes, horizon)
        self._keeper.note_view(camera, view)
        limit = math.radians(self.settings.boresight_deg)
        if index:  # The first camera is the reference.
            self.boresights[camera].learn(views, self._list.contacts, 0, view.rotation, limit)
        is_aligned = np.array([True, *(b.learned for b in list(self.boresights.values())[1:])])
        misalignments = np.where(is_aligned & is_aligned[index], 0, limit)
        misalignments[index] = 0
        self._list.join(index, views, misalignments, self._now_s, self._level.is_steady)

    def _review(self, arrival_s: float) -> None:
        """All that need not be done for every frame."""
        time_s = self._reviewed_s = self._now_s
        contacts = self._list.contacts
        viewpoint = self._viewpoint()
        self._follow_own_ship(viewpoint.own)
        contacts.note_sizes(time_s)
        found = self._estimates(contacts)
        note_crossings(contacts, found, time_s, self._level.is_steady)
        self.ais.check(found, contacts.is_live(time_s), viewpoint)
        self.ais.sharpen(found, viewpoint)
        limits = self.settings.alarms
        self.alarms.check_contacts(found, self._level, self._guard_zones(), limits, time_s)
        watching = [n for n in self._cameras if self._camera_report(n, arrival_s).health.watching]
        is_alarmed = self.alarms.is_raised(found.identity, CPA, GUARD)
        contacts.kept_s = self._keeper.lifetimes_s(
            contacts, found, is_alarmed, watching, self._level, self.settings
        )
        if abs(time_s - self._trailed_s) >= _TRAIL_STEP_S:
            self._trailed_s = time_s
            places = found.true_range_m * np.exp(1j * found.bearing)
            contacts.trail = np.column_stack([places, contacts.trail[:, :-1]])

    def _follow_own_ship(self, own: OwnShip) -> None:
        if own.velocity is None or self._own_velocity is None:
            self._own_velocity = own.velocity
            return
        change = own.velocity - self._own_velocity
        if abs(change) > max(_LEAST_MANOEUVRE_M_S, 2 * own.velocity_error_m_s):
            self._list.contacts.filters.own_ship_changed(change)
            self._own_velocity = own.velocity

    def _viewpoint(self, knows_own_ship: bool = True) -> Viewpoint:
        own = self.state.own_ship(self._now_s, self._level) if knows_own_ship else OwnShip()
        return Viewpoint(max(self._now_s, 0.0), self._level, own, self._heading_error)

    def _estimates(self, contacts: Contacts) -> Estimates:
        doubts: Array = np.array([boresight.doubt for boresight in self.boresights.values()])
        return estimated(contacts, self._now_s, self._level.is_steady, doubts)

    def _reports(self, contacts: Contacts, viewpoint: Viewpoint) -> list[ContactReport]:
        found = self._estimates(contacts)
        self.ais.sharpen(found, viewpoint)
        identities = contacts.identity.tolist()
        more = self.ais.columns(identities)
        more["alarms"] = [self.alarms.kinds_of(identity) for identity in identities]
        steady_deg_s = self.settings.steady_deg_s
        return contact_reports(contacts, found, viewpoint, self._cameras, steady_deg_s, more)

    def _guard_zones(self) -> list[ZoneSettings]:
        all_round = [ZoneSettings(self.settings.alarms.guard_m)]
        return [zone for zone in all_round + self.state.rig.guard_zones if zone.range_m]

    def _on_merge(self, old: int, new: int) -> None:
        self.alarms.rename(old, new)
        self.ais.matcher.rename(old, new)

    def _check_fit(
        self, camera: str, optics: Optics, pose: CameraPose, boxes: Boxes, arrival_s: float
    ) -> None:
        """Raises InputError if the picture is not the one that the rig describes."""
        if picture := self.watches[camera].picture:
            if picture.quarter_turns not in (None, self.state.quarter_turns(camera, pose)):
                cure = "state its roll in the rig file, and give the tracker that as input.rig"
                if self.state.rig.is_on_tf(camera):
                    cure = "give the tracker the roll that is on tf, as input.roll_deg"
                raise InputError(
                    f"{camera}'s tracker and the rig file differ on which way up it is; {cure}"
                )
            return
        # Where no tracker states the picture's size, its boxes can still give a wrong one away.
        if np.any(boxes.xywh[:, :2] > np.multiply(optics.size, _FAR_OUTSIDE)):
            self._misfit_s[camera] = arrival_s
        if arrival_s - self._misfit_s[camera] < _MISFIT_LASTS_S:
            width, height = optics.size
            raise InputError(f"{camera} has boxes outside its calibration's {width}x{height}")

    def _camera_report(self, camera: str, arrival_s: float) -> CameraReport:
        watch = self.watches[camera]
        boresight = self.boresights[camera]
        is_alive = self._time.is_alive(camera, arrival_s)
        return CameraReport(
            watch.health(is_alive, self._time.fault(camera) if is_alive else "", arrival_s),
            watch.field_of_view,
            watch.lost,
            math.degrees(np.linalg.norm(boresight.offset)) if boresight.learned else None,
            self.ais.matcher.offset_deg(self._cameras.index(camera)),
        )
