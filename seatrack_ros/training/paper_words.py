"""Learning the 2011 paper's vocabulary from labelled boxes."""

import warnings
from collections.abc import Iterable

import numpy as np
from sklearn.cluster import KMeans
from tqdm import tqdm

from seatrack_ros.bof.sift import extract, sift_detector
from seatrack_ros.bof.vocabulary import Vocabulary
from seatrack_ros.core.boxes import Array, contains
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.keypoints import Keypoints
from seatrack_ros.imaging.horizon import paper_horizon
from seatrack_ros.settings import Settings
from seatrack_ros.training.examples import Example

MOST_DESCRIPTORS = 160_000  # a class, which is as many as the paper used


def split_descriptors(keypoints: Keypoints, example: Example, band: str) -> tuple[Array, Array]:
    """Target descriptors lie in a box. The rest are background, less a thermal picture's sky."""
    on_target = contains(example.targets, keypoints.points).any(axis=0)
    background = ~on_target & ~contains(example.ignored, keypoints.points).any(axis=0)
    if band == "ir" and (horizon := paper_horizon(example.grey)):
        background &= keypoints.points[:, 1] >= horizon.left
    return keypoints.descriptors[on_target], keypoints.descriptors[background]


def learn_paper_words(
    examples: list[Example], settings: Settings, counts: tuple[int, int], seed: int = 0
) -> Vocabulary:
    detector, rng = sift_detector(settings.sift), np.random.default_rng(seed)
    quota = MOST_DESCRIPTORS // max(len(examples), 1)
    classes: tuple[list[Array], list[Array]] = [], []
    for example in tqdm(examples, "SIFT", leave=False, disable=None):
        parts = split_descriptors(extract(detector, example.grey), example, settings.band)
        for kept, part in zip(classes, parts, strict=True):
            kept.append(rng.permutation(part)[:quota])
    target, background = cluster_classes(classes, counts, seed)
    return Vocabulary("paper", target, background, np.zeros(0))


def cluster_classes(
    classes: Iterable[list[Array]], counts: tuple[int, int], seed: int
) -> list[Array]:
    """k-means words for the target descriptors, then for the background's."""
    words = []
    named = zip(("target", "background"), classes, counts, strict=True)
    for name, parts, count in tqdm(list(named), "k-means", leave=False, disable=None):
        descriptors = np.concatenate([Keypoints().descriptors, *parts])
        if len(descriptors) < count:
            raise InputError(
                f"the labels give {len(descriptors)} {name} descriptors, too few for {count} "
                f"words; label more frames or lower --{name}-words"
            )
        start = "k-means++" if count <= 1000 else "random"  # The first is slow for many words.
        kmeans = KMeans(count, init=start, n_init=1, max_iter=12, random_state=seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Repeated descriptors only give repeated words.
            words.append(kmeans.fit(descriptors).cluster_centers_.round())
    return words
