"""A torch network as an ONNX graph that takes pictures of any size."""

import io
import warnings

import onnx
import torch
from torch import Tensor, nn


def exported(network: nn.Module, inputs: dict[str, Tensor], outputs: list[str]) -> onnx.ModelProto:
    """Batch norms stay unfolded, so the file can be trained further. The runtime folds them."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            buffer,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={
                name: {2: f"{name}_rows", 3: f"{name}_columns"} for name in (*inputs, *outputs)
            },
            opset_version=13,
            do_constant_folding=False,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())
