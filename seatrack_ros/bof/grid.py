"""Dense upright RootSIFT: the same grid of keypoints on every box and its surroundings."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, around, centres, window
from seatrack_ros.core.keypoints import Keypoints

TILE = np.array([64, 48])  # px, to which each window is scaled
_STEP_PX = 8  # half a descriptor's side
GRID = np.mgrid[_STEP_PX : TILE[1] : _STEP_PX, _STEP_PX : TILE[0] : _STEP_PX][::-1].reshape(2, -1).T
_KEYPOINT_PX = _STEP_PX / 3  # OpenCV's descriptor is six times as wide as its keypoint.
_WINDOW_BOXES = 2  # A window's sides are twice its box's, as a boat is told by what is around it.
_SMALLEST_WINDOW = np.array([16, 12])  # px; enlarging any more shows only noise
_GUARD_PX = 6  # rows around each tile, so that no descriptor reaches into the next
_BLUR_PX = 1.0  # SIFT's usual 1.6 would wipe out the masts and rails of so small a tile.


def window_sizes(xywh: Array) -> Array:
    return np.maximum(_WINDOW_BOXES * xywh[..., 2:], _SMALLEST_WINDOW).round()


def resampled(grey: Array, centre: Array, size: Array, to: Array = TILE) -> Array:
    """The part of that size around a point, scaled. The picture's edge repeats beyond it."""
    nearest = np.clip(centre, 0, grey.shape[::-1])
    rows, columns = window(around(nearest, size + 2), grey.shape)
    patch = grey[rows, columns]
    sides = np.array(patch.shape[::-1])
    # Warping is exact to a fraction of a pixel, but only `resize` averages what it shrinks.
    shrunk = np.ceil(sides * np.minimum(to / size, 1)).astype(int)
    patch = cv2.resize(patch, shrunk.tolist(), interpolation=cv2.INTER_AREA)
    first = (centre - size / 2 + size / to / 2 - (columns.start, rows.start)) * shrunk / sides - 0.5
    return cv2.warpAffine(
        patch,
        np.column_stack([np.diag(size / to * shrunk / sides), first]),
        to.tolist(),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def tiles_of(grey: Array, xywh: Array) -> Array:
    windows = zip(centres(xywh), window_sizes(xywh), strict=True)
    tiles = [resampled(grey, centre, size) for centre, size in windows]
    return np.array(tiles, np.uint8).reshape(-1, TILE[1], TILE[0])


def describe(tiles: Array) -> Array:
    """Descriptors of length 1, by tile and place on the grid. One SIFT pass serves all."""
    if not len(tiles):
        return np.zeros((0, len(GRID), 128), np.float32)
    tiles = np.pad(tiles, ((0, 0), (_GUARD_PX, _GUARD_PX), (0, 0)), mode="edge")
    keypoints = [
        cv2.KeyPoint(x, y + _GUARD_PX + index * tiles.shape[1], _KEYPOINT_PX, 0)
        for index in range(len(tiles))
        for x, y in (GRID - 0.5).tolist()
    ]
    sift = cv2.SIFT_create(nOctaveLayers=1, sigma=_BLUR_PX)
    _, raw = sift.compute(tiles.reshape(-1, TILE[0]), keypoints)
    return np.sqrt(raw / np.maximum(raw.sum(axis=1, keepdims=True), 1)).reshape(len(tiles), -1, 128)


def grid_keypoints(box: Array, descriptors: Array, is_target: Array) -> Keypoints:
    """One tile's, in the picture's pixels."""
    scale = window_sizes(box) / TILE
    sizes = np.full(len(GRID), _KEYPOINT_PX * scale.mean())
    return Keypoints(centres(box) + (GRID - TILE / 2) * scale, sizes, descriptors, is_target)
