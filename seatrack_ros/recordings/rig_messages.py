"""The messages of a rig's sensors, live or from a bag, as the plain values that geometry takes.

Each takes the time of the message's arrival too, which stands in for a stamp of zero.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.calibration import Calibration
from seatrack_ros.geometry.history import unit_quaternion
from seatrack_ros.geometry.own_ship import Place
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.geometry.state import RigState
from seatrack_ros.recordings.messages import (
    FIX,
    IMU,
    JOINT_STATE,
    ODOMETRY,
    TRANSFORMS,
    info_array,
    stamp_s,
)

TF_STATIC = "/tf_static"
TRUE_POSITIONS = "true_positions"


class SensorTopic(NamedTuple):
    name: str
    message_type: str
    add: Callable[[RigState, Any, float], None]


def add_camera_info(state: RigState, camera: str, message: Any, arrival_s: float) -> None:
    def numbers(name: str) -> tuple[float, ...]:
        return tuple(info_array(message, name).ravel().tolist())

    roi = message.roi
    calibration = Calibration(
        size=(int(message.width), int(message.height)),
        matrix=numbers("k"),
        distortion=numbers("d"),
        model=message.distortion_model,
        rectification=numbers("r"),
        projection=numbers("p"),
        binning=(int(message.binning_x), int(message.binning_y)),
        window=(int(roi.x_offset), int(roi.y_offset), int(roi.width), int(roi.height)),
    )
    state.add_calibration(camera, stamp_s(message.header) or arrival_s, calibration)


def add_joint_state(state: RigState, message: Any, arrival_s: float) -> None:
    angles = dict(zip(message.name, message.position, strict=False))
    state.add_joints(stamp_s(message.header) or arrival_s, angles)


def add_imu(state: RigState, message: Any, arrival_s: float) -> None:
    """REP 145 gives the meanings of the covariance and of the frame's name."""
    if message.orientation_covariance[0] < 0:
        return  # This IMU gives no orientation.
    state.add_orientation(
        stamp_s(message.header) or arrival_s,
        _quaternion(message.orientation),
        says_ned=message.header.frame_id.lower().endswith("_ned"),
    )


def add_fix(state: RigState, message: Any, arrival_s: float) -> None:
    if message.status.status < 0:
        return  # There is no fix.
    variance = max(message.position_covariance[0], message.position_covariance[4], 0)
    state.navigation.add_fix(
        stamp_s(message.header) or arrival_s,
        Place(float(message.latitude), float(message.longitude)),
        math.sqrt(variance) if message.position_covariance_type else 0.0,
    )


def add_odometry(state: RigState, message: Any, arrival_s: float) -> None:
    """Its twist is left alone: drivers differ on its frame, and some leave it empty."""
    place = message.pose.pose.position
    time_s = stamp_s(message.header) or arrival_s
    yaw = yaw_of(message.pose.pose.orientation)
    state.navigation.add_odometry(time_s, message.header.frame_id, place.x, place.y, yaw)


def yaw_of(orientation: Any) -> float:
    """NaN if it is no rotation."""
    if (turn := unit_quaternion(_quaternion(orientation))) is None:
        return math.nan
    ahead = Rotation.from_quat(turn).as_matrix()[:, 0]
    return math.atan2(ahead[1], ahead[0])


def add_transforms(state: RigState, message: Any, arrival_s: float, static: bool = False) -> None:
    for link in message.transforms:
        offset = link.transform.translation
        state.transforms.add(
            link.header.frame_id,
            link.child_frame_id,
            None if static else stamp_s(link.header) or arrival_s,
            np.array([offset.x, offset.y, offset.z]),
            _quaternion(link.transform.rotation),
        )


def sensor_topics(rig: Rig) -> list[SensorTopic]:
    """Where the rig's pose comes from."""
    vessel = rig.vessel
    topics = [
        SensorTopic(vessel.head.topic if rig.joint_names else "", JOINT_STATE, add_joint_state),
        SensorTopic(vessel.imu.topic, IMU, add_imu),
        SensorTopic(vessel.gnss.topic, FIX, add_fix),
        SensorTopic(vessel.odometry.topic, ODOMETRY, add_odometry),
    ]
    if rig.uses_tf:
        topics.append(SensorTopic("/tf", TRANSFORMS, add_transforms))
        topics.append(SensorTopic(TF_STATIC, TRANSFORMS, partial(add_transforms, static=True)))
    return [topic for topic in topics if topic.name]


def _quaternion(turn: Any) -> Array:
    return np.array([turn.x, turn.y, turn.z, turn.w])
