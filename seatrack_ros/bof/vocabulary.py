"""Visual words for targets and for background, and their file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seatrack_ros.bof.archives import read_archive, write_archive
from seatrack_ros.bof.sift import squared_distances
from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError

KIND, VERSION = "vocabulary", 1
_CHUNK = 1024  # descriptors at a time, which bounds the distance table


@dataclass(frozen=True, eq=False)
class Vocabulary:
    method: str  # `paper`: SIFT as published. `guided`: upright RootSIFT.
    target: Array
    background: Array
    weights: Array  # guided only: the log odds of each word, target words first
    strength: float = 0.0  # guided only: how much the words count beside the scout

    def is_target(self, descriptors: Array) -> Array:
        """Eq. 5 and 6: the nearest word wins, once each class is scaled by its farthest."""

        def relative(chunk: Array, words: Array) -> Array:
            distances = squared_distances(chunk, words)
            return distances.min(axis=1) / np.maximum(distances.max(axis=1), 1e-12)

        return _in_chunks(
            lambda chunk: relative(chunk, self.target) <= relative(chunk, self.background),
            descriptors,
        )

    def nearest_words(self, descriptors: Array) -> Array:
        words = np.vstack([self.target, self.background])
        return _in_chunks(lambda chunk: squared_distances(chunk, words).argmin(axis=1), descriptors)

    def save(self, path: Path) -> None:
        arrays = {
            "method": self.method,
            "target": self.target.round().astype(np.uint8),  # the precision of a descriptor
            "background": self.background.round().astype(np.uint8),
            "weights": self.weights.astype(np.float32),
            "strength": self.strength,
        }
        write_archive(path, KIND, VERSION, arrays)

    @classmethod
    def load(cls, path: Path, method: str) -> Vocabulary:
        with read_archive(path, KIND, VERSION) as stored:
            words = cls(
                str(stored["method"]),
                stored["target"].astype(np.float32),
                stored["background"].astype(np.float32),
                stored["weights"].astype(np.float32),
                float(stored["strength"]),
            )
            words._check()
        if words.method != method:
            raise InputError(f"{path} holds words for method {words.method}, not {method}")
        return words

    def _check(self) -> None:
        shaped = all(len(w) and w.shape[1:] == (128,) for w in (self.target, self.background))
        count = len(self.target) + len(self.background) if self.method == "guided" else 0
        finite = np.isfinite(self.weights).all() and np.isfinite(self.strength)
        if not (shaped and finite and self.weights.shape == (count,)):
            raise ValueError


def _in_chunks(function: Callable[[Array], Array], rows: Array) -> Array:
    starts = range(0, max(len(rows), 1), _CHUNK)
    return np.concatenate([function(rows[start : start + _CHUNK]) for start in starts])
