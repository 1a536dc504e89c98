"""Following one box in one pass. A lost frame counts 0."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from benchmarks.context import Context, table
from benchmarks.peers import OpenCvFollower, opencv_followers
from seatrack_ros.core.boxes import Array, clipped, iou
from seatrack_ros.core.errors import InputError
from seatrack_ros.following import features
from seatrack_ros.following.correlation import CorrelationFollower
from seatrack_ros.following.follower import Follower
from seatrack_ros.following.followers import DEFAULT_DESIGN, new_follower
from seatrack_ros.following.reboxing import ReboxingFollower
from seatrack_ros.imaging.tone import ToneMapper
from seatrack_ros.methods import vessel_finder
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth
from seatrack_ros.settings import FOLLOWERS, band_settings
from tools.footage import MODEL_LABELS

_TUNED = [
    "airplane_002",
    "airplane_038",
    "drone_001",
    "drone_079",
    "helicopter_001",
    "helicopter_028",
]
GROUPS = {
    "mardct_ir3": ["ir/mardct_ir3"],
    "vot_horse": ["ir/vot_horse"],
    "six halmstad": [f"ir/halmstad/{name}" for name in _TUNED],
    "seagull": ["vis/seagull"],
    "davis_boat": ["vis/davis_boat"],
}
UNTUNED_BOATS = [
    "vis/davis_boat",
    "vis/fishing_boats",
    "vis/boat_crossing_swell",
    "vis/harbour_ferries",
    "vis/lighthouse",
]
TUNED_ZOOM = "vis/zoom_to_ship"
_RIVALS = "`filter`", "CSRT", "NanoTrack v2"

Clip = list[tuple[Array, Array, Array]]  # colour, grey, and no box or one
Makers = dict[str, Callable[[], Follower]]


def load(context: Context, name: str) -> Clip:
    """From the first box of target 1 to its last."""
    recording = open_source(context.data / name)
    places = (MODEL_LABELS / part / f"{name.split('/')[-1]}.txt" for part in ("following", ""))
    own = next((place for place in places if place.exists()), "")
    targets = load_truth(recording, str(own)).targets
    boxes = {number: found.xywh[found.ids == 1] for number, found in targets.items()}
    numbers = [number for number, box in boxes.items() if len(box)]
    first, last = min(numbers), max(numbers)
    clip = []
    for frame, image in recording.images(name):
        if frame.number > last:
            break
        if frame.number >= first:
            colour = image if image.ndim == 3 else cv2.merge([image] * 3)
            clip.append(
                (colour, ToneMapper().grey(image), boxes.get(frame.number, np.zeros((0, 4))))
            )
    return clip


def follow(follower: Follower, clip: Clip) -> tuple[float, float]:
    """The mean overlap in labelled frames, and the milliseconds a frame."""
    kind = 0 if isinstance(follower, OpenCvFollower) else 1
    follower.start(clip[0][kind], clip[0][2][0])
    start = time.process_time()
    boxes = [follower.update(frame[kind]).box for frame in clip[1:]]
    milliseconds = 1000 * (time.process_time() - start) / len(boxes)
    overlaps = [
        0.0 if box is None else iou(clipped(box, grey.shape)[None], truth).item()
        for box, (_, grey, truth) in zip(boxes, clip[1:], strict=True)
        if len(truth)
    ]
    return float(np.mean(overlaps)), milliseconds


def contenders(context: Context) -> Makers:
    makers: Makers = {}
    for kind in FOLLOWERS:
        settings = band_settings("ir", {"follower.kind": kind})
        make = partial(new_follower, settings, vessel_finder(settings))
        try:
            make()
            makers[f"`{kind}`"] = make
        except InputError as error:
            print(f"left out {kind}: {error}")
    return makers | opencv_followers(context)


def box_ablations() -> Makers:
    fixed = replace(DEFAULT_DESIGN, reshapes=False)
    return {
        "… no detector": partial(ReboxingFollower, DEFAULT_DESIGN),
        "… nor growing at the edge": partial(CorrelationFollower, DEFAULT_DESIGN),
        "… nor any change of shape": partial(CorrelationFollower, fixed),
    }


def filter_ablations() -> Makers:
    changes: dict[str, dict] = {
        "intensity only": {"features": features.intensity},
        "gradients only": {"features": features.gradients},
        "fixed shape": {"reshapes": False},
        "no confidence or search": {"learns_above": 0, "lost_below": 0, "searches": False},
    }
    return {
        f"The filter alone, {name}": partial(CorrelationFollower, replace(DEFAULT_DESIGN, **change))
        for name, change in changes.items()
    }


def scores(context: Context, makers: Makers, names: Iterable[str]) -> dict[str, Array]:
    """For each follower, a row of overlap and time for each clip. One clip is held at a time."""
    clips = (load(context, name) for name in names)
    by_clip = np.array([[follow(make(), clip) for make in makers.values()] for clip in clips])
    return dict(zip(makers, by_clip.swapaxes(0, 1), strict=True))


def boats_table(context: Context, rivals: Makers) -> None:
    names = [*UNTUNED_BOATS, TUNED_ZOOM]
    rows = []
    for name, found in scores(context, rivals | box_ablations(), names).items():
        overlap, milliseconds = found[:-1].mean(axis=0)
        rows.append([name, *found[:-1, 0], f"{overlap:.3f}", milliseconds, found[-1, 0]])
    *untuned, zoom = (name.split("/")[1] for name in names)
    table("Untuned boats", ["Follower", *untuned, "Mean", "ms", f"{zoom} (tuned)"], rows)


def mixed_table(context: Context, makers: Makers, rivals: Makers) -> None:
    others = sorted({path.name for path in (context.data / "ir/halmstad").iterdir()} - set(_TUNED))
    untuned = scores(context, rivals, (f"ir/halmstad/{name}" for name in others))
    ends = np.cumsum([len(names) for names in GROUPS.values()])[:-1]
    rows = []
    for name, found in scores(context, makers, sum(GROUPS.values(), [])).items():
        overlap, milliseconds = found.mean(axis=0)
        by_group = map(np.mean, np.split(found[:, 0], ends))
        check = untuned[name][:, 0].mean() if name in untuned else None
        rows.append([name, *by_group, f"{overlap:.3f}", check, milliseconds])
    table("Mixed subjects", ["Follower", *GROUPS, "Mean of ten", "Twelve untuned", "ms"], rows)


def run(context: Context) -> None:
    makers = contenders(context)
    rivals = {name: makers[name] for name in _RIVALS if name in makers}
    boats_table(context, rivals)
    mixed_table(context, makers | filter_ablations(), rivals)
