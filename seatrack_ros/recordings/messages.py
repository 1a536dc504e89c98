"""Boxes and images as ROS messages. The same code fills rclpy's classes and a bag library's."""

import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from seatrack_ros.core.boxes import MAX_COORDINATE, NO_ID, NO_KIND, Array, Boxes, around, centres
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.imaging.pixels import image_fields

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
COMPRESSED_VIDEO = "foxglove_msgs/msg/CompressedVideo"
FFMPEG_PACKET = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
DETECTIONS = "vision_msgs/msg/Detection2DArray"
IMU = "sensor_msgs/msg/Imu"
JOINT_STATE = "sensor_msgs/msg/JointState"
FIX = "sensor_msgs/msg/NavSatFix"
ODOMETRY = "nav_msgs/msg/Odometry"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
MOTION_TYPES = (IMU, JOINT_STATE, FIX, ODOMETRY, TRANSFORMS)
# Image topics that are not cameras
OUR_PICTURES = ("/debug_image", "/crew_image", "/plan_image", "/plan_only_image")
TARGET_CLASS = "target"
IGNORE_CLASS = "ignore"
_EDGE_DECIMALS = 9  # undoes the trip through the centre, so edges equal those in a label file


def stamp_ns(header: Any) -> int:
    return int(header.stamp.sec) * NANOSECONDS + int(header.stamp.nanosec)


def stamp_s(header: Any) -> float:
    return stamp_ns(header) / NANOSECONDS


def info_array(info: Any, name: str) -> Array:
    """A CameraInfo's `k`, `d`, `r` or `p`. ROS 1 spells them in capitals."""
    return np.array(getattr(info, name if hasattr(info, name) else name.upper()), float)


def read_detections(message: Any) -> tuple[Boxes, Boxes]:
    """The targets and the ignore regions of a Detection2DArray, less boxes with no area.

    It may be of ROS 1 or early ROS 2, whose layouts are flatter.
    """
    rows, ids, kinds, ignored = [], [], [], []
    for detection in message.detections:
        box = detection.bbox
        centre = getattr(box.center, "position", box.center)
        verdict, kind = _verdict_and_kind([_guess(result) for result in detection.results])
        rows.append([centre.x, centre.y, box.size_x, box.size_y, verdict.score, kind.score])
        ids.append(numeric_id(getattr(detection, "id", getattr(detection, "tracking_id", ""))))
        kinds.append(kind.name)
        ignored.append(verdict.name == IGNORE_CLASS)
    table = np.array(rows, float).reshape(-1, 6)
    usable = np.all(np.abs(table[:, :5]) < MAX_COORDINATE, axis=1)
    usable &= np.all(table[:, 2:4] > 0, axis=1)
    table[~usable] = 0
    xywh = around(table[:, :2], table[:, 2:4]).round(_EDGE_DECIMALS)
    boxes = Boxes.of(xywh, ids, table[:, 4], kinds, np.nan_to_num(table[:, 5]).clip(0, 1))
    ignore = np.array(ignored, bool)
    return boxes[usable & ~ignore], boxes[usable & ignore]


class _Guess(NamedTuple):
    name: str
    score: float


def _guess(result: Any) -> _Guess:
    if hasattr(result, "hypothesis"):
        return _Guess(result.hypothesis.class_id, result.hypothesis.score)
    # ROS 1 numbers its classes, and the message does not say what the numbers mean.
    return _Guess(result.id if isinstance(result.id, str) else NO_KIND, result.score)


def _verdict_and_kind(guesses: list[_Guess]) -> tuple[_Guess, _Guess]:
    """Whether a box is a target, and which kind it is if so."""
    no_kind = _Guess(NO_KIND, 1.0)
    if not guesses:
        return _Guess(TARGET_CLASS, 1.0), no_kind
    if guesses[0].name in (TARGET_CLASS, IGNORE_CLASS):
        return guesses[0], guesses[1] if len(guesses) > 1 else no_kind
    best = max(guesses, key=lambda guess: guess.score)
    if best.name in (TARGET_CLASS, IGNORE_CLASS, NO_KIND):
        return best, no_kind
    total = sum(guess.score for guess in guesses)
    return best, _Guess(best.name, best.score / total if total > 0 else 1.0)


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
        """All of a bag's CameraInfo, under another header."""
        copy = self.camera_info(
            header,
            (info.width, info.height),
            info_array(info, "k"),
            info.distortion_model,
            info_array(info, "d"),
        )
        copy.r = info_array(info, "r")
        copy.p = info_array(info, "p")
        copy.binning_x, copy.binning_y = info.binning_x, info.binning_y
        for name in ("x_offset", "y_offset", "height", "width"):
            setattr(copy.roi, name, getattr(info.roi, name))
        copy.roi.do_rectify = bool(info.roi.do_rectify)
        return copy

    def rectified_camera_info(self, header: Any, info: Any) -> Any:
        """For a rectified picture that is to pass as a raw one: its P serves as K."""
        copy = self.copied_camera_info(header, info)
        if copy.p[0]:
            matrix = np.array(copy.p, float).reshape(3, 4)[:, :3]
            axis = matrix @ np.reshape(copy.r, (3, 3))[:, 2]
            if axis[2] > 0:  # R turns a stereo pair's pictures a little, which moves the centre.
                matrix[:, 2] = axis / axis[2]
            copy.k = matrix.ravel()
        copy.d = self._pack(np.zeros(5))
        copy.distortion_model = "plumb_bob"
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

    def odometry(
        self,
        header: Any,
        child: str,
        place: tuple[float, float, float],
        velocity: Array,
        covariances: tuple[Array, Array] | None = None,
    ) -> Any:
        """`place` is x, y and yaw, and `velocity` is along the child frame's x and y."""
        pose = self.pose(*place[:2])
        pose.orientation.z = float(np.sin(place[2] / 2))
        pose.orientation.w = float(np.cos(place[2] / 2))
        twist = self.new(
            "geometry_msgs/Twist", linear=self.vector(*velocity.tolist()), angular=self.vector()
        )
        of_pose, of_twist = covariances or np.zeros((2, 36))
        return self.new(
            "nav_msgs/Odometry",
            header=header,
            child_frame_id=child,
            pose=self.new("geometry_msgs/PoseWithCovariance", pose=pose, covariance=of_pose),
            twist=self.new("geometry_msgs/TwistWithCovariance", twist=twist, covariance=of_twist),
        )

    def fix(self, header: Any, latitude_deg: float, longitude_deg: float) -> Any:
        return self.new(
            "sensor_msgs/NavSatFix",
            header=header,
            status=self.new("sensor_msgs/NavSatStatus", status=0, service=1),
            latitude=float(latitude_deg),
            longitude=float(longitude_deg),
            altitude=0.0,
            position_covariance=np.zeros(9),
            position_covariance_type=0,
        )

    def transform(self, header: Any, child: str, quaternion: Array) -> Any:
        """A rotation only."""
        turn = dict(zip("xyzw", quaternion.tolist(), strict=True))
        rotation = self.new("geometry_msgs/Quaternion", **turn)
        link = self.new("geometry_msgs/Transform", translation=self.vector(), rotation=rotation)
        return self.new(
            "geometry_msgs/TransformStamped", header=header, child_frame_id=child, transform=link
        )

    def vector(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Any:
        return self.new("geometry_msgs/Vector3", x=x, y=y, z=z)

    def detections(self, header: Any, targets: Boxes, ignored: Boxes | None = None) -> Any:
        nowhere = self.uncertain_pose(self.pose(), np.zeros(36))  # Shared, as it is slow to build.
        detections = [
            self._detection(header, boxes, index, verdict, nowhere)
            for boxes, verdict in ((targets, TARGET_CLASS), (ignored or Boxes.of(), IGNORE_CLASS))
            for index in range(len(boxes))
        ]
        return self.new("vision_msgs/Detection2DArray", header=header, detections=detections)

    def pose(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Any:
        return self.new(
            "geometry_msgs/Pose",
            position=self.new("geometry_msgs/Point", x=x, y=y, z=z),
            orientation=self.new("geometry_msgs/Quaternion", x=0.0, y=0.0, z=0.0, w=1.0),
        )

    def uncertain_pose(self, pose: Any, covariance: Array) -> Any:
        return self.new("geometry_msgs/PoseWithCovariance", pose=pose, covariance=covariance)

    def hypothesis(self, name: str, score: float, uncertain_pose: Any) -> Any:
        return self.new(
            "vision_msgs/ObjectHypothesisWithPose",
            hypothesis=self.new("vision_msgs/ObjectHypothesis", class_id=name, score=score),
            pose=uncertain_pose,
        )

    def _detection(self, header: Any, boxes: Boxes, index: int, verdict: str, pose: Any) -> Any:
        box = boxes.xywh[index]
        identity = int(boxes.ids[index])
        guesses = [(verdict, boxes.scores[index])]
        if boxes.kinds[index] != NO_KIND:
            guesses.append((str(boxes.kinds[index]), boxes.kind_scores[index]))
        x, y = centres(box).tolist()
        position = self.new("vision_msgs/Point2D", x=x, y=y)
        return self.new(
            "vision_msgs/Detection2D",
            header=header,
            results=[self.hypothesis(name, float(score), pose) for name, score in guesses],
            bbox=self.new(
                "vision_msgs/BoundingBox2D",
                center=self.new("vision_msgs/Pose2D", position=position, theta=0.0),
                size_x=float(box[2]),
                size_y=float(box[3]),
            ),
            id="" if identity == NO_ID else str(identity),
        )
