"""What each feature that a user turns on costs: through Python, the command and the node."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rclpy

from benchmarks.context import Context, milliseconds, table
from benchmarks.live import Case, stream
from benchmarks.speed import SIZES, clip, command_ms, scene_of, tracking_ms
from seatrack_ros.bof.lesson_book import MOST_LESSONS
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import band_settings
from seatrack_ros.training.examples import example_of
from seatrack_ros.training.site_words import train_words
from tools.local_ros import keep_ros_on_this_host

_TARGETS, _FRAMES = 10, 150
_TAUGHT_FRAMES = 10
_TAUGHT_PX = 40, 16
_COCO_BOAT = 8


def _with_words(size: str, folder: Path) -> dict[str, Any]:
    band, scene = SIZES[size][0], scene_of(size, _TARGETS, "calm")
    shots = (scene.shoot(band, index) for index in range(_TAUGHT_FRAMES))
    examples = [example_of(s.image, s.targets.xywh, s.ignored.xywh, band) for s in shots]
    train_words(examples, band_settings(band), folder)
    return {"guided.model": str(folder)}


def _with_lessons(size: str, count: int, file: Path) -> dict[str, Any]:
    """Patches of water, so that every track stays."""
    band, width, height = SIZES[size]
    pipeline = Pipeline(band_settings(band, values := {"guided.lessons": str(file)}))
    pipeline.track(clip(size, _TARGETS, "calm", 1)[0], 1)
    corners = np.random.default_rng(0).uniform((0, 0.8), 0.9, (count, 2)) * (width, height)
    times = milliseconds(lambda at: pipeline.teach(np.append(at, _TAUGHT_PX), False), corners)
    print(f"lesson {count} at {size} took {times[-1]:.0f} ms to teach")
    return values


def _features(context: Context, size: str, folder: Path) -> dict[str, dict[str, Any]]:
    features = {"none": {}, "a site's words": _with_words(size, folder / "words")}
    for count in (5, MOST_LESSONS):
        features[f"{count} lessons"] = _with_lessons(size, count, folder / f"{count}.npz")
    if model := context.peer_file("yolox_nano.onnx"):
        own = {"own.model": str(model), "own.family": "yolox", "own.classes": f"{_COCO_BOAT}=boat"}
        features["YOLOX-nano in our place"] = own
        features["YOLOX-nano beside ours"] = own | {"own.beside": True}
    return features


def _rows(size: str, features: dict[str, dict[str, Any]], rig: Path) -> Iterator[list]:
    band, images = SIZES[size][0], clip(size, _TARGETS, "calm", _FRAMES)
    for name, values in features.items():
        python_ms = tracking_ms(Pipeline(band_settings(band, values)), images)
        options = [f"--set={key}={value}" for key, value in values.items()]
        ((_, _, *node),) = stream(Case(name, {band: size}, values=values), rig)
        yield [size, name, python_ms, command_ms(band, images, *options)[0], *node[:3]]


def run(context: Context) -> None:
    keep_ros_on_this_host()
    rclpy.init()
    header = ["Size", "Feature", "Python", "Command", "Node: handled", "median delay", "p99"]
    for size in ("640×512", "1080p"):
        with tempfile.TemporaryDirectory() as folder:
            features = _features(context, size, Path(folder))
            table(f"Features at {size}", header, _rows(size, features, Path(folder, "rig.yaml")))
    rclpy.shutdown()
