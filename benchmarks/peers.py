"""What a user would run instead."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.context import Context
from seatrack_ros.core.boxes import Array, Boxes, around
from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.core.tracks import Sighting, Tracks
from seatrack_ros.detection.runtime import onnxruntime
from seatrack_ros.imaging.step import Step

_SIDE, _BOAT = 416, 8


class Yolox:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(path, options)
        grids = [(np.indices((_SIDE // s,) * 2)[::-1].reshape(2, -1).T, s) for s in (8, 16, 32)]
        self._cells = np.concatenate([grid for grid, _ in grids])
        self._strides = np.concatenate([np.full((len(grid), 1), s) for grid, s in grids])

    def one_pass(self, image: Array) -> Array:
        """Rows of x, y, w, h, the score as a boat and the score as any class."""
        scale = min(_SIDE / max(image.shape[:2]), 1)
        small = np.atleast_3d(cv2.resize(image, None, fx=scale, fy=scale))
        canvas = np.full((_SIDE, _SIDE, 3), 114, np.float32)
        canvas[: small.shape[0], : small.shape[1]] = small
        out = self._session.run(None, {"images": canvas.transpose(2, 0, 1)[None]})[0][0]
        kept = out[:, 4] > 0.005
        out, strides = out[kept], self._strides[kept]
        xywh = (
            around((out[:, :2] + self._cells[kept]) * strides, np.exp(out[:, 2:4]) * strides)
            / scale
        )
        return np.column_stack(
            [xywh, out[:, 4] * out[:, 5 + _BOAT], out[:, 4] * out[:, 5:].max(axis=1)]
        )

    def tiled(self, image: Array) -> Array:
        """Native-size tiles: 4 for 640x512 and 18 for 1080p."""
        tops, lefts = (
            np.linspace(0, max(n - _SIDE, 0), max(1, -(-(n - 64) // (_SIDE - 64)))).astype(int)
            for n in image.shape[:2]
        )
        return np.vstack(
            [
                self.one_pass(image[y : y + _SIDE, x : x + _SIDE]) + (x, y, 0, 0, 0, 0)
                for y in tops
                for x in lefts
            ]
        )

    @staticmethod
    def boxes(rows: Array, any_class: bool) -> Boxes:
        scores = rows[:, 4 + any_class]
        kept = np.ravel(
            cv2.dnn.NMSBoxes(rows[:, :4].tolist(), scores.tolist(), 0.005, 0.45)
        ).astype(int)
        return Boxes.of(rows[kept, :4], scores=scores[kept])


def yolox(context: Context) -> Yolox | None:
    path = context.peer_file("yolox_nano.onnx")
    return Yolox(path) if path else None


class ByteTrack:
    """The `trackers` package's, as a Tracker."""

    _OWN_THRESHOLD, _OWN_FLOOR = 0.7, 0.1

    def __init__(self, fps: float, threshold: float) -> None:
        """Scores are rescaled so that `threshold` becomes ByteTrack's own, as tuning them would."""
        from trackers import ByteTrackTracker

        self._tracker = ByteTrackTracker(frame_rate=fps)
        self._threshold = threshold
        self._last = Tracks()

    def predict(self, step: Step) -> Expected:
        return Expected(self._last.measured.xywh, np.ones(len(self._last.measured), bool))

    def update(self, step: Step, detections: Detections) -> Tracks:
        import supervision

        boxes = detections.boxes
        scores = np.interp(boxes.scores, [0, self._threshold, 1], [0, self._OWN_THRESHOLD, 1])
        corners = np.hstack([boxes.xywh[:, :2], boxes.xywh[:, :2] + boxes.xywh[:, 2:]])
        given = supervision.Detections(corners, confidence=scores, class_id=np.arange(len(boxes)))
        out = self._tracker.update(given[scores > self._OWN_FLOOR])
        out = out[out.tracker_id >= 0]
        self._last = Tracks(
            replace(boxes[out.class_id], ids=out.tracker_id) if len(out) else Boxes.of()
        )
        return self._last

    def hold(self, step: Step) -> Tracks:
        return self._last

    def reset(self) -> None:
        self._tracker.reset()
        self._last = Tracks()


class OpenCvFollower:
    """These take the frame in colour."""

    def __init__(self, tracker: Any) -> None:
        self._tracker = tracker

    def start(self, image: Array, box: Array) -> None:
        self._tracker.init(image, box.round().astype(int).tolist())

    def update(self, image: Array, expected: Array | None = None) -> Sighting:
        found, box = self._tracker.update(image)
        return Sighting(np.array(box, float) if found else None, 1.0)


def opencv_followers(context: Context) -> dict[str, Any]:
    makers = {}
    if hasattr(cv2, "TrackerCSRT"):
        makers["CSRT"] = lambda: OpenCvFollower(cv2.TrackerCSRT.create())
    else:
        print("left out a peer: CSRT needs opencv-contrib-python-headless")
    files = [context.peer_file(f"nanotrack_{part}_sim.onnx") for part in ("backbone", "head")]
    if all(files):
        settings = cv2.TrackerNano_Params()
        settings.backbone, settings.neckhead = map(str, files)
        makers["NanoTrack v2"] = lambda: OpenCvFollower(cv2.TrackerNano.create(settings))
    return makers
