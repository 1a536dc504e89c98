"""Fitting the scout's scores, and the weight of the words, on footage that it never saw."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from seatrack_ros.detection.guided import GuidedDetector, load_words
from seatrack_ros.detection.scout import Calibration
from seatrack_ros.detection.search import Search
from seatrack_ros.evaluation.precision import judge
from seatrack_ros.imaging.pyramid import Pyramid
from seatrack_ros.settings import GuidedSettings
from seatrack_ros.training.examples import Example

_CANDIDATES = 30


def held_out_candidates(settings: GuidedSettings, examples: Iterable[Example]) -> np.ndarray:
    """Rows of the network's own logit, `aground`, the words' evidence, and 1 for a target or 0."""
    scout, words, rows = GuidedDetector(settings).scout, load_words(settings), []
    scout.calibration = Calibration()
    for example in examples:
        grey = example.grey
        search = Search(scout, Pyramid(grey), example.colour)
        water, _ = search.survey(whole=True)
        found = search.candidates(water)[:_CANDIDATES]
        dry = water.aground(found.xywh, grey.shape)
        evidence = [look.evidence for look in words.appearances(grey, found.xywh)]
        verdicts = judge(found, example.targets, example.ignored)
        rows.append(np.column_stack([logit(found.scores), dry, evidence, verdicts]))
    table = np.concatenate(rows)
    return table[table[:, -1] >= 0]


def fit_calibration(table: np.ndarray) -> tuple[Calibration, float]:
    """The scout's calibration, then the words' strength with that held still.

    Holding it still means that a target with no keypoints keeps exactly the scout's score.
    """
    evidence, truth = table[:, 2:].T
    fit = LogisticRegression(C=10.0).fit(table[:, :2], truth)
    odds = fit.decision_function(table[:, :2])

    def surprise(strength: float) -> float:
        return np.logaddexp(0, (1 - 2 * truth) * (odds + strength * evidence)).mean()

    (gain, dry), strength = (
        fit.coef_[0].tolist(),
        minimize_scalar(surprise, bounds=(0, 3), method="bounded").x,
    )
    return Calibration(gain, fit.intercept_.item(), dry), float(strength)
