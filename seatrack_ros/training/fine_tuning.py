"""Fitting a guided model to a user's own camera."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.parameters import changed
from seatrack_ros.detection.guided import (
    SCOUT_FILE,
    WORDS_FILE,
    GuidedDetector,
    load_words,
    model_folder,
)
from seatrack_ros.detection.scout import Scout
from seatrack_ros.evaluation.paper_metrics import share
from seatrack_ros.evaluation.precision import average_precision, judge
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import Settings
from seatrack_ros.training.crops import CropSampler, Pool
from seatrack_ros.training.examples import Example
from seatrack_ros.training.guided_words import gather_candidates, reweighted
from seatrack_ros.training.sprites import cut_outs
from seatrack_ros.training.stills import synthetic_stills

Figures = dict[str, float | None]
_HELD_OUT = 0.2
_RATE = 5e-4


def fine_tune(
    sources: list[list[Example]], settings: Settings, steps: int, folder: Path
) -> dict[str, Figures]:
    """Write the model into `folder`. Returns its figures, and the old one's, on held-out frames.

    The end of each source is held out, as frames picked at random would have twins in training.
    """
    try:
        from seatrack_ros.training.network import load_network, save_network
        from seatrack_ros.training.scout_training import train_scout
    except ImportError as error:
        raise InputError(
            f"training the scout needs {error.name}: run `pip install torch onnx`, "
            "or learn only a vocabulary with --method paper"
        ) from error
    cuts = [len(examples) - int(np.ceil(len(examples) * _HELD_OUT)) for examples in sources]
    taught = [e for examples, cut in zip(sources, cuts, strict=True) for e in examples[:cut]]
    held_out = [e for examples, cut in zip(sources, cuts, strict=True) for e in examples[cut:]]
    if not any(len(example.targets) for example in taught):
        raise InputError("the labels have no target outside the last fifth, which is held out")
    start, before = GuidedDetector(settings.guided), _figures(settings, held_out)

    # Synthetic scenes in the mix keep it from forgetting what this footage does not show.
    pools = [Pool(taught, 3), Pool(synthetic_stills(min(400, steps)), 1)]
    sampler = CropSampler(
        pools, cut_outs(taught, min(100, steps), np.random.default_rng(0)), seed=0
    )
    network = load_network(model_folder(settings.guided) / SCOUT_FILE)
    train_scout(network, sampler, steps, _RATE)
    folder.mkdir()
    save_network(network, folder / SCOUT_FILE, start.scout.calibration.metadata())
    candidates = gather_candidates(Scout(folder / SCOUT_FILE), sampler, 4 * steps)
    reweighted(load_words(settings.guided).vocabulary, *candidates, share=0.5).save(
        folder / WORDS_FILE
    )
    return {
        "before": before,
        "after": _figures(changed(settings, {"guided.model": str(folder)}), held_out),
    }


def _figures(settings: Settings, examples: list[Example]) -> Figures:
    pipeline, frames = Pipeline(settings), []
    for example in tqdm(examples, "scoring", leave=False, disable=None):
        frames.append((pipeline.detect(example.image, 0).tracks, example.targets, example.ignored))
    verdicts = np.concatenate(
        [
            judge(found[found.scores >= settings.guided.min_score], truth, ignored)
            for found, truth, ignored in frames
        ]
    )
    return {
        "frames": len(frames),
        "AP": average_precision(frames),
        "targets_found": share((verdicts == 1).sum(), sum(len(e.targets) for e in examples)),
        "false_boxes_a_frame": share((verdicts == 0).sum(), len(frames)),
    }
