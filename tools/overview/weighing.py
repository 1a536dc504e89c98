"""Fitting how much each clue counts in a score, on pictures that neither network was taught."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import minimize

from seatrack_ros.core.boxes import Array
from seatrack_ros.detection.guided import GuidedDetector
from seatrack_ros.detection.merging import Evidence, evidence
from seatrack_ros.detection.overview import Overview
from seatrack_ros.detection.overview_layout import CLUES
from seatrack_ros.detection.survey import survey
from seatrack_ros.evaluation.precision import judge
from seatrack_ros.imaging.step import upright_step
from seatrack_ros.settings import BANDS, band_settings
from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.training.examples import Example, example_of
from tools.footage import TUNING_SET, examples_of
from tools.overview.sets import SCORED, part_of, stills_with_kinds

_SYNTHETIC_SEEDS = range(500_000, 500_060)  # neither training's nor a test's
_TUNING_FRAMES = 60
# Photographs are like the overview's lessons and unlike the scout's, so they must not outvote
# the scenes that are as new to one network as to the other.
_TUNING_WEIGHT, _SYNTHETIC_WEIGHT = 4.0, 1.5
# For the same reason, and as the pictures hold little land, some weights are pulled to a value.
# clue: that value, and how hard, against the log loss summed over all candidates
_PRIORS = dict.fromkeys(CLUES, (0.0, 0.5)) | {
    "scout_if_large": (0.35, 1000.0),
    "ashore": (-3.0, 15.0),
    "part": (-3.0, 15.0),
}


@dataclass(frozen=True)
class Case:
    example: Example
    weight: float = 1.0


def calibration_cases(data: Path) -> Iterator[Case]:
    """Photographs in colour and in grey, a real camera's far boats, and synthetic seas."""
    for name in SCORED:
        for index, (file, targets, _) in enumerate(stills_with_kinds(data / name)):
            if part_of(name, index) == "calibration":
                image = cv2.imread(str(file))
                yield from (Case(example_of(image, targets, targets[:0], band)) for band in BANDS)
    yield from unseen_scenes(data)


def unseen_scenes(data: Path) -> Iterator[Case]:
    """From a real camera that the twins never saw, and synthetic."""
    yield from (
        Case(each, _TUNING_WEIGHT) for each in examples_of(data, TUNING_SET, _TUNING_FRAMES)
    )
    for seed, band in product(_SYNTHETIC_SEEDS, BANDS):
        shot = sea_scene(seed, vis_size=(800, 450)).shoot(band, 0)
        example = example_of(shot.image, shot.targets.xywh, shot.ignored.xywh, band)
        yield Case(example, _SYNTHETIC_WEIGHT)


def fit_weights(overview: Overview, scout_folder: Path, cases: list[Case]) -> dict[str, float]:
    settings = band_settings("vis", {"guided.model": str(scout_folder), "guided.overview_hz": 0})
    scout, seen = GuidedDetector(settings.guided), []
    for case in cases:
        step = upright_step(case.example.image, case.example.grey, settings)
        scouted = scout.detect_still(step)
        surveyed = survey(overview, step, scouted.horizon)
        seen.append(evidence(scouted.boxes, surveyed, step.grey.shape))
    weights = np.array([0.5 * ("_if_" in name) for name in CLUES])
    for _ in range(2):  # Which box gets a target depends on the scores.
        weights = _fitted(seen, cases, weights)
    return dict(zip(CLUES, weights.round(3).tolist(), strict=True))


def _fitted(seen: list[Evidence], cases: list[Case], start: Array) -> Array:
    tables = []
    for found, case in zip(seen, cases, strict=True):
        scored = replace(found.boxes, scores=found.base + found.clues @ start)
        verdicts = judge(scored, case.example.targets, case.example.ignored)
        counts = case.weight * (verdicts >= 0)
        tables.append(np.column_stack([verdicts, counts, found.base, found.clues]))
    table = np.vstack(tables)
    (truth, counts, base), clues = table[:, :3].T, table[:, 3:]
    priors, pulls = np.array([_PRIORS[name] for name in CLUES]).T

    def surprise(weights: Array) -> float:
        odds = base + clues @ weights
        return counts @ np.logaddexp(0, (1 - 2 * truth) * odds) + pulls @ (weights - priors) ** 2

    return minimize(surprise, start).x
