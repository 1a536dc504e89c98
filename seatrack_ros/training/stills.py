"""Synthetic stills as training examples."""

import cv2
import numpy as np
from tqdm import trange

from seatrack_ros.boxes import Array, areas, padded, window
from seatrack_ros.training.examples import Example
from seatrack_ros.training.pasting import least_contrast
from seatrack_ros.training.scenes.presets import varied_scene

FIRST_SEED = 1_000_000  # Tests and benchmarks use seeds below this.
_SIZE = (288, 240)
_BLUR = 0.9  # pixels that the lens adds to each side, and that people include in a box


def synthetic_stills(count: int) -> list[Example]:
    return [_still(FIRST_SEED + i) for i in trange(count, desc="scenes", leave=False, disable=None)]


def _still(seed: int) -> Example:
    band = "ir" if seed % 5 < 2 else "vis"
    scene = varied_scene(seed, band, _SIZE)
    shot = scene.shoot(band, 0)
    water = shot.water.astype(np.uint8) * 255
    example = Example(shot.image, shot.targets.xywh, shot.ignored.xywh, shot.view.horizon(), water)
    grey = example.grey
    channels = np.sqrt(np.atleast_3d(shot.image).shape[2])
    contrasts = shot.contrasts * scene.palettes[band].noise * 255 / channels
    clutter = [_clutter(grey, box) for box in example.targets]
    visible = contrasts / np.sqrt(areas(example.targets)) > least_contrast(
        example.targets, np.array(clutter)
    )
    example.ignored = np.concatenate([example.ignored, example.targets[~visible]])
    example.targets = padded(example.targets[visible], _BLUR)
    return example


def _clutter(grey: Array, box: Array) -> float:
    patch = grey[window(padded(box, np.array([box[2] + 16, 3])), grey.shape)].astype(np.float32)
    ripple = np.abs(patch - cv2.blur(patch, (15, 1)))
    return 1.5 * float(np.median(ripple))
