"""Synthetic stills as training examples."""

from collections.abc import Iterator

import cv2
import numpy as np
from tqdm import trange

from seatrack_ros.core.boxes import Array, areas, padded, window
from seatrack_ros.simulation.presets import sea_scene, varied_scene
from seatrack_ros.simulation.scene import Scene
from seatrack_ros.training.examples import Example, example_of
from seatrack_ros.training.pasting import least_contrast

FIRST_SEED = 1_000_000  # Tests and benchmarks use seeds below this.
_SIZE, _WIDE = (288, 240), (512, 288)
_BLUR = 0.9  # pixels that the lens adds to each side, and that people include in a box


def synthetic_stills(count: int) -> list[Example]:
    """Small pictures of every kind of sea, lens and target."""
    return [
        _still(varied_scene(seed, band, _SIZE), band, 0) for seed, band in _seeds(FIRST_SEED, count)
    ]


def wide_stills(count: int) -> list[Example]:
    """Whole views, whose thermal clouds and coasts are as tone mapping leaves them."""
    stills = []
    for seed, band in _seeds(2 * FIRST_SEED, count):
        scene = sea_scene(seed, seed % 3, "day", seed % 11 / 10, _WIDE, _WIDE)
        stills.append(_still(scene, band, seed % 150))
    return stills


def _seeds(first: int, count: int) -> Iterator[tuple[int, str]]:
    for seed in trange(first, first + count, desc="scenes", leave=False, disable=None):
        yield seed, "ir" if seed % 5 < 2 else "vis"


def _still(scene: Scene, band: str, frame: int) -> Example:
    shot = scene.shoot(band, frame)
    example = example_of(shot.image, shot.targets.xywh, shot.ignored.xywh, band)
    example.horizon, example.water = shot.view.horizon(), shot.water.astype(np.uint8) * 255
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
