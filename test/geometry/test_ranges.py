"""Bearing and range, against cases worked out apart from the code and the scene generator."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rigs import HORIZON_ROW, IMU, boat, fusion, head_at, level_line, seen, turn

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.geometry.horizon import HorizonLine
from seatrack_ros.geometry.sea import dip, sea_range


def test_a_box_right_of_centre_bears_to_starboard():
    (contact,) = seen(fusion(), boat(600))
    assert contact.bearing_deg == pytest.approx(5.711, abs=0.001)  # atan(100 / 1000)
    assert contact.line_of_sight[1] < 0 and contact.line_of_sight[2] < 0
    (contact,) = seen(fusion({"ir": {"yaw_deg": 90}}), boat(500))
    assert contact.bearing_deg == pytest.approx(270)


def test_range_from_the_waterline():
    (contact,) = seen(fusion(), boat(500))
    assert contact.range.metres == pytest.approx(200, abs=0.2)  # 10 m at a slope of 50 / 1000
    assert contact.range.error_m == pytest.approx(14.1, abs=0.2)  # height 10, heave 4, pixels 9
    assert contact.position == pytest.approx([200, 0, -9], abs=0.2)


def test_a_box_that_may_be_only_a_sail_has_a_wider_error():
    hull, sail = (seen(fusion(), Boxes.of([500, 410, width, 40], 1))[0] for width in (41, 39))
    assert sail.range.metres == pytest.approx(hull.range.metres, rel=1e-3)
    assert sail.range.error_m > 1.2 * hull.range.error_m


def test_curvature_and_refraction_match_the_navigators_rules():
    assert np.degrees(dip(9)) * 60 == pytest.approx(1.76 * 3, rel=0.02)  # minutes of dip
    assert sea_range(9, 0) / 1852 == pytest.approx(2.08 * 3, rel=0.01)  # miles to the horizon
    # At 5 km the sea has dropped 1.68 m, so from 10 m it lies 2.336 mrad down, not 2.
    assert sea_range(10, 2.336e-3 - dip(10)) == pytest.approx(5000, rel=0.002)


@pytest.mark.parametrize(
    ("vessel", "foot"),
    [({}, 403), ({}, 380), ({"sway_deg": 3}, 450), ({"height_m": 0}, 450)],
)
def test_no_range_is_invented(vessel, foot):
    (contact,) = seen(fusion(**vessel), boat(500, foot))
    assert (contact.range, contact.position) == (None, None)


def test_the_seen_horizon_gives_range_on_a_vessel_with_no_imu():
    (contact,) = seen(fusion(sway_deg=3), boat(500, 480), horizon=level_line(431.64))
    assert contact.range.metres == pytest.approx(200, abs=1.5)


def test_a_blind_sector_stays_put_when_the_head_pans():
    counts = []
    for pan_deg in (0, -30, 30):
        fused = fusion({"ir": {"on_head": True}}, blind_sectors=[{"from_deg": 350, "to_deg": 35}])
        fused.state.add_joints(5, head_at(pan_deg))
        counts.append(len(seen(fused, boat(500))))
    assert counts == [0, 0, 1]


def quarter_turned(points, turns, size=(1000, 800)):
    """Where the upright picture's points lie in one that `turns` of np.rot90 would set upright."""
    for _ in range(turns):
        points = np.column_stack([size[1] - points[:, 1], points[:, 0]])
        size = size[::-1]
    return points


@given(st.integers(50, 950), st.integers(470, 800), st.sampled_from([90, 180, -90]))
def test_a_camera_on_its_side_or_head_gives_what_an_upright_one_does(x, foot, roll_deg):
    line = np.array([[300, 420.0], [700, 428]])
    box = boat(x, foot, width=40).xywh[0]
    upright = fusion(sway_deg=3)
    (wanted,) = seen(upright, Boxes.of(box, 1), horizon=HorizonLine(line))
    portrait = {"width": 800, "height": 1000, "fov_deg": 2 * np.degrees(np.arctan(0.4))}
    rolled = fusion(
        {"ir": {"roll_deg": roll_deg} | (portrait if roll_deg % 180 else {})}, sway_deg=3
    )
    turns = rolled.state.rig.quarter_turns("ir")
    corners = quarter_turned(np.array([box[:2], box[:2] + box[2:]]), turns)
    own_box = Boxes.of([*corners.min(axis=0), *np.ptp(corners, axis=0)], 1)
    (got,) = seen(rolled, own_box, horizon=HorizonLine(quarter_turned(line, turns)))
    assert [*got.position, *got.size, got.range.error_m, got.range.at_most] == pytest.approx(
        [*wanted.position, *wanted.size, wanted.range.error_m, wanted.range.at_most], abs=1e-6
    )
    assert rolled.snapshot(5).cameras["ir"].field_of_view == pytest.approx([-0.4636, 0.4636], 1e-3)


def test_a_long_hull_is_ranged_from_its_middle_on_a_heeled_vessel():
    fused = fusion(imu=IMU)
    fused.state.add_orientation(5, turn("x", 25))
    cos, sin = np.cos(np.radians(25)), np.sin(np.radians(25))
    hull = np.array([[-50, 50], [50, 50], [-50, 35], [50, 35]]) @ [[cos, -sin], [sin, cos]]
    (contact,) = seen(fused, Boxes.of([*hull.min(axis=0) + (500, 400), *np.ptp(hull, axis=0)], 1))
    assert contact.range.metres == pytest.approx(200, rel=0.04)


def test_a_boat_whose_waterline_is_hidden_is_no_further_than_the_nearest_water_in_view():
    deck = [{"from_deg": 350, "to_deg": 10, "below_deg": -np.degrees(np.arctan(0.2))}]
    for fused, foot, range_m in ((fusion(), 800, 25), (fusion(blind_sectors=deck), 600, 50)):
        (contact,) = seen(fused, Boxes.of([400, 100, 200, foot - 100], 1))
        assert contact.range.at_most
        assert (contact.range.metres, contact.range.error_m) == pytest.approx(
            (range_m, range_m / 2), abs=0.05
        )


def test_a_boat_that_fills_the_picture_and_hides_the_horizon_keeps_a_range_with_no_imu():
    (contact,) = seen(fusion({"ir": {"height": 400}}, sway_deg=3), Boxes.of([0, 0, 1000, 400], 1))
    assert (contact.range.metres, contact.range.at_most) == (pytest.approx(50, abs=0.05), True)


def test_a_camera_that_sees_the_waterline_outranks_one_that_does_not():
    fused = fusion({"ir": {"height": 90}, "vis": {}})
    seen(fused, Boxes.of([480, 70, 40, 20], 1))
    (contact,) = seen(fused, Boxes.of([480, 425, 40, 25], 1), camera="vis")
    assert (contact.range.metres, contact.range.at_most) == (pytest.approx(200, abs=0.2), False)


@given(st.floats(40, 900), st.floats(1.05, 20), st.booleans())
def test_a_shore_taken_for_the_horizon_gives_a_range_that_holds_the_truth_or_none(
    range_m, times_further, has_imu
):
    fused = fusion(sway_deg=3, imu={"topic": "/imu"} if has_imu else {})
    for time_s in np.arange(5, 17, 0.25):
        pitch = np.radians(2) * np.sin(time_s * np.pi / 3)
        rows = 400 + 1000 * np.tan(np.arctan(10 / range_m / np.array([1, times_further])) - pitch)
        if has_imu:
            fused.state.add_orientation(time_s, turn("y", np.degrees(pitch)))
        (contact,) = seen(fused, boat(500, rows[0]), time_s, horizon=level_line(rows[1]))
    if contact.range:
        assert abs(contact.range.metres - range_m) < 2 * contact.range.error_m
        assert contact.range.metres < 2 * range_m


def test_pitching_under_an_open_horizon_is_not_taken_for_a_shore():
    fused, ranges = fusion(sway_deg=3), []
    for time_s in np.arange(5, 45, 0.1):
        shift = 50 * np.sin(time_s * np.pi / 3)
        line = level_line(HORIZON_ROW + shift)
        ranges.append(seen(fused, boat(500, 450 + shift), time_s, horizon=line)[0].range)
    assert all(abs(found.metres - 200) < 2 and found.error_m < 20 for found in ranges[-200:])


@given(st.floats(30, 600), st.floats(5, 25))
def test_a_sail_with_no_hull_gives_a_range_that_holds_the_truth_or_none(range_m, sail_m):
    height = 1000 * sail_m / range_m
    boom = 400 + 1000 * (10 - sail_m / 5) / range_m
    (contact,) = seen(fusion(), Boxes.of([500, boom - height, height / 2, height], 1))
    assert contact.range or sail_m > 10 or range_m > 300
    if contact.range:
        assert contact.range.metres - range_m < min(2 * contact.range.error_m, range_m / 3 + 5)


@given(st.floats(1200, 4000), st.floats(0, 6))
def test_a_far_ship_boxed_with_its_reflection_has_an_honest_range_or_none(range_m, lower_px):
    foot = 400 + 1000 * (10 / range_m + range_m / 14.87e6) + lower_px
    (contact,) = seen(fusion(), Boxes.of([460, foot - 22, 80, 22], 1))
    assert not contact.range or abs(contact.range.metres - range_m) < 2 * contact.range.error_m
