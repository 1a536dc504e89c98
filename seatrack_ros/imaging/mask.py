"""Parts of the picture that the user leaves out: own ship and burnt-in text."""

from pathlib import Path

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, window
from seatrack_ros.core.errors import BadFrame, InputError
from seatrack_ros.recordings.folders import read_image
from seatrack_ros.settings import MaskSettings


class Mask:
    def __init__(self, settings: MaskSettings) -> None:
        self._polygons = [_polygon(text) for text in settings.polygons.split(";") if text.strip()]
        self._image = _read(Path(settings.image).expanduser()) if settings.image else None
        self._allowed: Array | None = None

    def allowed(self, shape: tuple[int, ...]) -> Array | None:
        """1 where targets may be and 0 elsewhere; None if they may be anywhere."""
        if self._image is None and not self._polygons:
            return None
        if self._allowed is None or self._allowed.shape != shape[:2]:
            image = np.ones((1, 1), np.uint8) if self._image is None else self._image
            self._allowed = cv2.resize(image, shape[1::-1], interpolation=cv2.INTER_NEAREST)
            for polygon in self._polygons:
                cv2.fillPoly(self._allowed, [polygon], 0)
        return self._allowed

    def admits(self, xywh: Array, shape: tuple[int, ...]) -> Array:
        """Whether most of each box lies outside the mask."""
        if (allowed := self.allowed(shape)) is None:
            return np.ones(len(xywh), bool)
        patches = (allowed[window(box, shape)] for box in xywh)
        return np.array([2 * np.count_nonzero(patch) > patch.size for patch in patches], bool)


def _polygon(text: str) -> Array:
    try:
        corners = np.array(text.replace(",", " ").split(), float).reshape(-1, 2)
    except ValueError:
        corners = np.zeros((0, 2))
    if len(corners) < 3 or not np.all(np.abs(corners) < 30_000):
        raise InputError(f"mask.polygons: {text.strip()!r} is not three or more x,y corners")
    return corners.round().astype(np.int32)


def _read(path: Path) -> Array:
    try:
        brightest = np.atleast_3d(read_image(path)).max(axis=2)
    except BadFrame as error:
        raise InputError(f"mask.image: {error}") from error
    if not brightest.any():
        raise InputError(f"mask.image: {path} is all black, which would leave out everything")
    return (brightest > brightest.max() / 8).astype(np.uint8)  # JPEG leaves black not quite 0.
