import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.horizons import read_horizons
from seatrack_ros.recordings.mot import read_mot
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.settings import SHIPPED_MODELS, band_settings
from seatrack_ros.simulation.encounters import with_encounter
from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.simulation.synth import write_bag
from tools.reference import reference

ROOT = Path(__file__).parents[2]


def scores(folder):
    return json.loads((folder / "scores.json").read_text())["methods"]


def test_a_bag_and_a_folder_give_the_same_tracks_and_a_video(seatrack, bag, sequence, tmp_path):
    seatrack(
        "track", bag, "--band", "ir", "--out", tmp_path / "a.txt", "--video", tmp_path / "a.mp4"
    )
    seatrack("track", sequence, "--config", ROOT / "config/ir.yaml", "--out", tmp_path / "b.txt")
    assert (tmp_path / "a.txt").read_text() == (tmp_path / "b.txt").read_text()
    assert len(read_mot(tmp_path / "a.txt")[50]) == 2
    assert len(list(open_source(tmp_path / "a.mp4").images(""))) == 50


def test_detect_gives_no_ids_and_horizon_rows(seatrack, sequence, tmp_path):
    seatrack(
        "detect",
        sequence,
        "--band",
        "ir",
        "--out",
        tmp_path / "d",
        "--horizon",
        tmp_path / "h",
        "--min-score",
        0.3,
    )
    assert set(read_mot(tmp_path / "d")[1].ids) == {-1}
    line = Pipeline(band_settings("ir")).detect(next(open_source(sequence).images(""))[1]).horizon
    assert read_horizons(tmp_path / "h")[1] == pytest.approx((line.left, line.right), abs=0.01)


def test_init_follows_only_that_box(seatrack, sequence, tmp_path):
    truth = read_mot(sequence / "gt.txt")
    seatrack(
        "track",
        sequence,
        "--band",
        "ir",
        "--out",
        tmp_path / "f",
        "--init",
        ",".join(map(str, truth[1].xywh[0])),
    )
    rows = read_mot(tmp_path / "f")
    assert [len(rows[n]) for n in range(1, 51)] == [1] * 50
    assert rows[50].xywh[0] == pytest.approx(truth[50].xywh[0], abs=4)


def test_evaluate_compares_methods_in_one_self_contained_report(seatrack, sequence, tmp_path):
    hostile = shutil.copy(sequence / "gt.txt", tmp_path / "=<b>$x^$.txt")
    arguments = [
        sequence,
        "--band",
        "ir",
        "--results",
        hostile,
        "--method",
        "guided",
        "paper",
        "--follower",
        "klt",
    ]
    for name in "ab":
        assert "detection rate" in seatrack("evaluate", *arguments, "--out", tmp_path / name)
    figures, page = scores(tmp_path / "a"), (tmp_path / "a/report.html").read_text()
    assert figures == scores(tmp_path / "b")
    assert list(figures) == [hostile.name, "guided", "paper", "klt"]
    assert (figures[hostile.name]["HOTA"], figures["guided"]["frames"]) == (1, 50)
    assert figures["klt"]["accuracy"] > 0
    assert page.count('src="data:image/png') == 3 and page.count('src="data:image/jpeg') >= 4
    assert "<b>" not in page and 'src="http' not in page
    assert (
        list(csv.reader((tmp_path / "a/frames.csv").read_text().splitlines()))[1][0]
        == f"'{hostile.name}"
    )


def test_evaluate_needs_no_source_for_two_files(seatrack, sequence, tmp_path):
    (tmp_path / "empty.txt").touch()
    seatrack(
        "evaluate",
        "--labels",
        sequence / "gt.txt",
        "--results",
        tmp_path / "empty.txt",
        "--out",
        tmp_path,
    )
    assert scores(tmp_path)["empty.txt"]["detection_rate"] == 0


def test_evaluate_scores_fused_contacts(seatrack, bag, tmp_path):
    seatrack("evaluate", bag, "--rig", bag / "rig.yaml", "--out", tmp_path)
    figures = scores(tmp_path)
    assert (figures["fused"]["contacts"], figures["fused"]["doubled_frames"]) == (2, 0)
    assert figures["fused"]["missed_frames"] <= min(
        figures[band]["missed_frames"] for band in ("ir", "vis")
    )
    assert figures["fused"]["bearing_rms_deg"] < 0.3


def test_evaluate_scores_an_encounter_against_true_positions(seatrack, tmp_path):
    scene = replace(sea_scene(1, targets=0, ir_size=(480, 192)), fps=5)
    scene = with_encounter(
        replace(scene, lenses={"ir": scene.lenses["ir"]}), "head-on", 10, "trawler"
    )
    write_bag(scene, 70, bag := tmp_path / "bag")
    seatrack("evaluate", bag, "--rig", bag / "rig.yaml", "--out", tmp_path / "report")
    figures = scores(tmp_path / "report")["fused"]
    assert (figures["dangers_alarmed"], figures["course_right"], figures["cpa_right"]) == (1, 1, 1)


def test_synth_is_seeded_and_a_vocabulary_learned_from_it_finds_its_ship(seatrack, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        seatrack(
            "synth", "--scene", "paper", "--seed", seed, "--frames", 12, "--out", tmp_path / name
        )
    first, same, other = (next(open_source(tmp_path / name).images(""))[1] for name in "abc")
    assert np.array_equal(first, same) and not np.array_equal(first, other)
    assert (first.shape, np.diff(first[:40].astype(float)).std() / 2**0.5) == (
        (256, 256),
        pytest.approx(7, abs=0.5),
    )
    paper, words = ["--band", "ir", "--method", "paper"], tmp_path / "words.npz"
    seatrack(
        "train", tmp_path / "a", *paper, "--out", words, "--target-words", 5000, fails="too few"
    )
    seatrack(
        "train",
        tmp_path / "a",
        *paper,
        "--out",
        words,
        "--target-words",
        30,
        "--background-words",
        60,
    )
    assert np.load(words, allow_pickle=False)["target"].shape == (30, 128)
    seatrack("evaluate", tmp_path / "b", *paper, "--model", words, "--out", tmp_path)
    assert scores(tmp_path)["paper"]["detection_rate"] > 0.7


def test_fine_tuning_on_tracks_writes_a_model_that_runs(seatrack, sequence, tmp_path):
    pytest.importorskip("torch")
    seatrack("track", sequence, "--band", "ir", "--out", tracks := tmp_path / "tracks.txt")
    printed = seatrack(
        "train",
        sequence,
        "--labels",
        tracks,
        "--band",
        "ir",
        "--steps",
        12,
        "--out",
        tmp_path / "mine",
    )
    assert "before" in printed and "after" in printed
    assert (tmp_path / "mine/scout.onnx").read_bytes() != (
        SHIPPED_MODELS / "scout.onnx"
    ).read_bytes()
    seatrack(
        "evaluate",
        sequence,
        "--band",
        "ir",
        "--stills",
        "--model",
        tmp_path / "mine",
        "--out",
        tmp_path,
    )
    assert scores(tmp_path)["guided"]["AP"] > 0.8


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "guided.min_scor=0.3"], "the nearest is guided.min_score"),
        (["--set", "guided.min_score=3"], "from 0.0 to 1.0"),
        (["--set", "guided.provider=Magic"], "CPUExecutionProvider"),
        (["--set", "mask.polygons=1,2 3"], "mask.polygons"),
        (["--config", "absent.yaml"], "absent.yaml"),
        (["--model", "absent"], "absent/scout.onnx"),
        (["--init", "1,2,3"], "X,Y,W,H"),
        (["--init", "900,900,5,5"], "outside"),
        (["--topic", "/eo"], "/ir/image_raw"),
        (["--video", "film.gif"], ".mp4"),
    ],
)
def test_a_bad_option_gets_one_line_and_overwrites_nothing(
    seatrack, bag, tmp_path, arguments, cause
):
    (out := tmp_path / "out.txt").write_text("earlier")
    seatrack("track", bag, "--band", "ir", "--out", out, *arguments, fails=cause)
    assert (out.read_text(), list(tmp_path.iterdir())) == ("earlier", [out])


@pytest.mark.parametrize(
    "name", ["absent", "junk.mp4", "junk.bag", "junk.mcap", "junk.db3", "junk.png"]
)
def test_a_bad_source_is_named(seatrack, tmp_path, name):
    if "." in name:
        (tmp_path / name).write_text("not what its name says")
    seatrack("track", tmp_path / name, "--band", "ir", "--out", tmp_path / "out", fails=name)


@pytest.mark.parametrize("name", ["scout.onnx", "words.npz"])
@pytest.mark.parametrize("damage", ["cut", "pickle"])
def test_a_cut_or_foreign_model_is_refused_and_never_run(
    seatrack, sequence, tmp_path, name, damage
):
    file = shutil.copytree(SHIPPED_MODELS, tmp_path / "model") / name
    trap = f"cos\nmkdir\n(V{tmp_path / 'ran'}\ntR.".encode()
    file.write_bytes(file.read_bytes()[:5000] if damage == "cut" else trap)
    seatrack(
        "track",
        sequence,
        "--band",
        "ir",
        "--model",
        file.parent,
        "--out",
        tmp_path / "out",
        fails=name,
    )
    assert not (tmp_path / "ran").exists()


def test_outputs_never_replace_inputs_or_full_folders(seatrack, sequence):
    seatrack(
        "track",
        sequence,
        "--band",
        "ir",
        "--out",
        sequence / "img/000001.png",
        fails="already an input",
    )
    seatrack("synth", "--out", sequence, fails="already holds files")


def test_a_bad_frame_is_skipped_and_counted(seatrack, sequence, tmp_path, caplog):
    copy = shutil.copytree(sequence, tmp_path / "copy")
    (copy / "img/000045.png").write_bytes(b"")
    seatrack("track", copy, "--band", "ir", "--out", tmp_path / "out")
    assert set(range(44, 51)) - set(read_mot(tmp_path / "out")) == {45}
    assert "skipped 1 bad frame" in caplog.text


def test_a_full_disk_is_one_line(seatrack, sequence):
    seatrack("track", sequence, "--band", "ir", "--out", "/dev/full", fails="No space left")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_traceback_and_no_half_file(tmp_path, how):
    command = [
        sys.executable,
        "-m",
        "seatrack_ros",
        "synth",
        "--frames",
        "9999",
        "--out",
        tmp_path / "bag",
    ]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    while not list(tmp_path.glob(".*/bag/*.db3")) and process.poll() is None:
        time.sleep(0.1)
    process.send_signal(how)
    try:
        assert process.communicate(timeout=30)[1] == "seatrack: stopped\n"
    finally:
        process.kill()
    assert process.returncode != 0
    assert not list(tmp_path.iterdir())


def test_tracking_imports_neither_ros_nor_torch(sequence, tmp_path):
    program = "import sys; from seatrack_ros.cli.main import main; main(); print(*sys.modules)"
    command = [
        sys.executable,
        "-c",
        program,
        "evaluate",
        sequence,
        "--band",
        "ir",
        "--out",
        tmp_path,
    ]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert "onnxruntime" in loaded
    assert not loaded & {"rclpy", "torch", "sensor_msgs"}


def test_the_parameter_reference_is_current():
    assert reference() in (ROOT / "docs/nodes.md").read_text(), "run python -m tools.reference"
