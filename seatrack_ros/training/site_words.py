"""Learning a site's words from a few labelled frames, in seconds and with no torch."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.cluster.vq import kmeans
from scipy.linalg import solve
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit

from seatrack_ros.bof.site import (
    SITE_FILE,
    Described,
    SiteWords,
    bags_of,
    likeness,
    unit_rows,
    word_shares,
)
from seatrack_ros.bof.words import SITE_BOXES, log_odds
from seatrack_ros.core.boxes import Array, Boxes, visible
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.parameters import changed
from seatrack_ros.detection.guided import (
    OVERVIEW_FILE,
    SCOUT_FILE,
    WORDS_FILE,
    model_folder,
)
from seatrack_ros.detection.stored_networks import integer_copy
from seatrack_ros.evaluation.paper_metrics import share
from seatrack_ros.evaluation.precision import area_under_curve, judge
from seatrack_ros.imaging.turning import Turn, quarter_turns
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import SHIPPED_MODELS, Settings
from seatrack_ros.tracking.model import MODEL_FILE
from seatrack_ros.training.examples import Example

MOST_FRAMES = 50  # The fit's time grows with the cube of its boxes.
_WORDS = 64
_CLUSTERED = 4000  # descriptors; more find the same words
_SETTLED = 1e-3  # the change in k-means' mean distance at which it stops
_COPIES, _MOST_COPIES = 2, 20  # of each label, and in a frame: the detector may have missed it
_JITTER = 0.1  # of a copy's size, as the detector's boxes are never exact
_FREEDOM = 20  # the variance, in squared log odds, that the fit allows the words
_MOST_STEPS, _LEAST_GAIN = 50, 1e-3  # The fit ends once a step lowers its loss by no more.
_NEGLIGIBLE = 0.01  # An example of less weight is left out of the file.
_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Candidates:
    """A row for each box that the words learn from."""

    descriptors: Array
    traits: Array
    odds: Array  # the detector's log odds; NaN for a copy of a label
    verdicts: Array  # as `judge` gives them
    frames: Array

    def __getitem__(self, chosen: Array) -> "Candidates":
        return Candidates(*(column[chosen] for column in vars(self).values()))


def train_words(
    examples: list[Example], settings: Settings, folder: Path
) -> dict[str, dict[str, float | None]]:
    """Write a whole model into `folder`. Returns figures without and with the new words."""
    candidates = labelled_candidates(examples, settings)
    if not (candidates.verdicts == 1).any():
        raise InputError("the labels have no target, so the words would learn to hide every boat")
    site = learn_site(candidates)
    folder.mkdir()
    shutil.copyfile(SHIPPED_MODELS / MODEL_FILE, folder / MODEL_FILE)
    # The words correct these very networks, so the folder keeps its own copy of them.
    copies = (integer_copy(Path(name)).name for name in (SCOUT_FILE, OVERVIEW_FILE))
    for name in (SCOUT_FILE, OVERVIEW_FILE, *copies, WORDS_FILE, MODEL_FILE):
        if (source := model_folder(settings.guided) / name).exists():
            shutil.copyfile(source, folder / name)
    site.save(folder / SITE_FILE)
    if len(examples) < 2:
        return {}
    gained = _held_out_evidence(candidates, site.words, len(examples))
    return {
        "without words": _figures(candidates, 0, examples, settings),
        "with words": _figures(candidates, gained, examples, settings),
    }


def labelled_candidates(examples: list[Example], settings: Settings) -> Candidates:
    """The detector's best boxes in each frame, and jittered copies of the labels."""
    pipeline = Pipeline(changed(settings, {"guided.sift_windows": 0, "guided.lessons": ""}))
    random, rows = np.random.default_rng(0), []
    for index, example in enumerate(examples):
        result = pipeline.detect(example.image, 0)
        found = result.tracks[:SITE_BOXES]
        labels = visible(Boxes.of(example.targets), result.grey.shape).xywh
        copies = random.permutation(np.repeat(labels, _COPIES, axis=0))[:_MOST_COPIES]
        copies += random.normal(0, _JITTER, copies.shape) * np.tile(copies[:, 2:], 2)
        turn = Turn(quarter_turns(settings.input.roll_deg), result.grey.shape)
        upright = turn.boxes(Boxes.join([found, Boxes.of(copies)])).xywh
        described = Described.of(turn.image(result.grey), upright)
        odds = np.append(log_odds(found.scores), np.full(len(copies), np.nan))
        verdicts = np.append(judge(found, example.targets, example.ignored), np.ones(len(copies)))
        frames = np.full(len(odds), index)
        rows.append((described.descriptors, described.traits, odds, verdicts, frames))
    candidates = Candidates(*map(np.concatenate, zip(*rows, strict=True)))
    return candidates[candidates.verdicts >= 0]


def learn_site(candidates: Candidates, words: Array | None = None) -> SiteWords:
    if words is None:
        descriptors = np.random.default_rng(0).permutation(candidates.descriptors.reshape(-1, 128))
        descriptors = descriptors[:_CLUSTERED]
        words, _ = kmeans(descriptors, descriptors[:_WORDS], thresh=_SETTLED)
    bags = bags_of(word_shares(candidates.descriptors, words))
    usual_bag = bags.mean(axis=0)
    bags = unit_rows(bags - usual_bag)
    is_target, is_copy = candidates.verdicts == 1, np.isnan(candidates.odds)
    found_odds = candidates.odds[is_target & ~is_copy]
    odds = np.where(is_copy, np.median(found_odds) if len(found_odds) else 0, candidates.odds)
    weights = _fitted(likeness(bags, candidates.traits), odds, is_target).astype(np.float32)
    kept = np.abs(weights) > _NEGLIGIBLE
    return SiteWords(words, usual_bag, bags[kept], candidates.traits[kept], weights[kept])


def _fitted(kernel: Array, odds: Array, is_target: Array) -> Array:
    """Logistic regression on top of given log odds, for which scikit-learn has no place."""
    weights, signs = np.zeros(len(odds)), 1 - 2 * is_target

    def loss(share: float, step: Array) -> float:
        tried = weights + share * step
        evidence = kernel @ tried
        return np.logaddexp(0, signs * (odds + evidence)).sum() + tried @ evidence / _FREEDOM / 2

    for _ in range(_MOST_STEPS):
        chances = expit(odds + kernel @ weights)
        curvature = (chances * (1 - chances))[:, None] * kernel + np.eye(len(odds)) / _FREEDOM
        step = solve(curvature, is_target - chances - weights / _FREEDOM)
        # Where the detector is sure and wrong, Newton's whole step overshoots and never returns.
        best = minimize_scalar(loss, bounds=(0, 1.5), args=(step,), method="bounded")
        if loss(0, step) - best.fun < _LEAST_GAIN:
            break
        weights += best.x * step
    return weights


def _held_out_evidence(candidates: Candidates, words: Array, frames: int) -> Array:
    """Each stretch of frames is judged by words weighed on the others."""
    folds = candidates.frames * _FOLDS // frames
    evidence = np.zeros(len(folds))
    for fold in np.unique(folds):
        held = folds == fold
        if not held.all():
            site = learn_site(candidates[~held], words)
            described = Described(candidates.descriptors[held], candidates.traits[held])
            evidence[held], _ = site.verdicts(described)
    return evidence


def _figures(
    candidates: Candidates, evidence: Array | float, examples: list[Example], settings: Settings
) -> dict[str, float | None]:
    found = replace(candidates, odds=candidates.odds + evidence)[~np.isnan(candidates.odds)]
    targets = sum(len(example.targets) for example in examples)
    counted = found.verdicts[found.odds >= logit(settings.guided.min_score)]
    return {
        "frames": len(examples),
        "AP": area_under_curve(found.odds, found.verdicts, targets),
        "targets_found": share(np.sum(counted == 1), targets),
        "false_boxes_a_frame": share(np.sum(counted == 0), len(examples)),
    }
