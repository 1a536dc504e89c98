"""sensor_msgs images to arrays, for rclpy and bag messages alike."""

import gzip
import re
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import zstandard

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import BadFrame
from seatrack_ros.imaging.picture_files import decode_as_stored, decode_file
from seatrack_ros.imaging.pixels import check_size, standardised

# encoding: sample type, channels, conversion to BGR
_ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    "yuv422": ("u1", 2, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": ("u1", 2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": ("u1", 2, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": ("u1", 2, cv2.COLOR_YUV2BGR_YUY2),
    "nv12": ("u1", 1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": ("u1", 1, cv2.COLOR_YUV2BGR_NV21),
    "nv24": ("u1", 1, None),
}
for _bits, _sample in ((8, "u1"), (16, "u2")):
    _ENCODINGS |= {
        f"mono{_bits}": (_sample, 1, None),
        f"bgr{_bits}": (_sample, 3, None),
        f"bgra{_bits}": (_sample, 4, None),
        f"rgb{_bits}": (_sample, 3, cv2.COLOR_RGB2BGR),
        f"rgba{_bits}": (_sample, 4, cv2.COLOR_RGBA2BGR),
        # ROS names a Bayer pattern by its first row, OpenCV by its second.
        f"bayer_rggb{_bits}": (_sample, 1, cv2.COLOR_BayerBG2BGR),
        f"bayer_bggr{_bits}": (_sample, 1, cv2.COLOR_BayerRG2BGR),
        f"bayer_gbrg{_bits}": (_sample, 1, cv2.COLOR_BayerGR2BGR),
        f"bayer_grbg{_bits}": (_sample, 1, cv2.COLOR_BayerGB2BGR),
    }
_GENERIC = re.compile(r"(8u|8s|16u|16s|32s|32f|64f)c([134]?)")
_KINDS = {"u": "u", "s": "i", "f": "f"}
_PLANAR_HALF_ROWS = {"nv12": 3, "nv21": 3, "nv24": 6}  # of data, for each row of the picture
# BT.601 in the range of television, as OpenCV takes the other YUV encodings
_YUV_TO_BGR = np.array(
    [[1.164, 2.018, 0, -276.9], [1.164, -0.391, -0.813, 135.5], [1.164, 0, 1.596, -222.9]]
)
_DEPTH_HEADER_BYTES = 12  # before compressedDepth's PNG
_ZSTD_HEADER = struct.Struct("<IIBII")  # height, width, byte order, step, length of the encoding
_MOST_ROW_PADDING = 4096  # bytes; the coarsest alignment that drivers use


@dataclass(frozen=True)
class Picture:
    """Stands in for an image message whose decoding is already under way, or has failed."""

    header: Any
    load: Callable[[], Array]  # Raises BadFrame.
    awaits_key_frame: bool = False  # It has no image, through no fault of its own.

    @classmethod
    def missing(cls, header: Any, cause: str, awaits_key_frame: bool = False) -> "Picture":
        def refuse() -> Array:
            raise BadFrame(cause)

        return cls(header, refuse, awaits_key_frame)


def decode_message(message: Any) -> Array:
    """Decode an Image, a CompressedImage that is a still, or a Picture from a video topic."""
    if isinstance(message, Picture):
        return message.load()
    if hasattr(message, "encoding"):
        return _decode_raw(message)
    return _decode_compressed(bytes(message.data), message.format)


def _decode_compressed(data: bytes, format_text: str) -> Array:
    """image_transport's formats read `CAMERA'S ENCODING; CODEC compressed STORED ENCODING`."""
    name = f"compressed image (format {format_text!r})"
    source, separator, rest = (part.strip() for part in format_text.lower().partition(";"))
    if source == "zstd":
        return _decode_raw(_unpacked(data, name))
    if "compresseddepth" in rest:
        if source not in ("16uc1", "mono16") or "rvl" in rest:
            raise BadFrame(f"{name} is a depth map, not a camera's picture")
        return decode_file(data[_DEPTH_HEADER_BYTES:], name)
    image = decode_as_stored(data, name)
    stored = rest.partition("compressed")[2].strip() or source
    if image.ndim == 2 and source.startswith("bayer"):
        return _converted(image, _layout(source)[2], name)
    if image.ndim == 3 and separator and stored.startswith("rgb"):
        return _converted(image, cv2.COLOR_RGB2BGR, name)
    return standardised(image)


def _unpacked(data: bytes, name: str) -> Any:
    """The Image inside a message of the `zstd` transport, which despite its name may be gzip."""
    try:
        height, width, is_bigendian, step, length = _ZSTD_HEADER.unpack_from(data)
        body = BytesIO(data[_ZSTD_HEADER.size :])
        encoding = body.read(length).decode()
        sample, channels, _ = _layout(encoding)
        check_size(width, height)
        row_bytes = min(step, width * channels * np.dtype(sample).itemsize + _MOST_ROW_PADDING)
        is_zstd = data.startswith(zstandard.FRAME_HEADER, _ZSTD_HEADER.size + length)
        with zstandard.open(body) if is_zstd else gzip.open(body) as stream:
            pixels = stream.read(row_bytes * _data_rows(encoding, height))
    except (EOFError, OSError, ValueError, struct.error, zlib.error, zstandard.ZstdError) as error:
        raise BadFrame(f"{name} is broken") from error
    return SimpleNamespace(
        height=height,
        width=width,
        encoding=encoding,
        is_bigendian=is_bigendian,
        step=step,
        data=pixels,
    )


def _layout(encoding: str) -> tuple[str, int, int | None]:
    name = encoding.lower()
    if name in _ENCODINGS:
        return _ENCODINGS[name]
    if generic := _GENERIC.fullmatch(name):
        depth, channels = generic.groups()
        return f"{_KINDS[depth[-1]]}{int(depth[:-1]) // 8}", int(channels or 1), None
    raise BadFrame(f"unknown image encoding {encoding!r}")


def _data_rows(encoding: str, height: int) -> int:
    return height * _PLANAR_HALF_ROWS.get(encoding.lower(), 2) // 2


def _decode_raw(message: Any) -> Array:
    width, height = message.width, message.height
    sample, channels, conversion = _layout(message.encoding)
    check_size(width, height)
    dtype = np.dtype(sample).newbyteorder(">" if message.is_bigendian else "<")
    rows = _data_rows(message.encoding, height)
    step = message.step
    if rows > height and len(message.data) == step * height == width * rows:
        step = width  # The driver counted every plane into its step.
    pixel = channels * dtype.itemsize
    what = f"a {width}x{height} {message.encoding} frame"
    if step < width * pixel:
        raise BadFrame(f"{what} needs a step of {width * pixel} bytes or more, not {step}")
    is_nv24 = message.encoding.lower() == "nv24"
    needed = step * (rows - 2) + 2 * width if is_nv24 else step * (rows - 1) + width * pixel
    if len(message.data) < needed:
        raise BadFrame(f"{what} needs {needed} bytes of data, not {len(message.data)}")
    if is_nv24:
        luma: Array = np.ndarray((height, width), dtype, message.data, strides=(step, 1))
        chroma: Array = np.ndarray(
            (height, width, 2), dtype, message.data, step * height, (2 * step, 2, 1)
        )
        return cv2.transform(np.dstack([luma, chroma]), _YUV_TO_BGR)
    view: Array = np.ndarray(
        (rows, width, channels), dtype, message.data, strides=(step, pixel, dtype.itemsize)
    )
    return _converted(np.require(view, dtype.newbyteorder("="), ["C", "A"]), conversion, what)


def _converted(image: Array, conversion: int | None, what: str) -> Array:
    try:
        return standardised(image if conversion is None else cv2.cvtColor(image, conversion))
    except cv2.error as error:
        raise BadFrame(f"{what} has a size that its encoding does not allow") from error
