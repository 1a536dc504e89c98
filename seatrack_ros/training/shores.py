"""Raising a shore behind the water of a training crop."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.simulation.textures import log_uniform
from seatrack_ros.training.examples import Example


def clear_for_shore(crop: Example, rng: np.random.Generator) -> bool:
    """Draw a waterline across open water, so that a shore can stand there."""
    if crop.water is None or len(crop.targets) or len(crop.ignored):
        return False
    row = int(rng.uniform(0.4, 0.92) * len(crop.water))
    if not crop.water[row:].all():
        return False
    crop.horizon = row + rng.normal(0, 1.5), row + rng.normal(0, 1.5)
    sky = crop.image.mean(axis=(0, 1)) * rng.uniform(0.3, 1) + rng.uniform(0, 140)
    above = np.arange(len(crop.water))[:, None] + 0.5 < np.linspace(*crop.horizon, len(crop.water))
    crop.image[above], crop.water[above] = np.minimum(sky, 255), 0
    return True


def add_shore(crop: Example, land: Array, rng: np.random.Generator) -> None:
    """Raise a shore with the texture of a real town or wood above the crop's horizon."""
    side = len(crop.image)
    if crop.horizon is None or not 15 < min(crop.horizon) < side - 10:
        return
    line = np.linspace(*crop.horizon, side)
    if (crop.targets[:, 1] < line.max()).any():
        return
    reach = int(min(log_uniform(rng, 100, 700), *land.shape[:2]))
    top, left = (rng.integers(length - reach + 1) for length in land.shape[:2])
    texture = cv2.resize(
        land[top : top + reach, left : left + reach], (side, side), interpolation=cv2.INTER_AREA
    )
    texture = np.atleast_3d(texture).astype(np.float32)
    image = np.atleast_3d(crop.image)
    texture = texture.mean(axis=2, keepdims=True) if image.shape[2] == 1 else texture
    texture = (texture - texture.mean()) * rng.uniform(0.3, 1.1) + image.mean() * rng.uniform(
        0.4, 1.25
    )
    steps = rng.normal(0, 1, side) * np.where(rng.random(side) < 0.06, 8, 0.8)
    skyline = line - np.abs(log_uniform(rng, 8, 200) + np.cumsum(steps))
    rows = np.arange(side)[:, None] + 0.5
    cover = np.clip(np.minimum(rows - skyline, line - rows) + 0.5, 0, 1)[..., None]
    image[:] = np.clip(image + (texture - image) * cover, 0, 255)
