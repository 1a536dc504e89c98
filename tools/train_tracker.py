"""Refit the track model: python -m tools.train_tracker DATA --model FOLDER --out FILE

FOLDER is a detector that has not seen the real sequences, so that its scores are as they would be
on a new camera. For the benchmarks, it also gets a track model without each of those sequences.
"""

import argparse
import itertools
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


def synthetic_clips(band: str, rate_hz: int) -> Iterator[Iterable[LabelledFrame]]:
    """Calm to rough, and empty to busy."""
    for index in range(_SCENES):
        if (band, rate_hz) == (BANDS[index % 2], _RATES_HZ[index % 3]):
            roughness = 0.3 + 0.7 * index / _SCENES
            scene = sea_scene(3 * FIRST_SEED + index, index % 5, roughness=roughness, **_SIZES)
            yield _synthetic_frames(replace(scene, fps=rate_hz), band)


def _synthetic_frames(scene: Scene, band: str) -> Iterator[LabelledFrame]:
    for index in range(_FRAMES):
        shot = scene.shoot(band, index)
        stamp_ns = round((1 + index / scene.fps) * NANOSECONDS)
        yield stamp_ns, shot.image, shot.targets.xywh, shot.ignored.xywh


def gather(data: Path, model: Path) -> dict[str, Sample]:
    def sample(band: str, frames: Iterable[LabelledFrame]) -> Sample:
        return track_samples(band_settings(band, {"guided.model": str(model)}), frames)

    samples = {name: sample(name.split("/")[0], real_frames(data / name)) for name in SEQUENCES}
    for band, rate_hz in itertools.product(BANDS, _RATES_HZ):
        clips = synthetic_clips(band, rate_hz)
        samples[f"{band} at {rate_hz} Hz"] = np.vstack([sample(band, clip) for clip in clips])
    return samples


def fitted_without(model: Path, name: str) -> Path:
    return model / f"tracks_without_{Path(name).name}.json"


def train_tracker(data: Path, model: Path, out: Path) -> None:
    samples = gather(data, model)
    fit_track_model(list(samples.values())).save(out)
    for name in SEQUENCES:
        others = [sample for key, sample in samples.items() if key != name]
        fit_track_model(others).save(fitted_without(model, name))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the footage, laid out as docs/models.md says")
    parser.add_argument("--model", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")
    options = parser.parse_args()
    cv2.setNumThreads(0)
    train_tracker(options.data, options.model, options.out)
