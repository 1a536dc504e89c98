"""The overview's passage between torch and an ONNX file."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from seatrack_ros.detection.overview_layout import STRIDES
from seatrack_ros.training.exporting import exported
from seatrack_ros.training.overview.network import OverviewNetwork

_HALF = ".half"  # ends the name of a weight that is stored in 16 bits


def save_overview(network: OverviewNetwork, path: Path, metadata: dict[str, str]) -> None:
    outputs = [*(f"boxes{stride}" for stride in STRIDES), "surfaces"]
    model = exported(network, {"picture": torch.zeros(1, 3, 96, 160)}, outputs)
    _halve_kernels(model.graph)
    helper.set_model_props(model, metadata)
    onnx.save(model, path)


def load_overview(path: Path) -> OverviewNetwork:
    network = OverviewNetwork()
    graph = onnx.load(path, load_external_data=False).graph
    stored = {
        tensor.name.removesuffix(_HALF): torch.tensor(numpy_helper.to_array(tensor)).float()
        for tensor in graph.initializer
    }
    # The exporter stores equal tensors once.
    stored |= {n.output[0]: stored[n.input[0]] for n in graph.node if n.op_type == "Identity"}
    network.load_state_dict({**network.state_dict(), **stored})
    return network.eval()


def _halve_kernels(graph: onnx.GraphProto) -> None:
    """Halves the file. The runtime widens them once, as it loads."""
    for tensor in graph.initializer:
        if len(tensor.dims) == 4:
            name, values = tensor.name, numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(values, name + _HALF))
            graph.node.insert(
                0, helper.make_node("Cast", [name + _HALF], [name], to=TensorProto.FLOAT)
            )
