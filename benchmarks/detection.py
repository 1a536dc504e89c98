"""Each frame on its own, on cameras left out of training and calibration."""

from collections import defaultdict

import numpy as np

from benchmarks.context import Context, table
from benchmarks.peers import Yolox, yolox
from seatrack_ros.evaluation.precision import average_precision
from seatrack_ros.imaging.horizon import paper_horizon
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import band_settings
from tools.footage import examples_of

SETS = ["ir/mardct_ir3", "vis/coral_ptz", "vis/usv_marine16", "vis/seagull"]
_PEER_EVERY = 8  # The tiled peer is too slow to run on every frame.
_SCOUT_ALONE = {"guided.overview_hz": 0}


def precisions(context: Context, name: str, peer: Yolox | None) -> dict[str, float | None]:
    pipeline, frames = Pipeline(context.unseen(name)), defaultdict(list)
    scout = Pipeline(context.unseen(name, _SCOUT_ALONE))
    for index, example in enumerate(examples_of(context.data, name)):
        found = {"seatrack": pipeline.detect(example.image, 0).tracks}
        found["… the scout alone"] = scout.detect(example.image, 0).tracks
        if index % _PEER_EVERY == 0:
            found["every 8th frame: seatrack"] = found["seatrack"]
            found["every 8th frame: without colour"] = pipeline.detect(example.grey, 0).tracks
            for mode, rows in enumerate(
                (peer.one_pass(example.image), peer.tiled(example.image)) if peer else ()
            ):
                found |= {f"peer {mode}{kind}": peer.boxes(rows, kind) for kind in (False, True)}
        for method, boxes in found.items():
            frames[method].append((boxes, example.targets, example.ignored))
    scores = {method: average_precision(judged) for method, judged in frames.items()}
    if peer:
        modes = [scores.pop(method) for method in list(scores) if method.startswith("peer")]
        scores["every 8th frame: YOLOX-nano, best of four modes"] = max(modes)
    return scores


def false_boxes(context: Context, name: str) -> list:
    examples = examples_of(context.data, name)
    pipelines = (Pipeline(context.unseen(name, values)) for values in ({}, _SCOUT_ALONE))
    counts = (np.mean([len(p.detect(e.image).tracks) for e in examples]) for p in pipelines)
    return [name, len(examples), *counts]


def horizon_errors(context: Context, name: str) -> list:
    """The mean error of the line's two ends. No line counts as an endless error."""
    pipeline, errors = Pipeline(band_settings(name.split("/")[0])), []
    for example in filter(lambda example: example.horizon, examples_of(context.data, name)):
        lines = pipeline.detect(example.image).horizon, paper_horizon(example.grey, least_share=0)
        errors.append(
            [
                np.abs(np.subtract((h.left, h.right), example.horizon)).mean() if h else np.inf
                for h in lines
            ]
        )
    return [name, *np.median(errors, axis=0), np.isinf(errors)[:, 0].mean()]


def run(context: Context) -> None:
    table(
        "False boxes on empty sea",
        ["Set", "Frames", "A frame", "The scout alone"],
        [false_boxes(context, "vis/rough_sea_1")],
    )
    header = ["Set", "Median error (px)", "The 2011 rule", "Share with no line"]
    table(
        "Horizon, on sets that training saw",
        header,
        (horizon_errors(context, name) for name in ("ir/surf_horizon", "vis/mastr")),
    )
    peer = yolox(context)
    scores = [precisions(context, name, peer) for name in SETS]
    rows = (
        [method, *(s[method] for s in scores), np.mean([s[method] for s in scores])]
        for method in scores[0]
    )
    table("AP at IoU 0.3", ["Method", *SETS, "Mean"], rows)
