"""A run that holds one easy target must not look good."""

import base64
import json
import re

import cv2
import numpy as np
from pictures import BOAT, sea8

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.evaluation.scoring import score
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.mot import mot_rows

MISSED, LATE, PHANTOM = [20, 200, 30, 12], [250, 140, 30, 12], [250, 220, 20, 10]


def test_the_table_and_the_report_lead_with_what_was_missed(seatrack, tmp_path):
    truth = found = ""
    for number in range(1, 21):
        cv2.imwrite(str(tmp_path / f"{number}.png"), sea8(BOAT, MISSED, LATE, seed=number))
        truth += mot_rows(number, Boxes.of([BOAT, MISSED, LATE], [1, 2, 3]))
        output = Boxes.of([BOAT, LATE, PHANTOM], [7, 8, 9])
        found += mot_rows(number, output[np.array([True, number > 10, number in (3, 4)])])
    (tmp_path / "gt.txt").write_text(truth)
    (results := tmp_path / "found.txt").write_text(found)
    out = tmp_path / "report"
    printed = seatrack("evaluate", tmp_path, "--results", results, "--fps", 10, "--out", out)

    figures = json.loads((out / "scores.json").read_text())["methods"]["found.txt"]
    assert figures["detection_rate"] == 1
    assert (figures["targets_held"], figures["targets_never_found"]) == (0.5, 1)
    assert (figures["false_tracks"], figures["boxes_on_nothing"]) == (1, 2 / 32)
    page = (out / "report.html").read_text()
    order = ["targets held", "never found", "first track", "false tracks", "2011", "detection rate"]
    for text in (printed, page):
        assert sorted(order, key=text.index) == order
    shown = re.findall(r'<img alt="(T[^"]*)" src="data:image/jpeg;base64,([^"]*)"', page)
    assert [caption.partition(",")[0] for caption, _ in shown] == [
        "Target 2: missed in 20 of its 20 frames",
        "Target 3: missed in 10 of its 20 frames",
        "Track 9: on nothing in 2 of its 2 frames",
    ]
    pictures = [cv2.imdecode(np.frombuffer(base64.b64decode(j), np.uint8), 0) for _, j in shown]
    assert pictures[1][108, 160] > 150 > pictures[2][108, 160]  # a warm hull; cold water


def test_boxes_with_no_ids_rank_by_size_and_by_score():
    truth = {1: Boxes.of([MISSED]), 2: Boxes.of([BOAT])}
    found = {1: Boxes.of([PHANTOM], scores=0.9), 2: Boxes.of([PHANTOM], scores=0.6)}
    scores = score("", found, Labels(truth), {1: 1, 2: 2})
    assert [list(miss.boxes) for miss in scores.misses] == [[2], [1]]
    assert [list(phantom.boxes) for phantom in scores.phantoms] == [[1], [2]]
    assert scores.figures["false_tracks"] is None
