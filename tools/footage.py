"""The public footage that the shipped models learn from, and what benchmarks keep back."""

from pathlib import Path

import cv2
import numpy as np

from seatrack_ros.recordings.folders import ImageFolder
from seatrack_ros.recordings.horizons import read_horizons
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth
from seatrack_ros.training.crops import Pool
from seatrack_ros.training.examples import Example, load_examples

MODEL_LABELS = Path(__file__).with_name("labels")

# How often training draws from each set. Variety earns weight, not the number of frames.
WEIGHTS = {
    "ir/mardct_ir3": 0.6,
    "ir/sea_clutter": 0.15,
    "ir/ships_unlabelled": 1.0,
    "ir/surf_horizon": 0.5,
    "vis/coral_ptz": 2.0,
    "vis/drone_buoys": 0.4,
    "vis/mastr": 2.0,
    "vis/rough_sea_1": 0.25,
    "vis/rough_sea_spray": 0.25,
    "vis/seagull": 0.6,
    "vis/ship_portraits": 1.8,
    "vis/usv_inland03": 1.0,
    "vis/usv_marine16": 1.0,
    "vis/zoom_to_ship": 0.5,
}
# The benchmarks' cameras. The overview never learns from them, nor does the `left_out` scout.
LEFT_OUT = [
    "ir/mardct_ir3",
    "vis/coral_ptz",
    "vis/rough_sea_1",
    "vis/seagull",
    "vis/usv_inland03",
    "vis/usv_marine16",
]
TUNING_SET = "vis/usv_inland03"  # the one of them that calibrates scores
LAND = ["ir/raw16_road", "paired/vtuav_bus/ir", "paired/vtuav_bus/vis"]  # textures for shores
_FROM_THE_AIR = {"vis/seagull", "vis/drone_buoys"}
_OUT_OF_VIEW = (-1e4, -1e4)


def sprite_count(name: str) -> int:
    """How many targets to cut out of a set. Those of mardct_ir3 are too dim to have an outline."""
    return 0 if name == "ir/mardct_ir3" else min(270, int(64 * WEIGHTS[name] ** 2.5) + 16)


def examples_of(data: Path, name: str, most: int = 1000) -> list[Example]:
    """A set as its authors labelled it, or with the model's labels where they gave none."""
    recording = open_source(data / name)
    own = next(MODEL_LABELS.glob(f"{Path(name).name}.[jt]*"), None)
    labels = load_truth(recording, str(own or ""))
    if own and own.suffix == ".txt":
        labels.labelled = set(labels.targets)
        labels.horizons = read_horizons(own.with_suffix(".horizon.txt"))
    return list(load_examples(recording, labels, most, band=name.split("/")[0]).values())


def land_pictures(data: Path) -> list[np.ndarray]:
    loaded = (load_examples(open_source(data / name), Labels(), 6) for name in LAND)
    return [example.image for examples in loaded for example in examples.values()]


def training_pool(data: Path, name: str) -> Pool:
    is_video = (data / name / "gt.txt").exists()
    examples = examples_of(data, name, 130 if is_video else 1000)
    for example in examples:
        if name in _FROM_THE_AIR:
            example.horizon = _OUT_OF_VIEW
        if example.horizon:
            rows, columns = example.image.shape[:2]
            line = np.linspace(*example.horizon, columns)
            example.water = (np.arange(rows)[:, None] > line) * np.uint8(255)
            for x, y, width, height in example.targets.round().astype(int):
                example.water[max(y, 0) : y + height, max(x, 0) : x + width] = 0
    if name == "vis/mastr":
        images = open_source(data / name)
        assert isinstance(images, ImageFolder)
        for example, file in zip(examples, images.files, strict=True):
            _use_mask(example, cv2.imread(str(data / name / "masks" / f"{file.stem}.png"), 0) == 1)
    return Pool(examples, WEIGHTS[name], stretch=4 / 3 if name == "vis/mastr" else 1.0)


def _use_mask(example: Example, water: np.ndarray) -> None:
    example.water = water * np.uint8(255)
    example.ignored = along_the_waterline(example.ignored, water)


def along_the_waterline(ignored: np.ndarray, water: np.ndarray) -> np.ndarray:
    """The shore is one ignore region, as boats lie along it. Well above the water it is land."""
    is_shore = ignored[:, 2] > 64
    strips = []
    for x, y, width, height in ignored[is_shore].astype(int):
        for left in range(x, x + width, 16):
            wet = np.flatnonzero(water[:, left : left + 16].any(axis=1))
            top = max(y, wet[0] - 12) if len(wet) else y
            strips.append([left, top, 16, max(y + height - top, 1)])
    return np.vstack([ignored[~is_shore], np.reshape(strips, (-1, 4))])
