"""No command's output costs an input or a label file."""

import errno
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import cv2
import numpy as np
import pytest
from pictures import BOAT, sea8

from seatrack_ros.core.errors import InputError
from seatrack_ros.settings import SHIPPED_MODELS
from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.simulation.synth import write_folders

ROWS = "1,1,140,130,44,16,1,1,1\n"


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("run/img", "stills/images", "other/labels", "report"):
        os.makedirs(folder)
    for picture in ("run/img/1.png", "stills/images/1.png"):
        cv2.imwrite(picture, sea8(BOAT))
    cv2.imwrite("mask.png", np.full((8, 8), 255, np.uint8))
    shutil.copytree(SHIPPED_MODELS, "model")
    coco = {"images": [{"id": 1, "file_name": "1.png"}], "annotations": []}
    for name, text in {
        "run/gt.txt": "",
        "run/ignore.txt": ROWS,
        "run/horizon.txt": "1,100,100\n",
        "stills/annotations.json": json.dumps(coco),
        "other/mine.csv": "frame,id,x,y,w,h\n" + ROWS,
        "other/boats.json": json.dumps(coco),
        "other/labels/1.txt": "",
        "config.yaml": "/**:\n  ros__parameters:\n    mask.image: mask.png\n",
        "rig.yaml": "urdf: vessel.urdf\ncameras: {ir: {}}\n",
        "vessel.urdf": "<robot/>",
    }.items():
        (tmp_path / name).write_text(text)
    os.symlink("run/gt.txt", "soft.txt")
    os.symlink("run", "alias")
    os.link("mask.png", "hard.txt")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_track_and_detect_refuse_each_input_and_anyones_labels(seatrack, here):
    before = contents(here)
    inputs = ["run", "--band", "ir", "--config", "config.yaml", "--model", "model"]
    inputs += ["--set", "input.rig=rig.yaml"]
    for cause, names in {
        "already an input": "mask.png hard.txt model/words.npz config.yaml rig.yaml vessel.urdf",
        "holds labels": "run/gt.txt soft.txt alias/img/../gt.txt run/ignore.txt run/horizon.txt "
        "stills/annotations.json other/mine.csv other/boats.json other/labels/1.txt",
    }.items():
        for name in names.split():
            seatrack("track", *inputs, "--out", name, fails=cause)
    seatrack("detect", *inputs, "--out", "new.txt", "--horizon", "soft.txt", fails="holds labels")
    seatrack("detect", *inputs, "--out", "new.txt", "--video", "mask.png", fails="an input")
    seatrack("detect", *inputs, "--out", "new.txt", "--horizon", "new.txt", fails="an output")
    seatrack("track", "stills", "--band", "ir", "--out", "stills/gt.txt", fails="change the labels")
    assert contents(here) == before


def test_earlier_results_and_reports_are_replaced(seatrack, here):
    for _ in range(2):
        seatrack(
            "detect", "run", "--band", "ir", "--out", "run/found.txt", "--horizon", "run/h.txt"
        )
        seatrack("evaluate", "run", "--results", "run/found.txt", "--out", "run")
    assert (here / "run/found.txt").read_text().startswith("1,-1,")


@pytest.mark.parametrize("name", ["frames.csv", "scores.json", "report.html"])
def test_a_report_spares_what_it_reads(seatrack, here, name):
    (target := here / "report" / name).write_text(ROWS)
    before = contents(here)
    seatrack("evaluate", "run", "--results", target, "--out", "report", fails="already an input")
    assert contents(here) == before
    target.unlink()
    target.symlink_to(here / "run/gt.txt")
    seatrack("evaluate", "run", "--band", "ir", "--out", "report", fails="already an input")
    assert (here / "run/gt.txt").read_text() == ""


def test_train_and_label_spare_inputs_and_labels(seatrack, here):
    pytest.importorskip("tkinter")
    before = contents(here)
    shutil.copy(SHIPPED_MODELS / "paper_ir.npz", "words.npz")
    paper = ["train", "run", "--band", "ir", "--method", "paper", "--model", "words.npz"]
    for name in ("words.npz", "run/ignore.txt", "soft.txt"):
        seatrack(*paper, "--out", name, fails="already an input")
    seatrack(*paper, "--out", "stills/annotations.json", fails="holds labels")
    seatrack("label", "stills", "--out", "stills/annotations.json", fails="name a .txt file")
    seatrack("label", "run", "--config", "config.yaml", "--out", "hard.txt", fails="an input")
    os.remove("words.npz")
    assert contents(here) == before


@pytest.mark.parametrize("form", ["bag", "folder"])
def test_a_full_disk_in_synth_is_one_line_and_leaves_nothing(tmp_path, form):
    program = (
        "import resource, sys; from seatrack_ros.cli.main import main; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)); sys.exit(main())"
    )
    arguments = [
        "synth",
        "--band",
        "ir",
        "--frames",
        "5",
        "--format",
        form,
        "--out",
        tmp_path / "x",
    ]
    done = subprocess.run(
        [sys.executable, "-B", "-c", program, *arguments], capture_output=True, text=True
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert f"cannot write {tmp_path / 'x'}" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_failed_synth_has_stopped_its_threads(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full_disk)
    scene = sea_scene(0, ir_size=(64, 64), vis_size=(64, 64))
    before = set(threading.enumerate())
    with pytest.raises(InputError) as failure:  # It keeps the writer's variables alive.
        write_folders(scene, 5, tmp_path / "x")
    assert not [each for each in set(threading.enumerate()) - before if not each.daemon]
    assert "No space left" in str(failure.value)
