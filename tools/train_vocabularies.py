"""Remake the 2011 method's shipped vocabularies: python -m tools.train_vocabularies DATA"""

import argparse
from collections.abc import Iterable
from pathlib import Path

from seatrack_ros.settings import SHIPPED_MODELS, WORD_COUNTS, band_settings
from seatrack_ros.simulation.presets import paper_scene, sea_scene
from seatrack_ros.simulation.scene import Scene
from seatrack_ros.training.examples import Example, example_of
from seatrack_ros.training.paper_words import learn_paper_words
from seatrack_ros.training.stills import FIRST_SEED
from tools.footage import examples_of

SYNTHETIC_IR_COUNTS = (200, 500)  # as published
REAL = {
    "ir": {"ir/mardct_ir3": 30, "ir/ships_unlabelled": 32},
    "vis": {
        "vis/coral_ptz": 20,
        "vis/mastr": 60,
        "vis/ship_portraits": 30,
        "vis/usv_inland03": 20,
        "vis/usv_marine16": 6,
        "vis/zoom_to_ship": 18,
    },
}


def shots(scenes: Iterable[Scene], band: str, frames: range) -> list[Example]:
    taken = (scene.shoot(band, index) for scene in scenes for index in frames)
    return [example_of(shot.image, shot.targets.xywh, shot.ignored.xywh, band) for shot in taken]


def synthetic(band: str) -> list[Example]:
    if band == "ir":
        return shots(map(paper_scene, range(FIRST_SEED, FIRST_SEED + 60)), band, range(0, 100, 25))
    return sea(band)


def sea(band: str) -> list[Example]:
    return shots((sea_scene(FIRST_SEED + k, targets=8) for k in range(20)), band, range(1))


def real(data: Path, band: str, without: Iterable[str] = ()) -> list[Example]:
    sets = {name: most for name, most in REAL[band].items() if name not in without}
    return [example for name, most in sets.items() for example in examples_of(data, name, most)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the footage, laid out as docs/models.md says")
    parser.add_argument("--out", type=Path, default=SHIPPED_MODELS)
    options = parser.parse_args()
    for band, counts in {"ir": SYNTHETIC_IR_COUNTS, "vis": WORD_COUNTS["vis"]}.items():
        examples = synthetic(band) + real(options.data, band) + (sea(band) if band == "ir" else [])
        words = learn_paper_words(examples, band_settings(band), counts)
        words.save(options.out / f"paper_{band}.npz")
