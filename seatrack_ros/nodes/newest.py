"""A worker thread that always takes the newest job."""

import threading
import time
from collections import deque
from collections.abc import Callable

import numpy as np


class NewestWins:
    def __init__(self) -> None:
        self.handled = self.dropped = 0
        self._waiting: tuple[Callable[[], None], float] | None = None
        self._open = True
        self._is_busy = False
        self._change = threading.Condition()
        self._recent: deque[tuple[float, float]] = deque(maxlen=300)  # when it ended, and its delay
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def offer(self, job: Callable[[], None], head_start_s: float = 0.0) -> None:
        """If the worker is free, wait up to that long, so that the two do not fight for the GIL."""
        with self._change:
            self.dropped += self._waiting is not None
            self._waiting = job, time.monotonic()
            self._change.notify_all()
            if head_start_s and not self._is_busy:
                handled = self.handled
                self._change.wait_for(lambda: self.handled > handled, head_start_s)

    def figures(self, span_s: float = 3.0) -> dict[str, float | None]:
        """The rate, and the delay from a job's offer to its end, over the last seconds."""
        with self._change:
            ends, delays = np.reshape(
                [r for r in self._recent if r[0] > time.monotonic() - span_s], (-1, 2)
            ).T
        return {
            "rate_hz": float((len(ends) - 1) / np.ptp(ends)) if len(ends) > 1 else 0.0,
            "delay_ms": float(1000 * delays.mean()) if len(ends) else None,
            "worst_delay_ms": float(1000 * delays.max()) if len(ends) else None,
            "handled": self.handled,
            "dropped": self.dropped,
        }

    def close(self) -> None:
        with self._change:
            self._open = False
            self._change.notify_all()
        self._thread.join()

    def _work(self) -> None:
        while True:
            with self._change:
                self._change.wait_for(lambda: self._waiting or not self._open)
                if not (self._open and self._waiting):
                    return
                (job, offered), self._waiting = self._waiting, None
                self._is_busy = True
            job()
            with self._change:
                self.handled += 1
                self._is_busy = False
                self._change.notify_all()
                self._recent.append((time.monotonic(), time.monotonic() - offered))
