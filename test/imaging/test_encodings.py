import gzip
import struct
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from pictures import raw, texture
from recorded import (
    boat_frames,
    build,
    frames_with_boat,
    mark_of,
    marked,
    packet_message,
    packets,
    time_of,
    write_mcap,
)

from seatrack_ros.core.errors import BadFrame
from seatrack_ros.imaging.decoding import decode_message
from seatrack_ros.imaging.video_packets import PacketDecoder

COLOUR = np.dstack([texture(seed, (48, 64), grain=16) for seed in range(3)])
VIDEO = packets([marked(index) for index in range(30)])


def png(image):
    return cv2.imencode(".png", image)[1].tobytes()


def compressed(format_text, data):
    return SimpleNamespace(format=format_text, data=data)


def nv24(colour, padding=0):
    """FFmpeg does the conversion."""
    planes = av.VideoFrame.from_ndarray(colour, "bgr24").to_ndarray(format="yuv444p")
    luma = raw(planes[0], "nv24", padding)
    luma.data += raw(np.dstack(planes[1:]), "", 2 * padding).data
    return luma


@pytest.mark.parametrize("padding", [0, 5])
def test_nv24_keeps_its_colours(padding):
    message = nv24(COLOUR, padding)
    assert np.abs(decode_message(message).astype(int) - COLOUR).max() <= 3
    if not padding:
        message.step *= 3
        assert np.abs(decode_message(message).astype(int) - COLOUR).max() <= 3


@pytest.mark.parametrize(
    ("format_text", "stored"),
    [
        ("png", COLOUR),
        ("rgb8", COLOUR),
        ("rgb8; png compressed bgr8", COLOUR),
        ("bgr8; tiff compressed ", COLOUR),
        ("rgb8; png compressed rgb8", COLOUR[..., ::-1]),
        ("rgb8; tiff compressed ", COLOUR[..., ::-1]),
        ("bayer_rggb8; png compressed bgr8", COLOUR),
    ],
)
def test_a_compressed_image_is_in_the_order_that_its_format_says(format_text, stored):
    assert np.array_equal(decode_message(compressed(format_text, png(stored))), COLOUR)


@pytest.mark.parametrize("encoding", ["bayer_rggb8", "bayer_gbrg8", "bayer_bggr16"])
def test_a_compressed_mosaic_decodes_as_a_raw_one(encoding):
    mosaic = COLOUR[..., 0].astype(np.uint16 if "16" in encoding else np.uint8)
    message = compressed(f"{encoding}; png compressed ", png(mosaic))
    assert np.array_equal(decode_message(message), decode_message(raw(mosaic, encoding)))


def test_raw_counts_come_whole_through_the_zstd_and_depth_transports():
    counts = 29_000 + COLOUR[..., 0].astype(np.uint16)
    lead = struct.pack("<IIBII", 48, 64, 0, 128, 6) + b"mono16"
    for message in (
        compressed("zstd", lead + gzip.compress(counts.tobytes())),
        compressed("zstd", lead + zstandard.compress(counts.tobytes())),
        compressed("16UC1; compressedDepth png", bytes(12) + png(counts)),
    ):
        assert np.array_equal(decode_message(message), counts)


@given(
    st.sampled_from(["zstd", "16UC1; compressedDepth", "bayer_x; png", "rgb8; jpeg compressed"]),
    st.sampled_from([".png", ".jpg", ".tif", ".bmp", ".pgm", ".webp"]),
    st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), max_size=4),
    st.integers(0, 4000),
)
def test_damaged_bytes_give_a_picture_or_a_refusal(format_text, suffix, changes, length):
    data = bytearray(cv2.imencode(suffix, COLOUR[:16, :16, 0])[1])
    for place, value in changes:
        data[place % len(data)] = value
    try:
        assert decode_message(compressed(format_text, data[:length])).ndim in (2, 3)
    except BadFrame as refusal:
        assert "\n" not in str(refusal)


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 999), st.binary(max_size=6))))
def test_damaged_packets_never_stop_a_video_from_its_next_key_frame(changes):
    coded = [bytearray(data) for _, data in VIDEO]
    for packet, place, junk in changes:
        place %= len(coded[packet]) + 1
        coded[packet][place : place + 6] = junk
    decoder = PacketDecoder("h264")
    pictures = [p for index, data in enumerate(coded) for p in decoder.feed(index, bytes(data))]
    pictures += decoder.drain()
    headers = [picture.header for picture in pictures]
    assert len(set(headers)) == len(headers)
    assert [mark_of(p.load()) for p in pictures if p.header >= 20] == list(range(20, 30))


def test_a_command_finds_the_boat_in_nv24_and_in_a_compressed_mosaic(seatrack, tmp_path):
    grey, header = boat_frames(1)[0], build.header(time_of(0), "lens")
    fields = vars(nv24(cv2.merge([grey] * 3)))
    fields["data"] = np.frombuffer(fields["data"], np.uint8)
    mosaic = grey.copy()
    mosaic[::2, ::2] //= 4  # a scene with little red
    kind, format_text = "sensor_msgs/CompressedImage", "bayer_rggb8; png compressed "
    for message in (
        build.new("sensor_msgs/Image", header=header, **fields),
        packet_message(build, kind, header, format_text, png(mosaic)),
    ):
        bag = write_mcap(tmp_path / "a.mcap", [("/camera/image", time_of(0), message)])
        assert frames_with_boat(seatrack, bag, tmp_path / "out.txt") == [1]
