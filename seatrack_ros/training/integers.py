"""8-bit copies of the networks, which run in about half the time."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import onnx

from seatrack_ros.core.boxes import Array
from seatrack_ros.detection import overview, scout_input
from seatrack_ros.detection.runtime import onnxruntime
from seatrack_ros.detection.stored_networks import COPY_KEY, checksum, integer_copy
from seatrack_ros.detection.survey import COARSE_PX
from seatrack_ros.imaging.pyramid import halved
from seatrack_ros.training.examples import Example
from seatrack_ros.training.rounding import round_kernels

# In 8 bits, the first layers misread flat thermal pictures, and a box's sides would move in steps.
_FLOAT_LAYERS = "/stem", "/trunk/blocks.0/", "head"
Inputs = dict[str, Array]


class _Reader:
    def __init__(self, inputs: Iterable[Inputs]) -> None:
        self._inputs = iter(inputs)

    def get_next(self) -> Inputs | None:
        return next(self._inputs, None)


def copy_overview(source: Path, images: Iterable[Array]) -> None:
    """`images` show what ranges the activations have."""
    inputs = [{"picture": overview.network_input(image, COARSE_PX)} for image in images]
    model = _folded(source)
    layers = [n for n in model.graph.node if n.op_type == "Conv" and not _stays_float(n)]
    round_kernels(model, layers, inputs)
    _copy(source, model, inputs, {"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.05})


def copy_scout(source: Path, examples: Iterable[Example]) -> None:
    """Over its whole ranges, as a target is a rare peak that averaged ones would clip."""
    _copy(source, _folded(source), map(_scout_inputs, examples), {})


def store_metadata(source: Path, metadata: dict[str, str]) -> None:
    """In the network and in its copy."""
    for path in (source, integer_copy(source)):
        model = onnx.load(path)
        onnx.helper.set_model_props(model, metadata)
        onnx.save(model, path)
        metadata = metadata | {COPY_KEY: checksum(source)}


def _scout_inputs(example: Example) -> Inputs:
    colour = None if example.colour is None else halved(example.colour, scout_input.CELL_HALVINGS)
    detail, context = scout_input.network_input(example.grey, colour)
    return {"detail": detail[None], "context": context[None]}


def _folded(source: Path) -> onnx.ModelProto:
    """With each batch norm taken into its convolution."""
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = folded = f"{folder}/folded.onnx"
        onnxruntime.InferenceSession(source.read_bytes(), options, ["CPUExecutionProvider"])
        return onnx.load(folded)


def _copy(
    source: Path, folded: onnx.ModelProto, inputs: Iterable[Inputs], ranging: dict[str, float]
) -> None:
    from onnxruntime import quantization  # noqa: TID251 -- after `runtime` turned telemetry off

    path = integer_copy(source)
    logging.disable(logging.WARNING)  # It advises the folding that was just done.
    try:
        quantization.quantize_static(
            folded,
            path,
            _Reader(inputs),
            per_channel=True,
            reduce_range=True,  # With 8-bit weights, sums overflow on x86 without VNNI.
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            nodes_to_exclude=[node.name for node in folded.graph.node if _stays_float(node)],
            extra_options=ranging,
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
    model.metadata_props.add(key=COPY_KEY, value=checksum(source))
    model.ir_version = original.ir_version
    onnx.save(model, path)


def _stays_float(node: onnx.NodeProto) -> bool:
    return node.op_type in ("Sub", "Div", "Cast") or any(
        part in node.name for part in _FLOAT_LAYERS
    )
