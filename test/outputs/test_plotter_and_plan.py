"""What a chart plotter and the plan view are given."""

import pynmea2
from rigs import boat, fusion, seen

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.outputs.nmea import TargetList
from seatrack_ros.outputs.plan import plan_shapes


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


def test_the_plan_says_in_words_what_is_not_watched():
    fused = fusion({"ir": {}, "vis": {}}, blind_sectors=[{"from_deg": 90, "to_deg": 270}])

    def words(time_s):
        return {shape.text for shape in plan_shapes(fused.snapshot(time_s), 500)}

    seen(fused, boat(500, 800, kinds="buoy"))
    assert words(5) >= {
        "ir",
        "blind sector",
        "NOT WATCHED: no detections from vis",
        "1  buoy  000.0R  within 25 m  ir",
    }
    assert "NO WATCH: no camera can see" in words(9) - words(5)
    assert "ir NOT WATCHED" in words(9)
