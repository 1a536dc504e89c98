"""The message types that bags hold. Bag libraries know the standard ones, but not vision_msgs."""

from functools import cache
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore

VISION_MSGS = {
    "Point2D": ["float64 x", "float64 y"],
    "Pose2D": ["vision_msgs/Point2D position", "float64 theta"],
    "BoundingBox2D": ["vision_msgs/Pose2D center", "float64 size_x", "float64 size_y"],
    "BoundingBox3D": ["geometry_msgs/Pose center", "geometry_msgs/Vector3 size"],
    "ObjectHypothesis": ["string class_id", "float64 score"],
    "ObjectHypothesisWithPose": [
        "vision_msgs/ObjectHypothesis hypothesis",
        "geometry_msgs/PoseWithCovariance pose",
    ],
}
for _space in ("2D", "3D"):
    VISION_MSGS[f"Detection{_space}"] = [
        "std_msgs/Header header",
        "vision_msgs/ObjectHypothesisWithPose[] results",
        f"vision_msgs/BoundingBox{_space} bbox",
        "string id",
    ]
    VISION_MSGS[f"Detection{_space}Array"] = [
        "std_msgs/Header header",
        f"vision_msgs/Detection{_space}[] detections",
    ]


@cache
def typestore() -> Any:
    store = get_typestore(Stores.ROS2_HUMBLE)
    for name, fields in VISION_MSGS.items():
        store.register(get_types_from_msg("\n".join(fields), f"vision_msgs/msg/{name}"))
    return store
