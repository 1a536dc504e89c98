"""What a correlation filter sees: channels at half the size of a grey patch."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seatrack_ros.core.boxes import Array
from seatrack_ros.imaging.pyramid import halved

Features = Callable[[Array], Array]
_TURNS = np.arange(8) * np.pi / 4
_DIRECTIONS = np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=1).astype(np.float32)
_LEVEL_CELLS, _CONTRAST_PX = (15, 15), (13, 13)  # about a target's size in the patch
_NEIGHBOUR_SHARE = 0.7  # cos 45 degrees, so that an edge shows only in the nearest directions
_GRADIENT_GAIN = 5  # makes the eight together about as strong as the intensity


def intensity(patch: Array) -> Array:
    small = halved(patch)
    detail = small - cv2.blur(small, _LEVEL_CELLS)
    return (detail / (detail.std() + 1))[None]


def gradients(patch: Array) -> Array:
    """Edge strength in eight directions, with the local contrast mostly divided out."""
    across, down = (cv2.Sobel(patch, -1, *order, ksize=1) for order in ((1, 0), (0, 1)))
    strength = np.sqrt(across * across + down * down)  # OpenCV's varies with memory alignment.
    local = cv2.blur(strength, _CONTRAST_PX) + (float(strength.mean()) + 1)
    along = _DIRECTIONS @ np.stack([across / local, down / local]).reshape(2, -1)
    along = np.maximum(along - _NEIGHBOUR_SHARE * (strength / local).ravel(), 0)
    side = len(patch) // 2
    return _GRADIENT_GAIN * halved(along.reshape(-1, len(patch))).reshape(8, side, side)


def convolution(weights: Array, bias: Array) -> Features:
    """A network's first layer, with stride 2 and ReLU. `weights` is (filters, rows, columns)."""
    size = weights.shape[1]
    flat = weights.reshape(len(weights), -1)

    def apply(patch: Array) -> Array:
        patch = (patch - patch.mean()) / (patch.std() + 1)
        padded = np.pad(patch, ((size - 2) // 2, (size - 1) // 2), mode="edge")
        windows = sliding_window_view(padded, (size, size))[::2, ::2]
        maps = np.maximum(flat @ windows.reshape(-1, size * size).T + bias[:, None], 0)
        maps -= maps.mean(axis=1, keepdims=True)
        return (maps / (maps.std() + 1e-6) / len(maps) ** 0.5).reshape(-1, *windows.shape[:2])

    return apply


def stacked(*parts: Features) -> Features:
    return lambda patch: np.concatenate([part(patch) for part in parts])
