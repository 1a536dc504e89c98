"""Cutting a patch of any size out of a frame, at a cost that does not depend on the size."""

import cv2
import numpy as np

from seatrack_ros.boxes import Array
from seatrack_ros.imaging.pyramid import halved


def resampled(grey: Array, centre: Array, extent: Array, side: int) -> Array:
    """The region of that centre and extent as a square of floats. Edges repeat outwards."""
    # A large region is sampled twice as finely and averaged, against aliasing.
    halvings = int(extent.max() > 1.5 * side)
    step = extent / (side << halvings)
    corner = centre - extent / 2 + step / 2 - 0.5
    matrix = np.array([[step[0], 0, corner[0]], [0, step[1], corner[1]]])
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    size = (side << halvings,) * 2
    patch = cv2.warpAffine(grey, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return halved(patch.astype(np.float32), halvings)


def vertex(before: float, peak: float, after: float) -> float:
    """How far a parabola through three neighbours peaks from the middle one."""
    bend = before - 2 * peak + after
    return float(np.clip(0.5 * (before - after) / bend, -0.5, 0.5)) if bend < 0 else 0.0
