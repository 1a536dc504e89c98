from hypothesis import given
from hypothesis import strategies as st

from seatrack_ros.core.health import Health, State
from seatrack_ros.evaluation.unwatched import Unwatched


@given(st.lists(st.sampled_from([State.SEEING, State.BLIND, State.SILENT]), max_size=30))
def test_every_frame_of_a_fault_counts_once_with_the_shutter_before_it(states):
    unwatched = Unwatched(shutter_s=1)
    expected = set()
    for number, state in enumerate(states, 1):
        unwatched.note(number, Health(state))
        if state is not State.SEEING:
            expected |= {number, max(number - (state is State.BLIND), 1)}
    assert unwatched.frames(1) == expected
    assert unwatched.count(1) == len(expected)
    assert bool(unwatched.notes(1)) == bool(expected)
