"""Parts of the picture that the user leaves out: own ship and burnt-in text."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, window
from seatrack_ros.core.detections import Detections
from seatrack_ros.core.errors import BadFrame, InputError
from seatrack_ros.imaging.picture_files import read_image
from seatrack_ros.imaging.turning import Turn, quarter_turns
from seatrack_ros.settings import Settings


class Mask:
    """The settings are in the image's own pixels; shapes and boxes here are in upright ones."""

    def __init__(self, settings: Settings) -> None:
        polygons, image = settings.mask.polygons, settings.mask.image
        self._polygons = [_polygon(text) for text in polygons.split(";") if text.strip()]
        self._image = _read(Path(image).expanduser()) if image else None
        self._turns = quarter_turns(settings.input.roll_deg)
        self._allowed: Array | None = None

    def allowed(self, shape: tuple[int, ...]) -> Array | None:
        """1 where targets may be and 0 elsewhere; None if they may be anywhere."""
        if self._image is None and not self._polygons:
            return None
        if self._allowed is None or self._allowed.shape != shape[:2]:
            image = np.ones((1, 1), np.uint8) if self._image is None else self._image
            own_size = shape[:2] if self._turns % 2 else shape[1::-1]
            own = cv2.resize(image, own_size, interpolation=cv2.INTER_NEAREST)
            for polygon in self._polygons:
                cv2.fillPoly(own, [polygon], 0)
            self._allowed = Turn(self._turns, own.shape).image(own)
        return self._allowed

    def admits(self, xywh: Array, shape: tuple[int, ...]) -> Array:
        """Whether most of each box lies outside the mask."""
        if (allowed := self.allowed(shape)) is None:
            return np.ones(len(xywh), bool)
        patches = (allowed[window(box, shape)] for box in xywh)
        return np.array([2 * np.count_nonzero(patch) > patch.size for patch in patches], bool)

    def applied(self, detections: Detections, shape: tuple[int, ...]) -> Detections:
        boxes = detections.boxes
        return replace(detections, boxes=boxes[self.admits(boxes.xywh, shape)])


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
