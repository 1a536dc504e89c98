"""The record's pictures, cut from the crew's."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.imaging.picture_files import decode_file

_CLOSE_UP_PX = (480, 270)  # at least; room for the contact's label and some horizon
_CLOSE_UP_BOXES = 1.5  # and at least this many times its box
_LONGEST_SIDE_PX = 640  # with the quality, this keeps even noise under 200 kB
_QUALITY = 70


def decoded(jpeg: bytes) -> Array:
    return decode_file(jpeg, "the crew's picture")


def still(picture: Array, box: Array | None) -> bytes:
    """A JPEG of the whole picture, or of what lies around a box given in shares of its size."""
    size = np.array(picture.shape[1::-1])
    if box is not None:
        window = np.maximum(box[2:] * size * _CLOSE_UP_BOXES, _CLOSE_UP_PX).clip(None, size)
        corner = ((box[:2] + box[2:] / 2) * size - window / 2).clip(0, size - window)
        (left, top), (right, bottom) = np.array([corner, corner + window]).round().astype(int)
        picture = picture[top:bottom, left:right]
    if (scale := _LONGEST_SIDE_PX / max(picture.shape[:2])) < 1:
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()
