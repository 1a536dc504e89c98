"""Fitting how much each clue counts in a score, on pictures that neither network was taught."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import minimize

from seatrack_ros.core.boxes import Array
from seatrack_ros.detection.guided import GuidedDetector
from seatrack_ros.detection.merging import Evidence, evidence
from seatrack_ros.detection.overview import Overview
from seatrack_ros.detection.overview_layout import CLUES
from seatrack_ros.detection.overview_scan import survey
from seatrack_ros.evaluation.precision import MATCH_IOU, judge
from seatrack_ros.imaging.step import upright_step
from seatrack_ros.imaging.tone import ToneMapper
from seatrack_ros.settings import BANDS, band_settings
from seatrack_ros.simulation.presets import sea_scene
from tools.overview.sets import SCORED, part_of, stills_with_kinds

# Boxes, ignore regions, and the overlap that counts: photographs' labels are tight.
Case = tuple[Array, Array, Array, float]
_SYNTHETIC_SEEDS = range(500_000, 500_060)  # neither training's nor a test's
_PULL = 0.5  # towards 0, against the log loss summed over all candidates


def calibration_cases(data: Path) -> Iterator[Case]:
    """Photographs in colour and in grey, and synthetic seas, which alone have thermal specks."""
    for name in SCORED:
        for index, (file, targets, _) in enumerate(stills_with_kinds(data / name)):
            if part_of(name, index) == "calibration":
                for flag in (cv2.IMREAD_COLOR, cv2.IMREAD_GRAYSCALE):
                    yield cv2.imread(str(file), flag), targets, targets[:0], MATCH_IOU
    for seed in _SYNTHETIC_SEEDS:
        for band in BANDS:
            shot = sea_scene(seed, vis_size=(800, 450)).shoot(band, 0)
            yield shot.image, shot.targets.xywh, shot.ignored.xywh, MATCH_IOU


def fit_weights(overview: Overview, scout_folder: str, cases: Iterable[Case]) -> dict[str, float]:
    settings = band_settings("vis", {"guided.model": scout_folder, "guided.overview_hz": 0})
    scout, judged = GuidedDetector(settings.guided), []
    for image, *labels in cases:
        step = upright_step(image, ToneMapper().grey(image), settings)
        found = evidence(scout.detect_still(step).boxes, survey(overview, step), step.grey.shape)
        judged.append((found, labels))
    weights = np.array([0.5 * ("_if_" in name) for name in CLUES])
    for _ in range(2):  # Which box gets a target depends on the scores.
        weights = _fitted(judged, weights)
    return dict(zip(CLUES, weights.round(3).tolist(), strict=True))


def _fitted(judged: list[tuple[Evidence, list]], start: Array) -> Array:
    verdicts = np.concatenate(
        [
            judge(replace(found.boxes, scores=found.base + found.clues @ start), *labels)
            for found, labels in judged
        ]
    )
    truth = verdicts[verdicts >= 0]
    base = np.concatenate([found.base for found, _ in judged])[verdicts >= 0]
    clues = np.vstack([found.clues for found, _ in judged])[verdicts >= 0]

    def surprise(weights: Array) -> float:
        odds = base + clues @ weights
        return np.logaddexp(0, (1 - 2 * truth) * odds).sum() + _PULL * weights @ weights

    return minimize(surprise, start).x
