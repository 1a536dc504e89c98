"""Upright RootSIFT in small windows around boxes."""

from typing import Any

import cv2
import numpy as np

from seatrack_ros.bof.sift import CENTRE_TO_EDGE_PX, keypoints_of, sift_detector
from seatrack_ros.core.boxes import Array, centres
from seatrack_ros.core.keypoints import Keypoints
from seatrack_ros.settings import SiftSettings

# Each box is scaled into one tile of a strip, so one SIFT pass of fixed cost serves all.
_TILE = np.array([48, 32])
_FILL = np.array([36, 20])
_LARGEST_ZOOM = 1.5  # Enlarging any more only blurs.
_SMALLEST_PX = 5  # The keypoints of anything less are noise
_MOST_A_WINDOW = 10
_TILE_CONTRAST, _NOISE = 32, 2  # grey levels; a flat tile's noise is not stretched to the full


class WindowSift:
    def __init__(self) -> None:
        self._detector = sift_detector(SiftSettings(contrast=0.012, edge=12.0, levels=3))

    def describe(self, grey: Array, xywh: Array) -> list[Keypoints]:
        """The keypoints on each box."""
        if not len(xywh):
            return []
        scales = np.minimum((_FILL / np.maximum(xywh[:, 2:], 1)).min(axis=1), _LARGEST_ZOOM)
        middles = centres(xywh)
        strip = np.vstack([_tile(grey, *pair) for pair in zip(middles, scales, strict=True)])
        large = xywh[:, 2:].max(axis=1, keepdims=True) >= _SMALLEST_PX
        reaches = np.where(large, xywh[:, 2:] * scales[:, None] / 2 + 1, -1)
        chosen = _strongest_on_boxes(self._detector.detect(strip, None), reaches.tolist())
        flat = [keypoint for kept in chosen for keypoint in kept]
        if not flat:
            return [Keypoints() for _ in xywh]
        found = keypoints_of(*self._detector.compute(strip, flat))
        owners = np.repeat(np.arange(len(xywh)), [len(kept) for kept in chosen])
        offsets = found.points - _TILE / 2 - owners[:, None] * (0, _TILE[1])
        total = np.maximum(found.descriptors.sum(axis=1, keepdims=True), 1)
        found = Keypoints(
            middles[owners] + offsets / scales[owners, None],
            found.sizes / scales[owners],
            np.minimum(512 * np.sqrt(found.descriptors / total), 255),
            found.is_target,
        )
        return [found[owners == index] for index in range(len(xywh))]


def _strongest_on_boxes(found: list[Any], reaches: list[list[float]]) -> list[list[Any]]:
    """For each tile, the keypoints within its reach, across and down, of its middle."""
    chosen: list[dict[tuple[float, float], Any]] = [{} for _ in reaches]
    width, height = _TILE.tolist()
    for keypoint in sorted(found, key=lambda keypoint: -keypoint.response):
        x, y = (value + CENTRE_TO_EDGE_PX for value in keypoint.pt)
        index = int(y // height)
        across, down = reaches[index]
        on_box = abs(x - width / 2) <= across and abs(y % height - height / 2) <= down
        if on_box and len(chosen[index]) < _MOST_A_WINDOW:
            keypoint.angle = 0  # Boats stand upright, and rotation invariance costs precision.
            chosen[index].setdefault(keypoint.pt, keypoint)
    return [list(kept.values()) for kept in chosen]


def _tile(grey: Array, centre: Array, scale: float) -> Array:
    size = (_TILE / scale).round().astype(int).tolist()
    patch = cv2.getRectSubPix(grey, size, (centre - 0.5).tolist())
    shrink = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    tile = cv2.resize(patch, _TILE.tolist(), interpolation=shrink)
    mean, spread = (value.item() for value in cv2.meanStdDev(tile))
    gain = _TILE_CONTRAST / (spread + _NOISE)
    return cv2.addWeighted(tile, gain, tile, 0, 128 - gain * mean)
