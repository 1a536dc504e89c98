"""The message types that bags hold. Bag libraries know the standard ones, but not these."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore

from seatrack_ros.recordings.storage.part import Channel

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
PACKAGES = {
    "vision_msgs": VISION_MSGS,
    "foxglove_msgs": {
        "CompressedVideo": [
            "builtin_interfaces/Time timestamp",
            "string frame_id",
            "uint8[] data",
            "string format",
        ]
    },
    "ffmpeg_image_transport_msgs": {
        "FFMPEGPacket": [
            "std_msgs/Header header",
            "int32 width",
            "int32 height",
            "string encoding",
            "uint64 pts",
            "uint8 flags",
            "bool is_bigendian",
            "uint8[] data",
        ]
    },
}
SERIALISATIONS = ("cdr", "ros1")
_IDL_DIVIDER = "=" * 80 + "\nIDL: "


@cache
def typestore() -> Any:
    store = get_typestore(Stores.ROS2_HUMBLE)
    for package, definitions in PACKAGES.items():
        for name, fields in definitions.items():
            store.register(get_types_from_msg("\n".join(fields), f"{package}/msg/{name}"))
    return store


@cache
def deserialiser(channel: Channel) -> Callable[[bytes], Any]:
    """No other topic's definition is looked at, so none can get in the way."""
    is_ros1 = channel.serialisation == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC) if is_ros1 else typestore()
    # sensor_msgs has never changed. Other packages have, and the bag knows which version it holds.
    if channel.definition and not channel.message_type.startswith("sensor_msgs/"):
        with suppress(Exception):  # The parsers raise many kinds; ours may yet fit.
            own = get_typestore(Stores.EMPTY)
            own.register(store.fielddefs | _parsed(channel))
            store = own
    read = store.deserialize_ros1 if is_ros1 else store.deserialize_cdr
    return partial(read, typename=channel.message_type)


def _parsed(channel: Channel) -> dict[str, Any]:
    text = channel.definition.decode(errors="replace")
    if _IDL_DIVIDER not in text:
        return dict(get_types_from_msg(text, channel.message_type))
    files = (file.partition("\n")[2] for file in text.split(_IDL_DIVIDER)[1:])
    return {name: fields for file in files for name, fields in get_types_from_idl(file).items()}
