"""Learning words that tell the scout's true candidates from its false ones."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from tqdm import trange

from seatrack_ros.bof.vocabulary import Vocabulary
from seatrack_ros.bof.windows import WindowSift
from seatrack_ros.core.boxes import Array
from seatrack_ros.detection.candidates import WaterMap
from seatrack_ros.detection.scout import Scout
from seatrack_ros.detection.search import Search
from seatrack_ros.evaluation.precision import judge
from seatrack_ros.imaging.pyramid import Pyramid
from seatrack_ros.training.crops import CropSampler
from seatrack_ros.training.paper_words import cluster_classes

COUNTS = (128, 128)


def gather_candidates(scout: Scout, sampler: CropSampler, crops: int) -> tuple[list[Array], Array]:
    """The descriptors on each candidate that has any, and whether it is a target."""
    sift, described, truths = WindowSift(), [], []
    for _ in trange(crops, desc="describing candidates", leave=False, disable=None):
        example = sampler.draw().example
        grey = example.grey
        search = Search(scout, Pyramid(grey), example.colour)
        search.rows([(0, len(grey))])
        found = search.candidates(WaterMap())[:6]
        verdicts = judge(found, example.targets, example.ignored)
        for keypoints, verdict in zip(sift.describe(grey, found.xywh), verdicts, strict=True):
            if verdict >= 0 and len(keypoints):
                described.append(keypoints.descriptors)
                truths.append(verdict == 1)
    return described, np.array(truths, bool)


def new_words(described: list[Array], truths: Array) -> Vocabulary:
    classes = [[d for d, t in zip(described, truths, strict=True) if t == k] for k in (True, False)]
    target, background = cluster_classes(classes, COUNTS, seed=0)
    return reweighted(
        Vocabulary("guided", target, background, np.zeros(sum(COUNTS))), described, truths
    )


def reweighted(
    words: Vocabulary, described: list[Array], truths: Array, share: float = 1
) -> Vocabulary:
    """Move each word's weight by `share` towards what these candidates say."""
    if len(set(truths)) < 2:
        return words
    counts = np.array([len(descriptors) for descriptors in described])
    owners = np.repeat(np.arange(len(counts)), counts)
    bags = sparse.csr_matrix(
        (counts[owners] ** -0.5, (owners, words.nearest_words(np.concatenate(described)))),
        shape=(len(counts), len(words.weights)),
    )
    # No intercept, so a candidate with no keypoints gets exactly no evidence.
    fit = LogisticRegression(C=0.3, fit_intercept=False, class_weight="balanced", max_iter=500)
    weights = fit.fit(bags, truths).coef_[0]
    return replace(words, weights=words.weights + share * (weights - words.weights))
