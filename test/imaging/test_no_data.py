import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import BOAT, sea
from recorded import frames_with_boat

from seatrack_ros.imaging.no_data import scene_samples
from seatrack_ros.imaging.tone import ToneMapper

SCENE = 29_000 + 1.5 * sea(BOAT)
MIDDLE = np.s_[80:176, 100:220]  # sky, sea and the boat
FILLS = [
    (np.uint16, 0),
    (np.uint16, 1),
    (np.uint16, 65535),
    (np.uint16, 40_000),
    (np.int16, -32768),
    (np.float32, 0),
    (np.float32, -9999),
    (np.float32, np.nan),
    (np.float32, np.inf),
]


def tone_error(spoilt):
    clean = ToneMapper().grey(SCENE.astype(spoilt.dtype))
    return np.abs(ToneMapper().grey(spoilt).astype(int) - clean)[MIDDLE].max()


@given(st.sampled_from(FILLS), st.tuples(*[st.integers(0, 75)] * 4))
def test_a_rim_of_any_width_and_value_leaves_the_tone(fill, widths):
    (kind, value), (top, bottom, left, right) = fill, widths
    spoilt = np.full(SCENE.shape, value, kind)
    inside = np.s_[top : 256 - bottom, left : 320 - right]
    spoilt[inside] = SCENE[inside]
    assert tone_error(spoilt) <= 12


@given(st.floats(-20, 20), st.floats(0.7, 1))
def test_the_blended_edge_of_a_warped_picture_leaves_the_tone(angle_deg, scale):
    warp = cv2.getRotationMatrix2D((160, 128), angle_deg, scale)
    coverage = cv2.warpAffine(np.ones_like(SCENE), warp, (320, 256))
    assert tone_error((SCENE * coverage).astype(np.uint16)) <= 12


@pytest.mark.parametrize(("ink", "paper"), [(65535, 0), (60_000, 50_000), (16383, None)])
def test_burnt_in_text_leaves_the_tone(ink, paper):
    spoilt = SCENE.astype(np.uint16)
    if paper is not None:
        spoilt[:36] = paper
    letters = np.zeros(SCENE.shape, np.uint8)
    for row in (28, 60, 215, 245):
        cv2.putText(letters, "2026-05-01 12:00", (4, row), cv2.FONT_HERSHEY_SIMPLEX, 1, 255, 3)
    spoilt[letters > 127] = ink
    assert tone_error(spoilt) <= 12


def test_scattered_dead_pixels_leave_the_tone():
    spoilt = SCENE.astype(np.uint16)
    dead = np.random.default_rng(0).random(SCENE.shape) < 0.05
    dead[70:186, 90:230] = False
    spoilt[dead] = 0
    assert tone_error(spoilt) <= 12


@given(st.sampled_from([0, 0.5, 1, 5, 30]), st.integers(1, 200), st.integers(-5000, 5000))
def test_a_plain_sky_of_any_size_and_warmth_is_scene(noise, rows, step):
    counts = np.random.default_rng(0).normal(20_000, noise, (256, 320))
    counts[:rows] += step
    assert scene_samples(counts.round().astype(np.uint16), 4, None) is None


def test_a_command_finds_the_boat_inside_a_rim(seatrack, tmp_path):
    for number, (width, value) in enumerate([(4, 0), (20, 0), (20, 65535)]):
        inside = SCENE.astype(np.uint16)[width:-width, width:-width]
        cv2.imwrite(str(tmp_path / f"{number}.png"), np.pad(inside, width, constant_values=value))
    options = "--band", "ir", "--horizon", tmp_path / "horizon.txt"
    assert frames_with_boat(seatrack, tmp_path, tmp_path / "out.txt", *options) == [1, 2, 3]
    horizons = np.loadtxt(tmp_path / "horizon.txt", delimiter=",")
    assert np.allclose(horizons, [[number, 100, 100] for number in (1, 2, 3)], atol=2)


@pytest.mark.parametrize(
    ("region", "value", "shade"), [(np.s_[:140], 0, 0), (np.s_[60:, :90], 65535, 255)]
)
def test_a_clipped_sky_and_a_saturated_hull_at_the_edge_are_not_painted_out(region, value, shade):
    spoilt = SCENE.astype(np.uint16)
    spoilt[region] = value
    assert np.all(ToneMapper().grey(spoilt)[region] == shade)
