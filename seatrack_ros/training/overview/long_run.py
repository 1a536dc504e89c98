"""Training the overview from a hub trunk for a given time, resumably."""

import copy
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import clip_grad_norm_, fuse_conv_bn_eval

from seatrack_ros.training.muon import Muon
from seatrack_ros.training.overview.canvases import FEATURES, Canvas, CanvasSampler
from seatrack_ros.training.overview.network import MIDDLE_WIDTH, OverviewNetwork
from seatrack_ros.training.overview.objective import detection_losses, feature_loss

# Canvases in a step, and their rows and columns. Large ones teach it not to lean on the border.
BATCHES = (24, 224, 320), (20, 288, 288), (30, 128, 448), (24, 224, 320), (11, 320, 512)
HAS_BFLOAT16 = bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())
_RATE, _TRUNK_SHARE = 2e-3, 0.4  # The trunk has less to learn, and more to forget.
_WARM_UP, _STEADY = 0.015, 0.3  # shares of the time; after them the rate falls in a line to 0
_FEATURE_WEIGHT = 3.0
_AVERAGED_STEPS = 200
_SAVE_EVERY_S = 120


def as_tensor(canvases: list[Canvas]) -> Tensor:
    images = torch.from_numpy(np.stack([canvas.image for canvas in canvases]))
    return images.permute(0, 3, 1, 2).float()


class LongRun:
    def __init__(self, checkpoint: Path) -> None:
        self._checkpoint, self.spent_s, self.steps = checkpoint, 0.0, 0
        self.average = OverviewNetwork()
        self.average.trunk.load_hub_weights()
        self._network = _quick_to_train(self.average)
        self._describer = nn.Sequential(
            nn.Conv2d(MIDDLE_WIDTH, 192, 1), nn.ReLU(), nn.Conv2d(192, FEATURES, 1)
        )
        self._both = nn.ModuleList([self._network, self._describer])
        self._both.to(memory_format=torch.channels_last)
        self._free = {n: p for n, p in self._both.named_parameters() if p.requires_grad}
        dense = {n: p for n, p in self._free.items() if "conv" in n and p.shape[1] > 1}
        self._trunk_muon = Muon((p for n, p in dense.items() if "trunk" in n), decay=0.03)
        self._pyramid_muon = Muon((p for n, p in dense.items() if "trunk" not in n), decay=0.05)
        others = [p for name, p in self._free.items() if name not in dense]
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0)
        if checkpoint.exists():
            self._resume()

    def train(self, sampler: CanvasSampler, seconds: float) -> None:
        """Until that much time has been spent in all, earlier starts included."""
        while self.spent_s < seconds:
            started, before_s, history = time.monotonic(), self.spent_s, defaultdict(list)
            while self.spent_s < min(before_s + _SAVE_EVERY_S, seconds):
                for name, value in self._step(sampler, self.spent_s / seconds).items():
                    history[name].append(value.item())
                self.spent_s = before_s + time.monotonic() - started
            self._save()
            losses = ", ".join(f"{name} {np.mean(values):.3f}" for name, values in history.items())
            print(f"{self.spent_s / seconds:.0%}, step {self.steps}: {losses}", flush=True)

    def _step(self, sampler: CanvasSampler, progress: float) -> dict[str, Tensor]:
        count, rows, columns = BATCHES[self.steps % len(BATCHES)]
        canvases = [sampler.draw(rows, columns) for _ in range(count)]
        with torch.autocast("cpu", torch.bfloat16, HAS_BFLOAT16):
            levels = self._network.pyramid(*self._network.features(as_tensor(canvases)))
            maps, features = self._network.maps(*levels), self._describer(levels[1])
        losses = detection_losses(maps, canvases)
        losses["features"] = _FEATURE_WEIGHT * feature_loss(features, canvases)
        self._both.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        clip_grad_norm_(self._free.values(), 10)
        rate = _RATE * min(progress / _WARM_UP + 0.02, 1, (1.01 - progress) / (1 - _STEADY))
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        with torch.autocast("cpu", torch.bfloat16, HAS_BFLOAT16):
            self._pyramid_muon.step(rate)
            self._trunk_muon.step(rate * _TRUNK_SHARE)
        self.steps += 1
        if self.steps % len(BATCHES) == 1:
            self._update_average(
                len(BATCHES) / min(_AVERAGED_STEPS, len(BATCHES) + self.steps // 10)
            )
        return losses

    def _update_average(self, share: float) -> None:
        kept = self.average.state_dict()
        for name, value in self._network.state_dict().items():
            if value.is_floating_point() and not name.startswith(_FROZEN):
                kept[name].lerp_(value, share)

    def _save(self) -> None:
        state = {
            "average": self.average.state_dict(),
            "training": self._both.state_dict(),
            "adam": self._adam.state_dict(),
            "progress": (self.spent_s, self.steps),
        }
        torch.save(state, partial := self._checkpoint.with_suffix(".partial"))
        partial.rename(self._checkpoint)

    def _resume(self) -> None:
        state = torch.load(self._checkpoint)
        self.average.load_state_dict(state["average"])
        self._both.load_state_dict(state["training"])
        self._adam.load_state_dict(state["adam"])
        self.spent_s, self.steps = state["progress"]


_FROZEN = "trunk.stem", "trunk.blocks.0"


def _quick_to_train(network: OverviewNetwork) -> OverviewNetwork:
    """A copy that leaves alone the layers whose gradients cost most and teach least."""
    network = copy.deepcopy(network).train()
    for name, part in list(network.named_modules()):
        if name.startswith(_FROZEN) and hasattr(part, "bn"):
            part.conv, part.bn = fuse_conv_bn_eval(part.conv.eval(), part.bn.eval()), nn.Identity()
            part.requires_grad_(False)
        elif isinstance(part, nn.Conv2d) and part.kernel_size == (5, 5):
            part.requires_grad_(False)
    return network
