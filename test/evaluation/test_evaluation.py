import numpy as np
import pytest

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.tracks import Sighting
from seatrack_ros.evaluation.following import Restarts
from seatrack_ros.evaluation.paper_metrics import frame_metrics
from seatrack_ros.evaluation.precision import average_precision
from seatrack_ros.evaluation.scoring import score
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.stamps import frame_numbers

A, FAR, NONE = [0, 0, 10, 10], [100, 100, 10, 10], np.zeros((0, 4))


def figures(found, truth, frames, ignored=None):
    stamps = {n: n * 10**8 for n in range(1, frames + 1)}
    return score("", found, Labels(truth, ignored or {}), stamps).figures


def test_m1_to_m4():
    metrics = frame_metrics(np.array([[3.0, 4, 10, 10]]), np.array([A, FAR], float))
    assert metrics.m == pytest.approx((5, 7, 0.58, 0.42))
    assert not metrics.detected
    assert frame_metrics(np.array([[5.0, 0, 10, 10]]), np.array([A], float)).detected


def test_a_box_that_touches_no_truth_meets_the_nearest():
    assert frame_metrics(np.array([[70.0, 60, 10, 10]]), np.array([A, FAR], float)).m == (
        50,
        70,
        1,
        0,
    )


def test_metrics_average_frames_with_output_but_the_rate_counts_all_with_a_target():
    result = figures({1: Boxes.of(A, 1)}, dict.fromkeys([1, 2, 3, 4], Boxes.of(A, 1)), frames=9)
    assert (result["M4"], result["covered"], result["detection_rate"]) == (1, 0.25, 0.25)


def test_perfect_empty_and_unlabelled_cases_are_defined():
    truth = dict.fromkeys([1, 2], Boxes.of([A, FAR], [1, 2]))
    perfect = figures(truth, truth, 2)
    assert [perfect[k] for k in ("M1", "M3", "M4", "AP", "HOTA", "MOTA", "IDF1")] == [
        0,
        0,
        1,
        1,
        1,
        1,
        1,
    ]
    silent = figures({}, truth, 2)
    assert [silent[k] for k in ("M4", "detection_rate", "HOTA", "targets_never_found")] == [
        None,
        0,
        0,
        2,
    ]
    empty_sea = figures(truth, {}, 600)
    assert (empty_sea["AP"], empty_sea["false_tracks_a_minute"]) == (None, 2)


def test_an_id_switch_half_way():
    truth = dict.fromkeys(range(1, 11), Boxes.of(A, 1))
    result = figures({n: Boxes.of(A, 5 if n <= 5 else 6) for n in truth}, truth, 10)
    assert (result["id_switches"], result["MOTA"], result["IDF1"]) == (1, 0.9, 0.5)
    assert result["HOTA"] == pytest.approx(0.5**0.5, abs=1e-5)


def test_time_to_first_detection_and_ignore_regions():
    truth = dict.fromkeys(range(3, 11), Boxes.of(A, 1))
    found = dict.fromkeys(range(8, 11), Boxes.of([A, FAR], [1, 2]))
    result = figures(found, truth, 10, dict.fromkeys(found, Boxes.of([95, 95, 12, 30])))
    assert (result["first_detection_s"], result["false_boxes_a_frame"]) == (0.5, 0)


def test_average_precision_of_hit_miss_hit():
    found = Boxes.of([A, [50, 50, 5, 5], FAR], scores=[0.9, 0.8, 0.7])
    truth = np.array([A, FAR, [200, 0, 9, 9]], float)
    assert average_precision([(found, truth, NONE)]) == pytest.approx((1 + 2 / 3) / 3)


class StandsStill:
    def start(self, grey, box):
        self.box = box

    def update(self, grey, expected=None):
        return Sighting(self.box, 1)


def test_vot_restarts_five_frames_after_a_failure_and_skips_ten():
    trial = Restarts(StandsStill)
    for number in range(1, 41):
        trial.step(number, None, np.array(A if number < 15 else FAR, float))
    assert trial.failures == [15]
    assert list(trial.overlaps) == [*range(11, 15), *range(30, 41)]
    scores = trial.accuracy_robustness({"late": set(range(21, 41))})
    assert scores["all"] == pytest.approx((1, np.exp(-2.5)))
    assert scores["late"] == (1, 1)


def test_repeated_stamps_pair_in_order_or_are_refused():
    assert frame_numbers([5, 6, 7], [7, 5, 9], "boxes") == [3, 1, None]
    assert frame_numbers([0, 0, 0], [0, 0, 0], "boxes") == [1, 2, 3]
    with pytest.raises(InputError, match="share the stamp"):
        frame_numbers([0, 0, 0], [0, 0], "boxes")
