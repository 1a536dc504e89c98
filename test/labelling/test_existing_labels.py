"""Labelling starts from the labels that are there, and loses or hides none."""

import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import BOAT, sea8

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.labelling.session import Session
from seatrack_ros.recordings.label_rows import kind_of
from seatrack_ros.recordings.label_search import own_label_file
from seatrack_ros.recordings.labels import labelled_note
from seatrack_ros.recordings.mot import mot_rows
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth, read_labels
from seatrack_ros.settings import Settings

NEW = np.array([10.0, 200, 30, 20])


@pytest.fixture
def source(tmp_path):
    (tmp_path / "images").mkdir()
    for k in range(1, 6):
        cv2.imwrite(str(tmp_path / f"images/{k}.png"), sea8(BOAT, seed=k))
    return tmp_path


def session_of(source, **choice):
    recording = open_source(source, **choice)
    return Session(recording, own_label_file(recording), Settings())


def test_a_coco_set_keeps_its_boxes_kinds_crowds_horizons_and_gaps(source):
    document = {
        "images": [{"id": k, "file_name": f"{k}.png", "horizon": [90, 95]} for k in (2, 3, 5)],
        "categories": [{"id": 1, "name": "pilot boat, red"}],
        "annotations": [
            {"image_id": k, "category_id": 1, "bbox": BOAT.tolist(), "iscrowd": k == 3}
            for k in (2, 3, 5)
        ],
    }
    (theirs := source / "annotations.json").write_text(json.dumps(document))
    session = session_of(source)
    session.save()
    assert (session.number, session.boxes.xywh.tolist()) == (2, [BOAT.tolist()])
    assert not (source / "gt.txt").exists()

    session.draw(BOAT + 2)
    session.draw(NEW)
    session.forward()
    session.save()
    session_of(source).draw(NEW)  # It resumes at the last labelled frame.
    labels = load_truth(open_source(source))
    assert labels.at(2).xywh.tolist() == [(BOAT + 2).tolist(), NEW.tolist()]
    assert labels.at(2).kinds.tolist() == labels.at(5).kinds.tolist() == ["pilot boat, red", ""]
    assert (len(labels.at(3)), len(labels.ignored_at(3))) == (0, 1)
    assert (labels.labelled, labels.horizons[5]) == ({2, 3, 5}, (90, 95))
    assert json.loads(theirs.read_text()) == document

    document["annotations"].pop()
    theirs.write_text(json.dumps(document))
    with pytest.raises(InputError, match="annotations.json or its pictures changed"):
        load_truth(open_source(source))


def test_deleting_the_last_box_of_a_yolo_set_leaves_empty_sea(source):
    (source / "labels").mkdir()
    (source / "labels/1.txt").write_text("0 0.5 0.5 1 1")
    session_of(source).remove(BOAT[:2])
    labels = load_truth(open_source(source))
    assert (labels.targets, labels.covers(5)) == ({}, True)


def test_a_bags_truth_topic_is_the_start_and_the_edit_counts(bag, tmp_path):
    copy = shutil.copytree(bag, tmp_path / "bag")
    session_of(copy, band="ir").draw(NEW, new=True)
    before, after = (load_truth(open_source(path, band="ir")) for path in (bag, copy))
    assert len(after.at(1)) == len(before.at(1)) + 1
    assert after.at(50).xywh == pytest.approx(before.at(50).xywh, abs=0.01)


def test_a_kind_is_carried_on_and_ignore_txt_is_not_copied(source):
    (source / "ignore.txt").write_text("1,9,0,0,20,20\n")
    rows = mot_rows(1, Boxes.of(BOAT, 0, kinds="sail"), kinds=True)
    (source / "gt.txt").write_text(labelled_note({1}) + rows)
    session = session_of(source)
    session.forward()
    session.save()
    labels = load_truth(open_source(source))
    assert (labels.at(2).ids.tolist(), labels.at(2).kinds.tolist()) == ([0], ["sail"])
    assert len(labels.ignored_at(1)) == 1


def test_each_foreign_file_gets_its_own_copy_and_vot_is_never_rewritten(source):
    for text in ("1,4,10,10,20,20,1,7,0.5\n", "2,4,10,10,20,20,1,7,0.5\n"):
        (source / "gt.txt").write_text(text)
        session_of(source).draw(NEW)
    assert [(source / f"gt.txt.{end}").read_text()[0] for end in ("orig", "orig2")] == ["1", "2"]
    (vot := source / "groundtruth.txt").write_text("1,2,3,4\n" * 5)
    with pytest.raises(InputError, match="holds VOT labels"):
        Session(open_source(source), vot, Settings())


@given(st.sets(st.integers(1, 30), min_size=1), st.text("ab1 ,;\t\"'#=@é", max_size=8))
def test_what_is_saved_reads_back_the_same_and_is_no_formula(tmp_path, frames, name):
    boxes = replace(Boxes.of([BOAT, NEW], [1, 2]), kinds=np.array([kind_of(name), ""], object))
    text = labelled_note(frames) + mot_rows(min(frames), boxes, kinds=True)
    (tmp_path / "gt.txt").write_text(text, "utf-8")
    labels = read_labels(tmp_path / "gt.txt")
    assert labels.labelled == frames
    assert labels.at(min(frames)).kinds.tolist() == boxes.kinds.tolist()
    assert not any(f"-1,{quote}{mark}" in text for mark in "=@" for quote in ("", '"'))
