from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rigs import head_at

from seatrack_ros.control.pointing import Activity, Bearing, Pointer
from seatrack_ros.geometry.rig import parse_rig
from seatrack_ros.geometry.state import RigState
from seatrack_ros.settings import PointingSettings

HEAD = {"pan_min_deg": -20, "pan_max_deg": 20, "max_rate_deg_s": 10}


def pointer(head=HEAD, **settings):
    rig = parse_rig({"head": head, "cameras": {"ir": {"on_head": True}}})
    return Pointer(RigState(rig), PointingSettings(**{"enabled": True, "target": 1, **settings}))


def to_port(degrees, width=0.01):
    return Bearing(
        np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0]), width, 0.9
    )


def run(head, bearing_at, seconds, feedback_until=np.inf, pan_deg=0.0, reported=float):
    """The commands in degrees, each 25 ms, to a head that obeys at once."""
    commands = []
    for time_s in np.arange(1, 1 + seconds, 0.025):
        if time_s < 1 + feedback_until:
            head.state.add_joints(time_s, head_at(reported(pan_deg)))
        head.see(time_s, bearing_at(time_s - 1))
        command = head.command(time_s)
        pan_deg = pan_deg if command is None else np.degrees(command[0])
        commands.append(None if command is None else pan_deg)
    return commands


def test_it_leads_a_crossing_target_by_the_lag():
    assert run(pointer(lag_s=0.2), lambda t: {1: to_port(5 * t)}, 2.01)[-1] == pytest.approx(
        11, abs=0.01
    )


def test_angle_and_rate_limits_hold():
    commands = run(pointer(), lambda _: {1: to_port(90)}, 4)
    assert max(commands) == pytest.approx(20)
    assert np.abs(np.diff([0, *commands])).max() <= 10 * 0.025 + 1e-9


def test_it_is_off_by_default():
    head = pointer()
    head.settings = replace(PointingSettings(), target=1)
    assert set(run(head, lambda _: {1: to_port(5)}, 1)) == {None}


def test_it_stops_when_the_target_or_the_feedback_goes():
    for commands in (
        run(pointer(), lambda t: {1: to_port(5)} if t < 1 else {}, 2),
        run(pointer(), lambda _: {1: to_port(5)}, 2, feedback_until=1),
    ):
        assert commands[35] == pytest.approx(5, abs=0.01)
        assert set(commands[62:]) == {None}


@pytest.mark.parametrize(("rule", "pan_deg"), [("central", 3), ("widest", -8), ("none", None)])
def test_rules_pick_a_contact(rule, pan_deg):
    head = pointer(target=0, rule=rule)
    assert run(head, lambda _: {1: to_port(3), 2: to_port(-8, 0.05)}, 2)[-1] == pytest.approx(
        pan_deg, abs=0.01
    )
    assert head.nearest_to(np.array([100, -20, 0])) == 2


def as_compass(degrees):
    return degrees % 360


def as_signed(degrees):
    return (degrees + 180) % 360 - 180


def limits(low, high):
    return {"pan_min_deg": low, "pan_max_deg": high, "max_rate_deg_s": 90}


@pytest.mark.parametrize("reported", [float, as_compass, as_signed])
@pytest.mark.parametrize(
    ("low", "high", "start", "target", "end"),
    [
        (-150, 150, 140, -140, -140),
        (-150, 150, 20, -60, -60),
        (-180, 180, 170, -165, -165),
        (-180, 180, -170, 165, 165),
        (0, 360, 20, -30, 330),
        (90, 270, 100, -100, 260),
    ],
)
def test_it_goes_the_way_that_reaches_the_target(low, high, start, target, end, reported):
    head = pointer(limits(low, high))
    commands = run(head, lambda _: {1: to_port(target)}, 4.5, pan_deg=start, reported=reported)
    assert (commands[-1], head.activity) == (pytest.approx(end, abs=0.01), Activity.FOLLOWING)
    assert np.abs(np.diff([start, *commands])).max() <= 90 * 0.025 + 1e-9


def test_a_target_that_dithers_astern_swings_nothing_and_one_that_crosses_is_met():
    head = pointer(limits(-180, 180))
    commands = run(head, lambda t: {1: to_port(181 + 2 * np.sin(3 * t))}, 2.6, pan_deg=170)
    assert (min(commands), head.activity) == (pytest.approx(170), Activity.OUT_OF_REACH)
    head = pointer(limits(-180, 180))
    commands = run(head, lambda t: {1: to_port(170 + 5 * t)}, 8.01, pan_deg=170)
    assert commands[-1] == pytest.approx(-149.5, abs=0.1)


@pytest.mark.parametrize(
    ("start", "target", "seen_s", "activity"),
    [
        (140, 170, 2, Activity.OUT_OF_REACH),
        (140, -140, 0.5, Activity.LOST_ON_THE_WAY),
        (-179, 0, 2, Activity.OUTSIDE_LIMITS),
    ],
)
def test_it_says_what_it_cannot_do(start, target, seen_s, activity):
    head = pointer(limits(-140, 140))
    run(head, lambda t: {1: to_port(target)} if t < seen_s else {}, 2, pan_deg=start)
    assert head.activity is activity and activity.is_problem


def test_feedback_from_two_publishers_moves_nothing():
    head, readings = pointer(limits(-150, 150)), iter([100, 100, 100, 0] * 20)
    commands = run(head, lambda _: {1: to_port(100)}, 2, reported=lambda _: next(readings))
    assert set(commands[3:]) == {None}
    assert head.activity is Activity.FEEDBACK_JUMPS


ANGLES = st.floats(-400, 400)
EPISODES = st.fixed_dictionaries(
    {
        "ticks": st.integers(1, 40),
        "skip_s": st.sampled_from([0, 0, 0.3, 2, -0.6, -40]),
        "moved_to": st.none() | st.tuples(ANGLES, st.floats(-40, 40)),
        "feedback": st.sampled_from([float, as_compass, as_signed, None, lambda _: np.nan]),
        "obeys": st.booleans(),
        "target": st.none() | st.tuples(ANGLES, st.floats(-60, 60)),
    }
)


@settings(max_examples=150)
@given(
    st.sampled_from([(-150, 150), (-180, 180), (0, 360), (-360, 360), (-20, 200), (-179.5, 180)]),
    st.floats(1, 200),
    st.floats(0, 0.5),
    st.lists(EPISODES, min_size=2, max_size=6),
)
def test_every_command_is_inside_the_limits_and_near_the_latest_feedback(pans, rate, lag_s, story):
    head = pointer(limits(*pans) | {"max_rate_deg_s": rate}, lag_s=lag_s)
    time_s, angles = 100.0, np.array([np.mean(pans), 0])
    told_s, told = -np.inf, None
    for episode in story:
        time_s += episode["skip_s"]
        angles = np.array(episode["moved_to"] or angles)
        for tick in range(episode["ticks"]):
            time_s += 0.025
            if episode["feedback"]:
                reading = np.array([episode["feedback"](angle) for angle in angles])
                head.state.add_joints(time_s, head_at(*reading))
                if np.isfinite(reading).all():
                    told_s, told = time_s, reading
            target = episode["target"]
            head.see(time_s, {1: to_port(target[0] + target[1] * tick / 40)} if target else {})
            if (command := head.command(time_s)) is None:
                continue
            command = np.degrees(command)
            assert abs(time_s - told_s) <= 0.5
            assert np.all(command >= np.array([pans[0], -30]) - 1e-9)
            assert np.all(command <= np.array([pans[1], 30]) + 1e-9)
            off = command - told
            if not pans[0] <= told[0] <= pans[1] or abs(told[1]) > 30:
                off = as_signed(off)  # It counts its angles another way.
            assert np.abs(off).max() <= rate * (lag_s + 0.3) + 1e-6
            angles = command if episode["obeys"] else angles
