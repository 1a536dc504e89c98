"""Fitting the scout's scores, and the weight of the words, on footage that it never saw."""

from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from seatrack_ros.detection.guided import GuidedDetector
from seatrack_ros.evaluation.precision import judge
from tools.footage import examples_of

_FRAMES, _CANDIDATES = 60, 30


def held_out_candidates(detector: GuidedDetector, data: Path, name: str) -> np.ndarray:
    """Rows of the network's own logit, the words' evidence, and 1 for a target or 0."""
    scout, rows = detector.scout, []
    for example in examples_of(data, name, _FRAMES):
        grey = example.grey
        found = scout.candidates(scout.look(grey, example.colour), grey.shape)[:_CANDIDATES]
        evidence = [look.evidence for look in detector.appearances(grey, found.xywh)]
        verdicts = judge(found, example.targets, example.ignored)
        rows.append(
            np.column_stack([(logit(found.scores) - scout.bias) / scout.gain, evidence, verdicts])
        )
    table = np.concatenate(rows)
    return table[table[:, 2] >= 0]


def fit_calibration(sets: list[np.ndarray]) -> tuple[float, float, float]:
    """Gain and bias of the logit, then the words' strength with those held still.

    Holding them still means that a target with no keypoints keeps exactly the scout's score.
    """
    logits, evidence, truth = np.concatenate(sets).T
    fit = LogisticRegression(C=1e4).fit(logits[:, None], truth)
    gain, bias = fit.coef_.item(), fit.intercept_.item()

    def surprise(strength: float) -> float:
        return np.logaddexp(
            0, (1 - 2 * truth) * (gain * logits + bias + strength * evidence)
        ).mean()

    return gain, bias, float(minimize_scalar(surprise, bounds=(-3, 3), method="bounded").x)
