"""Labels as tools export them, through `evaluate`: read right or refused."""

import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import find_truth, load_truth
from seatrack_ros.recordings.videos import video_writer

WIDTH, HEIGHT = 200, 100
PICTURE = object()
A, B, C = [20, 10, 40, 20], [100, 60, 20, 10], [150, 20, 30, 30]


def lay_out(root, files):
    for name, content in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        if content is PICTURE:
            cv2.imwrite(str(path), np.zeros((HEIGHT, WIDTH), np.uint8))
        else:
            path.write_text(content, "utf-8")
    return root


def pictures(pattern, numbers):
    return {pattern.format(number): PICTURE for number in numbers}


def yolo(box, tail=""):
    x, y, w, h = box
    return f"0 {(x + w / 2) / WIDTH} {(y + h / 2) / HEIGHT} {w / WIDTH} {h / HEIGHT}{tail}\n"


def coco(boxes, size=(WIDTH, HEIGHT), name="Boat", **more):
    images = [
        {"id": k, "file_name": file, "width": size[0], "height": size[1]}
        for k, file in enumerate(boxes)
    ]
    rows = [
        {"image_id": k, "category_id": 3, "bbox": box, **more}
        for k, box in enumerate(boxes.values())
    ]
    categories = [{"id": 3, "name": name}]
    return json.dumps({"images": images, "annotations": rows, "categories": categories})


def voc(box, more=""):
    x, y, w, h = box
    corners = f"<xmin>{x}</xmin><ymin>{y}</ymin><xmax>{x + w}</xmax><ymax>{y + h}</ymax>"
    thing = f"<object><name>boat</name>{more}<bndbox>{corners}</bndbox></object>"
    return f"<annotation><filename>stale.jpg</filename>{thing}</annotation>"


def shape(box, more=""):
    x, y, w, h = box
    return f'<box label="boat" xtl="{x}" ytl="{y}" xbr="{x + w}" ybr="{y + h}" {more}/>'


def cvat(*parts, task=""):
    return f"<annotations><meta><task>{task}</task></meta>{''.join(parts)}</annotations>"


def track(boxes, more=""):
    shapes = "".join(shape(box, f'frame="{frame}"') for frame, box in boxes.items())
    return f'<track id="0" label="boat">{shapes}{more}</track>'


def mot(boxes, tail=",1,1,1"):
    return "".join(f"{n},1,{','.join(map(str, box))}{tail}\n" for n, box in boxes.items())


def boxes_of(source, labels=""):
    """Each frame's boxes; None where it is not labelled."""
    recording = open_source(source)
    truth = load_truth(recording, str(labels))
    return [
        truth.at(n).xywh.round(3).tolist() if truth.covers(n) else None
        for n in range(1, recording.count + 1)
    ]


@pytest.fixture
def evaluate(seatrack, tmp_path):
    def run(source, boxes, *more, tail=",1", fails=None):
        (results := tmp_path / "results.txt").write_text(mot(dict(enumerate(boxes, 1)), tail))
        out = tmp_path / "report"
        seatrack("evaluate", source, "--results", results, "--out", out, *more, fails=fails)
        return fails or json.loads((out / "scores.json").read_text())["methods"]["results.txt"]

    return run


TWO_SUBSETS = pictures("images/{}/1.png", ["train", "val"])
TWO_STILLS = pictures("images/{}.png", "ab")
EXPORTS = {
    "ultralytics": TWO_SUBSETS
    | {"labels/train/1.txt": yolo(A), "labels/val/1.txt": yolo(B), "data.yaml": "names: {0: boat}"},
    "roboflow yolo": pictures("{}/images/1.png", ["train", "valid"])
    | {"train/labels/1.txt": yolo(A), "valid/labels/1.txt": yolo(B), "data.yaml": "names: [boat]"},
    "cvat yolo": pictures("obj_train_data/{}.png", "ab")
    | {"obj_train_data/a.txt": yolo(A), "obj_train_data/b.txt": yolo(B), "obj.names": "boat\n"},
    "label studio yolo": TWO_STILLS
    | {"labels/a.txt": yolo(A), "labels/b.txt": yolo(B) + "0 0 0 0 0\n", "classes.txt": "boat"},
    "cvat coco": TWO_SUBSETS
    | {"annotations/instances_train.json": coco({"1.png": A})}
    | {"annotations/instances_val.json": coco({"1.png": B})},
    "coco with folders in its names": pictures("images/{}/1.png", ["aft", "bow"])
    | {"annotations.json": coco({"bow/1.png": B, "aft\\1.png": A})},
    "roboflow coco": pictures("{}/1.png", ["test", "train"])
    | {"test/_annotations.coco.json": coco({"1.png": A})}
    | {"train/_annotations.coco.json": coco({"1.png": B})},
    "label studio coco, in a lone folder": pictures("project/images/{}.png", ["a 1", "b"])
    | {"project/result.json": coco({"..\\media\\4\\a%201.png": A, "/data/b.png": B})},
    "voc": pictures("JPEGImages/{}.png", "ab")
    | {"Annotations/a.xml": voc(A), "Annotations/b.xml": voc(B)},
    "voc beside the pictures": pictures("{}.png", "ab") | {"a.xml": voc(A), "b.xml": voc(B)},
    "cvat for images": TWO_SUBSETS
    | {
        "annotations.xml": cvat(
            f'<image name="1.png" subset="val">{shape(B)}</image>',
            f'<image name="1" subset="Train">{shape(A)}<tag label="haze"/></image>',
        )
    },
    "cvat for video, every fifth frame": pictures("images/frame_{:06d}.png", [10, 15])
    | {
        "annotations.xml": cvat(
            track({10: A, 15: B}),
            task="<start_frame>10</start_frame><stop_frame>19</stop_frame>"
            "<frame_filter>step=5</frame_filter>",
        )
    },
    "cvat for video, on frames cut from 1": pictures("images/frame_{:06d}.png", [1, 2])
    | {"annotations.xml": cvat(track({0: A, 1: B}), task="<size>2</size>")},
    "cvat mot, numbered by name": pictures("img1/{:06d}.png", [2, 3])
    | {"gt/gt.txt": mot({2: A, 3: B}, ",1,2,1"), "gt/labels.txt": "buoy\nboat\n"},
    "mot with scores in percent": TWO_STILLS
    | {"gt.txt": mot({1: A, 2: B}, ",90,2"), "labels.txt": "buoy\nboat\n"},
    "mot with a column of text": TWO_STILLS
    | {"gt.txt": mot({1: A, 2: B}, ",1,boat,1") + "2,5,0,0,0,0,1,boat,1\n"},
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_read_from_its_top_folder_with_its_kinds(evaluate, tmp_path, name):
    source = lay_out(tmp_path / "export", EXPORTS[name])
    assert boxes_of(source) == [[A], [B]]
    assert load_truth(open_source(source)).at(2).kinds.tolist() == ["boat"]
    figures = evaluate(source, [A, B], tail=",1,boat")
    assert [figures[key] for key in ("frames", "AP", "right_kind")] == [2, 1, 1]


@pytest.mark.parametrize("name", ["ultralytics", "cvat coco", "cvat for images"])
def test_one_subset_gets_its_own_labels_and_an_unlabelled_one_none(tmp_path, name):
    root = lay_out(tmp_path, EXPORTS[name] | {"images/test/1.png": PICTURE})
    assert boxes_of(root / "images/val") == [[B]]
    assert boxes_of(root) == [None, [A], [B]]
    assert find_truth(open_source(root / "images/test")) is None


def test_an_export_of_two_bands_is_not_run_as_one(tmp_path):
    files = pictures("images/{}/1.png", ["ir", "vis"])
    root = lay_out(tmp_path, files | {"labels/ir/1.txt": yolo(A), "labels/vis/1.txt": yolo(B)})
    assert load_truth(open_source(root, band="vis")).at(1).xywh.round().tolist() == [B]
    with pytest.raises(InputError, match="both bands"):
        open_source(root)


def test_both_bands_of_a_vot_sequence_share_its_ground_truth(tmp_path):
    lay_out(tmp_path, pictures("{}/1.png", ["color", "ir"]) | {"groundtruth.txt": "20,10,40,20"})
    for band in ("ir", "vis"):
        assert load_truth(open_source(tmp_path, band=band)).at(1).xywh.tolist() == [A]


ONE = {"images/a.png": PICTURE}
THREE = pictures("img/{:06d}.png", [1, 2, 3])
VOT = "20,10,40,20\n100,60,20,10\n"
REFUSED = {
    "is for pictures of 400x200": ONE | {"annotations.json": coco({"a.png": A}, (400, 200))},
    "is for pictures of 100x200": ONE | {"annotations.json": coco({"a.png": A}, (100, 200))},
    "most boxes lie outside": ONE | {"annotations.json": coco({"a.png": [150, 70, 190, 90]})},
    "lists b.png": ONE | {"annotations.json": coco({"a.png": A, "b.png": B})},
    "labelled twice": ONE | {"annotations.json": coco({"x/a.png": A, "y/a.png": B})},
    "could be": pictures("images/{}/a.png", "xy") | {"annotations.json": coco({"a.png": A})},
    "no box has a positive size": ONE | {"annotations.json": coco({"a.png": [0, 0, 0, 0]})},
    "shares of the picture": ONE | {"gt.txt": "1,1,0.1,0.1,0.2,0.2"},
    "from 0 to 1": ONE | {"labels/a.txt": "0 20 10 40 20"},
    "not 'boat near the pier'": ONE | {"labels/a.txt": "boat near the pier"},
    "kpt_shape": ONE | {"labels/a.txt": yolo(B, " 0.51 0.62 0.59 0.68")},
    "needs a bndbox": ONE | {"a.xml": "<annotation><object><polygon/></object></annotation>"},
    "not valid XML": ONE | {"annotations.xml": cvat(track({0: A}))[:-30]},
    "only points or lines": ONE
    | {"annotations.xml": cvat('<image name="a.png"><points points="5,5"/></image>')},
    "several tasks": ONE | {"annotations.xml": cvat(track({0: A}), task="</task><task>")},
    "no rows of frame": ONE | {"gt.txt": '<box frame="0" xtl="1" ytl="2" xbr="3" ybr="4"/>\n'},
    "2 rows of boxes": THREE | {"groundtruth.txt": VOT},
    "line 1: 'oops'": THREE | {"groundtruth.txt": "oops,1,2,3\n" + VOT},
    "needs one for each frame": THREE | {"groundtruth.txt": ""},
    "header must name x,y,w,h": THREE | {"groundtruth.txt": "x1,y1,x2,y2\n1,1,5,5\n" + VOT},
    "labels frame 4": THREE | {"gt.txt": mot({1: A, 4: A})},
    "by order` or": pictures("img/{:06d}.png", [2, 3, 4]) | {"gt.txt": mot({2: A, 3: B})},
    "seqinfo.ini is for pictures": THREE
    | {"gt.txt": mot({1: A}), "seqinfo.ini": "[Sequence]\nimWidth=400\nimHeight=200"},
    "1,020 may be": ONE | {"gt.txt": '1,1,"1,020",10,40,20'},
    "1.020 may be": ONE | {"gt.txt": "1;1;1.020;10,5;40;20"},
    "'#REF!'": THREE | {"gt.txt": mot({1: A}) + "#REF!,1,20,10,40,20"},
}


@pytest.mark.parametrize("cause", REFUSED)
def test_labels_in_doubt_are_refused_with_the_cause(evaluate, tmp_path, cause):
    source = tmp_path / "export"
    evaluate(lay_out(source, REFUSED[cause]), [A], fails=cause)
    assert not (tmp_path / "report").exists()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\n" + VOT, [None, [A], [B]]),
        ("not seen\n" + VOT, None),
        (VOT.replace("\n", "\n\n", 1), [[A], None, [B]]),
        ("\n" + VOT + "\n0,0,0,0\n\n", [[A], [B], []]),
        ("w,h,x,y\n40,20,20,10\nNaN,NaN,NaN,NaN\n20,10,100,60", [[A], [], [B]]),
        ("# labelled frames: 2-3\n" + VOT, [None, [A], [B]]),
        ("20,10,60,10,60,30,20,30\n" * 3, [[A]] * 3),
    ],
)
def test_no_vot_row_slips_to_another_frame(evaluate, tmp_path, text, expected):
    source = lay_out(tmp_path / "run", THREE | {"boxes.txt": text})
    if expected is None:
        evaluate(source, [A], "--labels", source / "boxes.txt", fails="2 rows of boxes")
    else:
        assert boxes_of(source, source / "boxes.txt") == expected


@pytest.mark.parametrize(
    ("row", "identity", "description"),
    [
        (yolo(B, " 0.87"), -1, ""),
        (yolo(B, " 7"), 7, ""),
        (yolo(B, " 0.87 7"), 7, ""),
        (yolo(B, " 0.87 1"), 1, ""),
        (yolo(B, " 0.51 0.62 2 0 0 0"), -1, ""),
        (yolo(B, " 0.51 0.62 1 0.59 0.68 2 7"), 7, ""),
        (yolo(B, " 0.51 0.62 0.59 0.68"), -1, "kpt_shape: [2, 2]"),
        (yolo(B, " 0.51 0.62 0.9 0.59 0.68 0.8 0.87"), -1, "kpt_shape: [2, 3]"),
        ("0 0.5 0.6 0.6 0.6 0.6 0.7 0.5 0.7", -1, ""),
        ("0 0.5 0.6 0.6 0.6 0.55 0.7 7", 7, ""),
        (yolo(B).replace(".", ","), -1, ""),
    ],
)
def test_yolo_rows_with_scores_ids_keypoints_and_outlines(
    evaluate, tmp_path, row, identity, description
):
    source = lay_out(tmp_path / "set", ONE | {"labels/a.txt": row, "data.yaml": description})
    assert boxes_of(source) == [[B]]
    assert load_truth(open_source(source)).at(1).ids.tolist() == [identity]


def test_a_picture_with_no_yolo_file_is_empty_unless_a_file_is_astray(tmp_path):
    source = lay_out(tmp_path, TWO_STILLS | {"labels/a.txt": yolo(A), "labels/classes.txt": "boat"})
    assert boxes_of(source) == [[A], []]
    assert boxes_of(lay_out(source, {"labels/b (1).txt": yolo(B)})) == [[A], None]


@pytest.mark.parametrize(
    ("names", "files", "expected"),
    [
        ([0, 1, 2], {"gt.txt": mot({1: A, 2: B})}, [[A], [B], []]),
        ([0, 1, 2], {"gt.txt": mot({0: A, 2: B})}, [[A], [], [B]]),
        ([2, 3, 4], {"gt/gt.txt": mot({2: A, 3: B})}, [[A], [B], []]),
        ([2, 3, 4], {"gt.txt": mot({1: A, 3: B})}, [[A], [], [B]]),
        ([2, 3, 4], {"gt.txt": mot({2: A, 3: B}, ",1,-1,-1,-1")}, [[], [A], [B]]),
        ([2, 3, 4], {"gt.txt": "# frames: by name\n" + mot({2: A, 3: B})}, [[A], [B], []]),
        ([1, 3, 4], {"gt.txt": mot({1: A, 2: C, 3: B, 4: A})}, [[A], [B], [A]]),
    ],
)
def test_mot_frames_go_by_order_or_by_name(tmp_path, names, files, expected):
    assert boxes_of(lay_out(tmp_path, pictures("img1/{:06d}.png", names) | files)) == expected


def test_seqinfo_gives_the_rate_with_or_without_the_source(evaluate, seatrack, tmp_path):
    files = {"gt/gt.txt": mot({1: A}), "seqinfo.ini": "[Sequence]\nframeRate=6\nseqLength=3\n"}
    source = lay_out(tmp_path / "run", THREE | files)
    assert evaluate(source, [B] * 2)["false_tracks_a_minute"] == 120
    files = ["--labels", source / "gt/gt.txt", "--results", tmp_path / "results.txt"]
    assert "120.000" in seatrack("evaluate", *files, "--out", tmp_path / "report")


def test_cvat_tracks_on_a_video_count_from_zero_and_fill_in_between_key_frames(tmp_path):
    with video_writer(tmp_path / "video.avi", 25) as write:
        for _ in range(5):
            write(np.zeros((HEIGHT, WIDTH, 3), np.uint8))
    keys = track({1: A, 3: [40, 10, 40, 20]}, shape(A, 'frame="4" outside="1"'))
    lay_out(tmp_path, {"annotations.xml": cvat(keys)})
    assert boxes_of(tmp_path) == [[], [A], [[30, 10, 40, 20]], [[40, 10, 40, 20]], []]


def test_turned_shapes_and_regions_to_ignore(tmp_path):
    shapes = shape(A, 'rotation="90"') + '<ellipse cx="110" cy="65" rx="10" ry="5"/>'
    files = {
        "cvat.xml": cvat(f'<image name="a.png">{shapes}</image>'),
        "voc/a.xml": voc(A, "<difficult>1</difficult>"),
        "regions.json": coco({"a.png": A}, name="Ignored regions"),
        "ids.json": coco({"a.png": A}, name="Vessel", attributes={"track_id": 4}),
    }
    recording = open_source(lay_out(tmp_path, ONE | files))
    assert boxes_of(tmp_path, tmp_path / "cvat.xml") == [[[30, 0, 20, 40], B]]
    for name in ("voc", "regions.json"):
        truth = load_truth(recording, str(tmp_path / name))
        assert (len(truth.at(1)), truth.ignored_at(1).xywh.tolist()) == (0, [A])
    generic = load_truth(recording, str(tmp_path / "ids.json")).at(1)
    assert (generic.ids.tolist(), generic.kinds.tolist()) == ([4], [""])


def test_a_size_is_that_of_the_picture_once_its_exif_tag_has_turned_it(tmp_path):
    (exif := Image.Exif())[0x0112] = 6
    Image.new("L", (WIDTH, HEIGHT)).save(tmp_path / "a.jpg", exif=exif)
    assert boxes_of(
        lay_out(tmp_path, {"a.json": coco({"a.jpg": A}, (100, 200))}), tmp_path / "a.json"
    ) == [[A]]
    with pytest.raises(InputError, match="is 100x200"):
        boxes_of(lay_out(tmp_path, {"annotations.json": coco({"a.jpg": A})}))


def test_ros1_vision_msgs_serve_as_truth(evaluate, tmp_path):
    store = get_typestore(Stores.ROS1_NOETIC)
    for name, text in {
        "BoundingBox2D": "geometry_msgs/Pose2D center\nfloat64 size_x\nfloat64 size_y",
        "ObjectHypothesisWithPose": "int64 id\nfloat64 score\n"
        "geometry_msgs/PoseWithCovariance pose",
        "Detection2D": "Header header\nObjectHypothesisWithPose[] results\nBoundingBox2D bbox\n"
        "sensor_msgs/Image source_img",
        "Detection2DArray": "Header header\nDetection2D[] detections",
    }.items():
        store.register(get_types_from_msg(text, f"vision_msgs/msg/{name}"))

    def new(name, *values):
        return store.types[name.replace("/", "/msg/")](*values)

    header = new("std_msgs/Header", 0, new("builtin_interfaces/Time", 5, 0), "")
    data = np.zeros(WIDTH * HEIGHT, np.uint8)
    image = new("sensor_msgs/Image", header, HEIGHT, WIDTH, "mono8", 0, WIDTH, data)
    box = new("vision_msgs/BoundingBox2D", new("geometry_msgs/Pose2D", 40, 20, 0), 40, 20)
    detection = new("vision_msgs/Detection2D", header, [], box, image)
    truth = new("vision_msgs/Detection2DArray", header, [detection])
    with Writer(tmp_path / "old.bag") as writer:
        for topic, message in (("/ir/image_raw", image), ("/ir/ground_truth", truth)):
            kind = message.__msgtype__
            connection = writer.add_connection(topic, kind, typestore=store)
            writer.write(connection, 1, store.serialize_ros1(message, kind))
    figures = evaluate(tmp_path / "old.bag", [A])
    assert (figures["AP"], figures["M1"]) == (1, 0)


@given(st.sampled_from(sorted(EXPORTS)), st.data())
def test_a_cut_or_garbled_export_gives_finite_boxes_or_a_refusal(tmp_path_factory, name, data):
    files = EXPORTS[name]
    victim = data.draw(st.sampled_from([file for file in files if files[file] is not PICTURE]))
    start = data.draw(st.integers(0, len(files[victim])))
    end = start + data.draw(st.sampled_from([0, 1, 3, 1000]))
    junk = data.draw(st.text('0123456789-.,e"<>[]{} \nanif', max_size=4))
    damaged = {victim: files[victim][:start] + junk + files[victim][end:]}
    source = lay_out(tmp_path_factory.mktemp("export"), files | damaged)
    try:
        frames = boxes_of(source)
    except InputError as refusal:
        assert str(source) in str(refusal) and "\n" not in str(refusal)
    else:
        assert all(np.isfinite(boxes or 0).all() for boxes in frames)
