"""What each output cell of the scout should say about a crop, and the cost of saying otherwise."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from seatrack_ros.core.boxes import Array, areas, centres, contains, padded, window
from seatrack_ros.detection import scout_input as channel
from seatrack_ros.detection.scout_input import CELL_HALVINGS, STRIDE, network_input
from seatrack_ros.imaging.pyramid import halved
from seatrack_ros.training.crops import SIDE, Crop

CELLS = SIDE // STRIDE
CELL_CENTRES = (np.indices((CELLS, CELLS))[::-1].reshape(2, -1).T + 0.5) * STRIDE
_LONGEST, _TOO_LONG = 135, 155  # Longer targets are left to the halved pictures.
_UNSURE_MARGIN_PX = 5  # so that a speck's ignore region holds a cell's centre
# Several cells share a target, so one on a cell's border does not score half.
_CORE_CELLS, _CORE_SHARE = 0.7, 0.16  # the core's least reach; the share is of the target's size
_RING_REACH, _RING_WEIGHT = 1.8, 0.1  # Cells about the core learn the box too, as they vote on it.
_CORE_POWER = 0.7  # A large target's many cells together count only a little more than a speck's.
_LEAST_SIDE_PX = 5  # An offset's error counts against the target's size, down to this.
_HORIZON_PEAK, _HORIZON_FALL_PX = 1.5, 6  # Both cells beside the line vote for it.
_HORIZON_REACH_CELLS = 2
# Each term's weight beside the heat's. Water and horizon cover many cells, and targets few.
_WATER_WEIGHT, _HORIZON_WEIGHT, _HORIZON_OFFSET_WEIGHT, _BOX_WEIGHT = 0.008, 0.05, 0.09, 1.2
_L1_FROM = 0.04  # a third of a pixel


def inputs_and_targets(crop: Crop) -> tuple[Array, Array, Array, Array]:
    """The two inputs, the wanted outputs and the weight of each."""
    example = crop.example
    colour = halved(example.image, CELL_HALVINGS) if example.image.ndim == 3 else None
    detail, context = network_input(example.grey, colour)
    filled = np.zeros((SIDE, SIDE), bool)
    filled[window(crop.filled, filled.shape)] = True
    inside = filled[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]

    wanted, weight = np.zeros((2, 8, CELLS * CELLS), np.float32)
    _box_targets(example.targets, example.ignored, wanted, weight)
    if example.water is not None:
        wanted[channel.WATER] = halved(example.water, CELL_HALVINGS).ravel() / 255
        weight[channel.WATER] = 1
    if example.horizon:
        below = np.interp(CELL_CENTRES[:, 0], [0, SIDE], example.horizon) - CELL_CENTRES[:, 1]
        wanted[channel.HORIZON] = np.clip(_HORIZON_PEAK - abs(below) / _HORIZON_FALL_PX, 0, 1)
        weight[channel.HORIZON] = 1
        wanted[channel.HORIZON_OFFSET] = np.clip(
            below / STRIDE, -_HORIZON_REACH_CELLS, _HORIZON_REACH_CELLS
        )
        weight[channel.HORIZON_OFFSET] = wanted[channel.HORIZON]
    shape = (8, CELLS, CELLS)
    return detail * filled, context * inside, wanted.reshape(shape), weight.reshape(shape) * inside


def _box_targets(targets: Array, ignored: Array, wanted: Array, weight: Array) -> None:
    longest = targets[:, 2:].max(axis=1)
    unsure = np.vstack([ignored, targets[(longest > _LONGEST) & (longest <= _TOO_LONG)]])
    weight[channel.HEAT] = ~contains(padded(unsure, _UNSURE_MARGIN_PX), CELL_CENTRES).any(axis=0)
    targets = targets[longest <= _LONGEST]
    nearest = np.full(len(CELL_CENTRES), np.inf)
    for box in targets[np.argsort(-areas(targets))]:
        offsets = centres(box) - CELL_CENTRES
        reach = np.abs(offsets / np.maximum(_CORE_CELLS * STRIDE, _CORE_SHARE * box[2:])).max(
            axis=1
        )
        own = (reach < _RING_REACH) & (reach < nearest)
        core = reach[own] <= 1
        nearest[own] = reach[own]
        share = np.where(core, (2 / max(core.sum(), 1)) ** _CORE_POWER, _RING_WEIGHT)
        wanted[channel.HEAT, own] = core
        weight[channel.HEAT, own] = np.where(core, share, (reach[own] - 1) ** 2 / 2)
        wanted[channel.OFFSET, own] = offsets[own].T / STRIDE
        wanted[channel.LOG_SIZE, own] = np.log(box[2:, None] / STRIDE)
        weight[channel.OFFSET, own] = share * STRIDE / np.maximum(box[2:, None], _LEAST_SIDE_PX)
        weight[channel.LOG_SIZE, own] = share * 0.5


def loss(cells: Tensor, wanted: Tensor, weight: Tensor) -> Tensor:
    """Focal loss on the heat, cross-entropy on water and horizon, and L1 on all geometry."""
    classes = [channel.HEAT, channel.WATER, channel.HORIZON]
    entropy = binary_cross_entropy_with_logits(
        cells[:, classes], wanted[:, classes], reduction="none"
    )
    entropy = entropy * weight[:, classes]
    surprise = (cells[:, channel.HEAT].sigmoid() - wanted[:, channel.HEAT]).abs() + 1e-6
    error = smooth_l1_loss(cells, wanted, reduction="none", beta=_L1_FROM) * weight
    terms = [
        (entropy[:, 0] * surprise).sum(),
        _WATER_WEIGHT * entropy[:, 1].sum(),
        _HORIZON_WEIGHT * entropy[:, 2].sum(),
        _BOX_WEIGHT * error[:, channel.OFFSET].sum(),
        _BOX_WEIGHT * error[:, channel.LOG_SIZE].sum(),
        _HORIZON_OFFSET_WEIGHT * error[:, channel.HORIZON_OFFSET].sum(),
    ]
    return torch.stack(terms).sum() / len(cells)
