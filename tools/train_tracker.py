"""Refit the track model: python -m tools.train_tracker DATA --model FOLDER --out FILE

FOLDER is a detector that has not seen the real sequences, so that its scores are as they would be
on a new camera.
"""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth
from seatrack_ros.settings import BANDS, band_settings
from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.simulation.scene import Scene
from seatrack_ros.training.stills import FIRST_SEED
from seatrack_ros.training.track_model import LabelledFrame, Sample, fit_track_model, track_samples

SEQUENCES = [
    "vis/usv_marine16",
    "vis/usv_inland03",
    "ir/mardct_ir3",
    "vis/seagull",
    "vis/rough_sea_1",
]
_SCENES, _FRAMES = 36, 80
_RATES_HZ = 25, 10, 5
_SIZES = {"ir_size": (640, 320), "vis_size": (640, 320)}


def real_frames(path: Path) -> Iterator[LabelledFrame]:
    truth = load_truth(recording := open_source(path))
    for frame, image in recording.images(path.name):
        yield (
            frame.stamp_ns,
            image,
            truth.at(frame.number).xywh,
            truth.ignored_at(frame.number).xywh,
        )


def synthetic_clips() -> Iterator[tuple[str, Iterable[LabelledFrame]]]:
    """Calm to rough, empty to busy, in each band and at each rate."""
    for index in range(_SCENES):
        seed, band = 3 * FIRST_SEED + index, BANDS[index % 2]
        scene = sea_scene(seed, index % 5, roughness=0.3 + 0.7 * index / _SCENES, **_SIZES)
        yield band, _synthetic_frames(replace(scene, fps=_RATES_HZ[index % 3]), band)


def _synthetic_frames(scene: Scene, band: str) -> Iterator[LabelledFrame]:
    for index in range(_FRAMES):
        shot = scene.shoot(band, index)
        stamp_ns = round((1 + index / scene.fps) * NANOSECONDS)
        yield stamp_ns, shot.image, shot.targets.xywh, shot.ignored.xywh


def gather(data: Path, model: str) -> dict[str, Sample]:
    def sample(band: str, frames: Iterable[LabelledFrame]) -> Sample:
        return track_samples(band_settings(band, {"guided.model": model}), frames)

    samples = {name: sample(name.split("/")[0], real_frames(data / name)) for name in SEQUENCES}
    return samples | {"synthetic": np.vstack([sample(*clip) for clip in synthetic_clips()])}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the footage, laid out as docs/models.md says")
    parser.add_argument("--model", required=True, metavar="FOLDER")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")
    options = parser.parse_args()
    cv2.setNumThreads(0)
    fit_track_model(list(gather(options.data, options.model).values())).save(options.out)
