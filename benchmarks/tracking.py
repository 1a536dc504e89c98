"""Many targets on real footage, with models that never saw it."""

import importlib.util
import itertools
from collections import defaultdict
from typing import Any

import numpy as np

from benchmarks.context import Context, table
from benchmarks.peers import ByteTrack, Yolox, yolox
from seatrack_ros.core.boxes import Boxes, intersections, iou
from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.detection.guided import load_words, model_folder
from seatrack_ros.evaluation.precision import on_ignored
from seatrack_ros.evaluation.scoring import score
from seatrack_ros.imaging.step import Step
from seatrack_ros.methods import new_tracker
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth
from seatrack_ros.settings import band_settings
from seatrack_ros.tracking.belief import Belief
from seatrack_ros.tracking.model import TrackModel
from tools.footage import MODEL_LABELS
from tools.train_tracker import fitted_without

SEQUENCES = ["vis/usv_marine16", "vis/usv_inland03", "ir/mardct_ir3"]
VARIANTS: dict[str, dict[str, Any]] = {
    "seatrack": {},
    "… without the overview": {"guided.overview_hz": 0},
    "… without camera motion": {"tracking.camera_motion": False},
}
UNTUNED = ["boat_crossing_swell", "harbour_ferries", "fishing_boats", "lighthouse"]
_HELD_IOU = 0.3
_OURS = "`detect`'s boxes"
THRESHOLDS = [0.2, 0.35, 0.5, 0.7]
FIGURES = ["targets_held", "boxes_on_nothing", "false_tracks", "id_switches"]


def untuned_row(context: Context, name: str) -> list:
    """The shipped models, on the few model-labelled frames of a clip that nothing was tuned on."""
    recording = open_source(context.data / "vis" / name)
    truth = load_truth(recording, str(MODEL_LABELS / "tracking" / f"{name}.txt"))
    labelled, pipeline = {*truth.targets, *truth.ignored}, Pipeline(band_settings("vis"))
    held, nearest, on_nothing = [], [], []
    for frame, image in itertools.islice(recording.images(name), max(labelled)):
        boxes = pipeline.track(image, frame.stamp_ns).tracks.xywh
        if frame.number in labelled:
            targets = truth.at(frame.number).xywh
            hits = iou(targets, boxes).max(axis=1, initial=0) >= _HELD_IOU
            held += hits.tolist()
            nearest += hits[np.argsort(-targets[:, 1::2].sum(axis=1))[:1]].tolist()
            counted = boxes[~on_ignored(boxes, truth.ignored_at(frame.number).xywh)]
            on_nothing += (~intersections(counted, targets).any(axis=1)).tolist()
    shares = np.mean(held), np.mean(nearest), np.mean(on_nothing)
    return [name, len(labelled), len(held), *shares, sum(on_nothing) / len(labelled)]


def tracks(context: Context, name: str, values: dict[str, Any], **parts: Any) -> dict[int, Boxes]:
    """Ours has a track model that was fitted without this sequence."""
    settings = context.unseen(name, values)
    words, alone = load_words(settings.guided), "detector" not in parts
    ours = new_tracker(settings, itertools.count(1), words, alone)
    model = TrackModel.load(fitted_without(model_folder(settings.guided), name))
    ours.belief = Belief(model.log_odds, settings.tracking)
    pipeline = Pipeline(settings, **{"tracker": ours} | parts)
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
        found[_OURS][frame.stamp_ns] = Detections(result.tracks, result.horizon)
        if peer:
            boxes = peer.boxes(peer.tiled(image), any_class=False)
            found["tiled YOLOX-nano"][frame.stamp_ns] = Detections(boxes)
    return {label: Replayed(each) for label, each in found.items()}


def runs(context: Context, name: str, peer: Yolox | None, has_byte: bool) -> dict[str, list]:
    """For each tracker, its figures at each threshold that it is tried with."""
    recording, truth = context.open(name)
    stamps = {frame.number: frame.stamp_ns for frame in recording.frames()}

    def figures(values: dict[str, Any], **parts: Any) -> list[float]:
        found = score("", tracks(context, name, values, **parts), truth, stamps).figures
        return [found[key] or 0.0 for key in ("HOTA", *FIGURES)]

    found = {variant: [figures(values)] for variant, values in VARIANTS.items()}
    for label, detector in detectors(context, name, peer).items() if has_byte else ():
        if label == _OURS:
            found[f"seatrack on {label}"] = [figures({}, detector=detector)]
        found[f"ByteTrack on {label}"] = [
            figures({}, detector=detector, tracker=ByteTrack(recording.fps, threshold))
            for threshold in THRESHOLDS
        ]
    return found


def run(context: Context) -> None:
    has_byte = bool(importlib.util.find_spec("trackers"))
    peer = yolox(context) if has_byte else print("left out a peer: ByteTrack needs `trackers`")
    each, rows = [runs(context, name, peer, has_byte) for name in SEQUENCES], []
    for tracker in each[0]:
        grid = np.array([found[tracker] for found in each])  # sequence, threshold, figure
        best = grid[:, grid[..., 0].mean(axis=0).argmax()]  # ByteTrack's best single threshold
        on_board, counts = best[:2, 1:3].mean(axis=0), best[:, 3:].sum(axis=0).astype(int)
        rows.append([tracker, *best[:, 0], f"{best[:, 0].mean():.3f}", *on_board, *counts])
    header = ["Tracker", *SEQUENCES, "Mean", "Held", "On nothing", "False tracks", "Id switches"]
    table("HOTA", header, rows)
    header = ["Clip", "Frames", "Targets", "Held", "The nearest", "On nothing", "Those a frame"]
    table("Untuned clips", header, (untuned_row(context, name) for name in UNTUNED))
    empty = Boxes.join(tracks(context, "vis/rough_sea_1", {}).values())
    table(
        "False tracks on real empty sea",
        ["Clip", "Tracks"],
        [["vis/rough_sea_1", len(set(empty.ids))]],
    )
