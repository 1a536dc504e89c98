"""A user's detector, as small ONNX files whose outputs are laid out as each family's are."""

import time

import numpy as np
import pytest
from pictures import BOAT, best_overlap, sea8
from streams import Stream

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import band_settings

onnx = pytest.importorskip("onnx")

# The pictures are 320x256 and the models take 160x160. BOAT is 140,130,44,16.
PADDED = [81, 69, 22, 8]  # its centre and size, halved
STRETCHED = [162 / 320, 138 / 256, 44 / 320, 16 / 256]
ELSEWHERE = [30, 100, 10, 10]


def rows(count, *first):
    table = np.zeros((count, len(first[0])), np.float32)
    table[: len(first)] = first
    return table


def yolox_rows():
    table = np.zeros((20 * 20 + 10 * 10 + 5 * 5, 7), np.float32)
    # the cell in row 4 and column 5 at stride 16
    table[400 + 4 * 10 + 5] = 1 / 16, 5 / 16, np.log(22 / 16), np.log(8 / 16), 1, 0, 0.9
    return table


# Class 0 is a person, somewhere else, and class 1 the boat.
EXPORTS = [
    ("yolov5", {"output0": rows(50, [*PADDED, 1, 0, 0.9], [*ELSEWHERE, 1, 0.9, 0])}),
    ("yolov8", {"output0": rows(50, [*PADDED, 0, 0.9], [*PADDED, 0, 0.8], [*ELSEWHERE, 1, 0]).T}),
    ("yolo_end_to_end", {"output0": rows(50, [70, 65, 92, 73, 0.9, 1], [0, 0, 9, 9, 0.9, 0])}),
    ("yolox", {"output": yolox_rows()}),
    ("detr", {"logits": [[0, 9, 0], [0, 2, 9]], "pred_boxes": [STRETCHED, [0.1] * 4]}),
    ("rt_detr", {"logits": [[-9, 3], [3, -9]], "pred_boxes": [STRETCHED, [0.1] * 4]}),
    ("rt_detr", {"labels": [1], "boxes": [[70, 81.25, 92, 91.25]], "scores": [0.9]}),
    ("rf_detr", {"dets": [STRETCHED, [0.1] * 4], "labels": [[-9, 3], [-9, -9]]}),
]


def write_model(path, outputs, nodes=(), names=None):
    helper, real = onnx.helper, onnx.TensorProto.FLOAT
    inputs = [helper.make_tensor_value_info("images", real, [1, 3, 160, 160])]
    if "boxes" in outputs:
        whole = onnx.TensorProto.INT64
        inputs.append(helper.make_tensor_value_info("orig_target_sizes", whole, [1, 2]))
    constants = [
        helper.make_node(
            "Constant", [], [name], value=onnx.numpy_helper.from_array(np.float32([v]))
        )
        for name, v in outputs.items()
    ]
    given = [node.output[0] for node in list(nodes)[-1:] or constants]
    results = [helper.make_tensor_value_info(name, real, None) for name in given]
    graph = helper.make_graph([*constants, *nodes], "own", inputs, results)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    helper.set_model_props(model, {"names": names} if names else {})
    onnx.save(model, path)
    return str(path)


@pytest.fixture
def own(tmp_path):
    """A model that always says that BOAT is where it starts."""
    path = write_model(tmp_path / "own.onnx", EXPORTS[1][1], names="{0: 'person', 1: 'boat'}")
    return {"own.model": path, "own.classes": "boat=dinghy"}


@pytest.mark.parametrize(("family", "outputs"), EXPORTS)
def test_each_family_gives_the_box_and_only_the_class_that_counts(tmp_path, family, outputs):
    values = {"family": family, "names": "person, boat", "classes": "boat"}
    values["model"] = write_model(tmp_path / "own.onnx", outputs)
    found = Pipeline(band_settings("ir", {"own": values})).detect(sea8()).tracks
    assert found.xywh == pytest.approx(BOAT[None], abs=0.02)
    assert found.kinds.tolist() == ["boat"]


def test_a_yolo_is_shown_red_first_and_from_0_to_1(tmp_path):
    """This one's score for each class is the mean of one colour."""
    box = np.zeros((7, 50))
    box[:4, 0] = PADDED
    spread = np.zeros((7, 3))
    spread[4:] = np.eye(3)
    nodes = [
        onnx.helper.make_node("ReduceMean", ["images"], ["rows"], axes=[3], keepdims=0),
        onnx.helper.make_node("ReduceMean", ["rows"], ["means"], axes=[2]),
        onnx.helper.make_node("MatMul", ["spread", "means"], ["scores"]),
        onnx.helper.make_node("Add", ["box", "scores"], ["output0"]),
    ]
    path = write_model(tmp_path / "own.onnx", {"box": box, "spread": spread}, nodes)
    values = {"own.model": path, "own.names": "red,green,blue", "own.min_score": 0.5}
    red = np.full((320, 320, 3), (0, 0, 204), np.uint8)
    found = Pipeline(band_settings("vis", values)).detect(red).tracks
    assert (found.kinds.tolist(), found.scores.tolist()) == (["red"], [0.8])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"own.family": "detr"}, "does not run as own.family detr; it gives output0"),
        ({"own.family": "yolov5"}, "does not run as own.family yolov5"),
        ({"own.family": "yolox"}, "does not run as own.family yolox"),
        ({"own.classes": "ship"}, "'ship', which is not one of person, boat"),
        ({"own.model": "absent.onnx"}, "absent.onnx"),
    ],
)
def test_a_model_that_cannot_work_is_refused_at_the_start(own, values, cause):
    with pytest.raises(InputError, match=cause):
        Pipeline(band_settings("ir", own | values))


@pytest.mark.parametrize("in_background", [False, True])
def test_a_slow_model_gives_a_track_that_keeps_up_in_every_frame(own, in_background):
    slow = {"own.rate_hz": 0.5, "own.in_background": in_background, "tracking.confirm_s": 0}
    stream = Stream(**own, **slow)
    while not len(stream.boats(BOAT).tracks) and stream.frame < 10:
        time.sleep(0.05 * stream.frame)
    for step in range(1, 35):
        tracks = stream.boats(boat := BOAT + (2 * step, 0, 0, 0)).tracks
        assert (tracks.ids.tolist(), tracks.kinds.tolist()) == ([1], ["dinghy"])
        assert best_overlap(tracks, boat) > 0.7


def test_beside_ours_each_target_comes_once_and_the_horizon_stays(own):
    other = BOAT + (-100, 40, 0, 0)
    alone = Pipeline(band_settings("ir", own)).detect(sea8(BOAT, other))
    both = Pipeline(band_settings("ir", own | {"own.beside": True})).detect(sea8(BOAT, other))
    assert (len(alone.tracks), len(both.tracks)) == (1, 2)
    assert best_overlap(both.tracks[both.tracks.kinds == "dinghy"], BOAT) > 0.5
    assert best_overlap(both.tracks, other) > 0.5
    assert both.horizon.left == pytest.approx(100, abs=1)


def test_boxes_that_come_late_and_seldom_are_brought_up_to_date():
    stream = Stream(outside=True, **{"input.wait_for_boxes": False, "tracking.confirm_s": 0})
    for frame in range(1, 41):
        if frame % 10 == 7:  # for the frame of six frames ago
            then = BOAT + (3 * (frame - 6), 0, 0, 0)
            stream.outside.give(100 * 10**9 + (frame - 6) * 10**9 // 25, Boxes.of(then, scores=0.9))
        tracks = stream.boats(boat := BOAT + (3 * frame, 0, 0, 0)).tracks
        assert tracks.ids.tolist() == ([1] if frame >= 7 else [])
        assert frame < 7 or best_overlap(tracks, boat) > 0.7
    assert not len([stream.boats() for _ in range(20)][-1].tracks)
