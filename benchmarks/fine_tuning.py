"""What `seatrack train` gains on one camera, and what it costs on the others."""

import subprocess
import sys
import tempfile
from pathlib import Path

import cv2

from benchmarks.context import Context, table
from seatrack_ros.evaluation.precision import average_precision
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import band_settings
from tools.footage import examples_of
from tools.overview.sets import part_of, stills_with_kinds

_TAUGHT, _TAUGHT_FRAMES = "vis/usv_inland03", 200
_CAMERAS, _PICTURES = ("ir/mardct_ir3", "vis/coral_ptz", "vis/usv_marine16"), 30
_PHOTOGRAPHS = "vis/web_boats"


def _precision(model: Path, name: str, pictures: list[tuple]) -> float:
    pipeline = Pipeline(band_settings(name.split("/")[0], {"guided.model": str(model)}))
    return average_precision([(pipeline.detect(image, 0).tracks, *t) for image, *t in pictures])


def run(context: Context) -> None:
    sets = {
        name: [(e.image, e.targets, e.ignored) for e in examples_of(context.data, name, _PICTURES)]
        for name in _CAMERAS
    }
    sets[_PHOTOGRAPHS] = [
        (cv2.imread(str(file)), targets, targets[:0])
        for index, (file, targets, _) in enumerate(stills_with_kinds(context.data / _PHOTOGRAPHS))
        if part_of(_PHOTOGRAPHS, index) == "test"
    ]
    with tempfile.TemporaryDirectory() as folder:
        models = {"Before": context.models / "left_out", "After": Path(folder, "model")}
        command = [sys.executable, "-m", "seatrack_ros", "train", context.data / _TAUGHT]
        options = ["--band", "vis", "--frames", str(_TAUGHT_FRAMES), "--model", models["Before"]]
        subprocess.run([*command, *options, "--out", models["After"]], check=True)
        rows = (
            [when, *(_precision(model, name, pictures) for name, pictures in sets.items())]
            for when, model in models.items()
        )
        table("AP at IoU 0.3 on the other sets", ["", *sets], rows)
