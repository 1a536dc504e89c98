"""What the rig's sensors have reported, for looking up at an image's time."""

import bisect
import threading
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.picture import PictureFormat
from seatrack_ros.geometry.kinematics import fixed_joint, pose, turned
from seatrack_ros.geometry.optics import Optics
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.recordings.messages import stamp_s

_STALE_S = 0.5
_FAILED_READ = -1.0  # what flir_ptu reports when the head does not answer


class History:
    """Samples of a vector, interpolated in time."""

    def __init__(self) -> None:
        self.times: deque[float] = deque(maxlen=2000)
        self.values: deque[Array] = deque(maxlen=2000)
        self._lock = threading.Lock()  # A tracker reads on its own thread.

    def add(self, time_s: float, value: Array) -> None:
        with self._lock:
            if self.times and time_s < self.times[-1] - 1:  # A bag has started again.
                self.times.clear()
                self.values.clear()
            if not self.times or time_s > self.times[-1]:
                self.times.append(time_s)
                self.values.append(value)

    def at(self, time_s: float) -> Array | None:
        with self._lock:
            return self._interpolated(time_s)

    def _interpolated(self, time_s: float) -> Array | None:
        if not self.times:
            return None
        after = min(max(bisect.bisect(self.times, time_s), 1), len(self.times) - 1)
        before = max(after - 1, 0)
        start, end = self.times[before], self.times[after]
        if min(abs(time_s - start), abs(time_s - end)) > _STALE_S:
            return None
        # One step of extrapolation covers a sample that is still on its way.
        share = np.clip((time_s - start) / (end - start), 0, 2) if end > start else 0
        return self.values[before] + share * (self.values[after] - self.values[before])


@dataclass(frozen=True)
class CameraPose:
    position: Array  # in the vessel's frame
    rotation: Array  # from the optical frame to the vessel's
    attitude: Array | None  # from the vessel's frame to east, north and up


class RigState:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.joints = {name: History() for name in rig.joint_names}
        self._attitudes, self._infos = History(), dict[str, Any]()
        self._vessel_in_imu = fixed_joint(rig.vessel.imu).rotation.T

    def add_camera_info(self, camera: str, message: Any) -> None:
        self._infos[camera] = message

    def add_joint_state(self, message: Any) -> None:
        for name, angle in zip(message.name, message.position, strict=False):
            if (history := self.joints.get(name)) and abs(angle) < 1e4 and angle != _FAILED_READ:
                if history.values:  # A head that turns without end wraps at half a turn.
                    angle += round((history.values[-1][0] - angle) / (2 * np.pi)) * 2 * np.pi
                history.add(stamp_s(message.header), np.array([angle]))

    def add_imu(self, message: Any) -> None:
        turn = message.orientation
        quaternion = np.array([turn.x, turn.y, turn.z, turn.w])
        if message.orientation_covariance[0] < 0 or not 0.5 < np.abs(quaternion).max() * 1.01 < 2:
            return  # This IMU gives no orientation.
        if self._attitudes.values and quaternion @ self._attitudes.values[-1] < 0:
            quaternion = -quaternion
        self._attitudes.add(stamp_s(message.header), quaternion)

    def optics(self, camera: str) -> Optics:
        return Optics.of(camera, self.rig.cameras[camera], self._infos.get(camera))

    def attitude(self, time_s: float) -> Array | None:
        quaternion = self._attitudes.at(time_s)
        return (
            None
            if quaternion is None
            else Rotation.from_quat(quaternion).as_matrix() @ self._vessel_in_imu
        )

    def camera_pose(self, camera: str, time_s: float) -> CameraPose:
        chain, angles = self.rig.chains[camera], {}
        for name in (joint.name for joint in chain if joint.name):
            if (angle := self.joints[name].at(time_s)) is None:
                raise InputError(
                    f"no state of {name} on {self.rig.vessel.head.topic} near {camera}'s stamps"
                )
            angles[name] = float(angle[0])
        return CameraPose(*pose(chain, angles), self.attitude(time_s))

    def picture_motion(
        self, camera: str, before_s: float, after_s: float, picture: PictureFormat | None = None
    ) -> Array | None:
        """How pixels moved between two frames; None unless the sensors see all of the motion."""
        try:
            matrix = self.optics(camera).matrix
            poses = [self.camera_pose(camera, time_s) for time_s in (before_s, after_s)]
        except InputError:
            return None
        if self.rig.vessel.sway_deg and any(p.attitude is None for p in poses):
            return None
        before, after = (
            p.rotation if p.attitude is None else p.attitude @ p.rotation for p in poses
        )
        return matrix @ after.T @ before @ np.linalg.inv(matrix)


def levelling(attitude: Array | None, has_heading: bool) -> Array:
    """From the vessel's frame to a level one whose x is north, or with no heading the bow."""
    if attitude is None:
        return np.eye(3)
    yaw = np.pi / 2 if has_heading else np.arctan2(attitude[1, 0], attitude[0, 0])
    return turned(np.array([0, 0, -yaw])) @ attitude
