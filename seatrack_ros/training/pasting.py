"""Floating a sprite in a crop."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, areas, centres, intersections, padded, window
from seatrack_ros.simulation.textures import log_uniform, mix
from seatrack_ros.training.examples import Example


def least_contrast(xywh: Array, clutter: Array) -> Array:
    """The RMS contrast over a box below which nobody could tell its target from the sea.

    Teaching fainter ones makes the scout see boats in every ripple.
    """
    return np.maximum(clutter, 2.5) * np.maximum(14 / np.sqrt(areas(xywh)), 0.8) + 4


def nearness(crop: Example, box: Array) -> float:
    """A factor on the least contrast: boats are dim at the horizon, and plain when nearer."""
    if crop.horizon is None:
        return 1.0
    below = box[1] + box[3] - np.mean(crop.horizon)
    return 1.7 if min(crop.horizon) < 0 else float(np.interp(below, [25, 60], [0.6, 1.7]))


def paste(crop: Example, sprite: Array, rng: np.random.Generator, length: float) -> None:
    """Add the sprite to the crop and its labels, if there is free water where it would show."""
    if (spot := _waterline(crop, rng)) is None:
        return
    if rng.random() < 0.25:  # as if seen from off the bow
        sprite = cv2.resize(sprite, (int(sprite.shape[1] * rng.uniform(0.4, 0.8)) + 1, len(sprite)))
    # From the air, a boat may point any way.
    aerial = crop.horizon and max(crop.horizon) < -100 and rng.random() < 0.5
    if aerial:
        sprite = _turned(sprite, course := rng.uniform(0, 360))
    size = np.array(sprite.shape[1::-1]) * length / max(sprite.shape) * rng.uniform(0.8, 1.2, 2)
    width, height = np.maximum(size, 2).round().astype(int).tolist()
    box = np.array([spot[0] - width // 2, spot[1] - height, width, height], float)
    box[0] = np.clip(box[0], 0, crop.image.shape[1] - width)
    region = window(box, crop.image.shape)
    area, shared = np.atleast_3d(crop.image[region]), intersections(box[None], crop.targets)
    crowded = shared > 0.25 * np.minimum(areas(crop.targets), width * height)
    if area.shape[:2] != (height, width) or crowded.any():
        return
    small = cv2.resize(
        sprite[:, :: rng.choice([-1, 1])], (width, height), interpolation=cv2.INTER_AREA
    )
    alpha = small[..., 3:] / np.float32(255)
    change = (_relit(small[..., :3].astype(np.float32), area, rng) - area) * alpha
    strength = np.sqrt((change**2).mean())
    clutter = area.mean(axis=2).std(axis=1).mean()
    # A large target shows by its shape, even against a shore as busy as itself.
    needed = least_contrast(box, clutter) * (0.7 if width * height > 400 else nearness(crop, box))
    if strength > needed * 0.7:
        area[:] = np.clip(area + change * max(1, needed / strength), 0, 255)
        crop.targets = np.vstack([crop.targets, padded(box, 0.6)])
        if crop.water is not None:
            crop.water[region][alpha[..., 0] > 0.5] = 0
            if aerial:
                _add_track(crop, box, course, rng)
            else:
                _add_wake(crop, box, rng)


def _relit(paint: Array, area: Array, rng: np.random.Generator) -> Array:
    """The sprite's paint in the light and haze of the place where it will stand."""
    level = area.mean(axis=(0, 1))
    grey = paint.mean(axis=2, keepdims=True)
    if area.shape[2] == 1 and rng.random() < 0.6:  # thermal: mostly warmer or colder all over
        offset = log_uniform(rng, 8, 90) * rng.choice([-1, 1, 1])
        return level + offset * (1 + (grey - grey.mean()) / rng.uniform(30, 150))
    if area.shape[2] == 3:
        hues = paint[..., rng.permutation(3)] if rng.random() < 0.3 else paint
        grey = grey + (hues - grey) * rng.uniform(0.2, 1.2)
    lit = 255 * np.clip(grey / 255, 0, 1) ** log_uniform(rng, 0.5, 1.5)
    lit *= rng.uniform(0.15, 0.6) if rng.random() < 0.25 else rng.uniform(0.7, 1.15)
    return lit + (level - lit) * 0.65 * rng.random() ** 2


def _add_wake(crop: Example, box: Array, rng: np.random.Generator) -> None:
    """Foam astern, or a dark reflection below. Neither belongs in the box."""
    x, y, width, height = box
    if width < 12 or crop.water is None or (kind := rng.random()) > 0.45:
        return
    if kind < 0.22:
        length, thickness = width * rng.uniform(0.4, 2.5), 1 + height * rng.uniform(0.05, 0.3)
        left, level = x + width * 0.9 if kind < 0.11 else x + width * 0.1 - length, 240
        patch = np.array([left, y + height - thickness * 0.7, length, thickness])
    else:
        level, patch = 20, np.array([x, y + height, width, height * rng.uniform(0.2, 0.8)])
    region = window(patch, crop.water.shape)
    if (area := np.atleast_3d(crop.image[region])).size:
        ripple = cv2.resize(rng.random((len(area), 2 + area.shape[1] // 4)), area.shape[1::-1])
        share = ripple * rng.uniform(0.3, 0.9) * crop.water[region] / 255
        area[:] = area + (level - area.astype(np.float32)) * share[..., None]


def _add_track(crop: Example, box: Array, degrees: float, rng: np.random.Generator) -> None:
    """The broken V of foam that a boat trails, as seen from above."""
    if (length := max(box[2:])) < 12 or rng.random() < 0.5:
        return
    foam = np.zeros(crop.image.shape[:2], np.float32)
    for turn in np.radians(rng.uniform(0, 16) * np.array([-1, 1]) - degrees):
        reach = np.outer([0.45, rng.uniform(1.5, 4)], [np.cos(turn), np.sin(turn)]) * length
        ends = (centres(box) + reach).astype(int).tolist()
        cv2.line(foam, *ends, 1, 1 + int(length * rng.uniform(0.03, 0.2)))
    froth = cv2.resize(rng.random((50, 50), np.float32) ** 2, foam.shape)
    image = np.atleast_3d(crop.image)
    image[:] = mix(
        image, np.array([rng.uniform(130, 255)], np.float32), cv2.blur(foam, (3, 3)) * froth
    )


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
