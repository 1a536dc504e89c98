"""Upright RootSIFT in small windows around boxes."""

import cv2
import numpy as np

from seatrack_ros.bof.sift import Keypoints, sift_detector
from seatrack_ros.core.boxes import Array, centres
from seatrack_ros.settings import SiftSettings

# Each box is scaled into one tile of a strip, so one SIFT pass of fixed cost serves all.
_TILE = np.array([48, 32])
_FILL = np.array([36, 20])
_SMALLEST = 5  # pixels; the keypoints of anything less are noise
_MOST_A_WINDOW = 10


class WindowSift:
    def __init__(self) -> None:
        self._detector = sift_detector(SiftSettings(contrast=0.012, edge=12.0, levels=3))

    def describe(self, grey: Array, xywh: Array) -> list[Keypoints]:
        """The keypoints on each box."""
        if not len(xywh):
            return []
        scales = np.minimum((_FILL / np.maximum(xywh[:, 2:], 1)).min(axis=1), 1.5)
        middles = centres(xywh)
        strip = np.vstack([_tile(grey, *pair) for pair in zip(middles, scales, strict=True)])
        chosen: list[dict[tuple[float, float], cv2.KeyPoint]] = [{} for _ in xywh]
        large = xywh[:, 2:].max(axis=1, keepdims=True) >= _SMALLEST
        reaches = np.where(large, xywh[:, 2:] * scales[:, None] / 2 + 1, -1).tolist()
        width, height = _TILE.tolist()
        for keypoint in sorted(self._detector.detect(strip, None), key=lambda k: -k.response):
            index, row = divmod(keypoint.pt[1] + 0.25, height)
            (across, down), kept = reaches[int(index)], chosen[int(index)]
            on_box = (
                abs(keypoint.pt[0] + 0.25 - width / 2) <= across and abs(row - height / 2) <= down
            )
            if on_box and len(kept) < _MOST_A_WINDOW:
                keypoint.angle = 0  # Boats stand upright, and rotation invariance costs precision.
                kept.setdefault(keypoint.pt, keypoint)
        flat = [keypoint for kept in chosen for keypoint in kept.values()]
        if not flat:
            return [Keypoints() for _ in xywh]
        found = Keypoints.from_opencv(*self._detector.compute(strip, flat))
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


def _tile(grey: Array, centre: Array, scale: float) -> Array:
    size = (_TILE / scale).round().astype(int).tolist()
    patch = cv2.getRectSubPix(grey, size, (centre - 0.5).tolist())
    shrink = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    tile = cv2.resize(patch, _TILE.tolist(), interpolation=shrink)
    mean, spread = (value.item() for value in cv2.meanStdDev(tile))
    gain = 32 / (spread + 2)
    return cv2.addWeighted(tile, gain, tile, 0, 128 - gain * mean)
