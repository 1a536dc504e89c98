"""Sharing one thread's time among streams that may bring more work than it can do."""

import time
from collections.abc import Callable, Sequence

_BUSIEST = 0.8  # The rest of the time empties the queues, so that nothing waits or is lost unseen.
_LEAST = 0.2  # of the time, that the streams get whatever else the thread has to do
_SAVED_S = 0.25  # with what is earned meanwhile, a burst of over a second's work


class TimeBudget:
    """While there is time, any stream may use it. When there is not, each has an equal share."""

    def __init__(
        self,
        streams: Sequence[str],
        wall_clock: Callable[[], float] = time.monotonic,
        thread_clock: Callable[[], float] = time.thread_time,
    ) -> None:
        self._wall_clock = wall_clock
        self._thread_clock = thread_clock
        self._all_s = _SAVED_S
        self._own_s = dict.fromkeys(streams, _SAVED_S / len(streams))
        self._earned_until_s = wall_clock()
        self._counted_until_s = thread_clock()

    def run(self, stream: str, work: Callable[[], None]) -> bool:
        """Do the work if there is time for it, and say whether there was."""
        self._earn()
        if self._all_s <= 0 and self._own_s[stream] <= 0:
            return False
        work()
        spent_s = self._wall_clock() - self._earned_until_s
        self._counted_until_s = self._thread_clock()
        # Time that no other stream wanted is no debt, nor is a long pause of the whole process.
        self._own_s[stream] = max(max(self._own_s[stream], 0) - spent_s, -_SAVED_S)
        self._all_s = max(self._all_s - spent_s, -_SAVED_S)
        return True

    def _earn(self) -> None:
        elapsed_s = self._wall_clock() - self._earned_until_s
        other_work_s = self._thread_clock() - self._counted_until_s
        self._earned_until_s += elapsed_s
        self._counted_until_s += other_work_s
        earned_s = max(_BUSIEST * elapsed_s - other_work_s, _LEAST * elapsed_s)
        self._all_s = min(self._all_s + earned_s, _SAVED_S)
        count = len(self._own_s)
        for name, saved_s in self._own_s.items():
            self._own_s[name] = min(saved_s + earned_s / count, _SAVED_S / count)


class Ration:
    """Holds work that can wait, or be left out, to a share of the thread's time."""

    def __init__(self, share: float) -> None:
        self._share = share
        self._due_s = float("-inf")

    def run(self, work: Callable[[], None]) -> bool:
        """Do the work unless it has had more than its share, and say whether it was done."""
        if (now_s := time.monotonic()) < self._due_s:
            return False
        before_s = time.thread_time()
        work()
        spent_s = time.thread_time() - before_s
        self._due_s = max(self._due_s, now_s - _SAVED_S) + spent_s / self._share
        return True
