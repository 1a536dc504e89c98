import subprocess
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import in_every_encoding, raw, sea8

from seatrack_ros.core.errors import BadFrame
from seatrack_ros.imaging.decoding import decode_message
from seatrack_ros.imaging.pixels import image_fields
from seatrack_ros.imaging.tone import ToneMapper

LAYOUTS = {
    "mono8": (np.uint8, ()),
    "mono16": (np.uint16, ()),
    "16UC1": (np.uint16, ()),
    "16SC1": (np.int16, ()),
    "32FC1": (np.float32, ()),
    **dict.fromkeys(["rgb8", "bgr8"], (np.uint8, (3,))),
    **dict.fromkeys(["rgba8", "bgra8"], (np.uint8, (4,))),
    "yuv422": (np.uint8, (2,)),
    **{f"bayer_{order}8": (np.uint8, ()) for order in ("rggb", "bggr", "gbrg", "grbg")},
}


def test_decoder_and_encoder_agree_with_the_real_cv_bridge(tmp_path):
    rng = np.random.default_rng(0)
    arrays = {
        e: rng.uniform(0, 255, (12, 16, *more)).astype(kind) for e, (kind, more) in LAYOUTS.items()
    }
    asked = {f"encode {encoding}": array for encoding, array in arrays.items()}
    ours = ["mono8", "mono16", "16SC1", "32FC1", "bgr8"]
    for encoding in ours:
        fields = image_fields(arrays[encoding])
        key = "decode {encoding} {height} {width} {step}".format(**fields)
        asked[key] = arrays[encoding].view(np.uint8)
    np.savez(tmp_path / "in.npz", **asked)
    script = Path(__file__).with_name("cv_bridge_reference.py")
    subprocess.run(["/usr/bin/python3", script, "in.npz", "out.npz"], cwd=tmp_path, check=True)
    theirs = np.load(tmp_path / "out.npz")
    for encoding in LAYOUTS:
        message = raw(arrays[encoding], encoding)
        message.data, message.step = theirs[f"data {encoding}"], int(theirs[f"step {encoding}"])
        difference = decode_message(message).astype(float) - theirs[f"image {encoding}"]
        assert np.abs(difference).max() <= 1, encoding
    for encoding in ours:
        assert np.array_equal(theirs[f"decoded {encoding}"], arrays[encoding])


@given(st.sampled_from(list(LAYOUTS)), st.integers(0, 9), st.booleans())
def test_padding_and_byte_order_change_nothing(encoding, padding, big_endian):
    kind, more = LAYOUTS[encoding]
    array = np.random.default_rng(1).uniform(0, 255, (6, 8, *more)).astype(kind)
    plain = decode_message(raw(array, encoding))
    assert np.array_equal(decode_message(raw(array, encoding, padding, big_endian)), plain)


@given(
    st.sampled_from([*LAYOUTS, "nv21", "yuyv", "rgb16", "64FC3", "8UC2", "", "jpeg"]),
    st.tuples(*[st.integers(0, 9) | st.just(2**32 - 1)] * 2, st.integers(0, 64)),
    st.binary(max_size=600),
)
def test_any_bytes_give_a_grey_picture_or_a_refusal(encoding, sizes, data):
    width, height, step = sizes
    message = SimpleNamespace(
        width=width, height=height, step=step, encoding=encoding, is_bigendian=0, data=data * 9
    )
    try:
        grey = ToneMapper().grey(decode_message(message))
    except BadFrame as refusal:
        assert "\n" not in str(refusal)
    else:
        assert (grey.shape, grey.dtype) == ((height, width), np.uint8)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"encoding": "hsv"}, "hsv"),
        ({"step": 3}, "step"),
        ({"data": b"1"}, "bytes"),
        ({"width": 0}, "0x4"),
        ({"width": 9000}, "8192"),
    ],
)
def test_a_bad_frame_names_its_cause(change, cause):
    message = raw(np.zeros((4, 4), np.uint8), "mono8")
    vars(message).update(change)
    with pytest.raises(BadFrame, match=cause):
        decode_message(message)


def test_every_encoding_keeps_the_scene():
    grey = sea8([140, 130, 44, 16])
    for message in in_every_encoding(grey):
        decoded = ToneMapper().grey(decode_message(message))
        assert np.corrcoef(decoded.ravel(), grey.ravel())[0, 1] > 0.97


def counts(level=29_000, seed=0):
    return np.random.default_rng(seed).normal(level, 5, (256, 320)).astype(np.float32)


def test_tone_mapping_keeps_a_small_target_and_drops_lone_pixels():
    target = np.zeros((256, 320), np.float32)
    target[100:103, 50:56] = 200
    frame = (counts() + cv2.GaussianBlur(target, (0, 0), 0.6)).astype(np.uint16)
    frame[20, 20], frame[200, 200] = 65535, 0
    grey = ToneMapper().grey(frame).astype(int)
    assert grey[101, 53] - np.median(grey) > 60
    assert grey[101, 53] < 255
    assert np.abs(grey[[20, 200], [20, 200]] - np.median(grey)).max() < 12


def test_tone_mapping_is_steady_but_follows_a_shutter_step():
    mapper, frame = ToneMapper(), counts()
    before = mapper.grey(frame, 0.04)[200:].mean()
    frame[:40, :60] += 200  # A warm hull enters.
    assert abs(mapper.grey(frame, 0.04)[200:].mean() - before) < 4
    assert abs(mapper.grey(counts(31_000), 0.04).mean() - before) < 4
