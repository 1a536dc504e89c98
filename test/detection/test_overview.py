import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import BOAT, best_overlap, sea8, texture

from seatrack_ros.core.boxes import KINDS, Boxes, iou
from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.detection.carrying import CarriedBoxes
from seatrack_ros.detection.guided import OVERVIEW_FILE, load_overview
from seatrack_ros.detection.merging import merged
from seatrack_ros.detection.overview import Overview
from seatrack_ros.detection.overview_scan import OverviewScan
from seatrack_ros.detection.stored_networks import integer_copy
from seatrack_ros.detection.survey import Looks, Surfaces, Survey, survey
from seatrack_ros.evaluation.precision import average_precision
from seatrack_ros.imaging.step import upright_step
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth
from seatrack_ros.settings import SHIPPED_MODELS, GuidedSettings, band_settings
from seatrack_ros.simulation.presets import paper_scene
from tools.footage import MODEL_LABELS
from tools.overview.sets import SCORED, part_of, stills_with_kinds

SHAPE = 256, 320


@pytest.fixture(scope="module")
def overview():
    return load_overview(GuidedSettings())


def step_of(grey, elapsed_s=0.04):
    return upright_step(grey, grey, band_settings("ir"), 0, elapsed_s)


def large_ship(seed):
    scene = paper_scene(seed)
    scene.vessels = [replace(scene.vessels[0], length_m=200, start=(3000, 0), heading=1.5)]
    shot = scene.shoot("ir", 0)
    return Pipeline(band_settings("ir")).detect(shot.image), shot.targets.xywh[0]


def test_all_shipped_models_together_stay_under_15_mb():
    assert sum(file.stat().st_size for file in SHIPPED_MODELS.iterdir()) < 15e6


def test_a_large_ship_is_one_tight_box_with_a_kind():
    results = [large_ship(seed) for seed in range(8)]
    assert [len(result.tracks) for result, _ in results] == [1] * 8
    # Its top is left free: these labels leave out a thin mast, which photographs' take in.
    found, true = np.array([(result.tracks.xywh[0], box) for result, box in results]).swapaxes(0, 1)
    assert np.mean(np.abs(found[:, 2] / true[:, 2] - 1)) < 0.06
    assert np.mean(np.abs((found - true)[:, 1::2].sum(axis=1))) < 3
    assert {result.tracks.kinds[0] for result, _ in results} <= set(KINDS)


def test_the_8_bit_copy_agrees_with_the_full_one_on_this_processor(overview):
    full = Overview(SHIPPED_MODELS / OVERVIEW_FILE)
    assert full.weights == overview.weights
    for seed in range(4):
        step = step_of(large_ship(seed)[0].grey)
        exact, quick = survey(full, step, None), survey(overview, step, None)
        assert iou(exact.vessels.xywh[:1], quick.vessels.xywh[:1]) > 0.9
        assert quick.vessels.scores[0] == pytest.approx(exact.vessels.scores[0], abs=0.1)
        assert np.abs(exact.surfaces.water - quick.surfaces.water).mean() < 0.05


def test_a_speck_has_no_kind():
    assert Pipeline(band_settings("ir")).detect(sea8([150, 130, 8, 4])).tracks.kinds.tolist() == [
        ""
    ]


def test_a_speck_keeps_its_score_on_water_and_loses_it_on_land_or_on_a_ship(overview):
    land = np.zeros((32, 40))
    land[:12] = 1
    ship = Boxes.of([200, 150, 110, 60], scores=0.85, kinds="ship")
    specks = Boxes.of([[50, 180, 4, 3], [50, 40, 4, 3], [250, 170, 4, 3]], [1, 2, 3], 0.65)
    seen = Survey(ship, Looks(SHAPE, None), Surfaces(land, 1 - land))
    found = merged(Detections(specks), seen, overview.weights, SHAPE).boxes
    counted = found[found.scores > 0.5]
    assert (counted.kinds.tolist(), counted.ids.tolist()) == (["ship", ""], [-1, 1])
    assert counted.scores[1] == pytest.approx(0.65)


def test_carried_boxes_follow_to_a_part_of_a_pixel_and_end_with_their_target():
    ship = np.array([30.0, 110, 150, 50])
    carried = CarriedBoxes(Boxes.of(ship), step_of(sea8(ship)))
    for frame in range(1, 15):
        assert not len(
            carried.advance(step_of(sea8(now := ship + (2.5 * frame, 0, 0, 0), seed=frame)))
        )
        assert carried.boxes.xywh[0] == pytest.approx(now, abs=0.9)
    assert len(carried.advance(step_of(sea8()))) == 1
    assert not len(carried.boxes)


def test_in_a_stream_it_looks_at_its_own_rate_and_answers_for_every_frame(overview, monkeypatch):
    looks, glance, scan = [], overview.glance, OverviewScan()
    monkeypatch.setattr(overview, "glance", lambda *given: looks.append(1) or glance(*given))
    for frame in range(50):
        boat = BOAT * (0.3, 1, 2, 2) + (2 * frame, 0, 0, 0)
        seen = scan.look(overview, step_of(sea8(boat, seed=frame)), 0.2, Expected(), None)
        assert best_overlap(seen.vessels, boat) > 0.6
    assert len(looks) == 10


def test_an_empty_sea_gets_fewer_looks_and_no_frame_gets_two(overview, monkeypatch):
    looks, glance, scan = [], overview.glance, OverviewScan()
    monkeypatch.setattr(overview, "glance", lambda *given: looks.append(frame) or glance(*given))
    for frame in range(103):
        step = step_of(sea8(shape=(512, 640), seed=frame))
        scan.look(overview, step, 0.2, Expected(), Horizon(100, 100, 1.0))
    later = looks[3:]
    assert len(set(later)) == len(later)
    assert len(later) == pytest.approx(10 + 10 + 2, abs=2)  # coarse, waterline and fine, in 4 s


@settings(max_examples=25)
@given(
    st.integers(1, 900),
    st.integers(1, 900),
    st.floats(-300, 300),
    st.none() | st.builds(Horizon, st.floats(-2000, 2000), st.floats(-2000, 2000), st.just(1.0)),
)
def test_any_frame_any_pan_and_any_horizon(overview, rows, columns, pan_px, horizon):
    scan, motion = OverviewScan(), np.array([[1, 0, pan_px], [0, 1, 0], [0, 0, 1]])
    for frame in range(4):
        grey = cv2.resize(sea8(BOAT, BOAT * (0, 1, 3, 3)), (columns, rows))
        grey = texture(0, grey.shape) if frame == 3 else grey
        seen = scan.look(
            overview, replace(step_of(grey, 0.1), motion=motion), 0.2, Expected(), horizon
        )
        found = merged(Detections(), seen, overview.weights, grey.shape).boxes
        assert np.isfinite(found.scores).all() and (found.xywh >= 0).all()
        assert (found.xywh[:, :2] + found.xywh[:, 2:] < (columns + 0.01, rows + 0.01)).all()


def test_another_file_or_a_later_format_is_refused(tmp_path):
    folder = shutil.copytree(SHIPPED_MODELS, tmp_path / "model")
    file, guided = integer_copy(folder / OVERVIEW_FILE), GuidedSettings(model=str(folder))
    file.write_bytes(file.read_bytes().replace(b'{"version": 1,', b'{"version": 2,'))
    with pytest.raises(InputError, match="format version 2; this release reads 1"):
        load_overview(guided)
    shutil.copy(folder / "scout.onnx", file)
    with pytest.raises(InputError, match="not a seatrack overview"):
        load_overview(guided)


def test_real_the_near_boat_before_a_busy_shore_is_tracked(footage):
    recording = open_source(footage / "vis/davis_boat")
    truth, pipeline, overlaps = load_truth(recording), Pipeline(band_settings("vis")), []
    for frame, image in recording.images("tracking"):
        tracks = pipeline.track(image, frame.stamp_ns).tracks
        overlaps.append(best_overlap(tracks, truth.at(frame.number).xywh[0]))
    assert np.mean(np.array(overlaps) > 0.5) > 0.9


@pytest.mark.parametrize(("name", "least"), [("harbour_ferries", 0.7), ("fishing_boats", 0.6)])
def test_real_boats_before_a_shore_are_found_by_a_camera_that_no_model_saw(footage, name, least):
    recording = open_source(footage / "vis" / name)
    truth = load_truth(recording, str(MODEL_LABELS / "tracking" / f"{name}.txt"))
    pipeline, frames = Pipeline(band_settings("vis")), []
    for frame, image in recording.images(name, truth.targets.__contains__):
        labels = truth.at(frame.number).xywh, truth.ignored_at(frame.number).xywh
        frames.append((pipeline.detect(image, 0).tracks, *labels))
    assert average_precision(frames) > least


def test_real_accuracy_on_kept_back_photographs_does_not_drop(footage):
    if not (folder := footage / SCORED[0]).is_dir():
        pytest.skip(f"no {SCORED[0]} in the footage")
    pipeline, frames = Pipeline(band_settings("vis")), []
    for index, (file, targets, _) in enumerate(stills_with_kinds(folder)):
        if part_of(SCORED[0], index) == "test" and index < 400:
            frames.append((pipeline.detect(cv2.imread(str(file)), 0).tracks, targets, targets[:0]))
    assert average_precision(frames, 0.5) > 0.65


@pytest.mark.parametrize("row", [101, 106, 110, 118])
def test_a_speck_just_under_the_horizon_is_not_taken_to_be_ashore(row):
    picture = sea8([150, row, 4, 3], shape=(256, 640))
    alone, both = (
        Pipeline(band_settings("ir", {"guided.overview_hz": rate})).detect(picture, 0).tracks
        for rate in (0, 4)
    )
    assert both.scores[0] > alone.scores[0] - 0.02
