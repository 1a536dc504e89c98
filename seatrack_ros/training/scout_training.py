"""The scout's training loop."""

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from seatrack_ros.detection.scout_input import HEAT
from seatrack_ros.training.crops import Crop, CropSampler
from seatrack_ros.training.muon import Muon
from seatrack_ros.training.network import ScoutNetwork
from seatrack_ros.training.objective import CELL_CENTRES, inputs_and_targets, loss
from seatrack_ros.training.progress import counted_steps

BATCH = 24


def train_scout(
    network: ScoutNetwork, sampler: CropSampler, steps: int, rate: float, keeps_norms: bool = False
) -> None:
    """Train in place, leaving the running average of the weights.

    Batch norms that are measured anew on one camera no longer suit any other.
    """
    network.to(memory_format=torch.channels_last).train(not keeps_norms)
    inner = {n: p for n, p in network.named_parameters() if p.ndim > 1 and "head" not in n}
    others = [p for name, p in network.named_parameters() if name not in inner]
    muon = Muon(inner.values(), decay=0.05)
    adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0, fused=True)
    keep = 1 - min(0.5, 60 / steps)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(keep), use_buffers=True)
    for step in counted_steps(steps, "training the scout"):
        crops = [sampler.draw() for _ in range(BATCH)]
        detail, context, wanted, weight = _tensors(crops)
        cells = network(detail, context)
        cost = loss(cells, wanted, weight)
        network.zero_grad()
        cost.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 10)
        now = rate * min((step + 1) / min(100, steps / 8), 1, 1.6 * (1.01 - step / steps))
        adam.param_groups[0]["lr"] = now
        adam.step()
        muon.step(now)
        if step % 4 == 0:
            average.update_parameters(network)
        alarms = cells[:, HEAT].detach().sigmoid() * (1 - wanted[:, HEAT]) * (weight[:, HEAT] == 1)
        for crop, alarm in zip(crops, alarms.flatten(1).numpy(), strict=True):
            if alarm.max() > 0.35:
                sampler.note_mistake(crop, CELL_CENTRES[alarm.argmax()])
    network.load_state_dict(average.module.state_dict())


def blend(network: ScoutNetwork, other: ScoutNetwork, share: float, sampler: CropSampler) -> None:
    """Move the weights that share of the way to the other's, and measure the batch norms anew."""
    with torch.no_grad():
        for own, others in zip(network.parameters(), other.parameters(), strict=True):
            own.lerp_(others, share)
        network.train()
        for _ in range(150):
            network(*_tensors([sampler.draw() for _ in range(BATCH)])[:2])


def _tensors(crops: list[Crop]) -> list[torch.Tensor]:
    return [
        torch.from_numpy(np.stack(part)).contiguous(memory_format=torch.channels_last)
        for part in zip(*map(inputs_and_targets, crops), strict=True)
    ]
