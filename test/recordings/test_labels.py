import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth, read_labels

CLEAN = "1,7,10.5,20,30,40,1\n2,7,12,20,30,40,1\n"


def read(tmp_path, text, name="gt.txt"):
    (tmp_path / name).write_bytes(text.encode())
    return read_labels(tmp_path / name)


@pytest.fixture
def stills(tmp_path):
    (tmp_path / "images").mkdir()
    for name in ("b10.png", "b2.PNG"):
        (tmp_path / "images" / name).write_bytes(
            cv2.imencode(".png", np.zeros((100, 200), np.uint8))[1]
        )
    return tmp_path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";").replace(".", ","),
        "\n" + CLEAN.replace("\n", ",,\n\n,,,,\n"),
        "Harbour run\nFrame,ID,X,Y,W,H,Score\n" + CLEAN,
        "id,frame,width,height,left,top\n7,1,30,40,10.5,20\n7,2,30,40,12,20",
        '"1","7","10.5","20","30","40"\n2.0,7.0,1.2e1,20,30,40',
    ],
)
def test_mot_files_as_people_save_them(tmp_path, text):
    labels = read(tmp_path, text)
    assert labels.at(1).xywh.tolist() == [[10.5, 20, 30, 40]]
    assert (labels.at(2).xywh.tolist(), labels.at(2).ids.tolist()) == ([[12, 20, 30, 40]], [7])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1,1,1,5,5", "frames count from 1"),
        (CLEAN + "3,7,1,1,five,5", "line 3: 'five'"),
        (CLEAN + "3,7,1,1", "line 3: expected"),
        ("1,1,1,1,-5,5", "positive size"),
        ("1,1,nan,1,5,5", "finite"),
        ("frame,id,x1,y1,x2,y2\n1,1,1,1,5,5", "header"),
        ("n/a,7,1,1,5,5\n" + CLEAN, "line 1"),
        ("hello", "no rows"),
    ],
)
def test_bad_labels_name_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_ignore_regions_come_from_score_zero_and_from_ignore_txt(tmp_path):
    (tmp_path / "ignore.txt").write_text("2,1,0,0,5,5")
    labels = read(tmp_path, CLEAN + "1,8,0,0,9,9,0")
    assert [len(labels.at(1)), len(labels.ignored_at(1)), len(labels.ignored_at(2))] == [1, 1, 1]


def test_vot_boxes_polygons_and_absences(tmp_path):
    labels = read(tmp_path, "1,2,3,4\nnan,nan,nan,nan\n0,5,10,0,20,5,10,9\n", "groundtruth.txt")
    assert [labels.at(n).xywh.tolist() for n in (1, 2, 3)] == [[[1, 2, 3, 4]], [], [[0, 0, 20, 9]]]


def test_yolo_shares_become_pixels_in_natural_order(stills):
    (stills / "labels").mkdir()
    (stills / "labels" / "b10.txt").write_text("0 0.5 0.25 0.1 0.2\r\n")
    labels = load_truth(open_source(stills))
    assert (labels.at(1).xywh.tolist(), labels.at(2).xywh.tolist()) == ([], [[90, 15, 20, 20]])


def test_coco_crowds_are_ignored_and_unlisted_images_are_unlabelled(stills):
    boxes = [
        {"image_id": 4, "bbox": [1, 2, 3, 4]},
        {"image_id": 4, "bbox": [5, 6, 7, 8], "iscrowd": 1},
    ]
    document = {"images": [{"id": 4, "file_name": "images\\b10.png"}], "annotations": boxes}
    (stills / "annotations.json").write_text(json.dumps(document))
    labels = load_truth(open_source(stills))
    assert labels.at(2).xywh.tolist() == [[1, 2, 3, 4]]
    assert labels.ignored_at(2).xywh.tolist() == [[5, 6, 7, 8]]
    assert not labels.covers(1)


def test_a_bags_truth_topic_equals_the_folders_labels(bag, sequence):
    from_bag, from_file = load_truth(open_source(bag, band="ir")), load_truth(open_source(sequence))
    assert len(from_bag.at(50)) == 2
    assert all(np.array_equal(from_bag.at(n).xywh, from_file.at(n).xywh) for n in range(1, 51))


@given(
    st.binary(max_size=60) | st.text('0123456789,;. \t\n\r-einfa#"', max_size=80).map(str.encode),
    st.sampled_from(["gt.txt", "groundtruth.txt", "a.json"]),
)
def test_any_file_gives_finite_boxes_or_a_refusal(stills, data, name):
    (stills / name).write_bytes(data)
    try:
        labels = read_labels(stills / name, open_source(stills))
    except InputError as refusal:
        assert name in str(refusal)
    else:
        assert all(np.isfinite(boxes.xywh).all() for boxes in labels.targets.values())
