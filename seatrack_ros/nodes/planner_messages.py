"""A snapshot as the messages that planners take."""

import array
from typing import Any

import numpy as np
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import LaserScan, PointCloud2, PointField
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.kinematics import turned
from seatrack_ros.nodes.base import messages
from seatrack_ros.outputs.obstacles import clear_beams, obstacle_points
from seatrack_ros.settings import ObstacleSettings
from seatrack_ros.world.snapshot import Snapshot

_FLOAT_BYTES = 4
_NOT_KNOWN = 1e6  # a variance, which is how Odometry says so


def obstacles(header: Any, snapshot: Snapshot, settings: ObstacleSettings, height_m: float) -> Any:
    points = obstacle_points(snapshot, settings, height_m).astype("<f4")
    fields = [
        PointField(name=name, offset=_FLOAT_BYTES * k, datatype=PointField.FLOAT32, count=1)
        for k, name in enumerate("xyz")
    ]
    return PointCloud2(
        header=header,
        height=1,
        width=len(points),
        fields=fields,
        point_step=_FLOAT_BYTES * len(fields),
        row_step=points.nbytes,
        data=array.array("B", points.tobytes()),
        is_dense=True,
    )


def clear_water(header: Any, snapshot: Snapshot, settings: ObstacleSettings) -> Any:
    ranges = np.where(clear_beams(snapshot, settings), settings.range_m, np.nan)
    step = 2 * np.pi / len(ranges)
    return LaserScan(
        header=header,
        angle_min=-np.pi,
        angle_max=np.pi - step,
        angle_increment=step,
        range_max=2 * settings.range_m,  # A beam that reaches this is dropped.
        ranges=array.array("f", ranges.astype(np.float32).tobytes()),
    )


def contact_odometry(header: Any, snapshot: Snapshot) -> list[Any]:
    """Each child frame has the world's axes, so the twist is in the world frame too."""
    header = Header(stamp=header.stamp, frame_id=snapshot.own.world_frame)
    return [
        messages.odometry(
            header,
            f"contact_{contact.identity}",
            (float(world.position[0]), float(world.position[1]), 0.0),
            np.zeros(2) if world.velocity is None else world.velocity,
            (_covariance(world.position_covariance), _covariance(world.velocity_covariance)),
        )
        for contact in snapshot.contacts
        if (world := contact.world)
    ]


def world_link(header: Any, snapshot: Snapshot, height_m: float) -> Any:
    """The world as a child of the vessel's frame, which may have a parent already."""
    x, y, yaw = snapshot.own.world_pose
    rotation = snapshot.plan_to_vessel @ turned(np.array([0, 0, -yaw]))
    link = TransformStamped(header=header, child_frame_id=snapshot.own.world_frame)
    offset = (-rotation @ (x, y, height_m)).tolist()
    link.transform.translation = Vector3(**dict(zip("xyz", offset, strict=True)))
    turn = Rotation.from_matrix(rotation).as_quat().tolist()
    link.transform.rotation = Quaternion(**dict(zip("xyzw", turn, strict=True)))
    return TFMessage(transforms=[link])


def _covariance(over_water: Array | None) -> Array:
    full = _NOT_KNOWN * np.eye(6)
    if over_water is not None:
        full[:2, :2] = over_water
    return full.ravel()
