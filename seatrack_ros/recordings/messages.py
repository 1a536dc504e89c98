"""Boxes and images as ROS messages. The same code fills rclpy's classes and a bag library's."""

import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from seatrack_ros.core.boxes import NO_ID, Array, Boxes, around, centres
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.imaging.decoding import image_fields

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
DETECTIONS = "vision_msgs/msg/Detection2DArray"
IMU = "sensor_msgs/msg/Imu"
JOINT_STATE = "sensor_msgs/msg/JointState"
OUR_PICTURES = ("/debug_image", "/plan_image")  # image topics that are not cameras
TARGET_CLASS = "target"
IGNORE_CLASS = "ignore"


def stamp_ns(header: Any) -> int:
    return int(header.stamp.sec) * NANOSECONDS + int(header.stamp.nanosec)


def stamp_s(header: Any) -> float:
    return stamp_ns(header) / NANOSECONDS


def calibration(info: Any) -> tuple[Array, Array]:
    """A CameraInfo's matrix and distortion. ROS 1 spells them in capitals."""
    matrix, distortion = (info.k, info.d) if hasattr(info, "k") else (info.K, info.D)
    return np.array(matrix, float).reshape(3, 3), np.array(distortion, float)


def read_detections(message: Any) -> tuple[Boxes, Boxes]:
    """The targets and the ignore regions of a Detection2DArray, less boxes with no area."""
    rows, ids, ignored = [], [], []
    for detection in message.detections:
        box = detection.bbox
        best = max((r.hypothesis for r in detection.results), key=lambda h: h.score, default=None)
        score = best.score if best else 1.0
        rows.append([box.center.position.x, box.center.position.y, box.size_x, box.size_y, score])
        ids.append(numeric_id(detection.id))
        ignored.append(bool(best and best.class_id == IGNORE_CLASS))
    table = np.array(rows, float).reshape(-1, 5)
    usable = np.all(np.abs(table) < 1e7, axis=1) & np.all(table[:, 2:4] > 0, axis=1)
    table[~usable] = 0
    # Rounding undoes the trip through the centre, so edges equal those in a label file.
    boxes = Boxes.of(around(table[:, :2], table[:, 2:4]).round(9), ids, table[:, 4])
    ignore = np.array(ignored, bool)
    return boxes[usable & ~ignore], boxes[usable & ignore]


def numeric_id(text: str) -> int:
    if text.isascii() and text.isdigit() and len(text) < 18:
        return int(text)
    return zlib.crc32(text.encode()) if text else NO_ID


class Messages:
    """Builds messages from `types`, which maps "package/msg/Name" to its class.

    `pack` turns a flat array into what those classes hold for a list of numbers.
    """

    def __init__(self, types: Callable[[str], Any], pack: Callable[[Array], Any]) -> None:
        self._types = types
        self._pack = pack

    def new(self, name: str, /, **fields: Any) -> Any:
        return self._types(name.replace("/", "/msg/"))(**fields)

    def header(self, stamp: int, frame_id: str) -> Any:
        sec, nanosec = divmod(stamp, NANOSECONDS)
        time = self.new("builtin_interfaces/Time", sec=sec, nanosec=nanosec)
        return self.new("std_msgs/Header", stamp=time, frame_id=frame_id)

    def image(self, header: Any, image: Array) -> Any:
        data = self._pack(np.ascontiguousarray(image).view(np.uint8).ravel())
        return self.new("sensor_msgs/Image", header=header, data=data, **image_fields(image))

    def camera_info(
        self, header: Any, size: tuple[int, int], matrix: Array, model: str, distortion: Array
    ) -> Any:
        whole = self.new(
            "sensor_msgs/RegionOfInterest",
            **dict.fromkeys(["x_offset", "y_offset", "height", "width"], 0),
            do_rectify=False,
        )
        matrix = np.array(matrix, float).reshape(3, 3)
        return self.new(
            "sensor_msgs/CameraInfo",
            header=header,
            width=size[0],
            height=size[1],
            distortion_model=model,
            d=self._pack(np.array(distortion, float)),
            k=matrix.ravel(),
            r=np.eye(3).ravel(),
            p=np.hstack([matrix, np.zeros((3, 1))]).ravel(),
            binning_x=0,
            binning_y=0,
            roi=whole,
        )

    def copied_camera_info(self, header: Any, info: Any) -> Any:
        matrix, distortion = calibration(info)
        copy = self.camera_info(
            header, (info.width, info.height), matrix, info.distortion_model, distortion
        )
        copy.binning_x, copy.binning_y = info.binning_x, info.binning_y
        for name in ("x_offset", "y_offset", "height", "width"):
            setattr(copy.roi, name, getattr(info.roi, name))
        return copy

    def imu(self, header: Any, quaternion: Array, covariance: Array) -> Any:
        """With an orientation only."""
        still, absent = self.new("geometry_msgs/Vector3", x=0.0, y=0.0, z=0.0), np.full(9, -1.0)
        return self.new(
            "sensor_msgs/Imu",
            header=header,
            orientation=self.new(
                "geometry_msgs/Quaternion", **dict(zip("xyzw", quaternion.tolist(), strict=True))
            ),
            orientation_covariance=np.array(covariance, float),
            angular_velocity=still,
            angular_velocity_covariance=absent,
            linear_acceleration=still,
            linear_acceleration_covariance=absent,
        )

    def detections(self, header: Any, targets: Boxes, ignored: Boxes | None = None) -> Any:
        detections = [
            self._detection(header, box, int(identity), float(score), name)
            for boxes, name in ((targets, TARGET_CLASS), (ignored or Boxes.of(), IGNORE_CLASS))
            for box, identity, score in zip(boxes.xywh, boxes.ids, boxes.scores, strict=True)
        ]
        return self.new("vision_msgs/Detection2DArray", header=header, detections=detections)

    def pose(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Any:
        return self.new(
            "geometry_msgs/Pose",
            position=self.new("geometry_msgs/Point", x=x, y=y, z=z),
            orientation=self.new("geometry_msgs/Quaternion", x=0.0, y=0.0, z=0.0, w=1.0),
        )

    def hypothesis(self, name: str, score: float, pose: Any, covariance: Array) -> Any:
        return self.new(
            "vision_msgs/ObjectHypothesisWithPose",
            hypothesis=self.new("vision_msgs/ObjectHypothesis", class_id=name, score=score),
            pose=self.new("geometry_msgs/PoseWithCovariance", pose=pose, covariance=covariance),
        )

    def _detection(self, header: Any, box: Array, identity: int, score: float, name: str) -> Any:
        x, y = centres(box).tolist()
        position = self.new("vision_msgs/Point2D", x=x, y=y)
        return self.new(
            "vision_msgs/Detection2D",
            header=header,
            results=[self.hypothesis(name, score, self.pose(), np.zeros(36))],
            bbox=self.new(
                "vision_msgs/BoundingBox2D",
                center=self.new("vision_msgs/Pose2D", position=position, theta=0.0),
                size_x=float(box[2]),
                size_y=float(box[3]),
            ),
            id="" if identity == NO_ID else str(identity),
        )
