"""A user's own ONNX detector: a picture in, the boxes of the classes that count out."""

import ast
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.special import expit, logit

from seatrack_ros.core.boxes import MAX_COORDINATE, Array, Boxes, visible
from seatrack_ros.core.errors import InputError
from seatrack_ros.detection.candidates import MAX_CANDIDATES
from seatrack_ros.detection.model_families import FAMILIES, Rows
from seatrack_ros.detection.runtime import open_session
from seatrack_ros.settings import GuidedSettings, OwnSettings

_PADDING = 114  # the grey that the YOLO families are trained with
_FAINTEST = 0.05  # once rescaled
_SAME_IOU = 0.5
_TYPES = {
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
    "tensor(int64)": np.int64,
    "tensor(int32)": np.int32,
}


class OwnModel:
    def __init__(self, settings: OwnSettings, guided: GuidedSettings) -> None:
        self._path = Path(settings.model).expanduser()
        self._session = open_session(self._path, guided.provider, guided.threads)
        self._family = FAMILIES[settings.family]
        self._settings = settings
        self._kinds = _kinds_by_class(settings, self._stored_names())
        try:
            height, width = (
                side if isinstance(side, int) else settings.size_px
                for side in self._session.get_inputs()[0].shape[2:]
            )
            self._size = width, height
            scores = self._run(np.full((height, width, 3), _PADDING, np.uint8))[2]
            if np.any((scores < 0) | (scores > 1)):
                raise ValueError("its scores are not from 0 to 1")
        except Exception as error:  # The runtime's errors share no base class.
            outputs = ", ".join(f"{o.name} {o.shape}" for o in self._session.get_outputs())
            raise InputError(
                f"{self._path} does not run as own.family {settings.family}; it gives {outputs}"
            ) from error

    def find(self, image: Array) -> Boxes:
        """In a grey or BGR picture, by falling score. `own.min_score` comes out as 0.5."""
        size = np.array(image.shape[1::-1])
        scales = np.divide(self._size, size)
        shown = np.maximum(size * (scales.min() if self._family.pads else scales), 1).round()
        columns, rows = shown.astype(int).tolist()
        canvas = np.full((*self._size[::-1], 3), _PADDING, np.uint8)
        canvas[:rows, :columns] = np.atleast_3d(cv2.resize(image, (columns, rows)))
        xywh, classes, scores = self._run(canvas)
        scores = expit(logit(scores.astype(float).clip(0, 1)) - logit(self._settings.min_score))
        usable = (scores > _FAINTEST) & np.all(np.abs(xywh) < MAX_COORDINATE, axis=1)
        if self._kinds:
            usable &= np.isin(classes, list(self._kinds))
        kinds = [self._kinds.get(number, "") for number in classes[usable].tolist()]
        xywh = xywh[usable] * np.tile(size / shown, 2)
        found = visible(Boxes.of(xywh, scores=scores[usable], kinds=kinds), image.shape)
        best = cv2.dnn.NMSBoxes(found.xywh.tolist(), found.scores.tolist(), 0, _SAME_IOU)
        return found[np.ravel(best).astype(int)[:MAX_CANDIDATES]]

    def _run(self, canvas: Array) -> Rows:
        family, (first, *others) = self._family, self._session.get_inputs()
        colours = canvas[..., ::-1] if family.is_rgb else canvas
        pixels = (colours - np.array(family.mean, np.float32)) / np.array(family.spread, np.float32)
        feed = {
            first.name: np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], _TYPES[first.type])
        }
        feed |= {other.name: self._side_input(other).astype(_TYPES[other.type]) for other in others}
        results = zip(self._session.get_outputs(), self._session.run(None, feed), strict=True)
        return family.read(
            {o.name: values[0].astype(np.float32) for o, values in results}, self._size
        )

    def _side_input(self, wanted: Any) -> Array:
        if wanted.name == "orig_target_sizes":
            return np.array([self._size])
        sides = zip(wanted.shape, (1, *self._size[::-1]), strict=True)  # DETR's mask: no padding
        return np.ones([side if isinstance(side, int) else own for side, own in sides])

    def _stored_names(self) -> list[str]:
        """Ultralytics' exports hold them as the text of a dict or a list."""
        try:
            names = ast.literal_eval(self._session.get_modelmeta().custom_metadata_map["names"])
            return [str(names[number]) for number in range(len(names))]
        except (KeyError, SyntaxError, TypeError, ValueError):
            return []


def _kinds_by_class(settings: OwnSettings, stored_names: list[str]) -> dict[int, str]:
    """For the classes that count. Empty: they all do, and have no names."""
    names = _listed(settings.names) or stored_names
    if not settings.classes:
        return dict(enumerate(names))
    kinds: dict[int, str] = {}
    for entry in _listed(settings.classes):
        name, _, kind = (part.strip() for part in entry.partition("="))
        if name in names:
            kinds |= {number: kind or name for number, own in enumerate(names) if own == name}
        elif name.isdecimal() and (not names or int(name) < len(names)):
            kinds[int(name)] = kind or (names[int(name)] if names else "")
        else:
            known = f"one of {', '.join(names)}" if names else "a number, and own.names is empty"
            raise InputError(f"own.classes has {name!r}, which is not {known}")
    return kinds


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")] if text.strip() else []
