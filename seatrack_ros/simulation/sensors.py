"""What a camera makes of a clean picture."""

from functools import lru_cache

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array

# The 3-D noise model: the share of variance in each component, named by what it varies along
# (t time, v rows, h columns).
_COMPONENTS = {"tvh": 0.84, "vh": 0.1, "tv": 0.01, "th": 0.01, "v": 0.01, "h": 0.02, "t": 0.01}


def noise_3d(shape: tuple[int, ...], seed: int, frame: int) -> Array:
    """Thermal noise of unit variance. Components without t are the same in every frame."""
    total = np.zeros(shape[:2], np.float32)
    for index, (axes, share) in enumerate(_COMPONENTS.items()):
        size = shape[0] if "v" in axes else 1, shape[1] if "h" in axes else 1
        if "t" in axes:
            total += _component((seed, index, frame + 1), size, share)
        else:
            total += _fixed_component((seed, index, 0), size, share)
    return total


def _component(seed: tuple[int, ...], size: tuple[int, int], share: float) -> Array:
    return np.random.default_rng(seed).standard_normal(size, np.float32) * share**0.5


_fixed_component = lru_cache(maxsize=len(_COMPONENTS))(_component)


def expose(picture: Array, noise: float, raw: bool, seed: int, frame: int) -> Array:
    """Blur, add noise and quantise: to mono16 counts if `raw`, else to 8 bits."""
    blurred = cv2.GaussianBlur(picture, (0, 0), 0.6)
    if blurred.ndim == 2:
        blurred += noise * noise_3d(picture.shape, seed, frame)
    else:
        rng = np.random.default_rng([seed, frame])
        blurred += cv2.merge([noise * rng.standard_normal(picture.shape[:2], np.float32)] * 3)
    if raw:
        return (28_000 + 2000 * blurred).round().astype(np.uint16)
    return cv2.convertScaleAbs(np.maximum(blurred, 0, out=blurred), alpha=255)
