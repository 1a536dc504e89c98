import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import BOAT, best_overlap, sea8, texture
from streams import Stream, id_on

from seatrack_ros.core.boxes import Boxes, centres, enclosing
from seatrack_ros.detection.outside import OutsideDetector
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import band_settings
from seatrack_ros.tracking.belief import MAX_TRACKS
from seatrack_ros.tracking.kalman import BoxFilter


def test_the_kalman_filter_learns_a_velocity_from_uneven_steps():
    kalman, time_s = BoxFilter(np.array([0.0, 0, 20, 10])), 0
    for step_s in [0.04, 0.12, 0.02] * 15:
        time_s += step_s
        kalman.predict(step_s, np.eye(3).tolist(), 5)
        kalman.correct(np.array([30 * time_s, -5 * time_s, 20, 10]))
    assert [kalman.x.velocity, kalman.y.velocity] == pytest.approx([30, -5], abs=0.6)


def test_a_dim_steady_target_is_confirmed_and_a_bright_second_is_not():
    stream, whitecap = Stream(outside=True), [40, 200, 20, 8]
    results = [
        stream.given([BOAT, whitecap][: 2 if k < 25 else 1], [0.4, 0.75][: 2 if k < 25 else 1])
        for k in range(50)
    ]
    assert best_overlap(results[-1].tracks, BOAT) > 0.9
    assert not any(best_overlap(result.tracks, whitecap) for result in results)


@pytest.mark.parametrize("row", [92, 255, 420, 690])
@pytest.mark.parametrize("first", range(6, 11))
def test_a_clear_new_target_anywhere_on_the_water_is_confirmed_in_half_a_second(row, first):
    stream, box = Stream(), [60, row, 44, 16]
    for k in range(first + 13):
        result = stream.boats(*[box] * (k >= first), shape=(720, 256))
    assert best_overlap(result.tracks, box) > 0.5


def test_a_target_that_darts_off_keeps_its_id():
    stream = Stream(outside=True)
    for k in range(32):
        result = stream.given([box := [20 + 13 * max(k - 15, 0), 130, 44, 16]])
    assert id_on(result, box) == 1


def test_the_foot_stays_on_the_water_when_a_mast_comes_and_goes():
    stream, hull, with_mast = Stream(outside=True), [100, 140, 90, 50], [100, 100, 90, 90]
    results = [stream.given([with_mast if k // 10 % 2 else hull]) for k in range(60)]
    feet = [result.tracks.xywh[0, 1::2].sum() for result in results[9:]]
    assert feet == pytest.approx([190] * len(feet), abs=1)


def test_a_boat_that_nears_grows_while_it_hides_another():
    stream, sail = Stream(outside=True), [170, 60, 30, 90]
    for k in range(40):
        stream.given([sail, [60 + 2 * k, 130, 50, 24]])
    for k in range(20):
        result = stream.given([near := [140 - 3 * k, 130, 50 + 6 * k, 24 + k]])
    assert (id_on(result, near), best_overlap(result.tracks, near) > 0.7) == (2, True)


def test_weak_boxes_keep_a_track_but_start_none():
    stream, other = Stream(outside=True), BOAT + (0, 60, 0, 0)
    first = [stream.given([BOAT]) for _ in range(12)][-1]
    later = [stream.given([BOAT, other], 0.08) for _ in range(50)][-1]
    assert [*later.tracks.ids, *later.predictions.ids] == first.tracks.ids.tolist() == [1]


def test_a_filter_carries_a_track_that_the_detector_misses_and_then_it_coasts():
    stream = Stream(outside=True)
    for k in range(40):
        box = BOAT + (k, 0, 0, 0)
        result = stream.see(sea8(box, seed=k), Boxes.of([box] if k < 15 else [], scores=0.95))
        if 15 <= k < 26:
            assert best_overlap(result.tracks, box) > 0.8
    assert (len(result.tracks), result.predictions.ids.tolist()) == (0, [1])


def test_a_click_on_a_track_takes_its_id_and_is_not_reported_twice():
    stream, other = Stream(), BOAT + (-100, 40, 0, 0)
    chosen = id_on(stream.lock(BOAT, other), BOAT)
    stream.pipeline.designate_at(BOAT[:2] + 10)
    result = stream.lock(BOAT, other)
    assert (result.designated, id_on(result, BOAT), len(result.tracks)) == (chosen, chosen, 2)


@pytest.mark.parametrize(("sift_windows", "keeps_ids"), [(4, True), (0, False)])
def test_only_sift_tells_two_boats_that_meet_and_turn_back_from_two_that_cross(
    sift_windows, keeps_ids
):
    stream, ids = Stream(outside=True, guided={"sift_windows": sift_windows}), []
    for k in range(150):
        apart = 1.2 * abs(k - 75)
        places = np.array([[130 - apart, 130, 56, 30], [130 + apart, 130, 56, 30]]).round()
        picture = sea8(seed=k)
        for seed, (x, y, width, height) in enumerate(places.astype(int), 1):
            picture[y : y + height, x : x + width] = texture(seed, (height, width), grain=7)
        result = stream.see(picture, Boxes.of(places, scores=0.95))
        if k in (30, 149):
            ids.append([id_on(result, box) for box in places])
    assert ids[1] == (ids[0] if keeps_ids else ids[0][::-1])


def test_a_track_takes_the_kind_that_most_of_its_boxes_have():
    stream = Stream(outside=True)
    for kind in ["ship", "sail", "sail", "sail", ""] * 6 + ["ship", ""]:
        boxes = Boxes.of(BOAT, scores=0.95, kinds=kind, kind_scores=0.8)
        tracks = stream.see(sea8(seed=stream.frame), boxes).tracks
    assert tracks.kinds.tolist() == ["sail"]
    assert 0.4 < tracks.kind_scores[0] < 0.8
    stream.pipeline.designate_at(BOAT[:2] + 10)
    assert stream.see(sea8(BOAT), boxes).tracks.kinds.tolist() == ["sail"]


@given(st.floats(0.9, 2), st.floats(0.9, 2), st.integers(36, 56))
@settings(max_examples=8)
def test_boats_that_share_one_box_as_they_cross_keep_their_own_courses(right, left, width):
    stream = Stream(outside=True)
    for k in range(-60, 51):
        boats = np.array([[140 + right * k, 130, 44, 16], [140 - left * k, 130, width, 16]])
        both = enclosing(np.vstack([boats[:, :2], boats[:, :2] + boats[:, 2:]]))
        result = stream.given([both] if both[2] < 0.9 * (44 + width) else boats)
        if k == -40:
            ids = [id_on(result, boat) for boat in boats]
        if k >= -40:
            known = Boxes.join([result.tracks, result.predictions])
            own = np.vstack([known.xywh[known.ids == identity] for identity in ids])
            assert centres(own) == pytest.approx(centres(boats), abs=4), k


def test_ids_survive_a_crossing():
    stream, ids = Stream(), []
    for k in range(130):
        left, right = [40 + 1.5 * k, 130, 44, 16], [240 - 1.5 * k, 134, 36, 18]
        result = stream.boats(left, right)
        if k in (40, 129):
            ids.append((id_on(result, left), id_on(result, right)))
    assert ids[0] == ids[1]


def test_the_id_survives_a_two_second_occlusion():
    stream, ids = Stream(), set()
    for k in range(130):
        box, hidden = [20 + 1.5 * k, 130, 44, 16], 50 <= k < 100
        result = stream.boats(*[box] * (not hidden))
        ids |= set(result.tracks.ids)
        if 52 < k < 100:
            assert (len(result.tracks), len(result.predictions)) == (0, 1)
    assert ids == {id_on(result, box)}


def test_ids_survive_a_sudden_pan_of_30_pixels_a_frame():
    stream, boats = Stream(), np.array([[30.0, 130, 44, 16], [95, 134, 44, 16]])
    before = stream.lock(*boats, shape=(256, 640))
    for k in range(1, 14):
        after = stream.boats(*(boats + (30 * k, 0, 0, 0)), shape=(256, 640))
    assert [id_on(after, box + (390, 0, 0, 0)) for box in boats] == [
        id_on(before, box) for box in boats
    ]


def test_sift_gives_the_old_ids_back_when_two_targets_change_places_unseen():
    stream, places = Stream(outside=True), np.array([[100.0, 120, 56, 30], [110, 165, 56, 30]])

    def show(order):
        picture = sea8(seed=stream.frame)
        for seed, (x, y, width, height) in zip(order, places.astype(int), strict=False):
            picture[y : y + height, x : x + width] = texture(seed, (height, width), grain=7)
        return stream.see(picture, Boxes.of(places[: len(order)], scores=0.95))

    before = [show([1, 2]) for _ in range(20)][-1]
    assert not [show([]) for _ in range(90)][-1].predictions.ids.size
    after = [show([2, 1]) for _ in range(20)][-1]
    assert [id_on(after, box) for box in places] == [id_on(before, box) for box in places[::-1]]


@pytest.mark.parametrize("step", [(4, 0), (-4, 0), (0, 3), (0, -3)])
def test_a_target_that_leaves_is_reported_lost(step):
    stream = Stream(outside=True)
    for k in range(70):
        box = BOAT + (*np.multiply(step, k), 0, 0)
        result = stream.given([box])
        for boxes in (result.tracks, result.predictions):
            assert (boxes.xywh >= 0).all() and (
                boxes.xywh[:, :2] + boxes.xywh[:, 2:] <= (320.01, 256.01)
            ).all()
        assert k != 15 or len(result.tracks) == 1
    assert len(result.tracks) + len(result.predictions) == 0


@pytest.mark.parametrize("method", ["guided", "paper"])
def test_black_frames_after_a_lock_end_it(method):
    stream = Stream(method=method)
    stream.lock(BOAT)
    results = [stream.see(np.zeros((256, 320), np.uint8)) for _ in range(500)]
    assert not any(len(result.tracks) for result in results[2:])
    assert not len(results[-1].predictions)


@pytest.mark.parametrize("stamp", [0, 5 * 10**9])
def test_zero_or_repeated_stamps_still_track(stamp):
    pipeline = Pipeline(band_settings("ir"))
    results = [pipeline.track(sea8(BOAT, seed=k), stamp) for k in range(45)]
    assert best_overlap(results[-1].tracks, BOAT) > 0.5


numbers = st.floats(-50, 400) | st.sampled_from([0, np.nan, np.inf, 1e30, 1e-9])


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.integers(-(10**9), 10**9),
            st.lists(st.tuples(*[numbers] * 5), max_size=4),
            st.integers(1, 6),
        ),
        max_size=8,
    )
)
def test_any_stamps_and_boxes_give_finite_bounded_tracks(steps):
    outside, stamp, seeds = OutsideDetector(), 10**11, itertools.count()
    pipeline = Pipeline(band_settings("ir", {"tracking.confirm_s": 0}), detector=outside)
    for jump, rows, repeats in steps:
        table, stamp = np.reshape(rows, (-1, 5)), stamp + 2 * jump
        for _ in range(repeats):
            outside.give(stamp, Boxes.of(table[:, :4], scores=table[:, 4]))
            result = pipeline.track(sea8(seed=next(seeds)), stamp)
            both = Boxes.join([result.tracks, result.predictions])
            assert np.isfinite(both.xywh).all() and np.isfinite(both.scores).all()
            assert len(set(both.ids)) == len(both) <= MAX_TRACKS


def test_a_shrinking_box_and_a_gap_stay_finite():
    stream = Stream(outside=True)
    for k in range(150):
        stream.frame += 12 * (k == 100)
        result = stream.given([[100, 130, 90 * 0.97**k, 40 * 0.97**k]])
        assert np.isfinite(result.tracks.xywh).all() and (result.tracks.xywh[:, 2:] > 0).all()
        assert not 12 < k < 105 or result.tracks.ids.tolist() == [1]
