"""sensor_msgs images to arrays and back, for rclpy and bag messages alike.

A decoded image is grey of any depth (rows, columns) or 8-bit BGR (rows, columns, 3).
"""

import re
from typing import Any

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import BadFrame

MAX_SIDE, MAX_PIXELS = 8192, 25_000_000

# encoding: sample type, channels, conversion to BGR
_ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    "yuv422": ("u1", 2, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": ("u1", 2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": ("u1", 2, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": ("u1", 2, cv2.COLOR_YUV2BGR_YUY2),
    "nv12": ("u1", 1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": ("u1", 1, cv2.COLOR_YUV2BGR_NV21),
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
_GREY_NAMES = {"uint8": "mono8", "uint16": "mono16", "int16": "16SC1", "float32": "32FC1"}


def decode_message(message: Any) -> Array:
    """Decode an Image or a CompressedImage."""
    if hasattr(message, "encoding"):
        return _decode_raw(message)
    return decode_file(message.data, f"compressed image (format {message.format!r})")


def decode_file(data: Any, name: str) -> Array:
    """Decode the bytes of a JPEG, PNG or TIFF at their full depth."""
    try:
        image = cv2.imdecode(
            np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
        )
    except cv2.error:
        image = None
    if image is None:
        raise BadFrame(f"{name} is broken or is not an image")
    return standardised(image)


def standardised(image: Array) -> Array:
    """Any grey, BGR or BGRA array in the decoded form."""
    if image.ndim not in (2, 3) or image.shape[2:] not in ((), (1,), (3,), (4,)):
        raise BadFrame(f"an array of shape {image.shape} is not a grey, BGR or BGRA image")
    _check_size(image.shape[1], image.shape[0])
    if image.dtype.name not in _GREY_NAMES:
        with np.errstate(over="ignore"):
            image = image.astype(np.float32)
    if image.ndim == 2:
        return image
    if image.shape[2] == 1:
        return image[..., 0]
    if image.dtype == np.uint8:
        return np.ascontiguousarray(image[..., :3])
    # Deep colour rarely fills its range, so it takes the path of raw grey, which is tone-mapped.
    return cv2.cvtColor(image[..., :3].astype(np.float32), cv2.COLOR_BGR2GRAY)


def image_fields(image: Array) -> dict[str, Any]:
    """The fields of an Image message, less header and data, for a decoded image."""
    return {
        "height": image.shape[0],
        "width": image.shape[1],
        "encoding": "bgr8" if image.ndim == 3 else _GREY_NAMES[image.dtype.name],
        "is_bigendian": 0,
        "step": image[0].nbytes,
    }


def _check_size(width: int, height: int) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise BadFrame(f"the frame is {width}x{height}; each side must be 1 to {MAX_SIDE} pixels")
    if width * height > MAX_PIXELS:
        raise BadFrame(f"the frame is {width}x{height}; the limit is {MAX_PIXELS:,} pixels")


def _layout(encoding: str) -> tuple[str, int, int | None]:
    name = encoding.lower()
    if name in _ENCODINGS:
        return _ENCODINGS[name]
    if generic := _GENERIC.fullmatch(name):
        depth, channels = generic.groups()
        return f"{_KINDS[depth[-1]]}{int(depth[:-1]) // 8}", int(channels or 1), None
    raise BadFrame(f"unknown image encoding {encoding!r}")


def _decode_raw(message: Any) -> Array:
    width, height, step = message.width, message.height, message.step
    sample, channels, conversion = _layout(message.encoding)
    _check_size(width, height)
    dtype = np.dtype(sample).newbyteorder(">" if message.is_bigendian else "<")
    rows = height * 3 // 2 if message.encoding.lower().startswith("nv") else height
    pixel = channels * dtype.itemsize
    what = f"a {width}x{height} {message.encoding} frame"
    if step < width * pixel:
        raise BadFrame(f"{what} needs a step of {width * pixel} bytes or more, not {step}")
    if len(message.data) < (needed := step * (rows - 1) + width * pixel):
        raise BadFrame(f"{what} needs {needed} bytes of data, not {len(message.data)}")
    view: Array = np.ndarray(
        (rows, width, channels), dtype, message.data, strides=(step, pixel, dtype.itemsize)
    )
    image = np.require(view, dtype.newbyteorder("="), ["C", "A"])
    try:
        return standardised(image if conversion is None else cv2.cvtColor(image, conversion))
    except cv2.error as error:
        raise BadFrame(f"{what} has a size that its encoding does not allow") from error
