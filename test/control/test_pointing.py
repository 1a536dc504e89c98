from dataclasses import replace

import numpy as np
import pytest
from test_rig import joints

from seatrack_ros.control.pointing import Bearing, Pointer
from seatrack_ros.geometry.rig import parse_rig
from seatrack_ros.geometry.state import RigState
from seatrack_ros.settings import PointingSettings

HEAD = {"pan_min_deg": -20, "pan_max_deg": 20, "max_rate_deg_s": 10}


def pointer(**settings):
    rig = parse_rig({"head": HEAD, "cameras": {"ir": {"on_head": True}}})
    return Pointer(RigState(rig), PointingSettings(**{"enabled": True, "target": 1, **settings}))


def to_port(degrees, width=0.01):
    return Bearing(
        np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0]), width, 0.9
    )


def run(head, bearing_at, seconds, feedback_until=np.inf):
    """The commands in degrees, each 25 ms, to a head that obeys at once."""
    pan_deg, commands = 0.0, []
    for time_s in np.arange(1, 1 + seconds, 0.025):
        if time_s < 1 + feedback_until:
            head.state.add_joint_state(joints(time_s, pan_deg))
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
