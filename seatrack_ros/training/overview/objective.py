"""What the overview is asked to get right. Its score learns to predict its box's overlap."""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy_of_odds
from torch.nn.functional import cosine_similarity, cross_entropy

from seatrack_ros.core.boxes import Array, areas, around, centres, contains, iou, share_inside
from seatrack_ros.detection.overview_layout import KIND, LOG_SIDES, SCORE, STRIDES
from seatrack_ros.training.overview.canvases import Canvas
from seatrack_ros.training.overview.pictures import KIND_UNKNOWN

_CELLS_A_TARGET = 9
# For each stride, the targets that it may learn, by the root of their area in pixels.
_SIZES_PX = np.array([[0, 64], [28, 160], [72, np.inf]])
_LEAST_KIND_PX = 12  # Smaller targets do not show their kind.
_BOX_WEIGHT, _KIND_WEIGHT, _SURFACE_WEIGHT = 3.5, 0.4, 1.5


def detection_losses(maps: tuple[Tensor, ...], canvases: list[Canvas]) -> dict[str, Tensor]:
    *levels, surfaces = maps
    cells = torch.cat([level.flatten(2) for level in levels], 2).transpose(1, 2)
    points, level_of = _grid(*canvases[0].image.shape[:2])
    sides = cells[..., LOG_SIDES].clamp(-4, 4).exp() * torch.tensor(STRIDES)[level_of, None]
    middles = torch.from_numpy(points).float()
    corners = torch.cat([middles - sides[..., :2], middles + sides[..., 2:]], -1)
    guesses = zip(
        corners.detach().numpy(),
        cells[..., SCORE].detach().sigmoid().numpy(),
        canvases,
        strict=True,
    )
    quality, counts, true_corners, kinds = (
        torch.from_numpy(np.stack(part))
        for part in zip(*(_assigned(*guess) for guess in guesses), strict=True)
    )
    taught, has_kind = quality > 0, kinds != KIND_UNKNOWN
    total = quality.sum().clamp(min=len(canvases))
    score = cross_entropy_of_odds(cells[..., SCORE], quality, counts, reduction="sum")
    box = (1 - _generalised_iou(corners[taught], true_corners[taught])) @ quality[taught]
    kind = cross_entropy(
        cells[..., KIND][has_kind], kinds[has_kind], reduction="none", label_smoothing=0.03
    )
    return {
        "score": score / total,
        "box": _BOX_WEIGHT * box / total,
        "kind": _KIND_WEIGHT * (kind @ quality[has_kind]) / total,
        "surface": _SURFACE_WEIGHT * _surface_loss(surfaces, canvases),
    }


def feature_loss(features: Tensor, canvases: list[Canvas]) -> Tensor:
    """A teacher's view of every patch says far more about a picture than its few boxes do."""
    wanted = torch.from_numpy(np.stack([canvas.features for canvas in canvases]))
    likeness = cosine_similarity(features.permute(0, 2, 3, 1).float(), wanted, dim=-1)
    return ((1 - likeness) * (wanted[..., 0] != 0)).mean()


@cache
def _grid(rows: int, columns: int) -> tuple[Array, Array]:
    """The middle of every cell, and the index of its stride."""
    each = [
        (np.indices((rows // s, columns // s))[::-1].reshape(2, -1).T + 0.5) * s for s in STRIDES
    ]
    return np.vstack(each), np.repeat(range(len(each)), [len(points) for points in each])


def _assigned(corners: Array, scores: Array, canvas: Canvas) -> tuple[Array, ...]:
    """For each cell: the score to learn, whether it counts, and its target's corners and kind.

    A target goes to the cells that already see it best (Feng et al., TOOD, 2021).
    """
    points, level_of = _grid(*canvas.image.shape[:2])
    guessed, targets = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]), canvas.targets
    counts = share_inside(guessed, canvas.ignored).sum(axis=1) < 0.5
    quality, owner = np.zeros(len(points)), np.zeros(len(points), int)
    true_corners, kinds = np.zeros_like(corners), np.full(len(points), KIND_UNKNOWN)
    if len(targets):
        sizes = np.sqrt(areas(targets))
        # Grown to a cell, so that a thin target has one.
        inside = contains(around(centres(targets), np.maximum(targets[:, 2:], STRIDES[0])), points)
        suits = (sizes[:, None] >= _SIZES_PX[level_of, 0]) & (
            sizes[:, None] < _SIZES_PX[level_of, 1]
        )
        overlaps = iou(targets, guessed) * (inside & suits)
        fitness = np.sqrt(scores) * overlaps**4
        worst = np.partition(fitness, -_CELLS_A_TARGET)[:, -_CELLS_A_TARGET, None]
        overlaps *= fitness >= worst
        owner = overlaps.argmax(axis=0)
        fitness *= (overlaps > 0) & (owner == np.arange(len(targets))[:, None])
        best = overlaps.max(axis=1, keepdims=True) / (fitness.max(axis=1, keepdims=True) + 1e-30)
        quality = (fitness * best).max(axis=0)
        true_corners[:] = np.hstack([targets[:, :2], targets[:, :2] + targets[:, 2:]])[owner]
        kinds = np.where(
            (quality > 0) & (sizes[owner] > _LEAST_KIND_PX), canvas.kinds[owner], kinds
        )
    counts |= quality > 0
    return quality.astype(np.float32), counts.astype(np.float32), true_corners, kinds


def _generalised_iou(a: Tensor, b: Tensor) -> Tensor:
    low, high = torch.minimum(a, b), torch.maximum(a, b)
    shared = (low[:, 2:] - high[:, :2]).clamp(min=0).prod(1)
    union = (a[:, 2:] - a[:, :2]).prod(1) + (b[:, 2:] - b[:, :2]).prod(1) - shared
    return shared / union - 1 + union / (high[:, 2:] - low[:, :2]).prod(1)


def _surface_loss(surfaces: Tensor, canvases: list[Canvas]) -> Tensor:
    wanted = torch.from_numpy(np.stack([canvas.surfaces for canvas in canvases]))
    odds = surfaces.permute(0, 2, 3, 1).float()
    return cross_entropy_of_odds(odds, wanted.nan_to_num(), wanted.isfinite().float())
