"""What the pictures and their stamps say of a camera."""

import itertools

import av
import cv2
import numpy as np
import pytest
from pictures import BOAT, sea8
from streams import Stream

from seatrack_ros.core.health import State
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.settings import band_settings

SHAPE = 256, 320
ROWS, COLUMNS = np.indices(SHAPE) / np.array(SHAPE)[:, None, None]
VIGNETTE = -((ROWS - 0.5) ** 2 + (COLUMNS - 0.5) ** 2)
STRIPES = np.random.default_rng(0).normal(0, 8, SHAPE[1])


def noisy(scene, sigma, seed, depth=np.uint8):
    noise = np.random.default_rng(seed).normal(0, sigma, SHAPE)
    return (scene + noise).round().clip(0, np.iinfo(depth).max).astype(depth)


def jpeg(picture):
    return cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 60])[1], 0)


def with_clock(picture, count):
    return cv2.putText(picture.copy(), f"12:00:{count:03}", (8, 20), 0, 0.5, 255)


def with_hot_pixels(picture):
    picture[100::37, 50::61] = 255
    return picture


def haze(step, blur_px, tilt=0.0):
    sky = (ROWS - tilt * (COLUMNS - 0.5) < 0.43).astype(float)
    return 170 - 20 * ROWS + cv2.GaussianBlur(step * sky, (0, 0), blur_px)


def states(stream, pictures):
    return [stream.see(picture).health.state for picture in pictures]


def watcher(rate_hz=10, **values):
    return Stream(rate_hz=rate_hz, method="follow", **values)


BLANKS = {
    "black": lambda k: noisy(0, 0, k),
    "black: ": lambda k: with_clock(with_hot_pixels(noisy(12, 3, k)), k),
    "white": lambda k: noisy(254, 2, k),
    "blank": lambda k: noisy(120 + 100 * VIGNETTE, 2, k),
    "covered": lambda k: noisy(29_000 + STRIPES + 300 * VIGNETTE, 8, k, np.uint16),
    "fogged": lambda k: jpeg(noisy(190 - 30 * ROWS, 1.5, k)),
    "lens": lambda k: noisy(cv2.GaussianBlur(sea8(BOAT).astype(float), (0, 0), 16), 2, k),
    "is blank": lambda k: np.pad(noisy(190, 2, k)[40:-40], ((40, 40), (0, 0))),
    "no data": lambda k: (29_000 + sea8(seed=k).astype(np.uint16)) * (ROWS < 0.6),
    "the picture is": lambda k: noisy(128, 70, k),
}


@pytest.mark.parametrize("cause", BLANKS)
def test_a_blank_picture_is_blind_within_5_s_and_until_it_clears(cause):
    stream = watcher()
    assert set(states(stream, (sea8(seed=k) for k in range(5)))) == {State.SEEING}
    healths = [stream.see(BLANKS[cause](k)).health for k in range(60)]
    assert {health.state for health in healths[:20]} == {State.SEEING}
    assert {health.state for health in healths[40:]} == {State.BLIND}
    assert cause in healths[-1].cause
    assert states(stream, (sea8(seed=k) for k in range(3)))[-1] == State.SEEING


def test_own_rail_in_the_fog_counts_for_nothing_once_it_is_masked():
    pictures = [cv2.line(noisy(190, 2, k), (0, 190), (320, 210), 30, 5) for k in range(40)]
    masked = watcher(mask={"polygons": "0,180 320,180 320,256 0,256"})
    assert states(masked, pictures)[-1] == State.BLIND


CLEAR = {
    "haze": lambda k: noisy(haze(4, 2), 2, k),
    "tilted haze": lambda k: jpeg(noisy(haze(6, 2, tilt=0.15), 1, k)),
    "thermal haze": lambda k: noisy(29_000 + haze(16, 2), 8, k, np.uint16),
    "a speck and no horizon": lambda k: sea8([150, 230, 3, 2], seed=k, shape=(360, 320))[104:],
    "a 9 Hz core": lambda k: noisy(haze(6, 2), 2, k * 9 // 30),
    "frozen shutters": lambda k: sea8(seed=k if k % 100 > 60 else k // 100),
    "blank shutters": lambda k: sea8(seed=k) if k % 100 > 60 else noisy(128, 1, k),
}


@pytest.mark.parametrize("name", CLEAR)
def test_no_false_alarm(name):
    assert set(states(watcher(30), map(CLEAR[name], range(200)))) == {State.SEEING}


def through_h264(pictures):
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.height, encoder.width, encoder.pix_fmt, encoder.gop_size = *SHAPE, "yuv420p", 25
    encoder.options = {"tune": "zerolatency"}
    for picture in pictures:
        for packet in encoder.encode(av.VideoFrame.from_ndarray(picture, "gray")):
            yield from (frame.to_ndarray(format="gray") for frame in decoder.decode(packet))


FREEZES = {
    "exactly": lambda frames: frames[:1] * 150,
    "under a clock": lambda frames: [with_clock(frames[0], k) for k in range(150)],
    "going round buffers": lambda frames: frames * 50,
    "before a codec": lambda frames: through_h264(frames[:1] * 150),
}


@pytest.mark.parametrize("how", FREEZES)
def test_a_frozen_picture_gives_no_boat_and_the_boat_gets_its_id_back(how):
    stream = Stream()
    before = stream.lock(BOAT).tracks
    frozen = FREEZES[how]([sea8(BOAT, seed=k) for k in (100, 101, 102)])
    results = [stream.see(picture) for picture in frozen]
    assert all(len(result.tracks) and result.health.watching for result in results[:50])
    for result in results[124:]:
        assert result.health.state == State.FROZEN
        assert not len(result.tracks) + len(result.predictions)
    after = stream.lock(BOAT)
    assert (after.health.state, after.tracks.ids.tolist()) == (State.SEEING, before.ids.tolist())


@pytest.mark.parametrize(
    ("other_shape", "other_offset_s", "cause"),
    [
        ((300, 400), 0, "320x256 and 400x300"),
        (SHAPE, 500, "two clocks"),
        (SHAPE, 0.5, "two clocks"),
    ],
)
@pytest.mark.parametrize("every", [2, 3])
def test_two_cameras_on_one_topic_are_named(other_shape, other_offset_s, cause, every):
    pipeline = Pipeline(band_settings("ir", {"method": "follow"}))

    def health(k, other):
        picture = sea8(seed=k, shape=other_shape if other else SHAPE)
        return pipeline.track(picture, round((10 + k / 25 + other * other_offset_s) * 1e9)).health

    assert cause in [health(k, k % every == 0) for k in range(40)][-1].cause
    assert [health(k, False) for k in range(40, 110)][-1].cause == ""


@pytest.mark.parametrize(("pace", "cause"), [(1e-3, "slowly"), (1e3, "fast"), (0, "")])
def test_stamps_that_keep_no_time_give_way_to_arrival(pace, cause):
    pipeline = Pipeline(band_settings("ir"))
    for k in range(25):
        stamp_ns, arrival_ns = 10**10 + round(k * 10**8 * pace), 10**12 + k * 10**8
        result = pipeline.track(sea8(BOAT, seed=k), stamp_ns, arrival_ns=arrival_ns)
    assert len(result.tracks) == 1
    assert result.health.watching and cause in result.health.cause


def test_no_alarm_on_any_real_clip(footage):
    clips = {path.parent for name in ("video.*", "img") for path in footage.rglob(name)}
    assert len(clips) > 25
    for clip in sorted(clips):
        pipeline = Pipeline(band_settings("ir", {"method": "follow"}))
        for frame, image in itertools.islice(open_source(clip).images(""), 130):
            health = pipeline.track(image, frame.stamp_ns).health
            assert (health.state, health.cause) == (State.SEEING, ""), (clip, frame.number)
