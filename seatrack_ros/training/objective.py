"""What each output cell of the scout should say about a crop, and the cost of saying otherwise."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from seatrack_ros.core.boxes import Array, areas, centres, contains, padded, window
from seatrack_ros.detection import scout_input as channel
from seatrack_ros.detection.scout_input import STRIDE, network_input
from seatrack_ros.imaging.pyramid import halved
from seatrack_ros.training.crops import SIDE, Crop

CELLS = SIDE // STRIDE
CELL_CENTRES = (np.indices((CELLS, CELLS))[::-1].reshape(2, -1).T + 0.5) * STRIDE
_LONGEST, _TOO_LONG = 135, 155  # Longer targets are left to the halved pictures.


def teaching(crop: Crop) -> tuple[Array, Array, Array, Array]:
    """The two inputs, the wanted outputs and the weight of each."""
    example = crop.example
    colour = halved(example.image, 3) if example.image.ndim == 3 else None
    detail, context = network_input(example.grey, colour)
    filled = np.zeros((SIDE, SIDE), bool)
    filled[window(crop.filled, filled.shape)] = True
    inside = filled[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]

    wanted, weight = np.zeros((2, 8, CELLS * CELLS), np.float32)
    _teach_boxes(example.targets, example.ignored, wanted, weight)
    if example.water is not None:
        wanted[channel.WATER], weight[channel.WATER] = halved(example.water, 3).ravel() / 255, 1
    if example.horizon:
        below = np.interp(CELL_CENTRES[:, 0], [0, SIDE], example.horizon) - CELL_CENTRES[:, 1]
        wanted[channel.HORIZON], weight[channel.HORIZON] = np.clip(1.5 - abs(below) / 6, 0, 1), 1
        wanted[channel.HORIZON_OFFSET] = np.clip(below / STRIDE, -2, 2)
        weight[channel.HORIZON_OFFSET] = wanted[channel.HORIZON]
    shape = (8, CELLS, CELLS)
    return detail * filled, context * inside, wanted.reshape(shape), weight.reshape(shape) * inside


def _teach_boxes(targets: Array, ignored: Array, wanted: Array, weight: Array) -> None:
    longest = targets[:, 2:].max(axis=1)
    unsure = np.vstack([ignored, targets[(longest > _LONGEST) & (longest <= _TOO_LONG)]])
    weight[channel.HEAT] = ~contains(padded(unsure, 5), CELL_CENTRES).any(axis=0)
    targets = targets[longest <= _LONGEST]
    nearest = np.full(len(CELL_CENTRES), np.inf)
    for box in targets[np.argsort(-areas(targets))]:
        offsets = centres(box) - CELL_CENTRES
        reach = np.abs(offsets / np.maximum(0.7 * STRIDE, 0.16 * box[2:])).max(axis=1)
        # Several cells share a target, so one on a cell's border does not score half.
        own = (reach < 1.8) & (reach < nearest)
        core = reach[own] <= 1
        nearest[own] = reach[own]
        share = np.where(core, (2 / max(core.sum(), 1)) ** 0.7, 0.1)
        wanted[channel.HEAT, own] = core
        weight[channel.HEAT, own] = np.where(core, share, (reach[own] - 1) ** 2 / 2)
        wanted[channel.OFFSET, own] = offsets[own].T / STRIDE
        wanted[channel.LOG_SIZE, own] = np.log(box[2:, None] / STRIDE)
        weight[channel.OFFSET, own] = share * STRIDE / np.maximum(box[2:, None], 5)
        weight[channel.LOG_SIZE, own] = share * 0.5


def loss(cells: Tensor, wanted: Tensor, weight: Tensor) -> Tensor:
    """Focal loss on the heat, cross-entropy on water and horizon, and L1 on all geometry."""
    classes = [channel.HEAT, channel.WATER, channel.HORIZON]
    entropy = binary_cross_entropy_with_logits(
        cells[:, classes], wanted[:, classes], reduction="none"
    )
    entropy = entropy * weight[:, classes]
    surprise = (cells[:, channel.HEAT].sigmoid() - wanted[:, channel.HEAT]).abs() + 1e-6
    error = smooth_l1_loss(cells, wanted, reduction="none", beta=0.04) * weight
    terms = [
        (entropy[:, 0] * surprise).sum(),
        0.008 * entropy[:, 1].sum(),
        0.05 * entropy[:, 2].sum(),
        1.2 * error[:, channel.OFFSET].sum(),
        1.2 * error[:, channel.LOG_SIZE].sum(),
        0.09 * error[:, channel.HORIZON_OFFSET].sum(),
    ]
    return torch.stack(terms).sum() / len(cells)
