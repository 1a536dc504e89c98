"""Many targets on real footage, with models that never saw it."""

import importlib.util
from collections import defaultdict
from typing import Any

import numpy as np

from benchmarks.context import Context, table
from benchmarks.peers import byte_tracks, yolox
from seatrack_ros.core.boxes import Boxes
from seatrack_ros.evaluation.scoring import score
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


def tracks(context: Context, name: str, values: dict[str, Any]) -> dict[int, Boxes]:
    pipeline, frames = Pipeline(context.unseen(name, values)), context.open(name)[0].images(name)
    return {frame.number: pipeline.track(image, frame.stamp_ns).tracks for frame, image in frames}


def run(context: Context) -> None:
    has_byte, hota = importlib.util.find_spec("trackers"), defaultdict(list)
    peer = yolox(context) if has_byte else print("left out a peer: ByteTrack needs `trackers`")
    for name in SEQUENCES:
        recording, truth = context.open(name)
        stamps = {frame.number: frame.stamp_ns for frame in recording.frames()}
        for variant, values in VARIANTS.items():
            hota[variant].append(
                score("", tracks(context, name, values), truth, stamps).figures["HOTA"]
            )
        pipeline, fed = Pipeline(context.unseen(name)), defaultdict(dict)
        for frame, image in recording.images(name) if has_byte else ():
            fed["our detections"][frame.number] = pipeline.detect(image, 0).tracks
            if peer:
                fed["tiled YOLOX-nano"][frame.number] = peer.boxes(
                    peer.tiled(image), any_class=False
                )
        for detector, found in fed.items():
            runs = (byte_tracks(found, recording.fps, threshold) for threshold in THRESHOLDS)
            hota[f"ByteTrack on {detector}"].append(
                [score("", r, truth, stamps).figures["HOTA"] for r in runs]
            )
    rows = []
    for method, figures in hota.items():
        grid = np.reshape(figures, (len(SEQUENCES), -1))
        best = grid[:, grid.mean(axis=0).argmax()]  # ByteTrack gets its best single threshold.
        rows.append([method, *best, f"{best.mean():.3f}"])
    table("HOTA", ["Tracker", *SEQUENCES, "Mean"], rows)
    empty = {
        name: tracks(context, name, {}).values()
        for name in ("vis/rough_sea_1", "vis/rough_sea_spray")
    }
    table(
        "False tracks on real empty sea",
        ["Clip", "Tracks"],
        ([name, len(set(Boxes.join(f).ids))] for name, f in empty.items()),
    )
