"""Each step of the 2011 method, against answers worked out by hand."""

import numpy as np
import pytest
from pictures import texture

from seatrack_ros.bof.paper_rules import consistent, enclosing_roi, in_largest_region, verified
from seatrack_ros.bof.sift import (
    Keypoints,
    extract,
    ratio_matches,
    sift_detector,
    squared_distances,
)
from seatrack_ros.bof.vocabulary import Vocabulary
from seatrack_ros.evaluation.paper_metrics import PaperTotals, frame_metrics
from seatrack_ros.following.klt import KltFollower
from seatrack_ros.imaging.horizon import paper_horizon
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import band_settings
from seatrack_ros.simulation.presets import paper_scene
from seatrack_ros.training.examples import Example
from seatrack_ros.training.paper_words import cluster_classes, split_descriptors


def descriptors(*values):
    """Descriptors that differ only in their first element."""
    return np.outer(values, np.eye(128)[0]).astype(np.float32)


def blob(amplitude):
    y, x = np.indices((96, 96)) + 0.5
    return (
        (100 + amplitude * np.exp(-((x - 40) ** 2 + (y - 56) ** 2) / 32)).round().astype(np.uint8)
    )


def test_sift_finds_a_blob_where_it_is_and_at_its_scale():
    found = extract(sift_detector(band_settings("vis").sift), blob(100))
    assert found.points[0] == pytest.approx([40, 56], abs=0.1)
    assert found.sizes[0] / 2 == pytest.approx(4, rel=0.15)


def test_each_band_has_its_published_contrast_threshold():
    # The difference of Gaussians peaks at (k - 1) / (k + 1) = 0.086 of a blob's amplitude, with
    # k = 2^(1/4). For 22 grey levels that is 0.0074: between the two bands' thresholds.
    ir, vis = (extract(sift_detector(band_settings(band).sift), blob(22)) for band in ("ir", "vis"))
    assert len(ir) > 0
    assert len(vis) == 0


def test_the_horizon_needs_four_fifths_of_a_row():
    picture = np.full((10, 10), 50, np.uint8)
    picture[:4, :8] = 90
    assert paper_horizon(picture).left == 4
    picture[:4, 7] = 50
    assert paper_horizon(picture) is None


@pytest.mark.parametrize(("band", "background"), [("ir", [3]), ("vis", [2, 3])])
def test_training_splits_by_box_and_drops_a_thermal_sky(band, background):
    picture = np.full((40, 40), 50, np.uint8)
    picture[:20] = 90
    points = np.array([[10, 18], [30, 5], [30, 30], [5, 35]], float)
    keypoints = Keypoints(points, np.ones(4), descriptors(1, 2, 3, 4), np.ones(4, bool))
    example = Example(picture, np.array([[5, 15, 10, 10]]), ignored=np.array([[0, 32, 8, 8]]))
    target, rest = split_descriptors(keypoints, example, band)
    assert target[:, 0].tolist() == [1]
    assert rest[:, 0].tolist() == background


def test_each_class_gets_its_own_number_of_words():
    classes = [descriptors(9, 11, 99, 101)], [descriptors(0, 0, 50, 50, 200, 200)]
    target, background = cluster_classes(classes, (2, 3), seed=0)
    assert sorted(target[:, 0]) == pytest.approx([10, 100], abs=1)
    assert sorted(background[:, 0]) == [0, 50, 200]


def test_equation_5_is_the_sum_of_squares():
    assert squared_distances(np.array([[1.0, 2]]), np.array([[4.0, 6], [1, 2]])).tolist() == [
        [25, 0]
    ]


def test_equation_6_scales_each_class_by_its_own_farthest_word():
    words = Vocabulary("paper", descriptors(10, 100), descriptors(5, 20), np.zeros(0))
    # At 0 a background word is nearest, but 100/10000 beats 25/400. At 19, 81/6561 loses to 1/196.
    assert words.is_target(descriptors(0, 19)).tolist() == [True, False]


def test_a_match_must_be_clearly_nearer_than_the_runner_up():
    first, second = ratio_matches(descriptors(0, 55), descriptors(50, 3, 61), 0.8)
    assert (first.tolist(), second.tolist()) == ([0], [1])  # 3/50 passes; 5/6 does not.
    assert len(ratio_matches(descriptors(0), descriptors(0), 0.8)[0]) == 0


def test_pruning_by_slope_and_by_length():
    shifts = np.array([[2, 0], [2, 0], [2, 0], [2, 10], [22, 0]], float)  # x: 6 ± 8, y: 2 ± 4
    assert consistent(shifts, np.zeros((5, 2)), 1).tolist() == [True, True, True, False, False]
    assert consistent(shifts[:3], np.zeros((3, 2)), 0).all()


def test_detection_takes_the_largest_dilated_region():
    points = np.array([[10, 10], [14, 10], [18, 10], [60, 60], [60.2, 60], [60.4, 60], [60, 60.3]])
    assert in_largest_region(points, (80, 80), 5).tolist() == [True] * 3 + [False] * 4


def test_the_roi_encloses_the_keypoints():
    assert enclosing_roi(np.array([[10.0, 20], [30, 25]]), np.array([4, 8])).tolist() == [
        9,
        19,
        23,
        8,
    ]


def test_equations_9_and_10_average_a_roi_that_jumps():
    previous = np.array([0.0, 0, 100, 50])
    assert verified(previous, np.array([10.0, 0, 80, 50]), 0.2).tolist() == [10, 0, 80, 50]
    assert verified(previous, np.array([10.0, 0, 100, 70]), 0.2).tolist() == [5, 0, 100, 60]


def test_klt_recovers_a_known_shift():
    picture, follower = texture(0, (200, 260), grain=12), KltFollower()
    follower.start(picture, np.array([100.0, 80, 40, 30]))
    moved = follower.update(np.roll(picture, (-4, 7), axis=(0, 1)))
    assert moved.box == pytest.approx([107, 76, 40, 30], abs=0.3)


def test_it_keeps_to_its_roi_and_finds_the_ship_again_after_a_loss():
    on_target = []  # One ROI may take in a stray keypoint, so M4 is a mean, as in the paper.
    for seed in range(6):
        scene, pipeline = paper_scene(seed), Pipeline(band_settings("ir", {"method": "paper"}))
        results = [pipeline.track(scene.shoot("ir", k).image, 0) for k in range(4)]
        assert [len(result.tracks) for result in results] == [0, 1, 1, 1]
        assert len(results[3].keypoints) < len(results[0].keypoints) / 2
        for _ in range(8):
            assert not len(pipeline.track(np.zeros((256, 256), np.uint8), 0).tracks)
        for k in range(3):
            shot = scene.shoot("ir", k)
            found = pipeline.track(np.roll(shot.image, 70, axis=1), 0).tracks
        metrics = frame_metrics(found.xywh, shot.targets.xywh + (70, 0, 0, 0))
        assert seed != 1 or metrics.detected
        assert found.ids[0] != results[3].tracks.ids[0]
        on_target.append(metrics.m[3])
    assert np.mean(on_target) > 0.8


def test_the_shipped_words_reach_the_papers_figures_on_its_synthetic_set_up():
    totals = PaperTotals()
    for seed in range(8):
        scene, pipeline = paper_scene(seed), Pipeline(band_settings("ir", {"method": "paper"}))
        for index in range(20):
            shot = scene.shoot("ir", index)
            totals.add(frame_metrics(pipeline.track(shot.image, 0).tracks.xywh, shot.targets.xywh))
    assert totals.figures()["M4"] >= 0.89
    assert totals.figures()["detection_rate"] >= 0.55
