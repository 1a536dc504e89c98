"""Rounding a network's kernels to 7 bits so that their errors cancel (Frantar et al., 2023)."""

from collections import defaultdict
from collections.abc import Iterable

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor
from torch.nn.functional import unfold

from seatrack_ros.core.boxes import Array
from seatrack_ros.detection.runtime import CPU, onnxruntime

_LEVELS = 64  # on each side of 0, as ONNX Runtime's reduced range has
_PATCHES = 150  # of each picture, for each layer
_DAMPING = 0.01  # of the inputs' mean power: it must not lean on what these pictures lack


def round_kernels(
    model: onnx.ModelProto, layers: list[onnx.NodeProto], inputs: Iterable[dict[str, Array]]
) -> None:
    """The convolutions `layers` get weights that quantising will leave as they are."""
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    probed, names = onnx.ModelProto(), list({layer.input[0]: None for layer in layers})
    probed.CopyFrom(model)
    probed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(probed.SerializeToString(), options, [CPU])
    moments: dict[str, Tensor] = defaultdict(lambda: torch.zeros(()))
    for each in inputs:
        seen = dict(zip(names, session.run(names, each), strict=True))
        for features, kernel, *_ in (layer.input for layer in layers):
            _, channels, side, _ = stored[kernel].dims
            patches = unfold(torch.tensor(seen[features]), side, padding=side // 2)[0]
            patches = patches[:, :: max(1, patches.shape[1] // _PATCHES)]
            patches = patches.reshape(-1, channels * side**2, patches.shape[1])
            moments[kernel] = moments[kernel] + patches @ patches.mT
    for kernel, moment in moments.items():
        weights = torch.tensor(numpy_helper.to_array(stored[kernel]))
        rows = _rounded(weights.double().reshape(len(moment), -1, moment.shape[1]), moment.double())
        values = rows.reshape(weights.shape).float().numpy()
        stored[kernel].CopyFrom(numpy_helper.from_array(values, kernel))


def _rounded(weights: Tensor, moments: Tensor) -> Tensor:
    """By group, output and input. What one weight loses, those after it make up for."""
    largest = weights.abs().amax(dim=2)
    steps = (largest / _LEVELS).clamp(min=1e-12)
    # A row's largest weight sets its scale, so it must stay.
    anchors = weights * (weights.abs() == largest[..., None])
    damping = _DAMPING * moments.diagonal(0, 1, 2).mean(dim=1)[:, None, None] + 1e-9
    damped = moments + damping * torch.eye(moments.shape[1])
    spread = torch.linalg.cholesky(torch.linalg.inv(damped), upper=True)
    for column in range(weights.shape[2]):
        nearest = (weights[..., column] / steps).round().clamp(-_LEVELS, _LEVELS) * steps
        chosen = torch.where(anchors[..., column] != 0, anchors[..., column], nearest)
        errors = (weights[..., column] - chosen) / spread[:, column, column, None]
        weights[..., column:] -= errors[..., None] * spread[:, None, column, column:]
    return weights
