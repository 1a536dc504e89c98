"""Joining the tracks of any number of cameras into contacts."""

import math
from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.geometry.horizon import HorizonLine, SeaLevel
from seatrack_ros.geometry.kinematics import turned
from seatrack_ros.geometry.observations import Observation, observe
from seatrack_ros.geometry.optics import Optics
from seatrack_ros.geometry.state import RigState, levelling
from seatrack_ros.geometry.view import CameraView
from seatrack_ros.settings import FusionSettings
from seatrack_ros.world.alarms import Alarms
from seatrack_ros.world.association import ContactList
from seatrack_ros.world.boresight import Boresight
from seatrack_ros.world.reporting import bow_bearing, contact_reports
from seatrack_ros.world.sectors import watched_sectors
from seatrack_ros.world.snapshot import CameraReport, Snapshot
from seatrack_ros.world.timekeeping import Timekeeper
from seatrack_ros.world.watch import Watch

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
        self._reference = cameras[0]
        self._sea_levels = {name: SeaLevel() for name in cameras}
        self._quarter_turns = {name: state.rig.quarter_turns(name) for name in cameras}
        self._misfit_s = dict.fromkeys(cameras, -math.inf)
        self._time = Timekeeper(cameras)
        self._list = ContactList(first_id, self._misalignment)
        self._now_s = -math.inf
        self._level = np.eye(3)
        self._has_heading = False
        self._attitude_fault = ""

    def update(
        self,
        camera: str,
        stamp_s: float,
        arrival_s: float,
        boxes: Boxes,
        horizon: HorizonLine | None = None,
    ) -> None:
        """Take one camera's tracks, in its picture's own pixels."""
        time_s = self._advance(camera, stamp_s, arrival_s)
        watch = self.watches[camera]
        try:
            optics = self.state.optics(camera, stamp_s or time_s, watch.picture)
            self._check_fit(camera, optics, boxes, arrival_s)
            pose = self.state.camera_pose(camera, time_s)
        except InputError as error:
            watch.note_unusable(str(error), arrival_s)
            return
        pose = replace(pose, rotation=pose.rotation @ turned(self.boresights[camera].offset))
        view = CameraView(self.state.rig.vessel, optics, pose, time_s)
        watch.note_used(view.field_of_view(), arrival_s)
        observations = observe(self.state.rig, view, self._sea_levels[camera], boxes, horizon)
        if camera != self._reference:
            self._learn_boresight(camera, view, observations)
        self._list.join(camera, observations, time_s, self._now_s)

    def snapshot(self, arrival_s: float, with_contacts: bool = True) -> Snapshot:
        """The contacts are most of its cost."""
        alive = {name for name in self.watches if self._time.is_alive(name, arrival_s)}
        cameras = {name: self._camera_report(name, arrival_s) for name in self.watches}
        now_s = max(self._now_s, 0.0)
        self.alarms.check_cameras(cameras, self.settings.alarms, arrival_s, now_s)
        snapshot = Snapshot(
            time_s=now_s,
            heading_deg=math.degrees(bow_bearing(self._level)) % 360 if self._has_heading else None,
            contacts=[],
            cameras=cameras,
            blind_sectors=self.state.rig.blind_sectors,
            remark=self._attitude_fault if alive else "",
            alarms=self.alarms.raised,
            watched=watched_sectors(cameras, self.state.rig.blind_sectors),
        )
        if not with_contacts:
            return snapshot
        known = self._list.contacts
        if not snapshot.watching:  # A light in fog still counts; what is only remembered does not.
            known = [contact for contact in known if alive & set(contact.cameras(self._now_s))]
        contacts = contact_reports(
            known,
            self._now_s,
            self._level,
            self.settings.steady_deg_s if self._has_heading else None,
            {name: boresight.doubt for name, boresight in self.boresights.items()},
        )
        return replace(snapshot, contacts=contacts)

    def _advance(self, camera: str, stamp_s: float, arrival_s: float) -> float:
        """Bring the time, the vessel's attitude and the contacts up to a message; give its time."""
        time_s, restarted = self._time.tick(camera, stamp_s, arrival_s)
        if restarted:
            self._list.contacts.clear()
            self._now_s = time_s
        attitude = self.state.attitude(time_s)
        self._attitude_fault = self.state.attitude_fault(time_s) if attitude is None else ""
        has_heading = attitude is not None and self.state.rig.vessel.imu.heading
        level = levelling(attitude, has_heading)
        if has_heading != self._has_heading:  # Bearings go from true to relative, or back.
            for contact in self._list.contacts:
                contact.turn(bow_bearing(level) - bow_bearing(self._level))
            self._level = level
            self._has_heading = has_heading
        if time_s >= self._now_s:
            self._now_s = time_s
            self._level = level
        self._list.drop_unseen_since(time_s - self.settings.keep_s)
        return time_s

    def _check_fit(self, camera: str, optics: Optics, boxes: Boxes, arrival_s: float) -> None:
        """Raises InputError if the picture is not the one that the rig describes."""
        if picture := self.watches[camera].picture:
            if picture.quarter_turns not in (None, self._quarter_turns[camera]):
                raise InputError(
                    f"{camera}'s tracker and the rig file differ on which way up it is; "
                    "state its roll in the rig file, and give the tracker that as input.rig"
                )
            return
        # Where no tracker states the picture's size, its boxes can still give a wrong one away.
        if np.any(boxes.xywh[:, :2] > np.multiply(optics.size, _FAR_OUTSIDE)):
            self._misfit_s[camera] = arrival_s
        if arrival_s - self._misfit_s[camera] < _MISFIT_LASTS_S:
            width, height = optics.size
            raise InputError(f"{camera} has boxes outside its calibration's {width}x{height}")

    def _learn_boresight(
        self, camera: str, view: CameraView, observations: list[Observation]
    ) -> None:
        references = [
            (contact, contact.views[self._reference])
            for contact in self._list.contacts
            if self._reference in contact.views
        ]
        limit = math.radians(self.settings.boresight_deg)
        self.boresights[camera].learn(observations, references, view.rotation, limit)

    def _misalignment(self, camera: str, other: str) -> float:
        are_aligned = camera == other or all(
            self.boresights[name].learned or name == self._reference for name in (camera, other)
        )
        return 0.0 if are_aligned else math.radians(self.settings.boresight_deg)

    def _camera_report(self, camera: str, arrival_s: float) -> CameraReport:
        watch = self.watches[camera]
        boresight = self.boresights[camera]
        is_alive = self._time.is_alive(camera, arrival_s)
        return CameraReport(
            watch.health(is_alive, self._time.fault(camera) if is_alive else "", arrival_s),
            watch.field_of_view,
            watch.lost,
            math.degrees(np.linalg.norm(boresight.offset)) if boresight.learned else None,
        )
