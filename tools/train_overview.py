"""Retrain the shipped overview: python -m tools.train_overview DATA --out FOLDER

Hub models clean and label the footage; the network trains for the given time; then its clues are
weighed beside the scout's, and an 8-bit copy is made. Run again, it goes on where it stopped.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch

from seatrack_ros.detection.guided import OVERVIEW_FILE, QUICK_OVERVIEW_FILE
from seatrack_ros.detection.overview import Overview, overview_metadata
from seatrack_ros.detection.overview_layout import CLUES
from seatrack_ros.training.overview.canvases import CanvasSampler
from seatrack_ros.training.overview.integers import save_in_integers
from seatrack_ros.training.overview.long_run import LongRun
from seatrack_ros.training.overview.network import OverviewNetwork
from seatrack_ros.training.overview.storing import save_overview
from tools.overview.material import far_boats, training_sets
from tools.overview.weighing import calibration_cases, fit_weights

MINUTES = 95.0
_RANGE_PICTURES = 120  # from which the 8-bit copy takes its ranges


def train_overview(data: Path, out: Path, scout: Path, minutes: float = MINUTES) -> None:
    """`scout` is the folder of a scout that never saw the tuning set."""
    (work := out / "work").mkdir(parents=True, exist_ok=True)
    run = LongRun(work / "overview.pt")
    if run.spent_s < 60 * minutes:
        sets = training_sets(data, work)
        run.train(CanvasSampler(sets, run.steps, far_boats(sets)), 60 * minutes)
    export(run.average, data, out, scout)


def export(network: OverviewNetwork, data: Path, out: Path, scout: Path) -> None:
    full, quick = out / OVERVIEW_FILE, out / QUICK_OVERVIEW_FILE
    save_overview(network, full, overview_metadata(dict.fromkeys(CLUES, 0.0)))
    cases = list(calibration_cases(data))
    mixed = np.random.default_rng(0).permutation(len(cases))[:_RANGE_PICTURES]
    save_in_integers(full, quick, (cases[index].example.image for index in mixed))
    weights = fit_weights(Overview(quick), scout, cases)
    print(f"weights of the clues: {weights}")
    for path in (full, quick):
        model = onnx.load(path)
        onnx.helper.set_model_props(model, overview_metadata(weights))
        onnx.save(model, path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the footage, laid out as docs/models.md says")
    parser.add_argument("--out", type=Path, default=Path("out/models/overview"))
    parser.add_argument(
        "--scout", type=Path, default=Path("out/models/left_out"), help="from tools.train_models"
    )
    parser.add_argument("--minutes", type=float, default=MINUTES, help="of training in all")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    cv2.setNumThreads(0)
    train_overview(options.data, options.out, options.scout, options.minutes)
    print(f"to ship it, copy {options.out}/*.onnx into seatrack_ros/models")
