"""Near vessels: boxes and kinds on photographs left out of training, and a boat before a shore."""

import importlib.util
from collections import defaultdict
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from benchmarks.context import Context, table
from benchmarks.peers import yolox
from seatrack_ros.core.boxes import KINDS, Array, Boxes, iou
from seatrack_ros.evaluation.precision import average_precision
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import band_settings
from tools.overview.sets import SCORED, part_of, stills_with_kinds

TIGHT_IOU = 0.5
_KIND_SHOWS_PX = 40  # a target's longer side
_DEFAULT = "seatrack"
Frame = tuple[Boxes, Array, Array]  # what was found, the targets and their kinds


def finders(context: Context) -> dict[str, Callable[[Array], Boxes]]:
    both = Pipeline(band_settings("vis"))
    scout = Pipeline(band_settings("vis", {"guided.overview_hz": 0}))
    methods = {
        _DEFAULT: lambda image: both.detect(image, 0).tracks,
        "… in grey": lambda image: both.detect(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), 0).tracks,
        "… the scout alone": lambda image: scout.detect(image, 0).tracks,
    }
    if peer := yolox(context):
        methods["YOLOX-nano, one pass"] = lambda image: peer.boxes(peer.one_pass(image), False)
        methods["YOLOX-nano, tiled"] = lambda image: peer.boxes(peer.tiled(image), False)
    if importlib.util.find_spec("transformers"):
        from tools.overview.teachers import BoatFinder

        methods["DETR"] = BoatFinder()
    else:
        print("left out a peer: DETR needs `transformers`")
    return methods


def kept_back(context: Context, name: str) -> Iterator[tuple[Array, Array, Array]]:
    for index, (file, targets, kinds) in enumerate(stills_with_kinds(context.data / name)):
        if part_of(name, index) == "test":
            yield cv2.imread(str(file)), targets, kinds


def box_row(name: str, frames: list[Frame]) -> list:
    """At the default threshold."""
    overlaps, right, feet, false = [], [], [], 0
    for found, targets, kinds in frames:
        found = found[found.scores >= band_settings("vis").guided.min_score]
        pairs = iou(targets, found.xywh)
        false += int((pairs.max(axis=0, initial=0) < TIGHT_IOU).sum())
        for target, kind, own in zip(targets, kinds, pairs, strict=True):
            overlaps.append(own.max(initial=0))
            if overlaps[-1] >= TIGHT_IOU and target[2:].max() > _KIND_SHOWS_PX:
                box = found.xywh[own.argmax()]
                right.append(found.kinds[own.argmax()] == KINDS[kind])
                feet.append(abs(box[1::2].sum() - target[1::2].sum()) / target[3])
    hits = [overlap for overlap in overlaps if overlap >= TIGHT_IOU]
    shares = len(hits) / len(overlaps), false / len(frames)
    return [name, len(frames), *shares, np.median(hits), np.median(feet), np.mean(right)]


def near_boat_row(context: Context, label: str, values: dict) -> list:
    recording, truth = context.open("vis/davis_boat")
    pipeline, boxed, others = Pipeline(band_settings("vis", values)), [], []
    for frame, image in recording.images("davis_boat"):
        found = pipeline.detect(image).tracks, pipeline.track(image, frame.stamp_ns).tracks
        boat = truth.at(frame.number).xywh
        boxed.append([iou(boxes.xywh, boat).max(initial=0) >= TIGHT_IOU for boxes in found])
        others.append([len(boxes) for boxes in found] - np.array(boxed[-1]))
    return [label, *np.mean(boxed, axis=0), *np.mean(others, axis=0)]


def run(context: Context) -> None:
    header = ["Detector", "Boxed: stills", "tracks", "Other boxes a frame: stills", "tracks"]
    variants = {_DEFAULT: {}, "… the scout alone": {"guided.overview_hz": 0}}
    table("davis_boat", header, (near_boat_row(context, *each) for each in variants.items()))
    methods = finders(context)
    frames: dict[tuple[str, str], list[Frame]] = defaultdict(list)
    for name in SCORED:
        for image, targets, kinds in kept_back(context, name):
            for method, find in methods.items():
                frames[method, name].append((find(image), targets, kinds))
    rows = []
    for method in methods:
        judged = ([(f, t, t[:0]) for f, t, _ in frames[method, name]] for name in SCORED)
        scores = [average_precision(each, TIGHT_IOU) for each in judged]
        rows.append([method, *scores, np.mean(scores)])
    table("AP at IoU 0.5, every fifth picture", ["Detector", *SCORED, "Mean"], rows)
    header = ["Set", "Pictures", "Found", "False a picture", "Overlap", "Foot error", "Kind right"]
    table("Boxes and kinds", header, (box_row(name, frames[_DEFAULT, name]) for name in SCORED))
