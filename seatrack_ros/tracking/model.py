"""The track model: from a track's clues to the log odds that it is a real target."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_text, staged
from seatrack_ros.tracking.clues import NAMES

FORMAT, VERSION = "seatrack-tracks", 1
MODEL_FILE = "tracks.json"


@dataclass(frozen=True, eq=False)
class TrackModel:
    """Logistic regression."""

    weights: Array  # in the order of the clues' NAMES
    bias: float

    def log_odds(self, clues: Array) -> Array:
        return clues @ self.weights + self.bias

    def save(self, path: Path) -> None:
        weights = dict(zip(NAMES, self.weights.round(4).tolist(), strict=True))
        stored = {"format": FORMAT, "version": VERSION, "bias": round(self.bias, 4)}
        with staged(path) as scratch:
            scratch.write_text(json.dumps(stored | {"weights": weights}, indent=2) + "\n")

    @classmethod
    def load(cls, path: Path) -> TrackModel:
        try:
            stored = json.loads(read_text(path))
            if (found := (stored["format"], stored["version"])) != (FORMAT, VERSION):
                raise InputError(f"{path} is {found}; this release reads {FORMAT} {VERSION}")
            numbers = np.array([stored["bias"], *(stored["weights"][n] for n in NAMES)], float)
            np.asarray_chkfinite(numbers)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} is not a seatrack track model, or is damaged") from error
        return cls(numbers[1:], float(numbers[0]))
