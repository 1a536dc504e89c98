"""Drawing random training crops from labelled pictures."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, areas, around, centres, clipped
from seatrack_ros.simulation.textures import log_uniform
from seatrack_ros.training import clutter
from seatrack_ros.training.cameras import as_another_camera
from seatrack_ros.training.examples import Example
from seatrack_ros.training.pasting import paste
from seatrack_ros.training.shores import add_shore, clear_for_shore

SIDE = 160


@dataclass(frozen=True)
class Pool:
    examples: list[Example]
    weight: float  # how often it is drawn from, beside the others
    stretch: float = 1.0  # restores pictures that were squashed sideways


@dataclass(frozen=True)
class Crop:
    example: Example
    filled: Array  # the box that holds picture; the rest is beyond the source's edge
    source: tuple[Example, Pool]
    matrix: Array  # from the source to the crop, in pixel-edge coordinates


class CropSampler:
    """Favours targets, and returns to places where the network saw one that was not there."""

    def __init__(
        self, pools: list[Pool], sprites: list[Array], seed: int, land: Sequence[Array] = ()
    ) -> None:
        self._pools, self._sprites, self._land = pools, sprites, land
        self._shares = np.array([pool.weight for pool in pools]) / sum(p.weight for p in pools)
        self._rng = np.random.default_rng(seed)
        self._mistakes: deque[tuple[Example, Pool, Array, float]] = deque(maxlen=600)

    def note_mistake(self, crop: Crop, point: Array) -> None:
        centre = cv2.invertAffineTransform(crop.matrix) @ (*point, 1)
        self._mistakes.append((*crop.source, centre, abs(crop.matrix[1, 1])))

    def draw(self) -> Crop:
        crop, rng = self._cut(*self._choose()), self._rng
        example = crop.example

        def sometimes(share: float, change: Callable[[Example, np.random.Generator], None]) -> None:
            if rng.random() < share:
                change(example, rng)

        sometimes(0.03, clutter.make_glassy)
        if example.image.ndim == 3 and rng.random() < 0.4:  # stands in for thermal
            example.image = cv2.transform(example.image, rng.dirichlet([2, 2, 2])[None])
        harbour = self._land and rng.random() < 0.3 and clear_for_shore(example, rng)
        if harbour or (self._land and rng.random() < 0.35):
            add_shore(example, self._land[int(rng.integers(len(self._land)))], rng)
        sometimes(0.05, clutter.add_glitter)
        sometimes(0.25 * (example.image.ndim == 3), clutter.add_foam)
        sometimes(0.4, clutter.add_specks)
        sometimes(0.4, clutter.add_spots)
        if self._sprites and (harbour or rng.random() < 0.5):
            longest = log_uniform(rng, 20, 170)  # Boats at one range are of like size.
            for index in rng.integers(len(self._sprites), size=rng.integers(1, 8)):
                length = min(longest * log_uniform(rng, 0.25, 1), 125)
                paste(example, self._sprites[index], rng, length)
        sometimes(0.05, clutter.add_glitter)
        sometimes(0.16, clutter.add_own_ship)
        example.image = as_another_camera(example.image, rng)
        return crop

    def _choose(self) -> tuple[Example, Pool, Array, float]:
        rng = self._rng
        if len(self._mistakes) > 50 and rng.random() < 0.22:
            example, pool, centre, scale = self._mistakes[rng.integers(len(self._mistakes))]
            return example, pool, centre, scale * log_uniform(rng, 0.85, 1.18)
        pool = self._pools[rng.choice(len(self._pools), p=self._shares)]
        example = pool.examples[rng.integers(len(pool.examples))]
        size = np.array(example.image.shape[1::-1])
        whole = min(SIDE / max(size) * 0.9, 0.7)
        if len(example.targets) and rng.random() < 0.6:
            box = example.targets[rng.integers(len(example.targets))]
            longest, scale = max(box[2:]), log_uniform(rng, 0.65, 1.6)
            if rng.random() < 0.25 or (longest * scale > 120 and rng.random() < 0.88):
                scale = np.clip(log_uniform(rng, 10, 125) / longest, 0.6 * whole, 2.5)
            return example, pool, centres(box), scale
        # Whole pictures must turn up without ships too, or being small would mean a ship.
        low, high = [(0.4 * whole, 1.5 * whole), (whole, 1), (0.75, 1.8), (0.75, 1.8)][
            rng.integers(4)
        ]
        scale = log_uniform(rng, low, high)
        return example, pool, rng.uniform(0, 1, 2) * size, scale

    def _cut(self, source: Example, pool: Pool, centre: Array, scale: float) -> Crop:
        rng, size = self._rng, np.array(source.image.shape[1::-1])
        scales = scale * np.array([pool.stretch * log_uniform(rng, 0.8, 1.25), 1])
        half = SIDE / 2 / scales
        centre = centre + rng.uniform(-0.75, 0.75, 2) * half
        centre = np.clip(centre, np.minimum(half, size - half), np.maximum(half, size - half))
        angle = rng.normal(0, 0.07) * (rng.random() < 0.35)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear = turn * scales * (rng.choice([-1, 1]), 1)
        matrix = np.column_stack([linear, SIDE / 2 - linear @ centre])

        def moved(xywh: Array) -> Array:
            return around(centres(xywh) @ linear.T + matrix[:, 2], xywh[:, 2:] * scales)

        halvings = max(0, int(np.log2(1.25 / scale)))
        image = _warped(source.halved(halvings), matrix, 2**halvings)
        whole = moved(source.targets)
        seen = clipped(whole, image.shape)
        clear = (areas(seen) > 0.45 * areas(whole)) & (areas(seen) >= 4)
        # The parts of a ship far larger than the crop are not targets.
        unsure = ~clear & (areas(seen) > 0) & (whole[:, 2:].max(axis=1) < 1.5 * SIDE)
        ignored = np.vstack([moved(source.ignored), seen[unsure]])
        example = Example(image, seen[clear], ignored)
        if source.water is not None:
            example.water = _warped(source.water, matrix, 1)
        if source.horizon:
            ends = np.array([[0, source.horizon[0], 1], [size[0], source.horizon[1], 1]]) @ matrix.T
            slope = (ends[1, 1] - ends[0, 1]) / (ends[1, 0] - ends[0, 0])
            left = ends[0, 1] - slope * ends[0, 0]
            example.horizon = left, left + slope * SIDE
        filled = clipped(moved(np.array([[0, 0, *size]]))[0], image.shape)
        return Crop(example, filled, (source, pool), matrix)


def _warped(image: Array, matrix: Array, pixel: int) -> Array:
    """Apply the matrix to a picture whose pixels each span `pixel` of the source's."""
    linear = matrix[:, :2] * pixel
    between_centres = np.column_stack([linear, matrix[:, 2] + linear.sum(axis=1) / 2 - 0.5])
    return cv2.warpAffine(image, between_centres, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
