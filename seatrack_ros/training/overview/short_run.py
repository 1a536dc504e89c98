"""Fitting the overview to one camera, without losing what it knows of the others."""

import copy

import torch
from torch import Tensor
from torch.nn.functional import kl_div, smooth_l1_loss

from seatrack_ros.detection.overview_layout import KIND, SCORE
from seatrack_ros.training.overview.canvases import CanvasSampler
from seatrack_ros.training.overview.long_run import as_tensor
from seatrack_ros.training.overview.network import OverviewNetwork
from seatrack_ros.training.overview.objective import detection_losses
from seatrack_ros.training.progress import counted_steps

_BATCH, _ROWS, _COLUMNS = 6, 224, 320
_RATE = 3e-4
_WARM_UP_STEPS = 10


def adapt_overview(network: OverviewNetwork, sampler: CanvasSampler, steps: int) -> None:
    """In place. The trunk and the batch norms, which hold the most of other cameras, stay."""
    network.eval().to(memory_format=torch.channels_last).trunk.requires_grad_(False)
    original = copy.deepcopy(network).requires_grad_(False)
    free = [weight for weight in network.parameters() if weight.requires_grad]
    adam = torch.optim.AdamW(free, weight_decay=0)
    for step in counted_steps(steps, "training the overview"):
        canvases = [sampler.draw(_ROWS, _COLUMNS) for _ in range(_BATCH)]
        features = network.features(as_tensor(canvases))
        maps = network.maps(*network.pyramid(*features))
        remembered = original.maps(*original.pyramid(*features))
        loss = sum(detection_losses(maps, canvases).values()) + _drift(maps, remembered)
        adam.zero_grad()
        loss.backward()
        adam.param_groups[0]["lr"] = _RATE * min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
        adam.step()


def _drift(maps: tuple[Tensor, ...], remembered: tuple[Tensor, ...]) -> Tensor:
    """Boxes teach nothing of land or kinds, so those are held to what it said before."""
    new, old = (torch.cat([m.flatten(2) for m in each[:-1]], 2) for each in (maps, remembered))
    kinds = kl_div(
        new[:, KIND].log_softmax(1), old[:, KIND].log_softmax(1), reduction="none", log_target=True
    )
    on_vessels = old[:, SCORE].sigmoid()
    kind_drift = (kinds.sum(1) * on_vessels).sum() / (on_vessels.sum() + 1)
    return kind_drift + smooth_l1_loss(maps[-1], remembered[-1])
