"""Work that is more than a thread can do is dropped fairly."""

from hypothesis import given
from hypothesis import strategies as st

from seatrack_ros.core.time_budget import TimeBudget

FRAMES, PERIOD_S, QUEUE = 1000, 0.04, 100


class Thread:
    wall_s = busy_s = 0.0

    def work(self, seconds):
        self.wall_s += seconds
        self.busy_s += seconds


@given(st.lists(st.floats(0.0001, 0.1), min_size=1, max_size=4), st.sampled_from([0, 0.012]))
def test_each_stream_gets_its_share_and_the_thread_keeps_up(costs_s, other_work_s):
    thread, costs = Thread(), {str(k): cost_s for k, cost_s in enumerate(costs_s)}
    budget = TimeBudget(list(costs), lambda: thread.wall_s, lambda: thread.busy_s)
    done = dict.fromkeys(costs, 0)
    for frame in range(FRAMES):
        thread.wall_s = max(thread.wall_s, frame * PERIOD_S)
        thread.work(other_work_s)
        for name, cost_s in costs.items():
            done[name] += budget.run(name, lambda cost_s=cost_s: thread.work(cost_s))
        assert thread.wall_s - frame * PERIOD_S < QUEUE * PERIOD_S
    spare_s = 0.8 * PERIOD_S - other_work_s
    for name, cost_s in costs.items():
        assert done[name] * cost_s > 0.8 * FRAMES * min(cost_s, spare_s / len(costs))
        assert done[name] == FRAMES or sum(costs_s) > spare_s
