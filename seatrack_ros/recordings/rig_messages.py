"""The messages of a rig's sensors, live or from a bag, as the plain values that geometry takes.

Each takes the time of the message's arrival too, which stands in for a stamp of zero.
"""

from typing import Any

import numpy as np

from seatrack_ros.geometry.calibration import Calibration
from seatrack_ros.geometry.state import RigState
from seatrack_ros.recordings.messages import info_array, stamp_s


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
    turn = message.orientation
    state.add_orientation(
        stamp_s(message.header) or arrival_s,
        np.array([turn.x, turn.y, turn.z, turn.w]),
        says_ned=message.header.frame_id.lower().endswith("_ned"),
    )
