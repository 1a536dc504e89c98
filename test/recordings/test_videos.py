from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from recorded import boat_frames, frames_with_boat, mark_of, marked, packets

from seatrack_ros.recordings.sources import open_source


def write(path, frames, codec, layout, times_ms=None, turn_deg=0):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=25)
        stream.width, stream.height, stream.pix_fmt = frames[0].width, frames[0].height, layout
        if times_ms:
            stream.codec_context.time_base = Fraction(1, 1000)
        if turn_deg:
            stream.set_display_rotation(turn_deg)
        for index, frame in enumerate(frames):
            frame.pts = times_ms[index] if times_ms else index
            frame.time_base = Fraction(1, 1000 if times_ms else 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def marked_frames(count):
    return [av.VideoFrame.from_ndarray(marked(index), "gray") for index in range(count)]


def test_sixteen_bit_video_gives_what_its_frames_give(seatrack, tmp_path):
    counts = [29_000 + frame.astype(np.uint16) for frame in boat_frames(3)]
    frames = [av.VideoFrame.from_ndarray(frame, "gray16le") for frame in counts]
    video = write(tmp_path / "raw.mkv", frames, "ffv1", "gray16le")
    assert np.array_equal([image for _, image in open_source(video).images("")], counts)
    assert frames_with_boat(seatrack, video, tmp_path / "out.txt") == [1, 2, 3]


def test_counts_in_a_deep_luma_plane_are_not_clipped(tmp_path):
    counts = np.arange(1024, dtype=np.uint16).reshape(16, 64)
    frame = av.VideoFrame(64, 16, "yuv420p10le")
    for plane in frame.planes:
        rows = np.frombuffer(plane, np.uint16).reshape(plane.height, -1)
        rows[:, : plane.width] = counts if plane.height == len(counts) else 512
    video = write(tmp_path / "deep.mkv", [frame], "ffv1", "yuv420p10le")
    assert np.array_equal(next(open_source(video).frames()).load(), counts)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_a_video_of_variable_rate_gives_its_own_times(seatrack, tmp_path, caplog, suffix):
    times_ms = np.cumsum([0] + [20] * 10 + [200] * 5 + [50] * 8).tolist()
    path = write(tmp_path / f"a{suffix}", marked_frames(24), "libx264", "yuv420p", times_ms)
    video = open_source(path)
    found = [((frame.stamp_ns - 10**9) / 1e6, mark_of(image)) for frame, image in video.images("")]
    assert found == list(zip(times_ms, range(24), strict=True))
    assert video.count == 24
    seatrack("track", path, "--band", "vis", "--out", tmp_path / "out.txt")
    assert not caplog.text


def test_reordered_frames_in_an_avi_and_a_bare_stream_keep_time(tmp_path, caplog):
    avi = write(tmp_path / "a.avi", marked_frames(20), "libx264", "yuv420p")
    coded = packets([marked(index) for index in range(20)], reordered=2)
    (bare := tmp_path / "a.h264").write_bytes(b"".join(data for _, data in coded))
    for path in (avi, bare):
        found = [(frame.stamp_ns, mark_of(image)) for frame, image in open_source(path).images("")]
        assert found == [(10**9 + index * 40_000_000, index) for index in range(20)]
    assert not caplog.text


@pytest.mark.parametrize("suffix", [".avi", ".mkv"])
def test_a_video_that_was_cut_off_says_so(tmp_path, caplog, suffix):
    frames = [av.VideoFrame.from_ndarray(frame, "gray") for frame in boat_frames(20)]
    path = write(tmp_path / f"a{suffix}", frames, "mjpeg", "yuvj420p")
    with av.open(path) as video:  # Frames' sizes depend on how many cores the encoder had.
        tenth = list(video.demux())[9]
    path.write_bytes(path.read_bytes()[: tenth.pos + tenth.size // 2])
    assert 9 <= len(list(open_source(path).images(""))) <= 10
    assert "of its 0.8 s" in caplog.text


def test_a_phone_video_is_turned_as_opencv_turns_it(tmp_path):
    path = write(tmp_path / "a.mp4", marked_frames(2), "libx264", "yuv420p", turn_deg=90)
    capture = cv2.VideoCapture(str(path))
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 0)
    stored = capture.read()[1]
    image = next(open_source(path).frames()).load()
    assert np.abs(image.astype(int) - np.rot90(stored)).max() <= 2


def test_a_second_video_stream_is_named_and_can_be_chosen(tmp_path, caplog):
    with av.open(str(path := tmp_path / "both.mkv"), "w") as container:
        streams = [container.add_stream("ffv1", 25, width=96, height=64) for _ in range(2)]
        for stream, frame in zip(streams, marked_frames(2), strict=True):
            container.mux(stream.encode(frame) + stream.encode(None))
    assert mark_of(next(open_source(path, "1").frames()).load()) == 1
    assert not caplog.text
    assert mark_of(next(open_source(path).frames()).load()) == 0
    assert "video streams 0, 1" in caplog.text


def test_a_tag_that_is_not_utf8_does_not_matter(tmp_path):
    path = write(tmp_path / "a.avi", marked_frames(3), "mpeg4", "yuv420p")
    stored = path.read_bytes()
    assert b"Lavf" in stored  # in the tag that names the software
    path.write_bytes(stored.replace(b"Lavf", "Båtø".encode("latin-1")))
    assert [mark_of(image) for _, image in open_source(path).images("")] == [0, 1, 2]


def test_a_text_file_is_no_video(seatrack, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("a boat\n" * 2000)
    seatrack("detect", notes, "--band", "ir", "--out", tmp_path / "out.txt", fails="not a video")
