"""The rig's calibration and pose as functions of time."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.health import Health
from seatrack_ros.core.picture import PictureFormat
from seatrack_ros.geometry.calibration import Calibration, fitting_optics
from seatrack_ros.geometry.history import (
    AngleHistory,
    AttitudeHistory,
    StepHistory,
    unit_quaternion,
)
from seatrack_ros.geometry.kinematics import Joint, fixed_joint, picture_roll, pose, turned
from seatrack_ros.geometry.navigation import Level, Navigation, OwnShip
from seatrack_ros.geometry.optics import Optics
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.geometry.transforms import TransformTree
from seatrack_ros.geometry.urdf import ending_optical
from seatrack_ros.geometry.zoom import ZoomWatch

_FAILED_READ = -1.0  # what flir_ptu reports when the head does not answer
_LARGEST_ANGLE = 1e4  # radians; NaN fails the same test
_STEEPEST_HEEL = np.radians(75)  # Past it, the IMU's mounting is stated wrongly.
_NED_TO_ENU = np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, -1]])
_HALF_ROLL = np.diag([1.0, -1, -1])


@dataclass(frozen=True)
class CameraPose:
    position: Array  # in the vessel's frame
    rotation: Array  # from the optical frame to the vessel's
    attitude: Array | None  # from the vessel's frame to east, north and up


@dataclass(frozen=True)
class JointReading:
    time_s: float
    angle: float  # as the head reported it


class RigState:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.latest_joints: dict[str, JointReading] = {}
        self.navigation = Navigation(rig)
        self.transforms = TransformTree()
        self._link_axes: dict[str, list[Joint]] = {}
        self._quarter_turns = {name: rig.quarter_turns(name) for name in rig.cameras}
        self._zooming: set[str] = set()  # cameras whose calibration has been seen to follow a zoom
        self._zoom_watches = {name: ZoomWatch() for name in rig.cameras}
        self._joints = {name: AngleHistory() for name in rig.joint_names}
        self._calibrations = {name: StepHistory[Calibration]() for name in rig.cameras}
        self._attitudes = AttitudeHistory()
        self._imu_is_ned = False
        self._imu_mounting = fixed_joint(rig.vessel.imu).rotation
        self._to_true_north = turned(np.radians([0, 0, -rig.vessel.imu.declination_deg]))

    def add_calibration(self, camera: str, time_s: float, calibration: Calibration) -> None:
        last = self._calibrations[camera].at(time_s)
        if last and last.size == calibration.size and last.matrix != calibration.matrix:
            self._zooming.add(camera)
        self._calibrations[camera].add(time_s, calibration)

    def add_joints(self, time_s: float, angles: Mapping[str, float]) -> None:
        for name, angle in angles.items():
            if name in self._joints and abs(angle) < _LARGEST_ANGLE and angle != _FAILED_READ:
                self._joints[name].add(time_s, np.array(angle, float))
                self.latest_joints[name] = JointReading(time_s, float(angle))

    def add_orientation(self, time_s: float, quaternion: Array, says_ned: bool = False) -> None:
        """The IMU's own, as x, y, z and w. `says_ned`: it claims north, east and down."""
        if (turn := unit_quaternion(quaternion)) is not None:
            axes = self.rig.vessel.imu.axes
            self._imu_is_ned = says_ned if axes == "auto" else axes == "ned"
            self._attitudes.add(time_s, turn)

    def optics(self, camera: str, time_s: float, picture: PictureFormat | None = None) -> Optics:
        """Raises InputError if no calibration fits the picture."""
        calibration = self._calibrations[camera].at(time_s)
        return fitting_optics(camera, self.rig.cameras[camera], calibration, picture)

    def attitude(self, time_s: float, may_hold: bool = True) -> Array | None:
        try:
            attitude = self._reported_attitude(time_s, may_hold)
        except InputError:
            return None
        return None if attitude is None or _has_capsized(attitude) else attitude

    def level(self, time_s: float) -> Level:
        return self.navigation.level(time_s, self.attitude(time_s))

    def own_ship(self, time_s: float, level: Level) -> OwnShip:
        try:
            return self.navigation.own_ship(time_s, level, self._antenna(time_s))
        except InputError:
            return OwnShip()

    def faults(self, time_s: float) -> list[str]:
        """Of the sensors that the rig file names for own ship."""
        faults = self.navigation.faults(time_s)
        try:
            self._antenna(time_s)
            if topic := self.rig.vessel.imu.topic:
                if (attitude := self._reported_attitude(time_s, True)) is None:
                    faults.append(f"no orientation on {topic} near the stamps")
                elif _has_capsized(attitude):
                    faults.append(
                        f"{topic} puts the vessel on its side or upside down; "
                        "check the rig file's imu"
                    )
        except InputError as error:
            faults.append(str(error))
        return faults

    def quarter_turns(self, camera: str, where: CameraPose) -> int:
        """That stand its picture upright."""
        if self.rig.is_on_tf(camera):
            return picture_roll(where.rotation[2])[0]
        return self._quarter_turns[camera]

    def camera_pose(self, camera: str, time_s: float, may_hold: bool = True) -> CameraPose:
        """Raises InputError if a joint's angle is not known."""
        is_on_tf = self.rig.is_on_tf(camera)
        chain = self._tf_chain(camera, time_s, may_hold) if is_on_tf else self.rig.chains[camera]
        angles = {}
        for name in (joint.name for joint in chain if joint.name):
            if (angle := self._joints[name].at(time_s, may_hold)) is None:
                raise InputError(self._joint_fault(name, camera))
            angles[name] = float(angle)
        return CameraPose(*pose(chain, angles), self.attitude(time_s, may_hold))

    def picture_motion(
        self, camera: str, before_s: float, after_s: float, picture: PictureFormat | None = None
    ) -> Array | None:
        """How pixels moved between two frames; None unless the sensors see all of the motion."""
        projections = []
        for time_s in (before_s, after_s):
            try:
                optics = self.optics(camera, time_s, picture)
                where = self.camera_pose(camera, time_s, may_hold=False)
            except InputError:
                return None
            # Many a driver repeats one CameraInfo while its lens zooms, so it must prove itself.
            hears_of_zoom = camera in self._zooming and optics.is_calibrated
            hears_of_zoom &= self._calibrations[camera].is_current(time_s)
            if not (hears_of_zoom or self.rig.cameras[camera].fixed_lens):
                return None
            if where.attitude is None and (self.rig.vessel.sway_deg or self.rig.vessel.imu.topic):
                return None
            rotation = where.rotation if where.attitude is None else where.attitude @ where.rotation
            projections.append(optics.projection @ rotation.T)
        return projections[1] @ np.linalg.inv(projections[0])

    def note_zoom(
        self, camera: str, time_s: float, motion: Array | None, picture: PictureFormat
    ) -> tuple[PictureFormat, Health]:
        """The picture with any zoom that its calibration misses, going by its measured `motion`."""
        if camera in self._zooming or self.rig.cameras[camera].fixed_lens:
            return picture, Health()
        watch = self._zoom_watches[camera]
        watch.note_scale(time_s, motion)
        with suppress(InputError):  # Fusion reports a missing pose or calibration.
            where = self.camera_pose(camera, time_s)
            aim = where.rotation if where.attitude is None else where.attitude @ where.rotation
            watch.note_turn(time_s, motion, aim, self.optics(camera, time_s, picture))
        return replace(picture, zoom=watch.zoom), watch.health

    def _tf_chain(self, camera: str, time_s: float, may_hold: bool) -> list[Joint]:
        settings = self.rig.cameras[camera]
        chain = self.transforms.chain(self.rig.vessel.frame, settings.link, time_s, may_hold)
        if camera not in self._link_axes:  # Judged once, as a head may tilt it any way later.
            whole = ending_optical(chain, settings.link, settings.link_axes)
            self._link_axes[camera] = whole[len(chain) :]
        return chain + self._link_axes[camera]

    def _placed(self, link: str, time_s: float) -> tuple[Array, Array]:
        return pose(self.transforms.chain(self.rig.vessel.frame, link, time_s), {})

    def _antenna(self, time_s: float) -> Array:
        gnss = self.rig.vessel.gnss
        return (
            self._placed(gnss.link, time_s)[0] if gnss.link else np.array([gnss.x_m, gnss.y_m, 0])
        )

    def _reported_attitude(self, time_s: float, may_hold: bool) -> Array | None:
        if (quaternion := self._attitudes.at(time_s, may_hold)) is None:
            return None
        link = self.rig.vessel.imu.link
        vessel_in_imu = (self._placed(link, time_s)[1] if link else self._imu_mounting).T
        sensor = Rotation.from_quat(quaternion).as_matrix()
        if self._imu_is_ned:
            # Such an IMU has z down when it lies flat. The rig file may state that half roll, as
            # a URDF would, or leave it out; only one of the two leaves the vessel upright.
            choices = _NED_TO_ENU @ sensor, _NED_TO_ENU @ sensor @ _HALF_ROLL
            sensor = max(choices, key=lambda choice: (choice @ vessel_in_imu)[2, 2])
        return self._to_true_north @ sensor @ vessel_in_imu

    def _joint_fault(self, joint: str, camera: str) -> str:
        missing = f"no state of {joint} on {self.rig.vessel.head.topic} near {camera}'s stamps"
        if joint not in self.latest_joints:
            return missing
        return f"{missing}: it is late, jumps, or is too sparse for a moving head"


def _has_capsized(attitude: Array) -> bool:
    return bool(attitude[2, 2] < np.cos(_STEEPEST_HEEL))
