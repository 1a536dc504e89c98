"""What the scout network is shown, in training and in use."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.imaging.pyramid import halved

CELL_HALVINGS = 3
STRIDE = 2**CELL_HALVINGS  # pixels a cell of the network's output
ALIGN = 32  # its deepest stride
# Output channels
HEAT, OFFSET, LOG_SIZE, WATER, HORIZON, HORIZON_OFFSET = 0, slice(1, 3), slice(3, 5), 5, 6, 7

# The numbers in this file are part of the stored format: every scout was trained on them.
_CHROMA = np.array([[1, -1, 0], [0, -1, 1]], np.float32) / 12


def network_input(grey: Array, coarse_colour: Array | None) -> tuple[Array, Array]:
    """Detail at full size with local level and contrast divided out, and context for each cell.

    The context is the level, the contrast and two colour differences. `coarse_colour` is the BGR
    picture halved three times, or None for a grey one.
    """
    rows, columns = (-(-side // ALIGN) * ALIGN for side in grey.shape)
    grey = extended(grey, rows, columns)
    level = cv2.GaussianBlur(halved(grey, CELL_HALVINGS), (9, 9), 1.6)
    level_map = cv2.resize(level, (columns, rows))
    spread = halved(cv2.absdiff(grey, level_map), CELL_HALVINGS).astype(np.float32)
    contrast = cv2.GaussianBlur(spread, (13, 13), 2.5) + 1.5
    contrast_map = cv2.resize(cv2.convertScaleAbs(contrast, alpha=4), (columns, rows))
    difference = cv2.addWeighted(grey, 1, level_map, -1, 0, dtype=cv2.CV_16S)
    detail = cv2.divide(difference, contrast_map, scale=32, dtype=cv2.CV_8S)

    context = np.zeros((4, *level.shape), np.float32)
    context[0] = level / np.float32(128) - 1
    context[1] = np.log(contrast / 5)
    if coarse_colour is not None:
        chroma = cv2.transform(extended(coarse_colour, *level.shape).astype(np.float32), _CHROMA)
        context[2:] = np.moveaxis(chroma / np.sqrt(1 + np.abs(chroma)), 2, 0)
    return detail[None], context


def extended(image: Array, rows: int, columns: int) -> Array:
    """Cut, or grown by repeating its last row and column, to that size."""
    image = image[:rows, :columns]
    below, right = rows - image.shape[0], columns - image.shape[1]
    if not below and not right:
        return image
    return cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE)
