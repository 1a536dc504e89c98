"""The scout network in torch, and its passage to and from an ONNX file."""

from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn.functional import interpolate, relu

from seatrack_ros.detection.scout_input import HEAT, HORIZON
from seatrack_ros.training.exporting import exported


def _conv(before: int, after: int, size: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(before, after, size, stride, (size - stride + 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after, momentum=0.03))


class ScoutNetwork(nn.Module):
    """A small U-shaped network. Dense 3x3 convolutions run best on small CPUs."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = _conv(1, 24, 8, 4)
        self.down8, self.context, self.at8 = _conv(24, 32, 3, 2), _conv(4, 32, 1), _conv(32, 32)
        self.down16, self.at16 = _conv(32, 48, 3, 2), _conv(48, 48)
        self.down32, self.at32, self.again32 = _conv(48, 64, 3, 2), _conv(64, 64), _conv(64, 64)
        self.up16, self.merge16 = _conv(64, 48, 1), _conv(48, 32)
        self.merge8 = _conv(32, 32)
        self.head = nn.Conv2d(32, 8, 1)
        nn.init.normal_(self.head.weight, std=0.02)
        self.head.bias = nn.Parameter(
            torch.tensor([-4.0 * (channel in (HEAT, HORIZON)) for channel in range(8)])
        )

    def forward(self, detail: Tensor, context: Tensor) -> Tensor:
        fine = relu(self.down8(relu(self.stem(detail.float()))) + self.context(context))
        fine = relu(self.at8(fine) + fine)
        middle = relu(self.down16(fine))
        middle = relu(self.at16(middle) + middle)
        coarse = relu(self.down32(middle))
        coarse = relu(self.again32(relu(self.at32(coarse))) + coarse)
        middle = relu(self.merge16(middle + interpolate(self.up16(coarse), scale_factor=2)))
        return self.head(relu(self.merge8(fine + interpolate(middle, scale_factor=2))))


def load_network(path: Path) -> ScoutNetwork:
    network = ScoutNetwork()
    graph = onnx.load(path, load_external_data=False).graph
    stored = {t.name: torch.tensor(numpy_helper.to_array(t)) for t in graph.initializer}
    # The exporter stores equal tensors once.
    stored |= {n.output[0]: stored[n.input[0]] for n in graph.node if n.op_type == "Identity"}
    network.load_state_dict({**network.state_dict(), **stored})
    return network


def save_network(network: ScoutNetwork, path: Path, metadata: dict[str, str]) -> None:
    inputs = {
        "detail": torch.zeros(1, 1, 64, 64, dtype=torch.int8),
        "context": torch.zeros(1, 4, 8, 8),
    }
    model = exported(network, inputs, ["cells"])
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, path)
