"""Many targets on real footage, with models that never saw it."""

import importlib.util
from collections import defaultdict
from typing import Any

import numpy as np

from benchmarks.context import Context, table
from benchmarks.peers import ByteTrack, Yolox, yolox
from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.evaluation.scoring import score
from seatrack_ros.imaging.step import Step
from seatrack_ros.pipeline import Pipeline

SEQUENCES = ["vis/usv_marine16", "vis/usv_inland03", "ir/mardct_ir3"]
VARIANTS: dict[str, dict[str, Any]] = {
    "seatrack": {},
    "… searching every row in every frame": {"guided.scan_in_turn": False},
    "… without camera motion": {"tracking.camera_motion": False},
    "… without the bridging filter": {"tracking.bridge_s": 0},
    "… with `confirm_s` 0.2 and `min_score` 0.25": {
        "tracking.confirm_s": 0.2,
        "guided.min_score": 0.25,
    },
    "… without SIFT": {"guided.sift_windows": 0},
}
THRESHOLDS = [0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7]


def tracks(context: Context, name: str, values: dict[str, Any], **parts: Any) -> dict[int, Boxes]:
    pipeline = Pipeline(context.unseen(name, values), **parts)
    frames = context.open(name)[0].images(name)
    return {frame.number: pipeline.track(image, frame.stamp_ns).tracks for frame, image in frames}


class Replayed:
    """A Detector that gives what was found before, so that each tracker gets the same boxes."""

    def __init__(self, found: dict[int, Detections]) -> None:
        self._found = found

    def detect(self, step: Step, expected: Expected) -> Detections:
        return self.detect_still(step)

    def detect_still(self, step: Step) -> Detections:
        return self._found[step.stamp_ns]

    def reset(self) -> None:
        pass


def detectors(context: Context, name: str, peer: Yolox | None) -> dict[str, Replayed]:
    pipeline, found = Pipeline(context.unseen(name)), defaultdict(dict)
    for frame, image in context.open(name)[0].images(name):
        result = pipeline.detect(image, 0)
        found["our detections"][frame.stamp_ns] = Detections(result.tracks, result.horizon)
        if peer:
            boxes = peer.boxes(peer.tiled(image), any_class=False)
            found["tiled YOLOX-nano"][frame.stamp_ns] = Detections(boxes)
    return {label: Replayed(each) for label, each in found.items()}


def hotas(context: Context, name: str, peer: Yolox | None, has_byte: bool) -> dict[str, list]:
    """For each tracker, its HOTA at each threshold that it is tried with."""
    recording, truth = context.open(name)
    stamps = {frame.number: frame.stamp_ns for frame in recording.frames()}

    def hota(values: dict[str, Any], **parts: Any) -> float:
        return score("", tracks(context, name, values, **parts), truth, stamps).figures["HOTA"]

    figures = {variant: [hota(values)] for variant, values in VARIANTS.items()}
    for label, detector in detectors(context, name, peer).items() if has_byte else ():
        figures[f"ByteTrack on {label}"] = [
            hota({}, detector=detector, tracker=ByteTrack(recording.fps, threshold))
            for threshold in THRESHOLDS
        ]
    return figures


def run(context: Context) -> None:
    has_byte = bool(importlib.util.find_spec("trackers"))
    peer = yolox(context) if has_byte else print("left out a peer: ByteTrack needs `trackers`")
    each, rows = [hotas(context, name, peer, has_byte) for name in SEQUENCES], []
    for tracker in each[0]:
        grid = np.array([figures[tracker] for figures in each])
        best = grid[:, grid.mean(axis=0).argmax()]  # ByteTrack gets its best single threshold.
        rows.append([tracker, *best, f"{best.mean():.3f}"])
    table("HOTA", ["Tracker", *SEQUENCES, "Mean"], rows)
    empty = {name: tracks(context, name, {}).values() for name in ["vis/rough_sea_1"]}
    table(
        "False tracks on real empty sea",
        ["Clip", "Tracks"],
        ([name, len(set(Boxes.join(f).ids))] for name, f in empty.items()),
    )
