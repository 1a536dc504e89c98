"""What a chart plotter and a planner are given."""

import numpy as np
import pynmea2
import pytest
from encounters import voyage
from rigs import boat, fusion, seen

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.outputs.nmea import TargetList
from seatrack_ros.outputs.obstacles import clear_beams, obstacle_points
from seatrack_ros.settings import ObstacleSettings


def test_ttm_only_for_ranged_contacts_and_lost_once():
    fused, targets = fusion(), TargetList(60)
    seen(fused, Boxes.join([boat(500), boat(800, 401, identity=2)]))
    (line,) = targets.sentences(fused.snapshot(5))
    parsed = pynmea2.parse(line, check=True)
    assert (parsed.target_number, float(parsed.distance), parsed.dist_unit) == (60, 0.108, "N")
    assert (float(parsed.bearing), parsed.brg_ref, parsed.status) == (0, "R", "Q")
    assert line.endswith("\r\n") and len(line) <= 82
    assert [pynmea2.parse(lost).status for lost in targets.sentences(fused.snapshot(50))] == ["L"]
    assert targets.sentences(fused.snapshot(51)) == []


def test_with_too_few_numbers_the_nearest_are_sent_and_all_can_be_given_up():
    fused, targets = fusion(), TargetList(98)
    seen(fused, Boxes.join(boat(500, foot, identity=foot) for foot in (450, 600, 500)))
    sent = [pynmea2.parse(line) for line in targets.sentences(fused.snapshot(5)) + targets.lost()]
    assert [(s.target_number, float(s.distance), s.status) for s in sent] == [
        (98, 0.027, "Q"),
        (99, 0.054, "Q"),
        (98, 0.027, "L"),
        (99, 0.054, "L"),
    ]


def test_a_plotter_gets_motion_and_place_and_never_a_still_target_for_an_unknown_one():
    targets = TargetList(60)
    story = [targets.sentences(now) for *_, now in voyage(500 + 200j, -3j, 4, seconds=20.1)]
    first, (place, moving) = pynmea2.parse(story[0][-1]), map(pynmea2.parse, story[-1])
    assert (first.status, float(first.speed), float(first.cog)) == ("Q", 102.3, 360)
    assert (moving.status, moving.cog_unit, place.sentence_type) == ("T", "T", "TLL")
    figures = moving.speed, moving.cog, moving.dist_cpa, moving.time_cpa
    assert list(map(float, figures)) == pytest.approx([5.8, 270, 0.076, 1.4], rel=0.03)
    assert (place.latitude, place.longitude) == pytest.approx((0.00452, 10.00126), abs=2e-5)
    assert max(len(line) for lines in story for line in lines) <= 82


def test_obstacles_cover_a_contact_and_its_way_and_only_watched_water_is_clear():
    *_, (_, offset, snapshot) = voyage(300 + 60j, -3j, seconds=10.1)
    settings = ObstacleSettings()
    points = obstacle_points(snapshot, settings, 10)
    marked = points[:, 0] - 1j * points[:, 1]
    nearest_m = [abs(marked - where).min() for where in (offset, offset - 28j, offset + 30j, 0)]
    assert [distance_m < 2 for distance_m in nearest_m] == [True, True, False, False]
    assert points[:, 2] == pytest.approx(-10)

    fused = fusion(blind_sectors=[{"from_deg": 5, "to_deg": 10}])
    seen(fused, boat(300, 401))  # with no range, at -11.3 degrees
    beams = clear_beams(fused.snapshot(5), settings)
    bearings_deg = np.array([-30, -20, -11.3, 0, 7, 20, 180])
    at = ((180 - bearings_deg) / 360 * len(beams)).astype(int)
    assert beams[at].tolist() == [False, True, False, True, False, True, False]
