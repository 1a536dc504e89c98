import shutil

import numpy as np
import pytest
import yaml
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from seatrack_ros.recordings.message_types import typestore
from seatrack_ros.recordings.messages import IMAGE, Messages
from seatrack_ros.recordings.mot import read_mot
from seatrack_ros.recordings.sources import open_source


def write(path, numbers, plugin=StoragePlugin.SQLITE3, compression=None):
    store, writer = typestore(), Writer(path, version=8, storage_plugin=plugin)
    messages = Messages(store.types.__getitem__, np.asarray)
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        connection = writer.add_connection("/camera/image", IMAGE, typestore=store)
        for number in numbers:
            message = messages.image(
                messages.header(number * 10**8, ""), np.full((400, 400), number, np.uint16)
            )
            writer.write(connection, number * 10**8, store.serialize_cdr(message, IMAGE))
    return path


def levels(path):
    return [int(image[0, 0]) for _, image in open_source(path).images("")]


@pytest.mark.parametrize("plugin", list(StoragePlugin))
@pytest.mark.parametrize("compression", [None, CompressionMode.FILE, CompressionMode.MESSAGE])
def test_each_storage_and_compression_opens(tmp_path, plugin, compression):
    assert levels(write(tmp_path / "bag", range(1, 4), plugin, compression)) == [1, 2, 3]


def test_a_split_bag_plays_all_its_files(tmp_path):
    bag, second = write(tmp_path / "a", [1, 2]), write(tmp_path / "b", [3, 4])
    shutil.copy(second / "b.db3", bag)
    document = yaml.safe_load((bag / "metadata.yaml").read_text())
    about = document["rosbag2_bagfile_information"]
    about["relative_file_paths"].append("b.db3")
    about["files"].append({**about["files"][0], "path": "b.db3"})
    (bag / "metadata.yaml").write_text(yaml.safe_dump(document))
    assert levels(bag) == [1, 2, 3, 4]


@pytest.mark.parametrize("plugin", list(StoragePlugin))
def test_a_bag_cut_off_by_a_power_loss_gives_what_is_whole(tmp_path, plugin, caplog):
    bag = write(tmp_path / "bag", range(1, 21), plugin)
    (bag / "metadata.yaml").unlink()
    (file,) = bag.iterdir()
    file.write_bytes(cut := file.read_bytes()[: file.stat().st_size * 7 // 10])
    read = levels(bag)
    assert 10 <= len(read) <= 14
    assert read == list(range(1, len(read) + 1))
    assert "cut off" in caplog.text
    assert (list(bag.iterdir()), file.read_bytes()) == ([file], cut)


@pytest.mark.parametrize(
    ("name", "topic"),
    [("ros1_ubiquity_aruco_images.bag", ""), ("ros2_ait_images", ""), ("ros1_ctu_raw.bag", None)],
)
def test_real_bags_are_tracked(footage, seatrack, tmp_path, name, topic):
    path = footage / "bags" / name
    if topic is None:
        seatrack(
            "track",
            path,
            "--band",
            "vis",
            "--out",
            tmp_path / "out.txt",
            fails="several image topics",
        )
        topic = "/spot/camera/frontleft/image"
    recording = open_source(path, topic)
    assert len(list(recording.images(""))) == recording.count > 0
    seatrack("track", path, "--band", "vis", "--topic", topic, "--out", tmp_path / "out.txt")
    assert max(read_mot(tmp_path / "out.txt"), default=0) <= recording.count
