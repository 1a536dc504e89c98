"""AIS: reading it, keeping it, and matching it to contacts."""

import numpy as np
import pytest
from encounters import HOME, ais_bytes, box_of, place_of
from hypothesis import given
from hypothesis import strategies as st
from rigs import fusion, seen

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.world.ais_sentences import AisReader, AisReport
from seatrack_ros.world.ais_vessels import MOST_VESSELS, VesselTable
from seatrack_ros.world.snapshot import Ais


def watched(boats, heard, heading_deg=0, seconds=8, height_m=10):
    """Each boat is a place and a velocity; `heard` has those of AIS, by MMSI, told once."""
    shore = {"latitude_deg": 0, "longitude_deg": 10, "heading_deg": heading_deg}
    fused = fusion(shore=shore, height_m=height_m)
    for mmsi, (where, velocity) in heard.items():
        for report in AisReader().read(ais_bytes(mmsi, where, velocity, f"BOAT {mmsi}")):
            fused.add_ais(report, 5)
    for time_s in np.arange(0, seconds, 0.25):
        boxes = [box_of(p + v * time_s, k) for k, (p, v) in enumerate(boats)]
        seen(fused, Boxes.join(boxes), 5 + time_s)
    return fused.snapshot(5 + time_s)


def test_a_match_gives_a_name_and_a_true_range_and_the_rest_have_no_ais():
    far, dark = (2000 + 300j, -5j), (300 - 90j, 0j)
    snapshot = watched([far, dark], {257000001: far, 257000002: (-900 + 0j, 0j)})
    ship, skiff = snapshot.contacts
    assert (ship.ais, ship.mmsi, ship.name) == (Ais.MATCHED, 257000001, "BOAT 257000001")
    assert ship.range.metres == pytest.approx(abs(2000 + 261j), abs=3)
    assert (ship.speed_m_s, ship.course_deg) == pytest.approx((5, 270), abs=0.1)
    assert (skiff.ais, skiff.mmsi, skiff.name) == (Ais.NONE, None, "")
    assert watched([dark], {}).contacts[0].ais is Ais.UNKNOWN


def test_a_doubtful_match_is_no_match():
    in_line = {1: (700 + 0j, 0j), 2: (900 + 3j, 0j)}
    (contact,) = watched([in_line[1]], in_line, height_m=0).contacts
    assert (contact.ais, contact.mmsi, contact.range) == (Ais.UNKNOWN, None, None)


def test_a_near_boat_does_not_take_the_name_of_a_ship_behind_it():
    (contact,) = watched([(200 + 0j, 0j)], {1: (2500 + 0j, 0j)}).contacts
    assert contact.mmsi is None and contact.range.metres == pytest.approx(200, abs=1)


def test_matches_show_a_wrong_heading():
    boats = [(500 - 150j, 3j), (600 + 20j, -2j), (400 + 130j, 1 + 0j)]
    snapshot = watched(boats, dict(enumerate(boats, 1)), heading_deg=5, seconds=12)
    assert [contact.mmsi for contact in snapshot.contacts] == [1, 2, 3]
    assert snapshot.cameras["ir"].ais_offset_deg == pytest.approx(5, abs=0.3)
    assert "check its mounting and the compass" in snapshot.remark


def test_a_published_sentence_is_read_and_a_damaged_one_is_not():
    sentence = b"!AIVDM,1,1,,B,177KQJ5000G?tO`K>RA1wUbN0TKH,0*5C"  # from gpsd's AIVDM page
    (report,) = AisReader().read(b"\\s:123*00\\" + sentence + b"\r\n$GPGGA,,*00")
    assert (report.mmsi, report.speed_m_s, report.course_deg) == (477553000, 0, 51)
    assert report.place.latitude_deg == pytest.approx(47.58283, abs=1e-5)
    assert AisReader().read(sentence.replace(b"RA1", b"RA2")) == []


@given(st.lists(st.binary(max_size=60) | st.sampled_from(ais_bytes(7, 1j, name="A").split())))
def test_any_bytes_give_only_what_was_sent(datagrams):
    reader = AisReader()
    reports = [report for data in datagrams for report in reader.read(data)]
    assert all(report.mmsi == 7 and report.name in ("", "A") for report in reports)


def test_the_table_is_bounded_forgets_and_leaves_out_own_ship():
    table = VesselTable()
    for mmsi in range(1, 2 * MOST_VESSELS):
        table.add(AisReport(mmsi, place=place_of(500 + 0j)), 0)
    assert len(table) == MOST_VESSELS
    for report in (AisReport(5, True, HOME), AisReport(5, place=place_of(9j))):
        table.add(report, 500)
    table.add(AisReport(6, False, place_of(100 + 0j), 2, 90), 500)
    vessels = table.around(HOME, 510)
    assert (vessels.mmsi.tolist(), len(table)) == ([6], 1)
    assert vessels.offset[0] == pytest.approx(100 + 20j, abs=0.01)


def test_a_near_vessel_with_no_range_is_told_from_moored_boats_by_its_sweep():
    ferry = (120 - 30j, 4j)
    moored = [(400 + 1j * east, 0j) for east in (-120, -70, 0, 60)]
    snapshot = watched([ferry, *moored], {7: ferry}, seconds=4, height_m=0)
    assert {c.tracks["ir"]: c.mmsi for c in snapshot.contacts if c.mmsi} == {0: 7}


def test_a_vessel_in_two_parts_is_matched_once_and_two_boats_abreast_are_in_doubt():
    def named(apart_m):
        parts = [(600 + side * apart_m / 2, 0j) for side in (-1j, 1j)]
        return [c.mmsi for c in watched(parts, {7: (600 + 0j, 0j)}).contacts if c.mmsi]

    assert (named(5), named(20)) == ([7], [])


def test_a_boat_well_beside_a_near_vessel_does_not_take_its_name():
    (contact,) = watched([(80 + 11j, 0j)], {7: (80 + 0j, 0j)}).contacts
    assert (contact.ais, contact.mmsi) == (Ais.UNKNOWN, None)
