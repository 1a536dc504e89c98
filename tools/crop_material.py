"""The pools of pictures, and the cut-outs, from which crops are drawn."""

from pathlib import Path

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.training.crops import CropSampler, Pool
from seatrack_ros.training.sprites import cut_outs, drawn_sprites
from seatrack_ros.training.stills import synthetic_stills, wide_stills
from tools.footage import WEIGHTS, land_pictures, sprite_count, training_pool
from tools.keeping import kept

_STILLS, _WIDE_STILLS, _SPRITES = 6000, 1200, 300


class CropMaterial:
    def __init__(self, data: Path, work: Path) -> None:
        self._named = kept(work / "crops.material", lambda: _made(data))
        self._land = land_pictures(data)

    def pool(self, name: str) -> Pool:
        """Of a set, or `synthetic` or `wide`."""
        return self._named[name][0]

    def sampler(self, left_out: list[str], seed: int) -> CropSampler:
        used = [pair for name, pair in self._named.items() if name not in left_out]
        sprites = [sprite for _, own in used for sprite in own]
        return CropSampler([pool for pool, _ in used], sprites, seed, self._land)


def _made(data: Path) -> dict[str, tuple[Pool, list[Array]]]:
    from tools.outlines import Segmenter  # Only a first run needs transformers.

    pools = {name: training_pool(data, name) for name in WEIGHTS}
    rng, outline = np.random.default_rng(0), Segmenter()
    material = {
        name: (pool, cut_outs(pool.examples, sprite_count(name), rng, outline))
        for name, pool in pools.items()
    }
    material["synthetic"] = Pool(synthetic_stills(_STILLS), 3.2), drawn_sprites(_SPRITES, rng)
    material["wide"] = Pool(wide_stills(_WIDE_STILLS), 1.4), []
    return material
