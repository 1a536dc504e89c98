"""What each box of a frame says, before it is known whose it is."""

import numpy as np
from scipy.special import logit

from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.core.detections import Detections
from seatrack_ros.core.horizon import Horizon

_SUREST = 1e-4  # keeps log odds finite
_LEAST_RISE_PX, _LEAST_RISE_SHARE = 3, 0.3  # more than the horizon's error
_HIGHEST_CREST_PX = 9
_NO_MAP = 0.8  # what a true target usually has, so that a detector with no map loses nothing


def margins(scores: Array, min_score: float) -> Array:
    """Log odds over those of the score from which a box counts."""
    odds = logit(np.clip(np.append(scores, min_score), _SUREST, 1 - _SUREST))
    return odds[:-1] - odds[-1]


def signs_of(
    boxes: Boxes, detections: Detections, min_score: float, shape: tuple[int, ...]
) -> Array:
    """A row for each box: its margin, whether it is tall, and how surely it is afloat."""
    return np.column_stack(
        [
            margins(boxes.scores, min_score),
            _is_tall(boxes.xywh, detections.horizon, shape[1]),
            _afloat(boxes.xywh, detections.water, shape),
        ]
    )


def _is_tall(xywh: Array, horizon: Horizon | None, frame_width: int) -> Array:
    if horizon is None:
        return np.zeros(len(xywh))
    left, top, width, height = xywh.T
    rise = horizon.row_at(left + width / 2, frame_width) - top
    least_rise = np.maximum(_LEAST_RISE_PX, _LEAST_RISE_SHARE * height)
    return (rise > least_rise) & (height > _HIGHEST_CREST_PX)


def _afloat(xywh: Array, water: Array | None, shape: tuple[int, ...]) -> Array:
    """In the cell under each foot. Below the picture nothing is known."""
    if water is None:
        return np.full(len(xywh), _NO_MAP)
    feet = xywh[:, :2] + xywh[:, 2:] * (0.5, 1)
    columns, rows = (feet * water.shape[::-1] / shape[1::-1]).astype(int).T
    wetness = water.take(np.ravel_multi_index((rows + 1, columns), water.shape, mode="clip"))
    return np.where(rows + 1 < len(water), wetness, np.maximum(wetness, _NO_MAP))
