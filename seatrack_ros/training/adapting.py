"""Training each network on from a stored model, on a user's frames. This needs torch."""

import copy
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import nn

from seatrack_ros.detection.guided import (
    OVERVIEW_FILE,
    SCOUT_FILE,
    WORDS_FILE,
    GuidedDetector,
    load_words,
    model_folder,
)
from seatrack_ros.detection.overview import overview_metadata
from seatrack_ros.detection.scout import Scout
from seatrack_ros.detection.survey import COARSE_PX
from seatrack_ros.settings import GuidedSettings
from seatrack_ros.tracking.model import MODEL_FILE
from seatrack_ros.training.crops import CropSampler, Pool
from seatrack_ros.training.examples import Example
from seatrack_ros.training.guided_words import gather_candidates, reweighted
from seatrack_ros.training.integers import copy_overview, copy_scout
from seatrack_ros.training.network import load_network, save_network
from seatrack_ros.training.overview.canvases import CanvasSampler
from seatrack_ros.training.overview.pictures import PictureSet, picture_of
from seatrack_ros.training.overview.short_run import adapt_overview
from seatrack_ros.training.overview.storing import load_overview, save_overview
from seatrack_ros.training.scout_training import train_scout
from seatrack_ros.training.sprites import cut_outs
from seatrack_ros.training.stills import synthetic_stills

_SCOUT_RATE = 5e-4
_OWN_WEIGHT = 3  # of the user's frames, to 1 of synthetic ones that show what they do not
_MOST_STILLS, _MOST_SPRITES = 400, 100
_SCOUT_STEPS_AN_OVERVIEW_STEP = 3
_CANDIDATES_A_STEP = 4
_RANGE_PICTURES = 40  # from which the 8-bit copy takes its ranges
# Weights drawn this far back to where they began keep most of the gain, and little of the loss.
_DRAWN_BACK = 0.5


def adapt(settings: GuidedSettings, taught: list[Example], steps: int, folder: Path) -> None:
    """Write the new model's files into `folder`."""
    torch.set_num_threads(settings.threads)  # On a busy machine, more only wait for each other.
    start, source = GuidedDetector(settings), model_folder(settings)
    stills = synthetic_stills(min(_MOST_STILLS, steps))
    sprites = cut_outs(taught, min(_MOST_SPRITES, steps), np.random.default_rng(0))
    crops = CropSampler([Pool(taught, _OWN_WEIGHT), Pool(stills, 1)], sprites, seed=0)
    with _drawn_back(scout := load_network(source / SCOUT_FILE)):
        train_scout(scout, crops, steps, _SCOUT_RATE, keeps_norms=True)
    save_network(scout, folder / SCOUT_FILE, start.scout.calibration.metadata())
    copy_scout(folder / SCOUT_FILE, (crops.draw().example for _ in range(_RANGE_PICTURES)))
    candidates = gather_candidates(Scout(folder / SCOUT_FILE), crops, _CANDIDATES_A_STEP * steps)
    words = reweighted(load_words(settings).vocabulary, *candidates, share=1 - _DRAWN_BACK)
    words.save(folder / WORDS_FILE)
    if (source / MODEL_FILE).exists():
        shutil.copyfile(source / MODEL_FILE, folder / MODEL_FILE)
    if start.overview is None:
        return
    sets = [
        PictureSet([picture_of(example) for example in examples], weight)
        for examples, weight in ((taught, _OWN_WEIGHT), (stills, 1))
    ]
    canvases = CanvasSampler(sets, seed=0, crops=crops)
    with _drawn_back(overview := load_overview(source / OVERVIEW_FILE)):
        adapt_overview(overview, canvases, -(-steps // _SCOUT_STEPS_AN_OVERVIEW_STEP))
    save_overview(overview, folder / OVERVIEW_FILE, overview_metadata(start.overview.weights))
    varied = (canvases.draw(COARSE_PX, COARSE_PX).image for _ in range(_RANGE_PICTURES))
    copy_overview(folder / OVERVIEW_FILE, varied)


@contextmanager
def _drawn_back(network: nn.Module) -> Iterator[None]:
    original = copy.deepcopy(network)
    yield
    with torch.no_grad():
        for weight, before in zip(network.parameters(), original.parameters(), strict=True):
            weight.lerp_(before, _DRAWN_BACK)
