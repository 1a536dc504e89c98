"""The rig's calibration and pose as functions of time."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.picture import PictureFormat
from seatrack_ros.geometry.calibration import Calibration, fitting_optics
from seatrack_ros.geometry.history import AngleHistory, AttitudeHistory, StepHistory
from seatrack_ros.geometry.kinematics import fixed_joint, pose, turned
from seatrack_ros.geometry.optics import Optics
from seatrack_ros.geometry.rig import Rig

_FAILED_READ = -1.0  # what flir_ptu reports when the head does not answer
_LARGEST_ANGLE = 1e4  # radians; NaN fails the same test
_QUATERNION_LENGTHS = (0.5, 2.0)  # A driver with no orientation leaves zeros or NaN.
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
        self._joints = {name: AngleHistory() for name in rig.joint_names}
        self._calibrations = {name: StepHistory[Calibration]() for name in rig.cameras}
        self._attitudes = AttitudeHistory()
        self._imu_is_ned = False
        self._vessel_in_imu = fixed_joint(rig.vessel.imu).rotation.T
        self._to_true_north = turned(np.radians([0, 0, -rig.vessel.imu.declination_deg]))

    def add_calibration(self, camera: str, time_s: float, calibration: Calibration) -> None:
        self._calibrations[camera].add(time_s, calibration)

    def add_joints(self, time_s: float, angles: Mapping[str, float]) -> None:
        for name, angle in angles.items():
            if name in self._joints and abs(angle) < _LARGEST_ANGLE and angle != _FAILED_READ:
                self._joints[name].add(time_s, np.array(angle, float))
                self.latest_joints[name] = JointReading(time_s, float(angle))

    def add_orientation(self, time_s: float, quaternion: Array, says_ned: bool = False) -> None:
        """The IMU's own, as x, y, z and w. `says_ned`: it claims north, east and down."""
        length = np.linalg.norm(quaternion)
        if _QUATERNION_LENGTHS[0] < length < _QUATERNION_LENGTHS[1]:
            axes = self.rig.vessel.imu.axes
            self._imu_is_ned = says_ned if axes == "auto" else axes == "ned"
            self._attitudes.add(time_s, np.asarray(quaternion) / length)

    def optics(self, camera: str, time_s: float, picture: PictureFormat | None = None) -> Optics:
        """Raises InputError if no calibration fits the picture."""
        calibration = self._calibrations[camera].at(time_s)
        return fitting_optics(camera, self.rig.cameras[camera], calibration, picture)

    def attitude(self, time_s: float, may_hold: bool = True) -> Array | None:
        attitude = self._reported_attitude(time_s, may_hold)
        return None if attitude is None or _has_capsized(attitude) else attitude

    def attitude_fault(self, time_s: float) -> str:
        """Why there is no attitude, where the rig has an IMU."""
        if not (topic := self.rig.vessel.imu.topic):
            return ""
        if self._reported_attitude(time_s, True) is None:
            return f"no orientation on {topic} near the stamps"
        return f"{topic} puts the vessel on its side or upside down; check the rig file's imu"

    def camera_pose(self, camera: str, time_s: float, may_hold: bool = True) -> CameraPose:
        """Raises InputError if a joint's angle is not known."""
        chain = self.rig.chains[camera]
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
            hears_of_zoom = optics.is_calibrated and self._calibrations[camera].is_current(time_s)
            if not (hears_of_zoom or self.rig.cameras[camera].fixed_lens):
                return None
            if where.attitude is None and (self.rig.vessel.sway_deg or self.rig.vessel.imu.topic):
                return None
            rotation = where.rotation if where.attitude is None else where.attitude @ where.rotation
            projections.append(optics.projection @ rotation.T)
        return projections[1] @ np.linalg.inv(projections[0])

    def _reported_attitude(self, time_s: float, may_hold: bool) -> Array | None:
        if (quaternion := self._attitudes.at(time_s, may_hold)) is None:
            return None
        sensor = Rotation.from_quat(quaternion).as_matrix()
        if self._imu_is_ned:
            # Such an IMU has z down when it lies flat. The rig file may state that half roll, as
            # a URDF would, or leave it out; only one of the two leaves the vessel upright.
            choices = _NED_TO_ENU @ sensor, _NED_TO_ENU @ sensor @ _HALF_ROLL
            sensor = max(choices, key=lambda choice: (choice @ self._vessel_in_imu)[2, 2])
        return self._to_true_north @ sensor @ self._vessel_in_imu

    def _joint_fault(self, joint: str, camera: str) -> str:
        missing = f"no state of {joint} on {self.rig.vessel.head.topic} near {camera}'s stamps"
        if joint not in self.latest_joints:
            return missing
        return f"{missing}: it is late, jumps, or is too sparse for a moving head"


def _has_capsized(attitude: Array) -> bool:
    return bool(attitude[2, 2] < np.cos(_STEEPEST_HEEL))


def levelling(attitude: Array | None, has_heading: bool) -> Array:
    """From the vessel's frame to a level one whose x is north, or with no heading the bow."""
    if attitude is None:
        return np.eye(3)
    yaw = np.pi / 2 if has_heading else np.arctan2(attitude[1, 0], attitude[0, 0])
    return turned(np.array([0, 0, -yaw])) @ attitude
