"""An 8-bit copy of the overview, which runs in about half the time."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import onnx

from seatrack_ros.core.boxes import Array
from seatrack_ros.detection.overview import network_input
from seatrack_ros.detection.runtime import onnxruntime
from seatrack_ros.detection.survey import COARSE_PX

# In 8 bits, the first layers misread flat thermal pictures, and a box's sides would move in steps.
_FLOAT_LAYERS = "/trunk/stem", "/trunk/blocks.0/", "head"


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
        nodes = onnx.load(folded).graph.node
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


def _stays_float(node: onnx.NodeProto) -> bool:
    return node.op_type in ("Sub", "Div") or any(part in node.name for part in _FLOAT_LAYERS)
