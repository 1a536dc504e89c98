"""Smaller copies of a picture."""

import cv2

from seatrack_ros.boxes import Array


def halved(image: Array, times: int = 1) -> Array:
    for _ in range(times):
        if min(image.shape[:2]) < 2:
            break
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image
