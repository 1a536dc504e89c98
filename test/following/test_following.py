import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import best_overlap, texture

from seatrack_ros.core.errors import InputError
from seatrack_ros.following.features import convolution
from seatrack_ros.following.filters import KernelFilter, WeightedFilter
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import band_settings

BOX = np.array([130.0, 110, 60, 30])


def picture(dx=0.0, dy=0.0, zoom=(1, 1), shown=True):
    """A textured subject over a faint, still background."""
    subject = np.zeros((256, 320), np.uint8)
    subject[110:140, 130:190] = (texture(1, (30, 60), 5) * 0.6 + 60) * shown
    centre = np.array([159.5, 124.5])
    matrix = np.column_stack([np.diag(zoom), centre * (1 - np.array(zoom)) + (dx, dy)])
    return cv2.warpAffine(subject, matrix, (320, 256)) + texture(2, (256, 320), 6) // 12


def follower(kind="filter", **values):
    pipeline = Pipeline(
        band_settings("ir", {"method": "follow", "follower": {"kind": kind, **values}})
    )
    pipeline.designate(BOX)
    assert pipeline.track(picture(), 0).tracks.xywh.tolist() == [BOX.tolist()]
    return pipeline


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    """A folder with a first layer laid out as in timm's ResNets."""
    store = pytest.importorskip("safetensors.numpy")
    folder, ones = tmp_path_factory.mktemp("weights"), np.ones(16, np.float32)
    tensors = {
        "conv1.weight": np.random.default_rng(0).normal(0, 0.1, (16, 3, 7, 7)).astype(np.float32)
    }
    tensors |= {
        "bn1.weight": ones,
        "bn1.bias": 0 * ones,
        "bn1.running_mean": 0 * ones,
        "bn1.running_var": 2 * ones,
    }
    store.save_file(tensors, folder / "model.safetensors")
    return str(folder)


@pytest.mark.parametrize("kind", ["filter", "cnn", "cnn_kernel", "sift", "klt"])
def test_each_follower_holds_a_moving_subject(kind, weights):
    pipeline = follower(kind, weights=weights)
    for k in range(1, 31):
        result = pipeline.track(picture(2 * k, -k), 0)
    assert best_overlap(result.tracks, BOX + (60, -30, 0, 0)) > (0.5 if kind == "sift" else 0.85)


def test_missing_weights_say_what_to_copy_where(monkeypatch, tmp_path):
    hub = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(hub, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="copy it into a folder"):
        follower("cnn", weights="nobody/nothing")
    with pytest.raises(InputError, match="model.safetensors"):
        follower("cnn", weights=str(tmp_path))


def test_the_first_layer_is_a_strided_convolution():
    kernel = np.zeros((1, 7, 7), np.float32)
    kernel[0, 2, 3] = 1
    patch = texture(0, (16, 16), 2).astype(np.float32)
    wanted = np.maximum(patch[::2, 1::2] - patch.mean(), 0)
    maps = convolution(kernel, np.zeros(1, np.float32))(patch)
    assert np.corrcoef(maps.ravel(), wanted.ravel())[0, 1] == pytest.approx(1)


@pytest.mark.parametrize("kind", [WeightedFilter, KernelFilter])
def test_a_filter_peaks_at_the_shift_and_forgets_at_its_rate(kind):
    old, new = np.random.default_rng(0).normal(0, 1, (2, 4, 32, 32)).astype(np.float32)
    filter_ = kind(32, np.array([12, 12]), np.ones(2), 1.0)
    filter_.learn(old, 0.0075)
    response = filter_.respond(np.roll(old, (3, -5), axis=(1, 2)))
    assert np.unravel_index(response.argmax(), response.shape) == (3, 27)
    for count in range(1, 201):
        filter_.learn(new, 0.0075)
        if count in (60, 200):  # The first sample's weight, 0.9925^n, is a half at n = 92.
            assert (filter_.respond(old)[0, 0] > filter_.respond(new)[0, 0]) == (count == 60)


def test_the_spatial_weight_makes_the_filter_heed_the_target_and_not_its_surroundings():
    sample = np.random.default_rng(0).normal(0, 1, (4, 32, 32)).astype(np.float32)
    inner, shares = np.pad(np.ones((14, 14)), 9), []
    for penalty in (0.0, 1.0):
        filter_ = WeightedFilter(32, np.array([10, 10]), np.ones(2), penalty)
        filter_.learn(sample, 0.1)
        shares.append(filter_.respond(sample * inner)[0, 0] / filter_.respond(sample)[0, 0])
    assert shares[0] == pytest.approx(inner.mean(), abs=0.04)
    assert shares[1] > 2 * inner.mean()


def test_sub_pixel_motion():
    pipeline = follower()
    for k in range(1, 8):
        box = pipeline.track(picture(0.35 * k), 0).tracks.xywh[0]
    assert box[0] + box[2] / 2 == pytest.approx(162.45, abs=0.4)


@pytest.mark.parametrize("rates", [(1.005, 1.005), (0.995, 0.995), (1.004, 0.998)])
def test_scale_and_aspect(rates):
    pipeline = follower()
    for k in range(1, 81):
        box = pipeline.track(picture(zoom=np.power(rates, k)), 0).tracks.xywh[0]
    assert box[2:] == pytest.approx(BOX[2:] * np.power(rates, 80), rel=0.15)


def test_an_occluded_subject_coasts_and_is_found_again_farther_off():
    pipeline = follower()
    for k in range(5):
        pipeline.track(picture(k), 0)
    for _ in range(40):
        hidden = pipeline.track(picture(shown=False), 0)
        assert (len(hidden.tracks), hidden.predictions.ids.tolist()) == (0, [1])
    found = [pipeline.track(picture(-100, 60), 0) for _ in range(14)][-1].tracks
    assert (best_overlap(found, BOX + (-100, 60, 0, 0)) > 0.8, found.ids.tolist()) == (True, [1])


def test_a_subject_that_stays_lost_is_released():
    pipeline = follower(give_up_s=0.2)
    result = [pipeline.track(np.zeros((256, 320), np.uint8), 0) for _ in range(8)][-1]
    assert (len(result.tracks), len(result.predictions), result.designated) == (0, 0, None)


@settings(max_examples=40)
@given(
    st.sampled_from(["filter", "sift", "klt"]),
    st.tuples(*[st.floats(-20, 340) | st.just(np.nan)] * 4),
)
def test_any_box_is_followed_or_refused(kind, box):
    pipeline = Pipeline(band_settings("ir", {"method": "follow", "follower.kind": kind}))
    pipeline.track(picture(), 0)
    try:
        pipeline.designate(np.array(box))
    except InputError as refusal:
        assert "cannot follow" in str(refusal)
    for image in (picture(3), np.zeros((256, 320), np.uint8), picture(9)):
        assert np.isfinite(pipeline.track(image, 0).tracks.xywh).all()
