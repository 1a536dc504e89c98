"""Smaller copies of a picture."""

import math

import cv2

from seatrack_ros.core.boxes import Array


def halved(image: Array, times: int = 1) -> Array:
    for _ in range(times):
        if min(image.shape[:2]) < 2:
            break
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image


class Pyramid:
    """`pyramid[n]` is the picture halved n times, made when it is first wanted."""

    def __init__(self, image: Array) -> None:
        self._sizes = [image]

    def halvings_to(self, widest_px: int) -> int:
        """The fewest after which it is no wider than that."""
        return max(0, math.ceil(math.log2(self._sizes[0].shape[1] / widest_px)))

    def __getitem__(self, halvings: int) -> Array:
        while len(self._sizes) <= halvings:
            self._sizes.append(halved(self._sizes[-1]))
        return self._sizes[halvings]
