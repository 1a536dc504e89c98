"""Words learned on one site. A box is judged by the labelled boxes that it is like."""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from scipy.special import softmax

from seatrack_ros.bof.archives import read_archive, write_archive
from seatrack_ros.bof.grid import GRID, TILE, describe, tiles_of
from seatrack_ros.bof.sift import squared_distances
from seatrack_ros.core.boxes import Array

SITE_FILE = "site.npz"
KIND, VERSION = "site vocabulary", 1
_SHARPNESS = 15  # A keypoint is shared among its near words, so noise does not flip it.
_TRAITS_ALONE = 0.5  # what two boxes of equal traits have in common, beside up to 1 for their words
# Differences at which the likeness of two boxes has fallen to 0.6
_LOG_SIZE = 1.3
_ROW_SHARE = 0.15  # of the picture's height
_CONTRAST = 0.75  # of a box against its window, in the window's standard deviations
_LOG_SPREAD = 1.1
_BRIGHTNESS = 90  # grey levels
_TRAITS = 6
_SLACK_PX, _NOISE = 2, 2  # added to a speck's size, and to the grey levels of a flat window


def _regions() -> Array:
    """Each keypoint's share in the left and right of: above, across and below the box."""
    across, down = (GRID - TILE / 2).T
    right = (np.sign(across) + 1) / 2
    rows = [np.sign(down) == side for side in (-1, 0, 1)]
    return np.array([half * row for half in (1 - right, right) for row in rows], np.float32)


_REGIONS = _regions()


@dataclass(frozen=True, eq=False)
class Described:
    descriptors: Array  # by box and keypoint
    traits: Array  # by box: the size, height in the picture and tone to which SIFT is blind

    @classmethod
    def of(cls, grey: Array, xywh: Array) -> Described:
        tiles = tiles_of(grey, xywh)
        mean, spread = tiles.mean(axis=(1, 2)), tiles.std(axis=(1, 2)) + _NOISE
        left, top = TILE // 4
        inner = tiles[:, top:-top, left:-left].mean(axis=(1, 2))
        traits = [
            np.log(xywh[:, 2:] + _SLACK_PX) / _LOG_SIZE,
            (xywh[:, 1] + xywh[:, 3]) / len(grey) / _ROW_SHARE,
            (inner - mean) / spread / _CONTRAST,
            np.log(spread) / _LOG_SPREAD,
            mean / _BRIGHTNESS,
        ]
        return cls(describe(tiles), np.column_stack(traits).astype(np.float32))


@dataclass(frozen=True, eq=False)
class SiteWords:
    """Kernel logistic regression on bags of words. Far from every example it says nothing."""

    words: Array
    usual_bag: Array  # the examples' mean
    bags: Array  # of each example, less the usual one, and of length 1
    traits: Array  # of each example
    weights: Array  # of each example: positive for a target

    def verdicts(self, boxes: Described) -> tuple[Array, Array]:
        """The log odds that the words add to each box, and which of its keypoints spoke for it."""
        shares = word_shares(boxes.descriptors, self.words)
        pull = _nearness(boxes.traits, self.traits) * self.weights
        word_weights, prior = pull @ self.bags, _TRAITS_ALONE * pull.sum(axis=1)
        bags = bags_of(shares)
        terms = word_weights * unit_rows(bags - self.usual_bag) + prior[:, None] * bags**2
        # A region's count of a word is its keypoints' doing, by their shares in that word.
        counts = _REGIONS @ shares
        each = terms.reshape(counts.shape) / np.maximum(counts, 1)
        votes = (shares * (_REGIONS.T @ each)).sum(axis=2)
        return terms.sum(axis=1), votes > 0

    def save(self, path: Path) -> None:
        write_archive(path, KIND, VERSION, vars(self) | {"bags": self.bags.astype(np.float16)})

    @classmethod
    def load(cls, path: Path) -> SiteWords:
        with read_archive(path, KIND, VERSION) as stored:
            site = cls(*(np.asarray_chkfinite(stored[f.name], np.float32) for f in fields(cls)))
            words, examples = len(site.words), len(site.weights)
            counts = words * len(_REGIONS)
            shapes = [(words, 128), (counts,), (examples, counts), (examples, _TRAITS), (examples,)]
            if not words or [array.shape for array in vars(site).values()] != shapes:
                raise ValueError
        return site


def word_shares(descriptors: Array, words: Array) -> Array:
    """By box, keypoint and word."""
    distances = squared_distances(descriptors.reshape(-1, 128), words)
    return softmax(-_SHARPNESS * distances, axis=1).reshape(-1, len(GRID), len(words))


def bags_of(shares: Array) -> Array:
    """The root of each word's count in each region, so that plain water does not drown the rest."""
    counts = _REGIONS @ shares
    return unit_rows(np.sqrt(counts.reshape(len(shares), len(_REGIONS) * shares.shape[2])))


def unit_rows(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-3)


def likeness(bags: Array, traits: Array) -> Array:
    """The kernel, among examples."""
    return (bags @ bags.T + _TRAITS_ALONE) * _nearness(traits, traits)


def _nearness(traits: Array, others: Array) -> Array:
    return np.exp(-squared_distances(traits, others) / 2)
