from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from pictures import BOAT, best_overlap
from rclpy.qos import QoSProfile, ReliabilityPolicy
from recorded import (
    boat_frames,
    build,
    image_rows,
    mark_of,
    marked,
    packet_message,
    packets,
    time_of,
    write_mcap,
)
from sensor_msgs.msg import CameraInfo, Image
from vision_msgs.msg import Detection2DArray

from seatrack_ros.core.health import Health
from seatrack_ros.imaging.decoding import decode_message
from seatrack_ros.nodes import camera_link, camera_watch
from seatrack_ros.nodes.base import message_class, messages
from seatrack_ros.nodes.camera_link import CameraLink
from seatrack_ros.nodes.newest import NewestWins
from seatrack_ros.recordings.messages import read_detections, stamp_ns
from seatrack_ros.settings import InputSettings

FOXGLOVE = "foxglove_msgs/CompressedVideo"


class VideoCamera:
    def __init__(self, probe, topic, kind, format_text):
        self.kind = kind
        self.format_text = format_text
        self.publisher = probe.create_publisher(
            message_class(kind.replace("/", "/msg/")), topic, 200
        )

    def send(self, coded):
        for index, data in coded:
            header = messages.header(time_of(index), "lens")
            self.publisher.publish(
                packet_message(messages, self.kind, header, self.format_text, data)
            )


def linked(probe, publisher):
    """A link in the probe, and the frames that it has handed on."""
    frames = []
    link = CameraLink(probe, "/cam/image_raw", frames.append, InputSettings(), depth=5)
    probe.until(lambda: publisher.get_subscription_count() and link.publishers)
    probe.pause(0.5)
    return link, frames


def marks(frames):
    return [mark_of(decode_message(unpack())) for unpack in frames]


@pytest.mark.parametrize(
    ("suffix", "kind", "format_text", "encoder"),
    [
        ("/compressed", "sensor_msgs/CompressedImage", "h264", "libx264"),
        ("/ffmpeg", "ffmpeg_image_transport_msgs/FFMPEGPacket", "hevc_nvenc", "libx265"),
        ("/foxglove", FOXGLOVE, "h264", "libx264"),
    ],
)
def test_video_is_found_and_decoded_however_late_its_frames_are_unpacked(
    probe, suffix, kind, format_text, encoder
):
    camera = VideoCamera(probe, "/cam/image_raw" + suffix, kind, format_text)
    link, frames = linked(probe, camera.publisher)
    camera.send(packets([marked(index) for index in range(30)], encoder)[3:])
    probe.until(lambda: len(frames) == 20)
    assert [stamp_ns(unpack().header) for unpack in frames] == list(map(time_of, range(10, 30)))
    assert marks(frames[::-3]) == list(range(29, 9, -3))
    assert (link.lost, link.publishers) == (0, ["/probe"])


def test_no_smeared_frame_follows_lost_packets(probe):
    camera = VideoCamera(probe, "/cam/image_raw", FOXGLOVE, "h264")
    link, frames = linked(probe, camera.publisher)
    coded = packets([marked(index % 40) for index in range(75)], key_every=20)
    camera.send(coded[:5])
    probe.until(lambda: len(frames) == 5)
    camera.send(coded[5:])  # With nothing spinning, the queue keeps only the last 60.
    probe.until(lambda: stamp_ns(frames[-1]().header) == time_of(74))
    assert marks(frames) == [index % 40 for index in (*range(5), *range(20, 75))]
    assert link.lost == 10


def test_lost_frames_are_counted_and_those_before_the_link_are_not(probe):
    hasty = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
    image = messages.image(messages.header(1, ""), marked(0))
    old = probe.create_publisher(Image, "/cam/image_raw", hasty)
    new = probe.create_publisher(Image, "/cam/image_raw", hasty)
    for _ in range(100):
        new.publish(image)
    link, frames = linked(probe, old)
    for count, publisher in enumerate((old, new, old, new), 1):
        publisher.publish(image)
        probe.until(lambda count=count: len(frames) == count)
    assert (link.lost, link.publishers) == (0, ["/probe", "/probe"])
    probe.destroy_publisher(old)
    probe.pause(0.5)
    new.publish(image)
    probe.until(lambda: len(frames) == 5)
    for _ in range(20):
        new.publish(image)
    probe.until(lambda: len(frames) == 10)
    assert link.lost == 15


def test_a_message_package_that_is_not_installed_is_named(probe, monkeypatch):
    monkeypatch.setattr(camera_link, "_is_installed", lambda kind: "foxglove" not in kind)
    monkeypatch.setattr(camera_link, "_QUIET_S", 0.1)
    VideoCamera(probe, "/cam/image_raw/foxglove", FOXGLOVE, "h264")
    link = CameraLink(probe, "/cam/image_raw", print, InputSettings(), depth=5)
    probe.until(lambda: "install the ROS package foxglove_msgs" in link.problem())


def test_a_late_first_frame_is_not_called_untracked_until_it_has_had_its_time(probe, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now_s)
    for module in (camera_link, camera_watch):
        monkeypatch.setattr(module, "time", clock)
    now_s = 100.0
    camera = probe.create_publisher(Image, "/cam/image_raw", 1)
    link, frames = linked(probe, camera)
    with closing(NewestWins()) as worker:
        watch = camera_watch.CameraWatch(probe, "cam", link, worker, lambda: "")
        causes = []
        for now_s in (102.5, 103.5, 105.0, 106.0):  # noqa: B007
            frames.clear()
            probe.until(lambda: frames, each=lambda: camera.publish(Image()))
            causes.append((watch.review() or Health()).cause)
    assert causes == ["", "", "", "no frame of /cam/image_raw is being tracked"]


def test_a_tracker_says_that_it_waits_for_a_key_frame_and_then_tracks(probe, start):
    coded = packets(boat_frames(40), key_every=40)
    camera = VideoCamera(probe, "/ir/image_raw/foxglove", FOXGLOVE, "h264")
    answers = probe.listen(Detection2DArray, "/ir/detections")
    start("tracker", "ir")
    probe.until(
        lambda: "no key frame" in probe.diagnosis("/ir/tracker")["message"],
        each=lambda: (camera.send(coded[5:6]), probe.pause(0.1)),
    )
    assert not answers
    for first in range(0, 40, 4):  # in bursts, so that the tracker drops frames
        camera.send(coded[first : first + 4])
        last_ns = time_of(first + 3)
        probe.until(lambda last_ns=last_ns: answers and stamp_ns(answers[-1].header) == last_ns)
    assert best_overlap(read_detections(answers[-1])[0], BOAT) > 0.5
    probe.until(lambda: "key frame" not in probe.diagnosis("/ir/tracker")["message"])
    assert probe.diagnosis("/ir/tracker")["bad_frames"] == "0"


def test_the_player_gives_every_frame_the_whole_of_a_calibration_sent_once(probe, start, tmp_path):
    rows = []
    for topic in ("/left/image_raw", "/right/image_rect"):
        matrix = np.array([[100.0, 0, 48], [0, 100, 32], [0, 0, 1]])
        header = build.header(1, "lens")
        info = build.camera_info(header, (96, 64), matrix, "equidistant", np.full(4, 0.1))
        info.r = np.array([0.0, 1, 0, -1, 0, 0, 0, 0, 1])
        info.p = np.array([80.0, 0, 40, -8, 0, 80, 30, 0, 0, 0, 1, 0])
        info.roi.do_rectify = True
        rows += image_rows([marked(0)] * 3, topic)
        rows.append((topic.rpartition("/")[0] + "/camera_info", time_of(1) + 1, info))
    heard = {name: probe.listen(CameraInfo, f"/{name}/camera_info") for name in ("left", "right")}
    for name in heard:
        probe.listen(Image, f"/{name}/image_raw")
    start("player", "", {"source": write_mcap(tmp_path / "a.mcap", rows), "bands": "left,right"})
    probe.until(lambda: all(len(infos) == 3 for infos in heard.values()))
    for copy in heard["left"]:
        for name in "kdrp":
            assert np.array_equal(getattr(copy, name), getattr(info, name))
        assert (copy.distortion_model, copy.roi.do_rectify) == ("equidistant", True)
    for copy in heard["right"]:  # It is played as image_raw, so K must fit the rectified picture.
        assert copy.k.tolist() == [80, 0, 40, 0, 80, 30, 0, 0, 1]
        assert not any(copy.d)
        assert np.array_equal(copy.p, info.p)
