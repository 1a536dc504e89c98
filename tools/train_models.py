"""Retrain the shipped models from start to end: python -m tools.train_models DATA --out FOLDER

A base scout learns from synthetic scenes and the sets that no benchmark scores. `left_out` goes on
from it with the same sets, and `all` with every set. What `left_out` makes of scenes that it
never saw calibrates the scores and weighs the words. Then the overview is trained, for both,
and last the track model. Stages whose files exist are not run again.
"""

import argparse
import multiprocessing
import shutil
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import cv2
import torch

from seatrack_ros.bof.vocabulary import Vocabulary
from seatrack_ros.detection.guided import SCOUT_FILE, WORDS_FILE
from seatrack_ros.detection.scout import Calibration, Scout
from seatrack_ros.settings import GuidedSettings
from seatrack_ros.tracking.model import MODEL_FILE
from seatrack_ros.training.crops import CropSampler
from seatrack_ros.training.guided_words import gather_candidates, new_words
from seatrack_ros.training.integers import copy_scout, store_metadata
from seatrack_ros.training.network import ScoutNetwork, load_network, save_network
from seatrack_ros.training.scout_training import blend, train_scout
from tools.calibration import fit_calibration, held_out_candidates
from tools.crop_material import CropMaterial
from tools.footage import LEFT_OUT, TUNING_SET, examples_of
from tools.overview.weighing import unseen_scenes
from tools.train_overview import train_overview
from tools.train_tracker import train_tracker

BASE_SHARE = 0.25  # Weights drawn part of the way back to the base do better on unseen cameras.
_RANGE_CROPS = 200  # from which the 8-bit copy takes its ranges
_WORDS_FRAMES = 60
# stage: the sets left out, steps, learning rate
STAGES = {
    "base": (LEFT_OUT, 5000, 5e-3),
    "left_out": (LEFT_OUT, 9000, 3.5e-3),
    "all": ([], 14_000, 3.5e-3),
}


class Trainer:
    def __init__(self, data: Path, out: Path) -> None:
        self.data, self.out = data, out

    @cached_property
    def material(self) -> CropMaterial:
        return CropMaterial(self.data, self.out / "overview" / "work")

    def sampler(self, stage: str) -> CropSampler:
        return self.material.sampler(STAGES[stage][0], list(STAGES).index(stage))

    def train(self, stage: str) -> None:
        _, steps, rate = STAGES[stage]
        torch.manual_seed(0)
        base = self.out / "base" / SCOUT_FILE
        network = ScoutNetwork() if stage == "base" else load_network(base)
        train_scout(network, self.sampler(stage), steps, rate)
        if stage != "base":
            blend(network, load_network(base), BASE_SHARE, self.sampler(stage))
        (self.out / stage).mkdir(parents=True, exist_ok=True)
        save_network(network, self.out / stage / SCOUT_FILE, Calibration().metadata())

    def learn_words(self, stage: str) -> None:
        scout = Scout(self.out / stage / SCOUT_FILE)
        words = new_words(*gather_candidates(scout, self.sampler(stage), 6000))
        words.save(self.out / stage / WORDS_FILE)

    def run(self, *stages: str) -> None:
        """The stages side by side, each on one core."""
        if not (stages := tuple(s for s in stages if not (self.out / s / WORDS_FILE).exists())):
            return
        _ = self.material  # Loaded before the fork, so that it is shared.
        context = multiprocessing.get_context("fork")
        workers = [context.Process(target=self._complete, args=(stage,)) for stage in stages]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        if any(worker.exitcode for worker in workers):
            raise SystemExit(f"training {' or '.join(stages)} failed")

    def _complete(self, stage: str) -> None:
        if not (self.out / stage / SCOUT_FILE).exists():
            self.train(stage)
        crops = self.sampler(stage)
        copy_scout(
            self.out / stage / SCOUT_FILE, (crops.draw().example for _ in range(_RANGE_CROPS))
        )
        self.learn_words(stage)

    def calibrate(self) -> None:
        settings = GuidedSettings(model=str(self.out / "left_out"))
        examples = (case.example for case in unseen_scenes(self.data))
        calibration, _ = fit_calibration(held_out_candidates(settings, examples))
        # The words have seen synthetic seas, so only a real camera can say what they are worth.
        real = examples_of(self.data, TUNING_SET, _WORDS_FRAMES)
        _, strength = fit_calibration(held_out_candidates(settings, real))
        print(f"{calibration}, strength of words {strength:.2f}")
        for stage in ("left_out", "all"):
            store_metadata(self.out / stage / SCOUT_FILE, calibration.metadata())
            words = Vocabulary.load(self.out / stage / WORDS_FILE, "guided")
            replace(words, strength=strength).save(self.out / stage / WORDS_FILE)

    def add_overview(self) -> None:
        made = self.out / "overview"
        train_overview(self.data, made, self.out / "left_out", self.material)
        for stage, folder in {"left_out": made / "left_out", "all": made}.items():
            for file in folder.glob("*.onnx"):
                shutil.copy(file, self.out / stage)

    def add_track_model(self) -> None:
        if not (file := self.out / "all" / MODEL_FILE).exists():
            train_tracker(self.data, self.out / "left_out", file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the footage, laid out as docs/models.md says")
    parser.add_argument("--out", type=Path, default=Path("out/models"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    trainer = Trainer(options.data, options.out)
    trainer.run("base")
    trainer.run("left_out", "all")
    trainer.calibrate()
    trainer.add_overview()
    trainer.add_track_model()
    print(f"to ship it, copy {options.out / 'all'}/* into seatrack_ros/models")
