import io
import itertools
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from network_cameras import PASSWORD, USER, Camera, leaks
from pictures import BOAT, best_overlap
from recorded import boat_frames, frames_with_boat, mark_of, marked

from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.addresses import read_address, shown
from seatrack_ros.recordings.live import connection, receiver
from seatrack_ros.recordings.live.backlog import Backlog
from seatrack_ros.recordings.live.clock import CameraClock
from seatrack_ros.recordings.mot import read_mot
from seatrack_ros.recordings.sources import open_source

MARKED = [marked(index) for index in range(40)]


def until(done):
    deadline = time.monotonic() + 90
    while not (result := done()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return result


def take(camera, count):
    return [until(lambda: camera.next_frame(0.1)) for _ in range(count)]


@pytest.mark.parametrize("protocol", ["rtsp", "http"])
def test_a_stream_gives_whole_frames_in_order_and_comes_back(protocol, monkeypatch):
    monkeypatch.setattr(receiver, "_RETRY_S", 0.05)
    start_ns = time.time_ns()
    with Camera(protocol, MARKED) as server, closing(open_source(server.address)) as camera:
        frames = take(camera, 3)
        server.is_off = True
        server.hang_up()
        problem = until(camera.problem)
        while camera.next_frame(0):
            pass
        server.is_off = False
        frames += take(camera, 3)
    assert problem.startswith(f"{server.name}: ")
    assert camera.receiver.connections > 1
    for image in (frame.load() for frame in frames):
        assert np.std(np.atleast_3d(image).mean(axis=2) - MARKED[mark_of(image)]) < 0.6
    assert np.all(np.diff([start_ns, *(frame.stamp_ns for frame in frames), time.time_ns()]) > 0)


def test_a_stream_that_stalls_or_falls_behind_is_left_for_a_new_one(monkeypatch):
    monkeypatch.setattr(connection, "SILENCE_S", 1.0)
    monkeypatch.setattr(receiver, "_MOST_BEHIND_S", 0.1)
    with Camera("rtsp", MARKED) as server, closing(open_source(server.address)) as camera:
        server.period_s *= 2  # Its frames' times say otherwise, so they queue at its end.
        until(lambda: "fell behind" in camera.problem())
        server.period_s /= 2
        until(lambda: not camera.receiver.failure)
        server.is_stalled = True
        until(lambda: "for 1 s" in camera.problem())


def test_a_slow_reader_gets_the_newest_frame():
    with Camera("rtsp", MARKED) as server, closing(open_source(server.address)) as camera:
        take(camera, 1)
        until(lambda: camera.skipped)
        asked_ns = time.time_ns()
        take(camera, 1)
        assert camera.count == 2 < camera.skipped + 2 < server.sent
        assert until(lambda: take(camera, 1)[0].stamp_ns > asked_ns)


@given(st.lists(st.tuples(st.floats(0, 0.3), st.sampled_from("kppppt")), max_size=80))
def test_the_backlog_stays_short_and_never_leaves_a_hole_before_a_packet(events):
    now = SimpleNamespace(s=0.0)
    backlog = Backlog(lambda: now.s)
    numbers = itertools.count(1)
    last = 0
    for step_s, event in events:
        now.s += step_s
        if event != "t":
            backlog.put(SimpleNamespace(number=next(numbers), is_keyframe=event == "k"), None)
            continue
        taken = backlog.take(0)
        for waiting in taken:
            is_next = waiting.packet.number == last + 1
            assert is_next or (waiting.packet.is_keyframe and waiting.follows_gap)
            assert taken[-1].arrival_s - waiting.arrival_s <= 1
            last = waiting.packet.number
        if taken and now.s - taken[-1].arrival_s > 0.2:
            assert not backlog.take(0)


@given(st.integers(0, 999), st.floats(-1e-4, 1e-4), st.floats(-1e5, 1e5))
def test_stamps_keep_the_cameras_spacing_through_jitter_drift_and_a_restart(seed, drift, start_s):
    filmed = 50 + np.arange(400) * 0.04
    arrivals = np.maximum.accumulate(filmed + np.random.default_rng(seed).exponential(0.02, 400))
    told = start_s + filmed * (1 + drift) - 3000 * (np.arange(400) >= 200)
    clock = CameraClock()
    stamps = np.array([clock.host_time_s(*pair) for pair in zip(told, arrivals, strict=True)])
    assert np.all(stamps <= arrivals + 1e-6)
    assert np.abs(stamps - filmed)[np.r_[50:200, 250:400]].max() < 0.015
    assert clock.behind_s < 0.015


@given(st.text(st.characters(min_codepoint=32, max_codepoint=255), min_size=1), st.booleans())
def test_no_password_is_shown_and_each_reaches_the_camera(password, is_escaped):
    written = quote(password, safe="") if is_escaped else password.replace("%", "%25")
    source = f"rtsp://admin:{written}@mast:554/a?pwd={quote(password)}"
    assert shown(source) in ("rtsp://mast:554", "rtsp://...")
    assert str(InputError(f"what is {source}")) == "what is rtsp://..."
    if shown(source) == "rtsp://...":
        assert set("/?") & set(written)
        with pytest.raises(InputError, match="write a / in a password as %2F"):
            read_address(source)
    else:
        address = read_address(source)
        assert address.location.startswith(f"rtsp://admin:{quote(password, safe='')}@mast:554/a?")
        assert "admin" not in repr(address)


def test_a_password_may_be_kept_in_netrc(tmp_path, monkeypatch):
    monkeypatch.setenv("NETRC", str(file := tmp_path / "netrc"))
    with Camera("rtsp", MARKED) as server:
        file.write_text(f"default login {USER} password {PASSWORD}\n")
        with pytest.raises(InputError, match="refused the user name or the password"):
            open_source(server.name)
        file.write_text(f"machine 127.0.0.1 login {USER} {PASSWORD}\n")
        with pytest.raises(InputError, match=r"not a netrc file; see line \d$"):
            open_source(server.name)
        file.write_text(f"machine 127.0.0.1 login {USER} password {PASSWORD}\n")
        with closing(open_source(server.name)) as camera:
            assert take(camera, 1)[0].load().shape == (64, 96, 3)


def test_each_mistake_gets_one_line_with_no_password(tmp_path, seatrack):
    rest = "--band", "ir", "--out", tmp_path / "out.txt"
    rig = tmp_path / "rig.yaml"

    def refuses(cause, *arguments):
        seatrack(*arguments, fails=cause)
        assert not leaks(seatrack.errors)

    with Camera("http", file=b"<html>Welcome</html>") as server:
        source = server.address
        refuses(f"{server.name}: what it sends is not video", "track", source, *rest)
        refuses("refused the user name", "track", source.replace(USER, "mate"), *rest)
    refuses(f"{server.name}: connection refused", "detect", source, *rest)
    refuses("starts with rtsp, rtsps, http", "track", source.replace("http", "htpp"), *rest)
    refuses("the source is no file", "track", source.replace("//", "/"), *rest)
    refuses("the source is no file", "track", source.replace("http://", ""), *rest)
    refuses("unrecognized arguments", "track", "video.mp4", source, *rest)
    refuses("record the camera first", "evaluate", source, *rest)
    refuses("record the camera first", "train", source, *rest)
    rig.write_text(f"{' ' * 28}source: {source}: x")
    refuses("not valid YAML", "track", "video.mp4", *rest, "--set", f"input.rig={rig}")
    refuses("/dev/video-absent: no such file", "track", "/dev/video-absent", *rest)
    refuses("takes input_format, video_size", "track", "/dev/video-absent?size=1", *rest)
    assert not (tmp_path / "out.txt").exists()


def test_a_file_on_a_web_server_is_read_whole_and_once(seatrack, tmp_path):
    with av.open(file := io.BytesIO(), "w", "matroska") as container:
        stream = container.add_stream("ffv1", 25, width=320, height=256, pix_fmt="gray")
        for frame in boat_frames(4):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
        container.mux(stream.encode(None))
    with Camera("http", file=file.getvalue()) as server:
        assert frames_with_boat(seatrack, server.address, tmp_path / "out.txt") == [1, 2, 3, 4]


def test_track_outlives_a_lost_link_and_keeps_its_output_on_ctrl_c(tmp_path):
    out, video, log = (tmp_path / name for name in ("out.txt", "out.mp4", "log"))

    def has_rows():
        return any(file.stat().st_size for file in tmp_path.glob(".seatrack-*/out.txt"))

    with Camera("rtsp", boat_frames(40)) as server, log.open("w") as errors:
        words = "track", server.address, "--band", "ir", "--out", out, "--video", video
        command = subprocess.Popen([sys.executable, "-m", "seatrack_ros", *words], stderr=errors)
        try:
            until(has_rows)
            server.hang_up()
            until(lambda: "not watched for" in log.read_text())
            server.is_stalled = True  # A stop must not wait for a frame.
            command.send_signal(signal.SIGINT)
            assert command.wait(60) == 0, log.read_text()
        finally:
            command.kill()
    assert f"{server.name}: the stream ended; " in log.read_text()
    assert not leaks(log.read_text())
    tracks = read_mot(out)
    assert best_overlap(tracks[min(tracks)], BOAT) > 0.3
    assert open_source(video).count >= max(tracks)


READ_DEVICE = """
from seatrack_ros.recordings.sources import open_source
camera = open_source("/dev/video-of-a-test?input_format=gray16le")
for frame in camera.frames():
    print(frame.load().dtype, frame.load()[5, 7])
    if frame.number > 12:
        camera.stop()
"""


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and cc")
def test_a_device_gives_raw_counts_and_is_opened_again_when_replugged(tmp_path):
    driver, memory = tmp_path / "driver.so", tmp_path / "memory"
    code = Path(__file__).with_name("v4l2_camera.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", driver, code], check=True)
    np.repeat(np.arange(30_001, 30_005, dtype="<u2"), 64 * 96).tofile(memory)
    environment = os.environ | {"LD_PRELOAD": str(driver), "CAMERA_FILE": str(memory)}
    read = subprocess.run(
        [sys.executable, "-c", READ_DEVICE], env=environment, capture_output=True, timeout=90
    )
    assert read.returncode == 0, read.stderr
    frames = set(read.stdout.decode().splitlines())
    assert frames
    assert frames <= {f"uint16 {count}" for count in range(30_001, 30_005)}
    assert b"/dev/video-of-a-test: no such device; " in read.stderr
