import numpy as np
import pytest
from pictures import BOAT, best_overlap, sea8

from seatrack_ros.detection.scan import Scan
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import band_settings
from seatrack_ros.tracking import interim


@pytest.fixture
def searches(monkeypatch):
    made, look = [], Scan.look
    monkeypatch.setattr(Scan, "look", lambda *given: made.append(1) or look(*given))
    return made


def played(boxes, rate_hz=30, **values):
    pipeline = Pipeline(band_settings("ir", values))
    return [
        pipeline.track(sea8(*shown, seed=k), (k + 1) * 10**9 // rate_hz)
        for k, shown in enumerate(boxes)
    ]


def test_a_bobbing_boat_is_measured_in_every_frame_though_few_are_searched(searches):
    boats = [BOAT + (k, 3 * np.sin(k / 2), 0, 0) for k in range(60)]
    results = played([boat] for boat in boats)
    assert len(searches) < 30
    overlaps = [best_overlap(r.tracks, boat) for r, boat in zip(results, boats, strict=True)]
    assert min(overlaps[10:]) > 0.6
    assert {tuple(result.tracks.ids) for result in results[10:]} == {(1,)}


@pytest.mark.parametrize("last", [20, 21, 22])
def test_a_boat_that_goes_is_missed_in_that_very_frame(last):
    results = played([[BOAT]] * last + [[]])
    assert [len(result.tracks) for result in results[-2:]] == [1, 0]
    assert results[-1].predictions.ids.tolist() == [1]


@pytest.mark.parametrize(("rate_hz", "in_turn"), [(12, True), (30, False)])
def test_every_frame_is_searched_at_a_low_rate_or_when_asked(searches, rate_hz, in_turn):
    played([[BOAT]] * 12, rate_hz, **{"guided.scan_in_turn": in_turn})
    assert len(searches) == 12


def test_a_crowd_takes_turns_and_no_box_falls_behind(searches, monkeypatch):
    monkeypatch.setattr(interim, "_MOST_MATCHED", 2)
    boats = np.array([[x, y, 36, 13] for x in (30, 130, 230) for y in (130, 200)], float)
    frames = [boats + (k / 2, 0, 0, 0) for k in range(45)]
    results = played(frames)
    assert len(searches) < 25
    for result, frame in zip(results[15:], frames[15:], strict=True):
        assert min(best_overlap(result.tracks, boat) for boat in frame) > 0.6
