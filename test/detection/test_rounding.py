import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from onnx import TensorProto, helper, numpy_helper  # noqa: E402

from seatrack_ros.training.rounding import round_kernels  # noqa: E402


@pytest.mark.parametrize("groups", [1, 4])
def test_rounded_kernels_have_7_bits_and_err_less_than_the_nearest_values(groups):
    random = np.random.default_rng(0)
    noise = random.normal(size=(9, 32, 32, 4)).astype(np.float32)
    *seen, unseen = (cv2.blur(each, (7, 7)).transpose(2, 0, 1)[None].copy() for each in noise)
    kernel = random.normal(size=(4, 4 // groups, 3, 3)).astype(np.float32)
    layer = helper.make_node("Conv", ["x", "kernel"], ["y"], group=groups, pads=[1] * 4)
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "xy")
    graph = helper.make_graph([layer], "one", [x], [y], [numpy_helper.from_array(kernel, "kernel")])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    round_kernels(model, [layer], ({"x": each} for each in seen))
    rounded = numpy_helper.to_array(model.graph.initializer[0])
    steps = np.abs(kernel).max(axis=(1, 2, 3), keepdims=True) / 64
    assert rounded / steps == pytest.approx(np.round(rounded / steps), abs=1e-3)
    assert np.abs(rounded / steps).max(axis=(1, 2, 3)) == pytest.approx(64)

    def error(weights):
        arguments = torch.tensor(unseen), torch.tensor(weights - kernel)
        return torch.nn.functional.conv2d(*arguments, groups=groups).square().mean()

    assert error(rounded) < 0.7 * error(np.round(kernel / steps) * steps)
