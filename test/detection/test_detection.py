import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import BOAT, best_overlap, sea8, texture

from seatrack_ros.core.detections import Expected
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.detection.candidates import WaterMap
from seatrack_ros.detection.guided import GuidedDetector
from seatrack_ros.detection.scan import Scan
from seatrack_ros.detection.scout import Level
from seatrack_ros.detection.search import Search
from seatrack_ros.evaluation.precision import average_precision, judge
from seatrack_ros.imaging.pyramid import Pyramid
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import GuidedSettings, band_settings
from seatrack_ros.simulation.presets import sea_scene


def detect(image, band="ir", **values):
    return Pipeline(band_settings(band, values)).detect(image)


@pytest.mark.parametrize("band", ["ir", "vis"])
def test_accuracy_on_fixed_seeds_does_not_drop(band):
    pipeline, frames, errors = Pipeline(band_settings(band)), [], []
    for seed in range(20):
        shot = sea_scene(seed, vis_size=(800, 450)).shoot(band, 30)
        result = pipeline.detect(shot.image, min_score=0)
        frames.append((result.tracks, shot.targets.xywh, shot.ignored.xywh))
        line = result.horizon or Horizon(1e3, 1e3)
        errors.append(np.abs(np.subtract([line.left, line.right], shot.view.horizon())).mean())
    false = [(judge(found[found.scores >= 0.5], *rest) == 0).sum() for found, *rest in frames]
    assert average_precision(frames) > {"ir": 0.9, "vis": 0.82}[band]
    assert np.mean(false) < {"ir": 0.4, "vis": 0.5}[band]
    assert np.median(errors) < 1


@pytest.mark.parametrize("size", [(8, 4), (16, 8), (30, 12)])
def test_a_plain_spot_on_a_featureless_sea_is_a_target(size):
    counts = np.random.default_rng(0).normal(29_000, 8, (256, 320))
    counts[130 : 130 + size[1], 100 : 100 + size[0]] += 200
    assert best_overlap(detect(counts.astype(np.uint16)).tracks, [100, 130, *size]) > 0.3


def test_a_target_needs_no_horizon():
    result = detect(sea8(BOAT + (0, 60, 0, 0))[110:])
    assert result.horizon is None
    assert best_overlap(result.tracks, BOAT - (0, 50, 0, 0)) > 0.5


def test_a_tilted_horizon():
    turned = cv2.warpAffine(
        sea8(),
        cv2.getRotationMatrix2D((159.5, 99.5), 10, 1),
        (320, 256),
        borderMode=cv2.BORDER_REPLICATE,
    )
    horizon, rise = detect(turned).horizon, 160 * np.tan(np.radians(10))
    assert (horizon.left, horizon.right) == pytest.approx((100 + rise, 100 - rise), abs=1.5)


def test_a_wrong_horizon_costs_nothing_on_water():
    cells = np.full((8, 32, 40), 9, np.float32)
    wrong = Horizon(250, 250)
    assert WaterMap(wrong, Level(cells)).aground(BOAT[None], (256, 320)) < 1e-3
    assert WaterMap(wrong, Level(cells)).first_row() == 0
    assert WaterMap(wrong, Level(-cells)).aground(BOAT[None], (256, 320)) > 0.99


@pytest.mark.parametrize(("columns", "longest_s"), [(160, 0.35), (1000, 0.75)])
@settings(max_examples=15)
@given(st.lists(st.sampled_from([0.0, 0.01, 0.033, 0.07, 0.125, 0.3]), min_size=1, max_size=5))
def test_at_any_pace_no_water_waits_long_to_be_searched(columns, longest_s, steps_s):
    scout, picture = GuidedDetector(GuidedSettings()).scout, sea8(shape=(1080, columns))
    scan, waited_s = Scan(), np.zeros(1080)

    class Noted(Search):
        def rows(self, strips):
            for top, end in strips:
                waited_s[top:end] = 0
            return super().rows(strips)

    for step_s in (steps_s * 30)[:30]:
        waited_s += step_s
        scan.look(Noted(scout, Pyramid(picture), None), step_s, None, Expected())
        assert waited_s[80:].max() < longest_s


@settings(max_examples=40)
@given(
    st.tuples(st.integers(1, 300), st.integers(1, 700), st.sampled_from([1, 3])),
    st.lists(st.tuples(*[st.floats(-900, 900)] * 2, *[st.floats(0.5, 2000)] * 2), max_size=5),
)
def test_the_scan_takes_any_frame_and_targets_in_or_out_of_it(shape, boxes):
    grey, targets = texture(0, shape[:2]), np.array([*boxes, (0, 400, 500, 10)])
    colour = cv2.merge([grey] * 3) if shape[2] == 3 else None
    scout, scan = GuidedDetector(GuidedSettings()).scout, Scan()
    for _ in range(3):
        search = Search(scout, Pyramid(grey), colour)
        scan.look(search, 0.04, None, Expected(targets, np.ones(len(targets), bool)))
        found = search.candidates(scan.water).xywh
        assert (found >= 0).all() and (
            found[:, :2] + found[:, 2:] < np.add(shape[1::-1], 0.01)
        ).all()
