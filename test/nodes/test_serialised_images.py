import array
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image

from seatrack_ros.core.errors import BadFrame
from seatrack_ros.imaging.decoding import decode_message
from seatrack_ros.nodes.base import messages
from seatrack_ros.nodes.serialised_images import image_view

NAMES = st.text(st.characters(min_codepoint=1, exclude_categories=["Cs"]), max_size=9)
SIZES = st.integers(0, 2**32 - 1)


@given(st.integers(-(10**18), 10**18), NAMES, NAMES, SIZES, SIZES, SIZES, st.binary(max_size=9))
def test_a_view_has_what_rclpy_wrote(stamp, frame_id, encoding, height, width, step, data):
    fields = {"height": height, "width": width, "step": step, "is_bigendian": step % 256}
    fields |= {"header": messages.header(stamp, frame_id), "encoding": encoding}
    view = image_view(serialize_message(Image(data=array.array("B", data), **fields)))
    assert view._asdict() == fields | {"data": data}


def test_a_big_endian_host_is_understood_and_a_cut_message_is_a_bad_frame():
    fields = struct.pack(">iII2s2xIII7sBII", 5, 6, 2, b"a", 1, 2, 7, b"mono16", 1, 4, 4)
    serialised = bytes(4) + fields + bytes([1, 0, 0, 2])
    view = image_view(serialised)
    assert view.header == messages.header(5_000_000_006, "a")
    assert decode_message(view).tolist() == [[256, 2]]
    for length in range(len(serialised)):
        with pytest.raises(BadFrame, match="not a valid sensor_msgs"):
            image_view(serialised[:length])


def test_a_colour_frame_is_not_copied():
    image = np.arange(60, dtype=np.uint8).reshape(4, 5, 3)
    serialised = serialize_message(messages.image(messages.header(1, "lens"), image))
    decoded = decode_message(image_view(serialised))
    assert np.array_equal(decoded, image)
    assert np.shares_memory(decoded, np.frombuffer(serialised, np.uint8))
