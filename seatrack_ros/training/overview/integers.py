"""An 8-bit copy of the overview, which runs in about half the time."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from seatrack_ros.core.boxes import Array
from seatrack_ros.detection.overview import network_input
from seatrack_ros.detection.overview_scan import COARSE_PX
from seatrack_ros.detection.runtime import onnxruntime


class _Pictures:
    def __init__(self, images: Iterable[Array]) -> None:
        self._inputs = ({"picture": network_input(image, COARSE_PX)} for image in images)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._inputs, None)


def save_in_integers(source: Path, path: Path, images: Iterable[Array]) -> None:
    """`images` show what ranges the activations have."""
    from onnxruntime import quantization  # noqa: TID251 -- after `runtime` turned telemetry off

    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = folded = f"{folder}/folded.onnx"
        onnxruntime.InferenceSession(source.read_bytes(), options, ["CPUExecutionProvider"])
        model = onnx.load(folded)
        _give_the_stem_four_channels(model.graph)
        onnx.save(model, folded)
        nodes = model.graph.node
        logging.disable(logging.WARNING)  # It advises the folding that was just done.
        try:
            quantization.quantize_static(
                folded,
                path,
                _Pictures(images),
                per_channel=True,
                reduce_range=True,  # With 8-bit weights, sums overflow on x86 without VNNI.
                activation_type=quantization.QuantType.QUInt8,
                weight_type=quantization.QuantType.QInt8,
                nodes_to_exclude=[node.name for node in nodes if _stays_float(node)],
                extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.05},
            )
        finally:
            logging.disable(logging.NOTSET)
    model = onnx.load(path)
    del model.opset_import[:], model.metadata_props[:]
    original = onnx.load(source)
    model.opset_import.extend(
        original.opset_import
    )  # Folding lists domains that old runtimes lack.
    model.metadata_props.extend(original.metadata_props)
    model.ir_version = original.ir_version
    onnx.save(model, path)


def _give_the_stem_four_channels(graph: onnx.GraphProto) -> None:
    """The runtime's quick kernel takes them in fours; this saves a tenth of the time."""
    index, stem = next((k, node) for k, node in enumerate(graph.node) if node.op_type == "Conv")
    kernel = next(tensor for tensor in graph.initializer if tensor.name == stem.input[1])
    widened = np.pad(numpy_helper.to_array(kernel), [(0, 0), (0, 1), (0, 0), (0, 0)])
    kernel.CopyFrom(numpy_helper.from_array(widened, kernel.name))
    graph.initializer.append(numpy_helper.from_array(np.array([0, 0, 0, 0, 0, 1, 0, 0]), "pads"))
    padding = helper.make_node("Pad", [stem.input[0], "pads"], ["padded"], "pad")
    stem.input[0] = "padded"
    graph.node.insert(index, padding)


def _stays_float(node: onnx.NodeProto) -> bool:
    """In 8 bits, a box's sides would move in steps of several percent."""
    return "head" in node.name or node.op_type in ("Sub", "Div", "Pad")
