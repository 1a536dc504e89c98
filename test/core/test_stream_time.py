import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatrack_ros.core.health import Health, State, worst
from seatrack_ros.core.stream_time import StreamClock

times = st.integers(0, 2**62) | st.integers(10**9, 3 * 10**9) | st.just(0)


@given(st.lists(st.tuples(times, times | st.none()), max_size=30))
def test_time_never_runs_back_or_without_bound(messages):
    clock = StreamClock()
    for stamp_ns, arrival_ns in messages:
        assert 0 <= clock.tick(stamp_ns, arrival_ns).elapsed_s < math.inf


@given(st.floats(1 / 200, 2), st.floats(1e-3, 1e3))
def test_a_replay_at_any_speed_goes_by_its_stamps(period_s, speed):
    clock = StreamClock()
    ticks = [
        clock.tick(round((5 + k * period_s) * 1e9), round((7 + k * period_s / speed) * 1e9))
        for k in range(12)
    ]
    assert [tick.elapsed_s for tick in ticks[1:]] == pytest.approx([period_s] * 11, rel=1e-5)


def test_the_worst_state_wins_and_no_cause_is_lost():
    health = worst(Health(cause="late"), Health(State.BLIND, "dark"), Health())
    assert (health.state, health.cause, health.watching) == (State.BLIND, "dark; late", False)
