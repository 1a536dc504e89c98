"""Each frame on its own, on cameras left out of training and calibration."""

from collections import defaultdict

import numpy as np

from benchmarks.context import Context, table
from benchmarks.peers import Yolox, yolox
from seatrack_ros.core.boxes import Boxes
from seatrack_ros.detection.guided import load_words
from seatrack_ros.evaluation.precision import average_precision
from seatrack_ros.imaging.horizon import paper_horizon
from seatrack_ros.pipeline import Pipeline
from tools.footage import examples_of

SETS = ["ir/mardct_ir3", "vis/coral_ptz", "vis/usv_marine16", "vis/seagull"]
_PEER_EVERY = 8  # The tiled peer is too slow to run on every frame.


def precisions(context: Context, name: str, peer: Yolox | None) -> dict[str, float | None]:
    settings, frames = context.unseen(name), defaultdict(list)
    pipeline, words = Pipeline(settings), load_words(settings.guided)
    without_words = Pipeline(context.unseen(name, {"guided.sift_windows": 0}))
    for index, example in enumerate(examples_of(context.data, name)):
        found = {"scout and words (the default)": pipeline.detect(example.image, 0).tracks}
        found["scout alone"] = candidates = without_words.detect(example.image, 0).tracks
        evidence = [look.evidence for look in words.appearances(example.grey, candidates.xywh[:10])]
        found["words alone, on the scout's first ten windows"] = Boxes.of(
            candidates.xywh[:10], scores=evidence
        )
        if index % _PEER_EVERY == 0:
            found["every 8th frame: the default"] = found["scout and words (the default)"]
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
    pipeline, examples = Pipeline(context.unseen(name)), examples_of(context.data, name)
    return [
        name,
        len(examples),
        float(np.mean([len(pipeline.detect(e.image).tracks) for e in examples])),
    ]


def horizon_errors(context: Context, name: str) -> list:
    """The mean error of the line's two ends. No line counts as an endless error."""
    pipeline, errors = Pipeline(context.unseen(name)), []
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
    empty = ["vis/rough_sea_1", "vis/rough_sea_spray", "ir/surf_horizon"]
    table(
        "False boxes on empty sea",
        ["Set", "Frames", "A frame"],
        (false_boxes(context, name) for name in empty),
    )
    header = ["Set", "Median error (px)", "The 2011 rule", "Share with no line"]
    table(
        "Horizon",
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
