"""Fitting a guided model to a user's own camera, and saying what that gained and lost."""

from pathlib import Path

import numpy as np

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.parameters import changed
from seatrack_ros.detection.guided import OVERVIEW_FILE, model_folder
from seatrack_ros.detection.stored_networks import integer_copy
from seatrack_ros.evaluation.paper_metrics import share
from seatrack_ros.evaluation.precision import average_precision, judge
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import Settings
from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.training.examples import Example, example_of
from seatrack_ros.training.progress import counted_steps

Figures = dict[str, float | None]
_HELD_OUT = 0.2
_OTHER_SEAS = 16  # Their seeds are below any that training uses.
_OTHER_SEAS_SIZE = 640, 360


def fine_tune(
    sources: list[list[Example]], settings: Settings, steps: int, folder: Path
) -> dict[str, Figures]:
    """Write the model into `folder`. Returns its figures, and the old one's, on held-out frames.

    The end of each source is held out, as frames picked at random would have twins in training.
    """
    try:
        from seatrack_ros.training.adapting import adapt
    except ImportError as error:
        raise InputError(
            f"training the networks needs {error.name}: run `pip install torch onnx`, "
            "or learn only words, with --words-only"
        ) from error
    cuts = [len(examples) - int(np.ceil(len(examples) * _HELD_OUT)) for examples in sources]
    taught = [e for examples, cut in zip(sources, cuts, strict=True) for e in examples[:cut]]
    held_out = [e for examples, cut in zip(sources, cuts, strict=True) for e in examples[cut:]]
    if not any(len(example.targets) for example in taught):
        raise InputError("the labels have no target outside the last fifth, which is held out")
    start = model_folder(settings.guided)
    if integer_copy(start / OVERVIEW_FILE).exists() and not (start / OVERVIEW_FILE).exists():
        raise InputError(f"{start} lacks {OVERVIEW_FILE}, and its 8-bit copy cannot be trained")
    others = _other_seas(settings.band)
    before, others_before = _figures(settings, held_out), _figures(settings, others)
    folder.mkdir()
    adapt(settings.guided, taught, steps, folder)
    tuned = changed(settings, {"guided.model": str(folder)})
    return {
        "before": before,
        "after": _figures(tuned, held_out),
        "other seas (synthetic) before": others_before,
        "other seas (synthetic) after": _figures(tuned, others),
    }


def _other_seas(band: str) -> list[Example]:
    """A stand-in for the cameras that the model may forget, as no real footage ships."""
    size = _OTHER_SEAS_SIZE
    scenes = (sea_scene(seed, ir_size=size, vis_size=size) for seed in range(_OTHER_SEAS))
    shots = (scene.shoot(band, 0) for scene in scenes)
    return [example_of(shot.image, shot.targets.xywh, shot.ignored.xywh, band) for shot in shots]


def _figures(settings: Settings, examples: list[Example]) -> Figures:
    pipeline, frames, verdicts = Pipeline(changed(settings, {"own.model": ""})), [], []
    for index in counted_steps(len(examples), "scoring"):
        example = examples[index]
        found = pipeline.detect(example.image, 0).tracks
        frames.append((found, example.targets, example.ignored))
        counted = found[found.scores >= settings.guided.min_score]
        verdicts += judge(counted, example.targets, example.ignored).tolist()
    return {
        "frames": len(frames),
        "AP": average_precision(frames),
        "targets_found": share(verdicts.count(1), sum(len(e.targets) for e in examples)),
        "false_boxes_a_frame": share(verdicts.count(0), len(frames)),
    }
