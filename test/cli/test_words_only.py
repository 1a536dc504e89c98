"""`seatrack train --words-only`, on a site where the detector takes hulks for boats."""

import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from pictures import best_overlap, sea8

from seatrack_ros.bof.site import SITE_FILE, SiteWords
from seatrack_ros.core.boxes import Boxes
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.mot import mot_rows
from seatrack_ros.settings import band_settings

WITHOUT_TORCH = (
    "import sys; from seatrack_ros.cli.main import main; code = main(); "
    "sys.exit(code or 'torch' in sys.modules)"
)


def site(boat_x, hulk_x, seed):
    """The two have the same size, height and tone; only the hulk has its cabin aft."""
    boat, hulk = [boat_x, 130, 44, 16], [hulk_x, 130, 44, 16]
    picture = sea8(boat, hulk, seed=seed)
    cabin = np.s_[127:137, hulk_x : hulk_x + 35]
    picture[cabin] = np.roll(picture[cabin], -9, axis=1)
    return picture, boat, hulk


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    rows = ""
    for number in range(1, 11):
        picture, boat, _ = site(20 + 7 * number, 260 - 6 * number, seed=number)
        cv2.imwrite(str(folder / f"{number}.png"), picture)
        rows += mot_rows(number, Boxes.of(boat, 1))
    for number in range(11, 41):  # not labelled, and not empty either
        cv2.imwrite(str(folder / f"{number}.png"), site(number, 200, seed=number)[0])
    (folder / "gt.txt").write_text(rows)
    out = tmp_path_factory.mktemp("out") / "model"
    arguments = ["train", folder, "--band", "ir", "--words-only", "--out", out]
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH, *arguments], check=True)
    return out


def scores(folder):
    """Of the boat and the hulk, which have changed sides."""
    picture, *boxes = site(230, 50, seed=99)
    found = Pipeline(band_settings("ir", {"guided.model": str(folder)})).detect(picture, 0).tracks
    on = [[best_overlap(found[[k]], box) > 0.3 for k in range(len(found))] for box in boxes]
    return [found.scores[np.array(each)].max() for each in on]


def test_the_words_and_nothing_else_tell_the_boat_from_the_hulk(model, tmp_path):
    boat, hulk = scores(model)
    assert boat > 0.8 and hulk < 0.3
    for file in model.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    words = SiteWords.load(model / SITE_FILE)
    replace(words, bags=0 * words.bags).save(tmp_path / SITE_FILE)
    assert scores(tmp_path)[1] > 0.5


def test_the_hulk_gets_no_track_and_its_keypoints_say_why(model):
    def result(folder):
        pipeline = Pipeline(band_settings("ir", {"guided.model": str(folder)}))
        return [pipeline.track(site(230, 50, k)[0], k * 10**8) for k in range(1, 26)][-1]

    _, boat, hulk = site(230, 50, seed=0)
    assert best_overlap(result("").tracks, hulk) > 0.3
    taught = result(model)
    assert best_overlap(taught.tracks, boat) > 0.5 and best_overlap(taught.tracks, hulk) == 0
    on_boat, on_hulk = (taught.keypoints.inside(np.array(box)).is_target for box in (boat, hulk))
    # The hulls are the same, so only the keypoints on the cabins can differ.
    assert on_boat.mean() >= on_hulk.mean() + 0.2


def test_bad_labels_and_bad_files_are_refused(seatrack, model, tmp_path):
    (source := tmp_path / "empty").mkdir()
    cv2.imwrite(str(source / "1.png"), sea8())
    (source / "gt.txt").touch()
    train = ["train", source, "--band", "ir", "--words-only", "--out"]
    seatrack(*train, tmp_path / "new", fails="no target")
    seatrack(*train, tmp_path / "new", "--method", "paper", fails="--words-only is for")
    seatrack(*train, model, fails="already holds files")
    assert not (tmp_path / "new").exists()
    for file in model.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    words = SiteWords.load(model / SITE_FILE)
    replace(words, weights=words.weights[1:]).save(tmp_path / SITE_FILE)
    detect = ["detect", source, "--band", "ir", "--out", tmp_path / "boxes.txt"]
    seatrack(*detect, "--model", tmp_path, fails="is damaged")
