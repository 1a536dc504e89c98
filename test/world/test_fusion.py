"""Joining cameras' tracks into contacts."""

import numpy as np
import pytest
from rigs import IMU, boat, fusion, seen, turn

from seatrack_ros.core.boxes import NO_ID, Boxes
from seatrack_ros.core.ids import shown_number


def test_cameras_of_different_size_and_rate_join_and_learn_their_offset():
    fused, ids = fusion({"ir": {}, "vis": {"width": 2000, "height": 1600}}), set()
    for step in range(60):
        time_s, x = 5 + step * 0.04, 480 + step / 2
        seen(fused, Boxes.join([boat(x), boat(200, identity=2)]), time_s)
        if step % 2:  # 17.45 px is half a degree.
            contacts = seen(fused, boat(2 * x + 17.45, 900, 40, identity=9), time_s, "vis")
            ids |= {contact.identity for contact in contacts}
    both, alone = contacts
    assert (len(ids), both.tracks, alone.tracks) == (2, {"ir": 1, "vis": 9}, {"ir": 2})
    assert (both.confidence, alone.confidence) == pytest.approx((0.96, 0.8))
    assert np.degrees(fused.boresights["vis"].offset) == pytest.approx([0, -0.5, 0], abs=0.02)


def test_a_contact_keeps_its_id_from_one_band_to_the_other():
    fused, ids = fusion({"ir": {}, "vis": {}}), set()
    for step in range(100):
        for camera, shown in (("ir", step < 40), ("vis", step > 60)):
            contacts = seen(fused, boat(500) if shown else Boxes.of(), 5 + step * 0.04, camera)
            ids |= {contact.identity for contact in contacts}
    assert (ids, contacts[0].tracks) == ({1}, {"vis": 1})


def test_a_contact_keeps_its_id_while_the_imu_drops_out():
    fused, shown = fusion({"ir": {}, "vis": {}}, imu=IMU), set()
    for step in range(150):
        if not 30 < step < 100:
            fused.state.add_orientation(5 + step * 0.04, turn("z", 30))
        for camera in ("ir", "vis"):
            contacts = seen(fused, boat(500), 5 + step * 0.04, camera)
            shown |= {(contact.identity, round(contact.bearing_deg) % 360) for contact in contacts}
    assert shown == {(1, 60), (1, 0)}


def test_two_targets_that_part_become_two_contacts():
    fused = fusion({"ir": {}, "vis": {}})
    for step in range(100):
        seen(fused, boat(500), 5 + step * 0.04)
        contacts = seen(fused, boat(500 + 2 * step), 5 + step * 0.04, "vis")
    assert sorted(list(contact.tracks) for contact in contacts) == [["ir"], ["vis"]]


def test_stamps_ten_seconds_apart_and_a_dead_band_are_reported_and_survived():
    fused = fusion({"ir": {}, "vis": {}})
    for step in range(150):
        arrival_s = step * 0.04
        if step < 50:
            fused.update("ir", 100 + arrival_s, arrival_s, boat(500))
        fused.update("vis", 110 + arrival_s, arrival_s, boat(500))
        if step == 49:
            assert fused.snapshot(arrival_s).problems == [
                "the stamps of vis are +10 s from those of ir"
            ]
            assert [len(contact.tracks) for contact in fused.snapshot(arrival_s).contacts] == [2]
    assert fused.snapshot(arrival_s).problems == ["no detections from ir"]
    assert [contact.tracks for contact in fused.snapshot(arrival_s).contacts] == [{"vis": 1}]
    assert fused.snapshot(arrival_s + 5).contacts == []


@pytest.mark.parametrize(
    ("heading", "drift_px", "growth", "steady"),
    [
        (True, 0, 1.002, True),
        (False, 0, 1.002, False),
        (True, 1, 1.002, False),
        (True, 0, 1, False),
    ],
)
def test_the_steady_bearing_flag(heading, drift_px, growth, steady):
    fused = fusion(imu=IMU | {"heading": heading})
    for step in range(70):
        fused.state.add_orientation(time_s := 5 + step * 0.1, turn("z", 0))
        (contact,) = seen(fused, boat(465 + drift_px * step, width=20 * growth**step), time_s)
    assert contact.steady == steady


@pytest.mark.parametrize(("drift_px", "growth"), [(0, 1.002), (1, 1)])
def test_the_bearing_rate(drift_px, growth):
    fused = fusion()
    for step in range(70):
        boxes = boat(465 + drift_px * step, width=20 * growth**step)
        (contact,) = seen(fused, boxes, 5 + step * 0.1)
    assert contact.bearing_rate_deg_s == pytest.approx(0.573 * drift_px, abs=0.002)


def test_a_contact_takes_the_surest_kind_and_keeps_it():
    fused = fusion({"ir": {}, "vis": {}})
    assert seen(fused, boat(500))[0].kind == ""
    seen(fused, boat(500, kinds="ship", kind_scores=0.9), 5.04, "vis")
    seen(fused, boat(500, kinds="boat", kind_scores=0.6), 5.08)
    seen(fused, boat(500), 6, "vis")
    (contact,) = seen(fused, boat(500), 6)
    assert (contact.kind, contact.kind_score) == ("ship", 0.9)


@pytest.mark.parametrize("identity", [NO_ID, 7])
def test_boxes_with_no_ids_or_the_same_id_stay_apart(identity):
    fused = fusion()
    for step in range(5):
        boats = [boat(x + step, identity=identity) for x in (300, 700)][:: (-1) ** step]
        contacts = seen(fused, Boxes.join(boats), 5 + step * 0.04)
    assert [(c.identity, c.bearing_deg > 180, len(c.tracks)) for c in contacts] == [
        (1, True, 1),
        (2, False, 1),
    ]


def test_the_bearing_error_holds_both_of_a_lone_pair_until_another_pair_agrees():
    fused, errors = fusion({"ir": {}, "vis": {}}), []
    for step in range(120):
        places = (500, 300) if step >= 60 else (500,)
        for camera, shift in (("ir", 0), ("vis", 10.5)):  # 0.6 degrees
            boats = Boxes.join(boat(x + shift, identity=x) for x in places)
            contacts = seen(fused, boats, 5 + step * 0.04, camera)
        errors.append(contacts[0].bearing_error_deg)
    assert (errors[1], errors[59], errors[-1]) == pytest.approx((0.3, 0.3, 0.1), abs=0.02)


@pytest.mark.parametrize("pace", [0, 0.001])
def test_stamps_that_keep_no_time_give_way_to_arrival(pace):
    fused, counts = fusion(), []
    for step in range(150):
        fused.update("ir", 100 + pace * step * 0.04, step * 0.04, Boxes.of() if step else boat(500))
        counts.append(len(fused.snapshot(step * 0.04).contacts))
    assert (counts[50], counts[-1]) == (1, 0)
    assert any("too slowly" in problem for problem in fused.snapshot(6).problems) == bool(pace)


def test_a_looping_bag_starts_again_and_a_late_message_does_not():
    fused, ids = fusion({"ir": {}, "vis": {}}), []
    for step, stamp_s in enumerate((50, 50.04, 49.5, 50.08, 10, 10.04)):
        for camera in ("vis", "ir"):
            fused.update(camera, stamp_s, step * 0.04, boat(500))
        ids += [contact.identity for contact in fused.snapshot(step * 0.04).contacts]
    assert ids == [1, 1, 1, 1, 2, 2]


def test_a_dying_first_camera_does_not_stop_the_others_time():
    fused = fusion({"ir": {}, "vis": {}})
    seen(fused, boat(500))
    for time_s in np.arange(5, 8, 0.1):
        seen(fused, boat(500), time_s, "vis")
        assert fused.snapshot(time_s).time_s == time_s


def paired(steps, ir_boats, vis_boats):
    """The contacts' tracks at the end. Each camera's boats are a function of the step."""
    fused = fusion({"ir": {}, "vis": {}})
    for step in range(steps):
        seen(fused, Boxes.join(ir_boats(step)), 5 + step * 0.04)
        contacts = seen(fused, Boxes.join(vis_boats(step)), 5 + step * 0.04, "vis")
    return sorted(sorted(contact.tracks.items()) for contact in contacts)


def test_two_targets_within_the_boresight_are_told_apart_by_size_motion_or_a_true_pair():
    apart = [[("ir", 1)], [("vis", 1)]]
    assert paired(5, lambda _: [boat(500, width=5)], lambda _: [boat(515, width=12)]) == apart
    drifting = paired(250, lambda _: [boat(500, width=4)], lambda k: [boat(503 + k / 18, width=4)])
    assert drifting == apart
    both = boat(200, identity=2)
    beside_a_pair = paired(
        90, lambda _: [boat(500, width=6), both], lambda _: [boat(513, width=6), both]
    )
    assert beside_a_pair == sorted([*apart, [("ir", 2), ("vis", 2)]])


def test_no_two_living_contacts_show_the_same_number():
    fused = fusion()
    for step in range(14):
        glints = [boat(x, 500 + 20 * step, 2, identity=step * 1000 + x) for x in range(50, 950, 9)]
        contacts = seen(fused, Boxes.join([boat(500, 420), *glints]), 5 + step * 0.9)
        numbers = [shown_number(contact.identity) for contact in contacts]
        assert len({0, *numbers}) == len(numbers) + 1
    assert contacts[0].identity == 1 and contacts[-1].identity > 1100
