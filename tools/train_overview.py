"""Retrain the shipped overview: python -m tools.train_overview DATA --out FOLDER

Hub models clean and label the footage. A twin trains for the given time without the benchmarks'
cameras, and its clues are weighed beside the scout's. The shipped one goes on from it with every
set. Each gets an 8-bit copy. Run again, it goes on where it stopped.
"""

import argparse
import shutil
from pathlib import Path

import cv2
import numpy as np
import torch

from seatrack_ros.detection.guided import OVERVIEW_FILE
from seatrack_ros.detection.overview import Overview, overview_metadata
from seatrack_ros.detection.overview_layout import CLUES
from seatrack_ros.detection.stored_networks import integer_copy
from seatrack_ros.training.integers import copy_overview, store_metadata
from seatrack_ros.training.overview.long_run import LongRun
from seatrack_ros.training.overview.network import OverviewNetwork
from seatrack_ros.training.overview.storing import save_overview
from tools.crop_material import CropMaterial
from tools.footage import LEFT_OUT
from tools.overview.material import canvas_sampler
from tools.overview.weighing import Case, calibration_cases, fit_weights

MINUTES = 160.0  # for the twin that leaves the benchmarks' cameras out
_FINISH_SHARE = 0.08  # of that again, with every set
_RANGE_PICTURES = 120  # from which the 8-bit copy takes its ranges


def train_overview(
    data: Path, out: Path, scout: Path, crops: CropMaterial, minutes: float = MINUTES
) -> None:
    """`scout` is the folder of a scout that never saw the tuning set."""
    work = out / "work"
    work.mkdir(parents=True, exist_ok=True)

    def trained(checkpoint: Path, left_out: list[str], seconds: float) -> OverviewNetwork:
        run = LongRun(checkpoint)
        if run.spent_s < seconds:
            run.train(canvas_sampler(data, work, crops, left_out, run.steps), seconds)
        return run.average

    twin = trained(work / "left_out.pt", LEFT_OUT, 60 * minutes)
    if not (work / "all.pt").exists():
        shutil.copy(work / "left_out.pt", work / "all.pt")
    finished = trained(work / "all.pt", [], 60 * minutes * (1 + _FINISH_SHARE))
    cases = list(calibration_cases(data))
    export(twin, out / "left_out", cases)
    export(finished, out, cases)
    weights = fit_weights(Overview(integer_copy(out / "left_out" / OVERVIEW_FILE)), scout, cases)
    print(f"weights of the clues: {weights}")
    for folder in (out, out / "left_out"):
        store_metadata(folder / OVERVIEW_FILE, overview_metadata(weights))


def export(network: OverviewNetwork, folder: Path, cases: list[Case]) -> None:
    folder.mkdir(exist_ok=True)
    save_overview(network, folder / OVERVIEW_FILE, overview_metadata(dict.fromkeys(CLUES, 0.0)))
    mixed = np.random.default_rng(0).permutation(len(cases))[:_RANGE_PICTURES]
    images = (cases[index].example.image for index in mixed)
    copy_overview(folder / OVERVIEW_FILE, images)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the footage, laid out as docs/models.md says")
    parser.add_argument("--out", type=Path, default=Path("out/models/overview"))
    parser.add_argument(
        "--scout", type=Path, default=Path("out/models/left_out"), help="from tools.train_models"
    )
    parser.add_argument("--minutes", type=float, default=MINUTES, help="of the twin's training")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    cv2.setNumThreads(0)
    material = CropMaterial(options.data, options.out / "work")
    train_overview(options.data, options.out, options.scout, material, options.minutes)
    print(f"to ship it, copy {options.out}/*.onnx into seatrack_ros/models")
