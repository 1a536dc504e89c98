"""The one form of a decoded image: grey of any depth, or 8-bit BGR."""

from typing import Any

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import BadFrame

MAX_SIDE = 8192  # pixels; 8K video fits
MAX_PIXELS = 25_000_000  # keeps a frame and its working copies within a small computer's memory
_GREY_ENCODINGS = {"uint8": "mono8", "uint16": "mono16", "int16": "16SC1", "float32": "32FC1"}


def check_size(width: int, height: int) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise BadFrame(f"the frame is {width}x{height}; each side must be 1 to {MAX_SIDE} pixels")
    if width * height > MAX_PIXELS:
        raise BadFrame(f"the frame is {width}x{height}; the limit is {MAX_PIXELS:,} pixels")


def standardised(image: Array) -> Array:
    """Any grey, BGR or BGRA array in the decoded form."""
    if image.ndim not in (2, 3) or image.shape[2:] not in ((), (1,), (3,), (4,)):
        raise BadFrame(f"an array of shape {image.shape} is not a grey, BGR or BGRA image")
    check_size(image.shape[1], image.shape[0])
    if image.dtype.name not in _GREY_ENCODINGS:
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
        "encoding": "bgr8" if image.ndim == 3 else _GREY_ENCODINGS[image.dtype.name],
        "is_bigendian": 0,
        "step": image[0].nbytes,
    }
