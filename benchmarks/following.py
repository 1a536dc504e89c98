"""Following one box in one pass. A lost frame counts 0."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np

from benchmarks.context import Context, table
from benchmarks.peers import OpenCvFollower, opencv_followers
from seatrack_ros.core.boxes import Array, iou
from seatrack_ros.core.errors import InputError
from seatrack_ros.following import features
from seatrack_ros.following.correlation import CorrelationFollower, Design
from seatrack_ros.following.follower import Follower
from seatrack_ros.following.followers import new_follower
from seatrack_ros.imaging.tone import ToneMapper
from seatrack_ros.settings import FOLLOWERS, band_settings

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
Clip = list[tuple[Array, Array, Array]]  # colour, grey, and no box or one


def load(context: Context, name: str) -> Clip:
    recording, truth = context.open(name)
    clip = []
    for frame, image in recording.images(name):
        boxes = truth.at(frame.number)
        if (box := boxes[boxes.ids == 1].xywh).size or clip:
            clip.append(
                (
                    image if image.ndim == 3 else cv2.merge([image] * 3),
                    ToneMapper().grey(image),
                    box,
                )
            )
    return clip


def follow(follower: Follower, clip: Clip, times: list[float]) -> float:
    kind, overlaps = 0 if isinstance(follower, OpenCvFollower) else 1, []
    follower.start(clip[0][kind], clip[0][2][0])
    for frame in clip[1:]:
        start = time.process_time()
        box = follower.update(frame[kind]).box
        times.append(1000 * (time.process_time() - start))
        overlaps += [0.0] * len(frame[2]) if box is None else iou(box[None], frame[2])[0].tolist()
    return float(np.mean(overlaps))


def scouts_first_layer(context: Context) -> features.Features:
    """From the base scout, which saw none of these clips, on a patch doubled to suit its stride."""
    from seatrack_ros.training.network import load_network

    convolution, norm = load_network(context.models / "base" / "scout.onnx").stem
    gain = (norm.weight / norm.running_var.sqrt()).detach().numpy()
    weights = convolution.weight.detach().numpy()[:, 0] * gain[:, None, None] * 8
    halved = weights.reshape(-1, 4, 2, 4, 2).sum(axis=(2, 4))
    return features.convolution(halved, norm.bias.detach().numpy())


def contenders(context: Context) -> dict[str, Callable[[], Follower]]:
    makers = {}
    for kind in FOLLOWERS:
        make = partial(new_follower, band_settings("ir", {"follower.kind": kind}))
        try:
            makers[f"`{kind}`"], _ = make, make()
        except InputError as error:
            print(f"left out {kind}: {error}")
    ablations = {
        "intensity only": Design(features=features.intensity),
        "gradients only": Design(features=features.gradients),
        "the scout's first layer": Design(features=scouts_first_layer(context)),
        "fixed shape": Design(reshapes=False),
        "no confidence or search": Design(learns_above=0, lost_below=0, searches=False),
    }
    ablated = {
        f"`filter`, {name}": partial(CorrelationFollower, design)
        for name, design in ablations.items()
    }
    return makers | opencv_followers(context) | ablated


def rows(context: Context) -> Iterator[list]:
    groups = [[load(context, name) for name in names] for names in GROUPS.values()]
    others = sorted({path.name for path in (context.data / "ir/halmstad").iterdir()} - set(_TUNED))
    untuned = [load(context, f"ir/halmstad/{name}") for name in others]
    for name, make in contenders(context).items():
        times: list[float] = []
        overlaps = [[follow(make(), clip, times) for clip in clips] for clips in groups]
        checked = name in ("`filter`", "CSRT", "NanoTrack v2")
        check = np.mean([follow(make(), clip, []) for clip in untuned]) if checked else None
        yield [
            name,
            *map(np.mean, overlaps),
            f"{np.mean(sum(overlaps, [])):.3f}",
            check,
            np.mean(times),
        ]


def run(context: Context) -> None:
    table(
        "Mean overlap", ["Follower", *GROUPS, "Mean of ten", "Twelve untuned", "ms"], rows(context)
    )
