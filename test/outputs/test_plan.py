"""The plan: what it shows, how it scales, and what a click on it picks."""

from dataclasses import replace

import numpy as np
import pytest
from encounters import voyage
from rigs import boat, fusion, seen

from seatrack_ros.core.boxes import Boxes, around, contains, intersections
from seatrack_ros.geometry.sea import Range
from seatrack_ros.outputs.captions import DANGER, by_danger, colour_of, label
from seatrack_ros.outputs.lettering import text_size
from seatrack_ros.outputs.plan import picked, plan_sheet, unwatched_sectors
from seatrack_ros.outputs.plan_scale import AutoScale, Scale
from seatrack_ros.outputs.sheet import HEIGHT_PX, WIDTH_PX
from seatrack_ros.world.snapshot import Alarm, Sector


@pytest.fixture(scope="module")
def one_boat():
    seen(fused := fusion(), boat(500))
    return fused.snapshot(5)


def with_contacts(snapshot, *changes):
    contacts = [
        replace(snapshot.contacts[0], **{"identity": 7001 + k} | change)
        for k, change in enumerate(changes)
    ]
    return replace(snapshot, contacts=contacts)


def at(metres, **more):
    return {"range": metres and Range(metres, metres / 10), **more}


def words(sheet):
    return [shape.text for shape in sheet.shapes if shape.text]


def test_it_says_in_words_what_is_not_watched():
    fused = fusion({"ir": {}, "vis": {}}, blind_sectors=[{"from_deg": 10, "to_deg": 270}])
    seen(fused, boat(500, 800, kinds="buoy"))
    watching, silent = (set(words(plan_sheet(fused.snapshot(time_s)))) for time_s in (5, 9))
    assert watching >= {
        *("ir", "not watched", "Not watched, clockwise from the bow: 010 to 333"),
        *("NOT WATCHED: no detections from vis", "1", "buoy", "000R", "<25 m"),
    }
    assert silent - watching >= {"NO WATCH: no camera can see", "ir NOT WATCHED"}


@pytest.mark.parametrize("seed", range(20))
def test_every_bearing_is_either_watched_or_not(seed):
    random = np.random.default_rng(seed)
    watched = random.uniform(0, (360, 200), (random.integers(6), 2))
    gaps = unwatched_sectors([Sector("", *row) for row in watched])
    bearings = random.uniform(0, 360, 300)

    def covered(sectors):
        return sum(((bearings - a) % 360 < sweep for a, sweep in sectors), np.zeros(300))

    assert np.array_equal(covered(gaps), covered(watched) == 0)


def test_the_most_dangerous_come_first(one_boat):
    snapshot = with_contacts(
        one_boat,
        at(None),
        at(900),
        at(100),
        at(2000, steady=True),
        at(300, alarms=("cpa",), tcpa_s=200.0),
        at(800, alarms=("cpa",), tcpa_s=40.0),
        at(90, alarms=("guard",), tcpa_s=-5.0),
    )
    rows = [s for s in plan_sheet(snapshot).shapes if s.group == "list" and s.text.isdigit()]
    assert [row.text for row in rows] == list("7654321")
    assert [row.colour for row in rows] == [colour_of(7007 - k) for k in range(7)]
    far = replace(by_danger(snapshot.contacts)[0], bearing_deg=359.7, **at(1279.4, kind="boat"))
    assert label(far, is_true=True) == "7 boat 000T 1280 m"


def test_the_range_suits_what_is_near_and_a_glint_does_not_change_it(one_boat):
    scale = AutoScale()

    def shown(time_s, *contacts, fixed_m=0):
        return scale.update(replace(with_contacts(one_boat, *contacts), time_s=time_s), fixed_m)

    assert shown(0, at(700), at(8000)) == Scale(1000)
    assert shown(1, at(700), at(40)) == shown(2, at(700)) == shown(5.5, at(40)) == Scale(1000)
    assert shown(7, at(40), at(700)) == shown(20) == Scale(50)
    assert shown(21, at(40), at(400, alarms=("cpa",))) == Scale(50)
    assert shown(22.5, at(40), at(400, alarms=("cpa",))) == Scale(500)
    assert shown(23, at(400, bearing_deg=120.0), fixed_m=750) == Scale(750, is_fan=False)


def test_a_vector_shows_the_way_made_and_an_alarm_shows_in_three_places():
    *_, (_, offset, snapshot) = voyage(500 + 150j, -1.2j - 4)
    sheet = plan_sheet(snapshot, Scale(1000))
    (vector,) = (s for s in sheet.shapes if s.group == "vectors" and len(s.points) == 2)
    start, end = sheet.metres(vector.points)
    assert start == pytest.approx([offset.real, -offset.imag], abs=15)
    assert end - start == pytest.approx([-240, 72], abs=25)
    assert {"60 s true vectors", "CPA"} <= {text.partition(",")[0] for text in words(sheet)}
    assert {s.group for s in sheet.shapes if s.colour == DANGER} == {"alarms", "watch"}


@pytest.mark.parametrize("seed", range(8))
def test_no_texts_overlap_and_a_click_on_any_number_picks_that_contact(one_boat, seed):
    random = np.random.default_rng(seed)
    spread_deg = (3, 40, 180)[seed % 3]
    contacts = [
        at(
            None if random.random() < 0.2 else 10 ** random.uniform(1, 4),
            identity=int(identity),
            bearing_deg=random.uniform(-spread_deg, spread_deg) % 360,
            relative_velocity=random.normal(0, 20, 2),
            name="WM\u00e5\n" * random.integers(9),
            alarms=("cpa",) * (random.random() < 0.2),
        )
        for identity in 1 + random.permutation(999)[: (5, 14, 60, 300)[seed % 4]]
    ]
    alarms = [Alarm("cpa", str(k), "near " * 40, 0) for k in range(seed)]
    snapshot = replace(with_contacts(one_boat, *contacts), alarms=alarms)
    chosen = snapshot.contacts[-1].identity
    sheet = plan_sheet(snapshot, chosen=chosen)
    texts = [shape for shape in sheet.shapes if shape.text]
    boxes = np.array([around(s.points[0], text_size(s.text, s.size_px)) for s in texts])
    assert not np.triu(intersections(boxes, boxes), 1).any()
    corners = np.vstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
    assert contains(np.array([[-1, -1, WIDTH_PX + 2, HEIGHT_PX + 2]]), corners).all()
    numbers = [shape for shape in texts if shape.text.isdigit()]
    assert len({shape.text for shape in numbers}) >= min(len(contacts), 14)
    for shape in numbers:
        assert picked(sheet, snapshot, shape.points[0]) == int(shape.text)
    assert [shape.group for shape in sheet.shapes].count("chosen") == 2  # its dot and its row
    assert sheet.picture().shape == (HEIGHT_PX, WIDTH_PX, 3)


def test_a_click_on_open_water_picks_by_bearing_and_one_on_the_notices_picks_nothing():
    fused = fusion()
    seen(fused, Boxes.join([boat(300), boat(700, identity=2)]))
    sheet = plan_sheet(snapshot := fused.snapshot(5), Scale(1000))
    assert picked(sheet, snapshot, sheet.pixels(np.array([800, -100]))) == 2
    assert picked(sheet, snapshot, np.array([400, 10])) is None
