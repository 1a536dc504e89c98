"""Dense upright RootSIFT: the same grid of keypoints on every box and its surroundings."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, centres
from seatrack_ros.core.keypoints import Keypoints

TILE = np.array([64, 48])  # px, to which each window is scaled
_STEP_PX = 8  # half a descriptor's side
GRID = np.mgrid[_STEP_PX : TILE[1] : _STEP_PX, _STEP_PX : TILE[0] : _STEP_PX][::-1].reshape(2, -1).T
_KEYPOINT_PX = _STEP_PX / 3  # OpenCV's descriptor is six times as wide as its keypoint.
_WINDOW_BOXES = 2  # A window's sides are twice its box's, as a boat is told by what is around it.
_SMALLEST_WINDOW = np.array([16, 12])  # px; enlarging any more shows only noise
_BLUR_PX = 1.0  # SIFT's usual 1.6 would wipe out the masts and rails of so small a tile.


def window_sizes(xywh: Array) -> Array:
    return np.maximum(_WINDOW_BOXES * xywh[..., 2:], _SMALLEST_WINDOW).round()


def resampled(grey: Array, centre: Array, size: Array, to: Array = TILE) -> Array:
    """The part of that size around a point, scaled. The picture's edge repeats beyond it."""
    sides = np.maximum(size.round(), 1).astype(int).tolist()
    patch = cv2.getRectSubPix(grey, sides, (centre - 0.5).tolist())
    return cv2.resize(
        patch, to.tolist(), interpolation=cv2.INTER_AREA if all(size > to) else cv2.INTER_LINEAR
    )


def tiles_of(grey: Array, xywh: Array) -> Array:
    windows = zip(centres(xywh), window_sizes(xywh), strict=True)
    tiles = [resampled(grey, centre, size) for centre, size in windows]
    return np.array(tiles, np.uint8).reshape(-1, TILE[1], TILE[0])


def describe(tiles: Array) -> Array:
    """Descriptors of length 1, by tile and place on the grid. One SIFT pass serves all."""
    if not len(tiles):
        return np.zeros((0, len(GRID), 128), np.float32)
    keypoints = [
        cv2.KeyPoint(x, y + index * tiles.shape[1], _KEYPOINT_PX, 0)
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
