"""A rig whose figures can be worked out on paper: 10 m up, with a focal length of 1000 px."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.geometry.horizon import HorizonLine
from seatrack_ros.geometry.rig import parse_rig
from seatrack_ros.geometry.state import RigState
from seatrack_ros.settings import FusionSettings
from seatrack_ros.world.fusion import Fusion

LENS = {"fov_deg": float(2 * np.degrees(np.arctan(0.5))), "width": 1000, "height": 800}
IMU = {"topic": "/imu", "heading": True, "error_deg": 0.05}
HORIZON_ROW = 401.64  # The dip from 10 m is 1.64 mrad.


def fusion(cameras=None, folder=Path(), **vessel):
    cameras = {name: LENS | more for name, more in (cameras or {"ir": {}}).items()}
    rig = parse_rig({"height_m": 10, "sway_deg": 0, "cameras": cameras, **vessel}, folder)
    return Fusion(RigState(rig), FusionSettings())


def turn(axes, *degrees):
    """The quaternion of turns about these axes, each as the last one left it."""
    return Rotation.from_euler(axes.upper(), [degrees], degrees=True).as_quat().ravel()


def head_at(pan_deg, tilt_deg=0):
    return {"ptu_pan": np.radians(pan_deg), "ptu_tilt": np.radians(tilt_deg)}


def boat(x, foot=450, width=20, identity=1, **more):
    return Boxes.of([x - width / 2, foot - width / 2, width, width / 2], identity, 0.8, **more)


def level_line(row):
    return HorizonLine(np.array([[0, row], [1000, row]]))


def seen(fused, boxes, time_s=5.0, camera="ir", horizon=None):
    fused.update(camera, time_s, time_s, boxes, horizon)
    return fused.snapshot(time_s).contacts
