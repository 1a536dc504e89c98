"""What the ONNX exports of common detectors are shown, and how their outputs are laid out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from seatrack_ros.core.boxes import Array, around

Outputs = dict[str, Array]  # by name, each for one picture
Size = tuple[int, int]  # the input's width and height
Rows = tuple[Array, Array, Array]  # boxes in the input's pixels, and each one's class and score
_YOLOX_STRIDES = 8, 16, 32


@dataclass(frozen=True)
class Family:
    read: Callable[[Outputs, Size], Rows]
    pads: bool  # It keeps the picture's shape; the others stretch it.
    is_rgb: bool = True
    mean: tuple[float, ...] = (0.0,)  # grey levels
    spread: tuple[float, ...] = (255.0,)


def _first(outputs: Outputs) -> Array:
    return next(iter(outputs.values()))


def _best_class(centred: Array, scores: Array) -> Rows:
    return around(centred[:, :2], centred[:, 2:4]), scores.argmax(axis=1), scores.max(axis=1)


def _from_corners(corners: Array) -> Array:
    return np.hstack([corners[:, :2], corners[:, 2:4] - corners[:, :2]])


def _yolov5(outputs: Outputs, size: Size) -> Rows:
    rows = _first(outputs)
    if len(rows) < rows.shape[1]:
        raise ValueError("it has a column, not a row, for each box")
    return _best_class(rows, rows[:, 4:5] * rows[:, 5:])


def _yolov8(outputs: Outputs, size: Size) -> Rows:
    rows = _first(outputs).T
    if len(rows) < rows.shape[1] or len(outputs) > 1:
        raise ValueError("it is not one output with a column for each box")
    return _best_class(rows, rows[:, 4:])


def _yolo_end_to_end(outputs: Outputs, size: Size) -> Rows:
    *corners, scores, classes = _first(outputs).T
    if len(corners) != 4 or np.any(classes % 1):
        raise ValueError("its rows are not four corners, a score and a class")
    return _from_corners(np.transpose(corners)), classes.astype(int), scores


def _yolox(outputs: Outputs, size: Size) -> Rows:
    rows = _first(outputs)
    grids = [
        np.indices((size[1] // s, size[0] // s))[::-1].reshape(2, -1).T for s in _YOLOX_STRIDES
    ]
    strides = np.repeat(_YOLOX_STRIDES, [len(grid) for grid in grids])[:, None]
    centred = np.hstack([rows[:, :2] + np.vstack(grids), np.exp(rows[:, 2:4])]) * strides
    return _best_class(centred, rows[:, 4:5] * rows[:, 5:])


def _detr(outputs: Outputs, size: Size) -> Rows:
    scores = softmax(outputs["logits"], axis=1)[:, :-1]  # The last class is "nothing".
    return _best_class(outputs["pred_boxes"] * (size * 2), scores)


def _rt_detr(outputs: Outputs, size: Size) -> Rows:
    if "logits" in outputs:  # exported from transformers, with no last step of its own
        return _best_class(outputs["pred_boxes"] * (size * 2), expit(outputs["logits"]))
    return _from_corners(outputs["boxes"]), outputs["labels"].astype(int), outputs["scores"]


def _rf_detr(outputs: Outputs, size: Size) -> Rows:
    return _best_class(outputs["dets"] * (size * 2), expit(outputs["labels"]))


_IMAGENET_MEAN, _IMAGENET_SPREAD = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)
FAMILIES = {
    "yolov5": Family(_yolov5, pads=True),
    "yolov8": Family(_yolov8, pads=True),
    "yolo_end_to_end": Family(_yolo_end_to_end, pads=True),
    "yolox": Family(_yolox, pads=True, is_rgb=False, spread=(1.0,)),
    "detr": Family(_detr, pads=False, mean=_IMAGENET_MEAN, spread=_IMAGENET_SPREAD),
    "rt_detr": Family(_rt_detr, pads=False),
    "rf_detr": Family(_rf_detr, pads=False, mean=_IMAGENET_MEAN, spread=_IMAGENET_SPREAD),
}
