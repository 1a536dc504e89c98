"""Small boats pasted along a far shore. Photographs mostly leave those unboxed, or have none."""

from dataclasses import dataclass

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, areas, intersections, padded, window
from seatrack_ros.detection.overview_layout import STRIDES, WATER
from seatrack_ros.simulation.textures import log_uniform
from seatrack_ros.training.overview.pictures import PictureSet, TrainingPicture

_CUT_PX = 96  # a cut-out's longer side, and the longest that is pasted
_SHORTEST_PX = 11
_LEAST_SOURCE_PX = 80
_RIM_SHARE = 0.12  # of the box, around it, from which GrabCut learns the background
_FILLS = 0.25, 0.8  # of its box; an outline outside these has failed
_SURELY_WET = 0.7
_MOST_BOATS = 4  # a view
_BACKLIT_SHARE, _BACKLIT_LIGHT = 0.25, (0.15, 0.6)
_MOST_HIDDEN = 0.2  # of its own area, by which it may cover other boats
_MOST_HAZE = 0.35  # how far its colours go towards those around it


@dataclass(frozen=True)
class CutOut:
    layers: Array  # BGR times opacity, and opacity; floats
    kind: int


def cut_outs(pictures: PictureSet, most: int) -> list[CutOut]:
    """Vessels that stand whole and alone on water."""
    found = []
    for picture in pictures.pictures:
        if (
            len(picture.targets) == 1
            and (layers := _outlined(picture, pictures.stretch)) is not None
        ):
            found.append(CutOut(layers, int(picture.kinds[0])))
        if len(found) == most:
            break
    return found


def _outlined(picture: TrainingPicture, stretch: float) -> Array | None:
    (box,), size = picture.targets, picture.image.shape[1::-1]
    whole = np.all(box[:2] > 2) and np.all(box[:2] + box[2:] < np.subtract(size, 2))
    if picture.surfaces is None or not whole or box[2:].max() < _LEAST_SOURCE_PX:
        return None
    rows, columns = window(padded(box, _RIM_SHARE * box[2:]), picture.image.shape)
    scales = np.array([stretch, 1]) * _CUT_PX / max(box[2] * stretch, box[3])
    solid = 1 - cv2.resize(picture.surfaces.astype(np.float32), size).sum(axis=2)
    patch, solid = (
        cv2.resize(part[rows, columns], None, None, *scales.tolist(), cv2.INTER_AREA)
        for part in (picture.image, solid)
    )
    inside = window((box - (columns.start, rows.start, 0, 0)) * np.tile(scales, 2), patch.shape)
    mask = np.full(solid.shape, cv2.GC_BGD, np.uint8)
    mask[inside] = np.where(solid[inside] > 0.5, cv2.GC_PR_FGD, cv2.GC_PR_BGD)
    if patch.ndim != 3 or (mask == cv2.GC_PR_FGD).sum() < _CUT_PX:
        return None
    cv2.grabCut(patch, mask, None, None, None, 2, cv2.GC_INIT_WITH_MASK)
    opacity = (mask[inside] == cv2.GC_PR_FGD).astype(np.float32)
    x, y, width, height = cv2.boundingRect(opacity.astype(np.uint8))
    if not _FILLS[0] < opacity.mean() < _FILLS[1] or width * height < _FILLS[1] * opacity.size:
        return None
    layers = np.dstack([patch[inside] * opacity[..., None], opacity])
    return layers[y : y + height, x : x + width]


def shore_points(surfaces: Array, taken: Array) -> Array:
    """Where a view's water ends at a shore or the sky, clear of the boxes that are taken."""
    wet = surfaces[..., WATER] > _SURELY_WET
    for box in taken / STRIDES[0]:
        wet[window(padded(box, 1), wet.shape)] = False
    rows, columns = np.nonzero(wet[1:-1] & wet[2:] & (surfaces[:-2, :, WATER] < 0.4))
    return np.column_stack([columns, rows + 1]) * STRIDES[0]


def paste_far_boats(
    image: Array, surfaces: Array, taken: Array, boats: list[CutOut], rng: np.random.Generator
) -> tuple[Array, Array]:
    """Into a BGR view, clear of the boxes that are taken. Returns their boxes and kinds."""
    boxes, kinds = np.zeros((0, 4)), []
    for x, y in rng.permutation(shore_points(surfaces, taken))[: rng.integers(1, _MOST_BOATS + 1)]:
        boat = boats[rng.integers(len(boats))]
        length = log_uniform(rng, _SHORTEST_PX, _CUT_PX * rng.uniform(0.3, 1))
        sides = np.array(boat.layers.shape[1::-1])
        width, height = np.maximum(sides * length / sides.max(), 4).astype(int).tolist()
        foot = y + rng.uniform(0, 4) + rng.exponential(length / 8)
        box = np.array([x - width // 2, int(foot) - height, width, height])
        under = image[window(box, image.shape)]
        overlap = intersections(box[None], np.vstack([taken, boxes])).sum()
        if under.shape[:2] != (height, width) or overlap > _MOST_HIDDEN * areas(box):
            continue
        layers = cv2.resize(boat.layers, (width, height), interpolation=cv2.INTER_AREA)
        layers = cv2.GaussianBlur(layers[:, :: rng.choice([-1, 1])], (3, 3), rng.uniform(0.2, 0.6))
        opacity, haze = layers[..., 3:], rng.uniform(0, _MOST_HAZE)
        light = rng.uniform(*_BACKLIT_LIGHT) if rng.random() < _BACKLIT_SHARE else 1
        colours = (1 - haze) * light * layers[..., :3] + haze * opacity * under.mean(axis=(0, 1))
        under[:] = (colours + (1 - opacity) * under).clip(0, 255)
        boxes = np.vstack([boxes, box])
        kinds.append(boat.kind)
    return boxes, np.array(kinds, int)
