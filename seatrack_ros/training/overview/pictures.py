"""Whole pictures with all that the overview can learn from them."""

from dataclasses import dataclass

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.imaging.pyramid import halved
from seatrack_ros.training.examples import Example

KIND_UNKNOWN = -1


@dataclass(eq=False)
class TrainingPicture:
    """The maps cover the whole picture, at any resolution."""

    image: Array  # 8-bit grey or BGR
    targets: Array
    kinds: Array  # for each target, an index into the overview's kinds, or KIND_UNKNOWN
    ignored: Array
    surfaces: Array | None = None  # rows, columns, shares of water and sky; NaN if unknown
    features: Array | None = None  # rows, columns, a teacher's description of each patch


@dataclass(frozen=True)
class PictureSet:
    pictures: list[TrainingPicture]
    weight: float  # how often training draws from it
    stretch: float = 1.0  # width over height of a pixel, for a set that was squashed square


def shrunk(
    image: Array, targets: Array, ignored: Array, longest_px: int, kinds: Array | None = None
) -> TrainingPicture:
    scale = min(1.0, longest_px / max(image.shape[:2]))
    if scale < 1:
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if kinds is None:
        kinds = np.full(len(targets), KIND_UNKNOWN)
    return TrainingPicture(image, targets * scale, kinds, ignored * scale)


def picture_of(example: Example, longest_px: int = 1152) -> TrainingPicture:
    picture = shrunk(example.image, example.targets, example.ignored, longest_px)
    if example.water is not None:
        water = halved(example.water, 2) / np.float32(255)
        picture.surfaces = np.dstack([water, np.where(water > 0.5, 0, np.nan)]).astype(np.float32)
    return picture
