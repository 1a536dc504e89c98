"""Fitting a horizon to the scout's votes."""

import numpy as np
from scipy.special import expit

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.detection import scout_input as channel
from seatrack_ros.detection.scout import Level
from seatrack_ros.detection.scout_input import STRIDE

LEAST_CONFIDENCE = 0.08
_LEAST_VOTES = 4
_STEEPEST = 0.8  # a slope; no vessel heels further and keeps a watch
_REFITS = 3
_FAINTEST = -3.5  # a logit
_VOTES_A_COLUMN, _WEIGHT_A_COLUMN = 4, 1.5  # the most that are kept; what a plain horizon gives
_ERROR_PX, _ERROR_GROWTH = 1.5, 0.75  # at full size; the power of the scale by which it grows
_TRIALS = np.random.default_rng(0).random((2, 32))


def fit_horizon(levels: list[Level], width: int) -> Horizon | None:
    """The line with the most support. Its confidence is about the share of it that was seen."""
    votes = [_votes(level, width) for level in levels]
    x, y, weight, spread = np.concatenate([np.zeros((4, 0)), *votes], axis=1)
    if len(x) < _LEAST_VOTES:
        return None
    weight /= sum(map(_level_weight, levels))
    first, second = np.searchsorted(np.cumsum(weight), _TRIALS * weight.sum() * 0.999)
    slopes = (y[second] - y[first]) / (x[second] - x[first] + 1e-3)
    lines = np.stack([slopes, y[first] - slopes * x[first]], axis=1)[np.abs(slopes) < _STEEPEST]
    if not len(lines):
        return None

    def support(lines: Array) -> Array:
        return weight * np.exp(-0.5 * ((lines[:, :1] * x + lines[:, 1:] - y) / spread) ** 2)

    line = lines[support(lines).sum(axis=1).argmax()]
    moments = np.array([np.ones_like(x), x, y, x * x, x * y]) / spread**2
    for _ in range(_REFITS):
        total, *sums = (moments @ support(line[None])[0]).tolist()
        mean_x, mean_y, xx, xy = (value / (total + 1e-12) for value in sums)
        slope = (xy - mean_x * mean_y) / (xx - mean_x**2 + 1e-3)
        line = np.array([slope, mean_y - slope * mean_x])
    confidence = min(1.0, float(support(line[None]).sum()))
    if confidence < LEAST_CONFIDENCE:
        return None
    return Horizon(float(line[1]), float(line[1] + line[0] * width), confidence)


def _level_weight(level: Level) -> int:
    """The full size shows the line best."""
    return 2 if level.scale == 1 else 1


def _votes(level: Level, width: int) -> Array:
    """Rows of x, y, weight and expected error."""
    logits = level.cells[channel.HORIZON]
    rows, columns = np.nonzero(logits > _FAINTEST)
    strongest = np.argsort(-logits[rows, columns], kind="stable")[
        : _VOTES_A_COLUMN * logits.shape[1]
    ]
    rows, columns = rows[strongest], columns[strongest]
    cell = STRIDE * level.scale
    y = (rows + 0.5 + level.cells[channel.HORIZON_OFFSET, rows, columns]) * cell + level.top
    weight = expit(logits[rows, columns]) * cell / width / _WEIGHT_A_COLUMN * _level_weight(level)
    error = np.full(len(y), _ERROR_PX * level.scale**_ERROR_GROWTH)
    return np.stack([(columns + 0.5) * cell, y, weight, error])
