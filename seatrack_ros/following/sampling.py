"""Cutting a patch of any size out of a frame, at a cost that does not depend on the size."""

import math

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.imaging.pyramid import halved

_ALIASES_FROM = 1.5  # pixels a sample; a larger region is sampled twice as finely and averaged


def turning(angle: float) -> Array:
    cosine, sine = math.cos(angle), math.sin(angle)
    return np.array([[cosine, -sine], [sine, cosine]])


def resampled(grey: Array, centre: Array, extent: Array, angle: float, side: int) -> Array:
    """The region of that centre, extent and angle as a square of floats. Edges repeat outwards."""
    halvings = int(extent.max() > _ALIASES_FROM * side)
    steps = turning(angle) * extent / (side << halvings)
    corner = centre - 0.5 - steps.sum(axis=1) * ((side << halvings) - 1) / 2
    matrix = np.column_stack([steps, corner])
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    size = (side << halvings,) * 2
    patch = cv2.warpAffine(grey, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return halved(patch.astype(np.float32), halvings)
