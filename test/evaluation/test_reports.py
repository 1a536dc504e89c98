"""What `evaluate` and `track` report, on crowded, long, blind and broken recordings."""

import json
import tracemalloc
from itertools import permutations
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import BOAT, sea8

from seatrack_ros.cli.main import main
from seatrack_ros.core.boxes import Boxes
from seatrack_ros.evaluation.scoring import score
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.mot import mot_rows

# HOTA, MOTA, IDF1 and id switches of `crowd(seed)`, from TrackEval at commit 12c8791.
TRACKEVAL = {
    0: [0.226049, 0.304, 0.275154, 67],
    1: [0.252564, 0.388889, 0.325678, 46],
    2: [0.214048, 0.247863, 0.312364, 61],
    3: [0.240599, 0.318182, 0.351648, 36],
}


def crowd(seed):
    """Truth and results for eight boats that jostle, drop out and swap ids."""
    random = np.random.RandomState(seed)
    corners = random.uniform(0, 25, (8, 2))
    ids = np.arange(8)
    truth = {}
    found = {}
    for frame in range(1, 41):
        corners += random.normal(0, 1.5, corners.shape)
        boxes = np.hstack([corners, np.full((8, 2), 20)]).round()
        if random.rand() < 0.2:
            ids = random.permutation(ids + 1)
        present, seen = (random.rand(2, 8) < 0.8) & (random.rand(2, 1) < 0.9)
        truth[frame] = Boxes.of(boxes, np.arange(8))[present]
        found[frame] = Boxes.of((boxes + random.normal(0, 1.5, boxes.shape)).round(), ids)[seen]
    return truth, found


@pytest.fixture
def scored(seatrack, tmp_path):
    def run(truth, found):
        for name, frames in (("gt.txt", truth), ("found.txt", found)):
            (tmp_path / name).write_text("".join(mot_rows(*item) for item in frames.items()))
        files = ["--labels", tmp_path / "gt.txt", "--results", tmp_path / "found.txt"]
        seatrack("evaluate", *files, "--out", tmp_path)
        return json.loads((tmp_path / "scores.json").read_text())

    return run


@pytest.mark.parametrize("seed", TRACKEVAL)
def test_crowded_sequences_score_as_in_trackeval(scored, seed):
    figures = scored(*crowd(seed))["methods"]["found.txt"]
    ours = [figures[key] for key in ("HOTA", "MOTA", "IDF1", "id_switches")]
    assert ours == pytest.approx(TRACKEVAL[seed], abs=2e-6)


@given(st.lists(st.permutations(range(4)), min_size=1, max_size=9))
def test_idf1_is_that_of_the_best_pairing_of_ids(frames):
    boxes = [[30 * k, 0, 20, 20] for k in range(4)]
    truth = {n: Boxes.of(boxes, range(4)) for n in range(1, len(frames) + 1)}
    found = {n: Boxes.of(boxes, ids) for n, ids in enumerate(frames, 1)}
    best = max(np.sum(np.array(frames) == pairing) for pairing in permutations(range(4)))
    figures = score("", found, Labels(truth), {n: n for n in truth}).figures
    assert figures["IDF1"] == pytest.approx(best / 4 / len(frames), abs=1e-6)


def test_memory_does_not_grow_with_the_square_of_the_ids():
    boxes = [[30 * k, 0, 20, 20] for k in range(10)]
    frames = range(1, 1001)
    truth = {n: Boxes.of(boxes, np.arange(10) + 10 * (n // 2)) for n in frames}
    found = {n: Boxes.of(boxes, np.arange(10) + 10 * ((n + 1) // 2)) for n in frames}
    tracemalloc.start()
    figures = score("", found, Labels(truth), {n: n for n in frames}).figures
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (figures["IDF1"], figures["id_switches"]) == (0.5, 4990)
    assert peak < 20e6  # One matrix of 5,000 ids by 5,000 takes 200 MB.


def test_scores_json_keeps_the_shape_and_the_figures_of_version_1(scored):
    """The file is what 0.2.0 wrote for these boxes."""
    released = json.loads(Path(__file__).with_name("scores_0.2.0.json").read_text())
    truth = dict.fromkeys(range(1, 11), Boxes.of(BOAT, 1))
    document = scored(truth, {n: Boxes.of(BOAT + 2, 5 + n // 8) for n in range(3, 11)})
    assert {key: type(value) for key, value in document.items()} == {
        key: type(value) for key, value in released.items()
    }
    assert (document["format"], document["version"]) == (released["format"], released["version"])
    for key, value in released["methods"]["found.txt"].items():
        ours = document["methods"]["found.txt"][key]
        assert (key, ours, type(ours)) == (key, value, type(value))


def test_false_tracks_are_counted_over_the_labelled_time_only():
    found = {1: Boxes.of(BOAT, 1)}
    stamps = {n: n * 10**9 for n in range(1, 601)}
    figures = score("", found, Labels(labelled=set(range(1, 61))), stamps).figures
    assert figures["false_tracks_a_minute"] == 1


@pytest.mark.parametrize("fault", ["blind", "frozen"])
def test_frames_not_watched_or_not_read_are_reported(seatrack, capsys, tmp_path, fault):
    stuck = np.zeros_like(sea8(BOAT)) if fault == "blind" else sea8(BOAT, seed=10)
    for number in range(1, 41):
        picture = sea8(BOAT, seed=number) if number <= 10 else stuck
        cv2.imwrite(str(tmp_path / f"{number}.png"), picture)
    (tmp_path / "2.png").write_bytes(b"")
    (tmp_path / "gt.txt").touch()
    inputs = [str(tmp_path), "--band", "ir", "--fps", "5"]
    printed = seatrack("evaluate", *inputs, "--out", tmp_path)
    document = json.loads((tmp_path / "scores.json").read_text())
    figures = document["methods"]["guided"]
    assert (figures["frames"], figures["frames_lost"]) == (39, 1)
    assert 28 <= figures["frames_not_watched"] <= 31
    said = f"{figures['frames_not_watched']} frame(s) were not watched"
    for text in (printed, (tmp_path / "report.html").read_text(), str(document["notes"])):
        assert said in text and f"was {fault}" in text and "1 of 40 frames could not" in text
    assert main(["track", *inputs, "--out", str(tmp_path / "tracks.txt")]) == 0
    assert said in capsys.readouterr().err
