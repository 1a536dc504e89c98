"""Reading a serialised sensor_msgs/Image where it lies. rclpy would copy its pixels twice."""

import struct
from typing import Any, NamedTuple

from seatrack_ros.core.errors import BadFrame
from seatrack_ros.nodes.base import messages
from seatrack_ros.recordings.messages import IMAGE

_BYTE_ORDERS = {b"\0\0": ">", b"\0\1": "<"}  # by the first bytes of plain CDR, which ROS sends
_ENCAPSULATION_BYTES = 4  # Fields are aligned from here on.


class ImageView(NamedTuple):
    """The fields of an Image."""

    header: Any
    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: memoryview  # read-only


def image_view(serialised: bytes) -> ImageView:
    try:
        fields = _Fields(serialised)
        stamp = messages.new(
            "builtin_interfaces/Time", sec=fields.number("i"), nanosec=fields.number("I")
        )
        return ImageView(
            header=messages.new("std_msgs/Header", stamp=stamp, frame_id=fields.text()),
            height=fields.number("I"),
            width=fields.number("I"),
            encoding=fields.text(),
            is_bigendian=fields.number("B"),
            step=fields.number("I"),
            data=fields.sequence(),
        )
    except (KeyError, ValueError, struct.error) as error:
        raise BadFrame(f"the message is not a valid {IMAGE}") from error


class _Fields:
    """Takes a CDR message's fields in their order."""

    def __init__(self, serialised: bytes) -> None:
        self._order = _BYTE_ORDERS[serialised[:2]]
        self._body = memoryview(serialised)[_ENCAPSULATION_BYTES:]
        self._offset = 0

    def number(self, code: str) -> int:
        size = struct.calcsize(self._order + code)
        start = self._offset + -self._offset % size
        self._offset = start + size
        return struct.unpack_from(self._order + code, self._body, start)[0]

    def sequence(self) -> memoryview:
        length = self.number("I")
        start = self._offset
        self._offset += length
        if self._offset > len(self._body):
            raise ValueError("the message is cut short")
        return self._body[start : self._offset]

    def text(self) -> str:
        return bytes(self.sequence()).partition(b"\0")[0].decode()
