"""Speed, course, closest approach and alarms, against cases worked out on paper."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from encounters import UNDER_WAY, box_of, place_of, voyage
from rigs import IMU, fusion, seen, turn

from seatrack_ros.core.boxes import Boxes, enclosing
from seatrack_ros.core.parameters import changed
from seatrack_ros.world import motion_filter
from seatrack_ros.world.motion_filter import MotionFilters


def last(story):
    *_, (_, _, snapshot) = story
    return snapshot


def alarmed(story, kind="cpa"):
    return [time_s for time_s, _, now in story if any(a.kind == kind for a in now.alarms)]


def test_a_crossing_boat_has_its_speed_course_place_and_closest_approach():
    # It closes at (-4, -3) from (500, 200): 2600 / 25 s on, it passes 700 / 5 m off.
    snapshot = last(voyage(500 + 200j, -3j, own_velocity=4, seconds=20.1))
    (contact,) = snapshot.contacts
    assert (contact.tcpa_s, contact.cpa_m) == pytest.approx((84, 140), rel=0.02)
    assert (contact.speed_m_s, contact.course_deg) == pytest.approx((3, 270), rel=0.02)
    assert contact.velocity == pytest.approx([0, 3], abs=0.1)
    assert contact.world.position == pytest.approx([140, 500], abs=2)
    assert contact.world.velocity == pytest.approx([-3, 0], abs=0.1)
    wanted = place_of(500 + 140j)
    assert (contact.latitude_deg, contact.longitude_deg) == pytest.approx(
        (wanted.latitude_deg, wanted.longitude_deg), abs=2e-5
    )
    assert (snapshot.own.speed_m_s, snapshot.alarms) == (pytest.approx(4, abs=0.01), [])


def test_what_cannot_be_known_is_not_made_up():
    def figures(**vessel):
        (contact,) = last(voyage(400, -6, fused=fusion(**vessel), seconds=15.1)).contacts
        assert contact.tcpa_s == pytest.approx(310 / 6, rel=0.05)
        known = contact.cpa_m, contact.speed_m_s, contact.latitude_deg
        return [figure is not None for figure in known], contact.alarms

    assert figures(**UNDER_WAY) == ([True, True, True], ("cpa",))
    assert figures(sway_deg=0.1, imu=IMU | {"heading": False})[0][0]
    assert figures(**UNDER_WAY, height_m=0) == ([False, False, False], ("cpa",))
    blind_to_turns = fusion(sway_deg=0.1)
    for time_s in np.arange(0, 15, 0.2):
        (contact,) = seen(blind_to_turns, box_of(complex(400 - 6 * time_s)), 5 + time_s)
    assert (contact.cpa_m, contact.speed_m_s, contact.alarms) == (None, None, ("cpa",))
    (new,) = seen(fusion(), box_of(400 + 0j))
    assert (new.tcpa_s, new.cpa_m, new.speed_m_s, new.course_deg) == (None,) * 4


def test_a_shore_rig_and_odometry_give_own_ship_too():
    ashore = fusion(shore={"latitude_deg": 0, "longitude_deg": 10, "heading_deg": 90})
    afloat = fusion(odometry={"topic": "/odom"}, sway_deg=0.1)
    for time_s in np.arange(0, 12.1, 0.2):
        (east,) = seen(ashore, box_of(300 + 3j * time_s), 5 + time_s)
        afloat.state.navigation.add_odometry(5 + time_s, "odom", -2 * time_s, 7, np.pi)
        (ahead,) = seen(afloat, box_of(300 - 2 * time_s + 3j * time_s), 5 + time_s)
    assert (east.speed_m_s, east.course_deg) == pytest.approx((3, 180), rel=0.02)
    assert east.longitude_deg == pytest.approx(place_of(300j).longitude_deg, abs=2e-5)
    assert (ahead.speed_m_s, ahead.course_deg) == pytest.approx((3, 90), rel=0.03)
    assert [*ahead.world.position, *ahead.world.velocity] == pytest.approx([-300, 43, 0, 3], abs=1)


def test_own_ships_turn_is_not_taken_for_the_contacts():
    fused = fusion(**UNDER_WAY)
    own = 0j
    for time_s in np.arange(0, 24, 0.2):
        bow = np.clip(time_s - 10, 0, 6) * np.radians(4)
        own += 0.2 * 6 * np.exp(1j * bow)
        fused.state.add_orientation(5 + time_s, turn("z", 90 - np.degrees(bow)))
        fused.state.navigation.add_fix(5 + time_s, place_of(own), 0.1)
        (buoy,) = seen(fused, box_of((450 + 80j - own) / np.exp(1j * bow)), 5 + time_s)
        assert time_s < 8 or buoy.speed_m_s < 1
    assert buoy.course_deg is None


def test_a_near_miss_stays_alarmed_out_of_sight_until_it_has_passed():
    story = list(voyage(400 + 10j, -4, own_velocity=4, seconds=75))
    times = alarmed(story)
    assert times[0] < 8 and 62 < times[-1] < 72  # It is 100 m astern at 62.5 s.
    assert np.diff(times).max() < 0.21
    assert 43 < alarmed(story, "guard")[0] < 46
    assert {c.identity for time_s, _, now in story for c in now.contacts} == {1}
    assert all(now.contacts for time_s, _, now in story if time_s < 62)


def test_an_alarm_clears_when_the_boat_turns_away_and_can_be_acknowledged():
    fused, states = fusion(**UNDER_WAY), []
    for time_s in np.arange(0, 36, 0.2):
        fused.state.add_orientation(5 + time_s, turn("z", 90))
        turned_s = max(time_s - 12, 0)
        seen(fused, box_of(500 - 6 * (time_s - turned_s) + 6j * turned_s), 5 + time_s)
        if time_s > 10:
            fused.alarms.acknowledge(["cpa/1", "cpa/9", "nonsense"])
        states.append([(a.name, a.acknowledged) for a in fused.snapshot(5 + time_s).alarms])
    changes = [now for before, now in zip(states, states[1:], strict=False) if now != before]
    assert changes == [[("cpa/1", False)], [("cpa/1", True)], []]


def test_limits_and_zones_are_settings():
    wide = fusion(**UNDER_WAY, guard_zones=[{"range_m": 600, "from_deg": 20, "to_deg": 40}])
    wide.settings = changed(wide.settings, {"alarms.cpa_m": 300})
    story = list(voyage(500 + 150j, -6, fused=wide))
    assert alarmed(story) and not alarmed(voyage(500 + 150j, -6))
    assert alarmed(story, "guard")[0] == pytest.approx(14, abs=1.5)  # its bow bears 20° at 13 s


def test_a_blind_camera_is_an_alarm_until_it_has_seen_again_for_a_while():
    fused, names = fusion({"ir": {}, "vis": {}}), {}
    for step in range(125):
        for camera in ("ir", "vis")[: 1 if 20 < step < 60 else 2]:
            fused.update(camera, 5 + step / 5, step / 5, Boxes.of())
        names[step / 5] = [alarm.name for alarm in fused.snapshot(step / 5).alarms]
    assert [names[time_s] for time_s in (5, 8, 15, 18)] == [[], ["blind/vis"], ["blind/vis"], []]


def test_a_contact_keeps_its_id_across_a_gap_between_cameras_and_through_a_pan():
    apart = fusion({"ir": {"yaw_deg": 35}, "vis": {"yaw_deg": -35}}, **UNDER_WAY)
    story = list(voyage(300 - 100j, 8j, fused=apart, seconds=25))
    assert max(now.contacts[0].unseen_s for *_, now in story) > 8
    assert [c.identity for *_, now in story for c in now.contacts] == [1] * len(story)
    _, offset, now = story[len(story) // 2]
    assert now.contacts[0].bearing_deg == pytest.approx(np.angle(offset, deg=True) % 360, abs=0.3)

    panned = list(
        voyage(300 - 50j, 4j, heading=lambda t: 1.5 * np.interp(t, [6, 7, 16, 17], [0, 1, 1, 0]))
    )
    assert [(c.identity, c.tracks) for c in last(panned).contacts] == [(1, {"ir": 1})]
    assert not last(voyage(300 - 50j, 4j, hidden=(6, 99), seconds=10)).contacts


def test_a_box_that_jumps_in_size_is_not_taken_for_an_approach():
    fused = fusion(height_m=0)
    for time_s in np.arange(0, 20, 0.2):
        boxes = box_of(400 + 0j, size_m=(8, 3) if time_s < 10 else (14, 5))
        (contact,) = seen(fused, boxes, 5 + time_s)
        assert contact.tcpa_s is None and not contact.alarms


def test_the_filter_agrees_with_stone_soups_cartesian_one(monkeypatch):
    pytest.importorskip("stonesoup", reason="Stone Soup is not on the oldest stack")
    from stonesoup.models.measurement.nonlinear import CartesianToBearingRange
    from stonesoup.models.transition import linear
    from stonesoup.predictor.kalman import KalmanPredictor
    from stonesoup.types.detection import Detection
    from stonesoup.types.hypothesis import SingleHypothesis
    from stonesoup.types.state import GaussianState
    from stonesoup.updater.kalman import ExtendedKalmanUpdater

    monkeypatch.setattr(motion_filter, "_FOOT_DRIFT", 0)  # Theirs has none.
    rng, noise = np.random.default_rng(0), np.array([0.002, 0.02])
    motion = linear.CombinedLinearGaussianTransitionModel([linear.ConstantVelocity(0.01)] * 2)
    ours = MotionFilters.started(0, np.array([400.0]))
    start = datetime(2020, 1, 1)
    theirs = GaussianState([400, 0, 100, 0], np.diag([1e4, 144, 1e4, 144]), start)
    for time_s in np.arange(0, 25, 0.5):
        where = 400 + 100j + (-6 + 2j) * time_s
        levels = [np.angle(where), np.log(abs(where))] + rng.normal(0, noise / 2)
        ours.predict(time_s, is_steady=True)
        ours.measure(0, time_s, np.array([[*levels, np.nan, np.nan]]), np.array([[*noise, 1, 1]]))
        sensor = CartesianToBearingRange(4, (0, 2), np.diag((noise * (1, abs(where))) ** 2))
        when = start + timedelta(seconds=time_s)
        sighting = Detection([levels[0], np.exp(levels[1])], when, measurement_model=sensor)
        predicted = KalmanPredictor(motion).predict(theirs, timestamp=when)
        theirs = ExtendedKalmanUpdater(sensor).update(SingleHypothesis(predicted, sighting))
    north, northward, east, eastward = np.array(theirs.state_vector, float).ravel()
    place = ours.range_m[0] * np.exp(1j * ours.state[0, 0])
    assert place == pytest.approx(complex(north, east), abs=1.5)
    assert ours.rates[0] * place == pytest.approx(complex(northward, eastward), abs=0.15)
    spread = np.trace(ours.covariance[0, 4:, 4:]) * abs(place) ** 2
    assert spread == pytest.approx(theirs.covar[1, 1] + theirs.covar[3, 3], rel=0.15)


@pytest.mark.parametrize("ids_after", [(1, 2), (2, 1), (3, 4)])
def test_boats_keep_their_courses_through_one_box_whatever_ids_come_out(ids_after):
    fused, boats = fusion(**UNDER_WAY), [(400 - 30j, -2 + 3j), (420 + 20j, -4 - 2j)]
    for time_s in np.arange(0, 16, 0.2):
        fused.state.add_orientation(5 + time_s, turn("z", 90))
        fused.state.navigation.add_fix(5 + time_s, place_of(0j), 0.1)
        ids = ids_after if time_s > 10 else (1, 2)
        pairs = zip(boats, ids, strict=True)
        boxes = Boxes.join(box_of(p + v * time_s, k, (14, 4)) for (p, v), k in pairs)
        if abs(time_s - 10) < 2.8:
            corners = np.vstack([boxes.xywh[:, :2], boxes.xywh[:, :2] + boxes.xywh[:, 2:]])
            boxes = Boxes.of(enclosing(corners), 1, 0.9)
        contacts = seen(fused, boxes, 5 + time_s)
        assert [contact.identity for contact in contacts] == [1, 2]
        for contact, (_, velocity) in zip(contacts, boats, strict=True) if time_s > 7 else ():
            assert contact.velocity == pytest.approx([velocity.real, -velocity.imag], abs=0.5)
    assert tuple(contact.tracks["ir"] for contact in contacts) == ids_after
