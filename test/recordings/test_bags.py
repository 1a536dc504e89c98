import json
import shutil
import sqlite3
from contextlib import closing

import cv2
import numpy as np
import pytest
import yaml
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from mcap.writer import CompressionType
from pictures import BOAT
from recorded import (
    boat_frames,
    build,
    frames_with_boat,
    image_rows,
    mark_of,
    marked,
    packet_message,
    packets,
    time_of,
    write_mcap,
)
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.message_types import typestore
from seatrack_ros.recordings.messages import IMAGE, read_detections
from seatrack_ros.recordings.sources import open_source

ROS1_VISION = {
    "ObjectHypothesisWithPose": "int64 id\nfloat64 score",
    "BoundingBox2D": "geometry_msgs/Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "Detection2D": "Header header\nObjectHypothesisWithPose[] results\nBoundingBox2D bbox",
    "Detection2DArray": "Header header\nDetection2D[] detections",
}


def marks(source, **options):
    return [mark_of(image) for _, image in open_source(source, **options).images("")]


def marked_rows(indices, **options):
    return image_rows([marked(index) for index in indices], first=indices[0], **options)


def ros1_rows(frames, with_truth=False):
    store = get_typestore(Stores.ROS1_NOETIC)
    for name, text in ROS1_VISION.items():
        store.register(get_types_from_msg(text, f"vision_msgs/msg/{name}"))

    def new(name, *fields):
        return store.types[name.replace("/", "/msg/")](*fields)

    rows = []
    for index, frame in enumerate(frames):
        stamp = new("builtin_interfaces/Time", *divmod(time_of(index), 10**9))
        header = new("std_msgs/Header", index, stamp, "lens")
        image = new(
            "sensor_msgs/Image", header, *frame.shape, "mono8", 0, len(frame.T), frame.ravel()
        )
        rows.append(("/ir/image_raw", time_of(index), image))
        if with_truth:
            centre = new("geometry_msgs/Pose2D", *(BOAT[:2] + BOAT[2:] / 2), 0.0)
            box = new("vision_msgs/BoundingBox2D", centre, *BOAT[2:])
            guess = new("vision_msgs/ObjectHypothesisWithPose", 9, 1.0)
            boat = new("vision_msgs/Detection2D", header, [guess], box)
            truth = new("vision_msgs/Detection2DArray", header, [boat])
            rows.append(("/ir/ground_truth", time_of(index), truth))
    return store, rows


def write_ros1(path, store, rows, compression=None, chunk_bytes=1):
    writer = rosbag1.Writer(path)
    writer.chunk_threshold = chunk_bytes
    if compression:
        writer.set_compression(compression)
    with writer:
        kinds = {topic: message.__msgtype__ for topic, _, message in rows}
        links = {t: writer.add_connection(t, kind, typestore=store) for t, kind in kinds.items()}
        for topic, time_ns, message in rows:
            writer.write(links[topic], time_ns, store.serialize_ros1(message, kinds[topic]))
    return path


def write_db3(folder, rows):
    with rosbag2.Writer(folder, version=8) as writer:
        link = writer.add_connection(rows[0][0], IMAGE, typestore=typestore())
        for _, time_ns, message in rows:
            writer.write(link, time_ns, typestore().serialize_cdr(message, IMAGE))
    return next(folder.glob("*.db3"))


def test_no_other_topic_stops_the_camera(seatrack, tmp_path):
    strangers = [
        ("/arm/_service_event", "std_srvs/srv/SetBool_Event", "ros2msg", b"bool a\n---\n", "cdr"),
        ("/thrusters", "boat_msgs/msg/Thrust", "unknown", b"", "cdr"),
        ("/rudder", "boat_msgs/msg/Rudder", "", b"", "cdr"),
        ("/clash", "std_msgs/msg/Header", "ros2msg", b"int8 other \xff", "cdr"),
        ("/log", "foxglove.Log", "protobuf", b"\x80\xfe", "protobuf"),
        ("/notes", "", "", b"", "json"),
        ("/camera/camera_info", "sensor_msgs/msg/CameraInfo", "ros2idl", b"module {", "cdr"),
    ]
    bag = write_mcap(tmp_path / "a.mcap", image_rows(boat_frames(3)), strangers)
    assert frames_with_boat(seatrack, bag, tmp_path / "out.txt") == [1, 2, 3]


def test_a_db3_with_an_unknown_definition_opens_under_any_name(tmp_path):
    file = write_db3(tmp_path / "run", marked_rows(range(3)))
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE message_definitions SET encoding = 'unknown'")
    assert marks(file.parent.rename(tmp_path / "run #1?")) == [0, 1, 2]


def test_a_ros1_bag_as_mcap_and_a_lone_compressed_file_are_read(seatrack, tmp_path):
    store, rows = ros1_rows(boat_frames(3))
    plain = write_mcap(tmp_path / "old.mcap", rows, store=store)
    packed = tmp_path / "run_0.mcap.zstd"
    packed.write_bytes(zstandard.compress(plain.read_bytes()))
    for bag in (plain, packed):
        assert frames_with_boat(seatrack, bag, tmp_path / "out.txt") == [1, 2, 3]


def test_ros1_detections_serve_as_truth(seatrack, tmp_path):
    bag = write_ros1(tmp_path / "a.bag", *ros1_rows(boat_frames(12), with_truth=True))
    seatrack("evaluate", bag, "--band", "ir", "--stills", "--out", tmp_path / "report")
    (scores,) = json.loads((tmp_path / "report" / "scores.json").read_text())["methods"].values()
    assert (scores["frames"], scores["detection_rate"]) == (12, 1.0)


def twelve_parts(folder):
    folder.mkdir()
    names = [f"run_{part}.mcap.zstd" for part in range(12)]
    for part, name in enumerate(names):
        file = write_mcap(folder / name, marked_rows(range(3 * part, 3 * part + 3)))
        file.write_bytes(zstandard.compress(file.read_bytes()))
    about = {"rosbag2_bagfile_information": {"relative_file_paths": names}}
    (folder / "metadata.yaml").write_text(yaml.safe_dump(about))
    return folder


@pytest.mark.parametrize("metadata", ["", None])
def test_a_compressed_bag_of_many_parts_survives_a_power_loss(seatrack, tmp_path, caplog, metadata):
    bag = twelve_parts(tmp_path / "run")
    (bag / "metadata.yaml").write_text("") if metadata == "" else (bag / "metadata.yaml").unlink()
    for part in (10, 11):  # One was being compressed, and one being written.
        packed = bag / f"run_{part}.mcap.zstd"
        packed.with_suffix("").write_bytes(zstandard.decompress(packed.read_bytes()))
        packed.write_bytes(packed.read_bytes()[:40])
    (bag / "run_11.mcap.zstd").unlink()
    last = bag / "run_11.mcap"
    last.write_bytes(last.read_bytes()[: marked(0).size * 5 // 2 + 4000])
    assert marks(bag) == list(range(35))
    assert [r.message.split(": ")[1].split(";")[0] for r in caplog.records] == [
        "run_11.mcap was cut off or damaged"
    ]
    seatrack("track", bag, "--band", "ir", "--out", tmp_path / "out.txt")


@pytest.mark.parametrize("keeps_metadata", [True, False])
def test_a_missing_middle_part_is_named(tmp_path, caplog, keeps_metadata):
    bag = twelve_parts(tmp_path / "run")
    (bag / "run_4.mcap.zstd").unlink()
    if not keeps_metadata:
        (bag / "metadata.yaml").unlink()
    assert marks(bag) == [*range(12), *range(15, 36)]
    assert "run_4.mcap is missing" in caplog.text
    assert "cut off" not in caplog.text


def test_a_copy_beside_the_listed_parts_does_not_double_the_frames(tmp_path, caplog):
    bag = twelve_parts(tmp_path / "run")
    shutil.copy(bag / "run_0.mcap.zstd", bag / "recovered.mcap.zstd")
    assert marks(bag) == list(range(36))
    assert "left out recovered.mcap" in caplog.text


@pytest.fixture(scope="module")
def whole_files(tmp_path_factory):
    """Twenty frames in each kind of storage."""
    folder, rows = tmp_path_factory.mktemp("whole"), marked_rows(range(20))
    old = ros1_rows([marked(index) for index in range(20)])
    return [
        write_mcap(folder / "chunks.mcap", rows),
        write_mcap(folder / "one_chunk.mcap", rows, chunk_size=2**30),
        write_mcap(folder / "loose.mcap", rows, use_chunking=False),
        write_mcap(folder / "packed.mcap", rows, compression=CompressionType.LZ4),
        write_db3(folder / "sqlite", rows),
        write_ros1(folder / "chunks.bag", *old),
        write_ros1(folder / "one_chunk.bag", *old, chunk_bytes=2**30),
        write_ros1(folder / "packed.bag", *old, rosbag1.Writer.CompressionFormat.BZ2),
    ]


@given(st.integers(0, 7), st.floats(0, 1))
def test_a_file_cut_anywhere_gives_its_first_frames_or_a_refusal(whole_files, kind, share):
    whole = whole_files[kind]
    cut = whole.with_name("cut" + whole.suffix)
    cut.write_bytes(whole.read_bytes()[: int(share * whole.stat().st_size)])
    try:
        found = marks(cut)
    except InputError as refusal:
        assert "\n" not in str(refusal)
        found = []
    assert found == list(range(len(found)))
    if "packed" not in whole.name:  # There the index is much of the file.
        assert len(found) >= 20 * share - 5


@pytest.mark.parametrize("kind", [3, 7])
def test_damage_in_the_middle_costs_only_its_own_frames(whole_files, tmp_path, caplog, kind):
    data = bytearray(whole_files[kind].read_bytes())
    magic = b"BZh9" if kind == 7 else b"\x04\x22\x4d\x18"
    tenth = [at for at in range(len(data)) if data.startswith(magic, at)][10]
    data[tenth + 10 : tenth + 30] = bytes(20)
    (file := tmp_path / whole_files[kind].name).write_bytes(data)
    assert marks(file) == [*range(10), *range(11, 20)]
    assert caplog.text.count("is damaged, first at 0.4 s") == 1


def test_messages_left_in_a_journal_are_read(tmp_path):
    file = write_db3(tmp_path / "live", marked_rows(range(2)))
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute(
            "INSERT INTO messages (topic_id, timestamp, data) "
            "SELECT topic_id, timestamp + 1000000000, data FROM messages"
        )
        database.commit()
        bag = shutil.copytree(file.parent, tmp_path / "dead")
    before = {file: file.read_bytes() for file in bag.iterdir()}
    assert marks(bag) == [0, 1, 0, 1]
    assert {file: file.read_bytes() for file in bag.iterdir()} == before


def test_a_message_that_is_not_an_image_keeps_its_number(tmp_path, caplog):
    rows = marked_rows(range(3))
    rows[1] = (*rows[1][:2], b"\0\1\0\0")
    frames = open_source(write_mcap(tmp_path / "a.mcap", rows)).images("")
    assert [frame.number for frame, _ in frames] == [1, 3]
    assert "frame 2: the message is not a valid" in caplog.text


def video_rows(coded, kind="sensor_msgs/CompressedImage", format_text="h264"):
    return [
        (
            "/camera/video",
            time_of(sent),
            packet_message(build, kind, build.header(time_of(index), "lens"), format_text, data),
        )
        for sent, (index, data) in enumerate(coded)
    ]


@pytest.mark.parametrize(
    ("kind", "format_text", "encoder", "reordered"),
    [
        ("sensor_msgs/CompressedImage", "H264", "libx264", 0),
        ("sensor_msgs/CompressedImage", "h265", "libx265", 2),
        ("foxglove_msgs/CompressedVideo", "h265", "libx265", 0),
        ("foxglove_msgs/CompressedVideo", "vp9", "libvpx-vp9", 0),
        ("ffmpeg_image_transport_msgs/FFMPEGPacket", "libx264", "libx264", 2),
        ("ffmpeg_image_transport_msgs/FFMPEGPacket", "hevc;yuv420p;bgr8;rgb8", "libx265", 0),
    ],
)
def test_a_video_topic_joined_late_gives_each_picture_its_stamp(
    tmp_path, caplog, kind, format_text, encoder, reordered
):
    coded = packets([marked(index) for index in range(25)], encoder, 10, reordered)[4:]
    bag = open_source(write_mcap(tmp_path / "a.mcap", video_rows(coded, kind, format_text)))
    found = [(frame.number, frame.stamp_ns, mark_of(image)) for frame, image in bag.images("")]
    assert found == [(index - 3, time_of(index), index) for index in range(10, 25)]
    assert "skipped 6 bad frame(s); frame 1: the video has no key frame before it" in caplog.text


def test_an_h264_topic_is_searched_even_with_its_parameters_sent_apart(seatrack, tmp_path):
    (_, first), *rest = packets(boat_frames(4))
    split = first.index(b"\0\0\1\x65")
    rows = video_rows([(0, first[:split]), (0, first[split:]), *rest])
    bag = write_mcap(tmp_path / "a.mcap", rows)
    assert frames_with_boat(seatrack, bag, tmp_path / "out.txt") == [1, 2, 3, 4]


@pytest.mark.parametrize(("encoder", "format_text"), [("libx264", "h264"), ("libx265", "h265")])
def test_video_after_a_missing_part_waits_for_a_key_frame(tmp_path, encoder, format_text):
    coded = packets([marked(index) for index in range(25)], encoder)
    rows = video_rows(coded, format_text=format_text)
    write_mcap(tmp_path / "run_0.mcap", rows[:5])
    write_mcap(tmp_path / "run_2.mcap", rows[13:])
    assert marks(tmp_path) == [*range(5), *range(20, 25)]


def test_the_transports_of_a_camera_are_one_camera(seatrack, tmp_path):
    frames = boat_frames(2)

    def copies(topic, format_text, code):
        return [
            (topic, time_ns, packet_message(build, kind, image.header, format_text, code(frame)))
            for (_, time_ns, image), frame in zip(image_rows(frames), frames, strict=True)
        ]

    kind = "sensor_msgs/CompressedImage"
    rows = [
        *copies("/cam/image_raw/compressedDepth", "32FC1; compressedDepth png", lambda _: b""),
        *copies("/cam/depth/compressedDepth", "16UC1; compressedDepth png", lambda _: b""),
        *copies("/cam/image_raw/zstd", "zstd", lambda _: b""),
        *copies("/cam/image_raw/compressed", "png", lambda f: cv2.imencode(".png", f)[1].tobytes()),
    ]
    bag = write_mcap(tmp_path / "a.mcap", rows)
    assert open_source(bag).cameras == ["/cam/image_raw/compressed"]
    for options in (["--band", "ir"], ["--band", "ir", "--topic", "/cam/image_raw"]):
        assert frames_with_boat(seatrack, bag, tmp_path / "out.txt", *options) == [1, 2]


def info_row(index, delay_ns):
    header = build.header(time_of(index), "lens")
    matrix = np.diag([100.0 + index, 100, 1])
    info = build.camera_info(header, (96, 64), matrix, "plumb_bob", np.zeros(5))
    return "/camera/camera_info", time_of(index) + delay_ns, info


@pytest.mark.parametrize(
    ("infos", "focal_lengths"),
    [
        ([info_row(2, 5)], [102] * 4),
        ([info_row(index, 5) for index in range(4)], [100, 101, 102, 103]),
        ([info_row(index, -5) for index in (0, 3)], [100, 100, 100, 103]),
    ],
)
def test_each_frame_has_its_own_calibration(tmp_path, infos, focal_lengths):
    bag = open_source(write_mcap(tmp_path / "a.mcap", marked_rows(range(4)) + infos))
    assert [frame.camera_info.k[0] for frame in bag.frames()] == focal_lengths


def test_kinds_come_back_from_a_message_and_from_another_detector():
    boxes = Boxes.of([BOAT, BOAT], [1, 2], [0.4, 0.5], ["sail", ""], [0.9, 1.0])
    message = build.detections(build.header(1, ""), boxes)
    guesses = [(r.hypothesis.class_id, r.hypothesis.score) for r in message.detections[0].results]
    assert guesses == [("target", 0.4), ("sail", 0.9)]
    read, _ = read_detections(message)
    for column, values in vars(boxes).items():
        assert np.array_equal(getattr(read, column), values)
    message.detections[0].results[0].hypothesis.class_id = "kayak"
    read, _ = read_detections(message)
    assert (read.kinds[0], read.scores[0]) == ("sail", 0.9)
