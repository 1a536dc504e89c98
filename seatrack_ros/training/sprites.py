"""Targets on their own, as BGRA pictures: cut out of footage, or drawn."""

from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, areas, padded, window
from seatrack_ros.simulation.backdrop import Backdrop, Weather
from seatrack_ros.simulation.hulls import LENGTHS_M, build_hull
from seatrack_ros.simulation.palettes import palette
from seatrack_ros.simulation.vessels import Vessel, draw_vessel
from seatrack_ros.simulation.view import Lens, View
from seatrack_ros.training.examples import Example

Patch = tuple[Array, Array]  # a BGR picture, and the box of the target in it


def grab_cut(patches: list[Patch]) -> Iterator[Array]:
    for patch, box in patches:
        mask = np.zeros(patch.shape[:2], np.uint8)
        mask[window(box, patch.shape)] = cv2.GC_PR_FGD
        cv2.setRNGSeed(0)
        cv2.grabCut(patch, mask, None, None, None, 2, cv2.GC_INIT_WITH_MASK)
        yield (mask & 1) * np.uint8(255)


def cut_outs(
    examples: list[Example],
    most: int,
    rng: np.random.Generator,
    outline: Callable[[list[Patch]], Iterable[Array]] = grab_cut,
) -> list[Array]:
    """BGRA cut-outs of targets. Outlining can fail, so only likely outlines are kept."""
    boxes = [(e, box) for e in examples for box in e.targets if min(box[2:]) >= 8 and box[2] >= 14]
    patches = [_patch(*boxes[index]) for index in rng.permutation(len(boxes))[:most]]
    patches = [(p, box) for p, box in patches if 0.2 < areas(box) / p[..., 0].size < 0.9]
    sprites = []
    for (patch, box), alpha in zip(patches, outline(patches), strict=True):
        x, y, width, height = cv2.boundingRect(alpha // 128)
        sprite = np.dstack([patch, alpha])[y : y + height, x : x + width]
        spans_box = width > 0.75 * box[2] and height > 0.55 * box[3]
        if spans_box and 0.3 < sprite[..., 3].mean() / 255 < 0.85:
            sprites.append(sprite)
    return sprites


def _patch(example: Example, box: Array) -> Patch:
    rows, columns = window(padded(box, 0.2 * box[2:] + 2), example.image.shape)
    scale = 110 / max(box[2:])
    shrink = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    patch = cv2.resize(example.image[rows, columns], None, fx=scale, fy=scale, interpolation=shrink)
    patch = cv2.cvtColor(patch, cv2.COLOR_GRAY2BGR) if patch.ndim == 2 else patch
    return patch, (box - (columns.start, rows.start, 0, 0)) * scale


def drawn_sprites(count: int, rng: np.random.Generator) -> list[Array]:
    """Vessels and buoys from every side."""
    lens, sprites = Lens(200, 200, 6.0), []
    backdrop = Backdrop(rng, Weather(0.5, 1e9, 0, coast=False), 1 / lens.focal)
    for _ in range(count):
        kind = rng.choice([*LENGTHS_M, "yacht", "skiff", "buoy", "trawler"])
        pitch, length = rng.uniform(0.005, 0.12), 40 if kind == "buoy" else 90
        vessel = Vessel(build_hull(rng, kind), length, (lens.focal, 0), rng.uniform(0, 7), 0)
        view = View(lens, pitch * lens.focal, (0, pitch - 40 / lens.focal, 0))
        picture = np.zeros((200, 200, 3), np.float32)
        if seen := draw_vessel(picture, vessel, view, backdrop, palette(rng, "vis", "day"), 0):
            paint = picture[seen.region] / np.maximum(seen.cover, 0.05)[..., None]
            picture[seen.region], cover = paint, np.zeros((200, 200))
            cover[seen.region] = seen.cover
            sprite = np.dstack([picture, cover])[window(seen.box, cover.shape)]
            sprites.append(np.clip(sprite * 255, 0, 255).astype(np.uint8))
    return sprites
