"""Cutting targets out of one picture and floating them in another."""

import cv2
import numpy as np

from seatrack_ros.boxes import Array, areas, intersections, padded, window
from seatrack_ros.training.examples import Example
from seatrack_ros.training.scenes.textures import log_uniform


def least_contrast(xywh: Array, clutter: Array) -> Array:
    """The RMS contrast over a box below which nobody could tell its target from the sea.

    Teaching fainter ones makes the scout see boats in every ripple.
    """
    return np.maximum(clutter, 2.5) * np.maximum(14 / np.sqrt(areas(xywh)), 0.8) + 4


def cut_outs(examples: list[Example], most: int, rng: np.random.Generator) -> list[Array]:
    """BGRA cut-outs of targets. GrabCut often fails, so only likely outlines are kept."""
    boxes = [(e, box) for e in examples for box in e.targets if min(box[2:]) >= 8 and box[2] >= 14]
    tried = (_cut_out(*boxes[index]) for index in rng.permutation(len(boxes))[:most])
    return [sprite for sprite in tried if sprite is not None]


def _cut_out(example: Example, box: Array) -> Array | None:
    rows, columns = window(padded(box, 0.2 * box[2:] + 2), example.image.shape)
    scale = 80 / max(box[2:])
    patch = example.image[rows, columns]
    patch = cv2.resize(patch, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    patch = cv2.cvtColor(patch, cv2.COLOR_GRAY2BGR) if patch.ndim == 2 else patch
    inner = window((box - (columns.start, rows.start, 0, 0)) * scale, patch.shape)
    mask = np.zeros(patch.shape[:2], np.uint8)
    mask[inner] = cv2.GC_PR_FGD
    if not 0.2 < (mask > 0).mean() < 0.9:
        return None
    cv2.setRNGSeed(0)
    cv2.grabCut(patch, mask, None, None, None, 2, cv2.GC_INIT_WITH_MASK)
    alpha = (mask & 1) * np.uint8(255)
    x, y, width, height = cv2.boundingRect(alpha)
    sprite = np.dstack([patch, alpha])[y : y + height, x : x + width]
    spans_box = width > 0.75 * box[2] * scale and height > 0.55 * box[3] * scale
    return sprite if spans_box and 0.3 < sprite[..., 3].mean() / 255 < 0.85 else None


def paste(crop: Example, sprite: Array, rng: np.random.Generator) -> None:
    """Add the cut-out to the crop and its labels, if there is free water where it would show."""
    if (spot := _waterline(crop, rng)) is None:
        return
    if crop.horizon and max(crop.horizon) < -1000:  # From the air, a boat may point any way.
        sprite = _turned(sprite, rng.uniform(0, 360))
    length = 85 * 0.06 ** rng.uniform(0, 1) ** 1.2
    size = np.array(sprite.shape[1::-1]) * length / max(sprite.shape) * rng.uniform(0.75, 1.25, 2)
    width, height = np.maximum(size, 2).round().astype(int).tolist()
    box = np.array([spot[0] - width // 2, spot[1] - height, width, height], float)
    area = crop.image[window(box, crop.image.shape)]
    if area.shape[:2] != (height, width) or intersections(box[None], crop.targets).any():
        return
    small = cv2.resize(
        sprite[:, :: rng.choice([-1, 1])], (width, height), interpolation=cv2.INTER_AREA
    )
    paint, alpha = small[..., :3].astype(np.float32), small[..., 3:] / np.float32(255)
    area = np.atleast_3d(area)
    if area.shape[2] == 1:  # A thermal target is mostly warmer or colder all over.
        paint = paint.mean(axis=2, keepdims=True)
        offset = log_uniform(rng, 8, 90) * rng.choice([-1, 1, 1])
        paint = area.mean() + offset * (1 + (paint - paint.mean()) / rng.uniform(50, 150))
    change = (paint - area) * alpha * rng.uniform(0.55, 1)
    strength = np.sqrt((change**2).mean())
    needed = least_contrast(box, area.mean(axis=2).std(axis=1).mean())
    if strength > needed / 2:
        area[:] = np.clip(area + change * max(1, needed / strength), 0, 255)
        crop.targets = np.vstack([crop.targets, padded(box, 0.6)])
        if crop.water is not None:
            crop.water[window(box, crop.water.shape)][alpha[..., 0] > 0.5] = 0


def _turned(sprite: Array, degrees: float) -> Array:
    side = int(np.hypot(*sprite.shape[:2]))
    matrix = cv2.getRotationMatrix2D((sprite.shape[1] / 2, sprite.shape[0] / 2), degrees, 1)
    matrix[:, 2] += (side - np.array(sprite.shape[1::-1])) / 2
    turned = cv2.warpAffine(sprite, matrix, (side, side))
    x, y, width, height = cv2.boundingRect(turned[..., 3])
    return turned[y : y + height, x : x + width]


def _waterline(crop: Example, rng: np.random.Generator) -> tuple[int, int] | None:
    x = int(rng.integers(crop.image.shape[1]))
    if crop.water is not None:
        rows = np.flatnonzero(crop.water[:, x] > 127)
        return (x, int(rows[int(rng.random() ** 4 * len(rows))]) + 1) if len(rows) else None
    if len(crop.targets):  # Where one boat floats, so can another.
        box = crop.targets[rng.integers(len(crop.targets))]
        return x, int(box[1] + box[3] + log_uniform(rng, 1, 25))
    return None
