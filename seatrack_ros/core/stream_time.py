"""Time between frames, from stamps that may be missing, late or looping."""

from seatrack_ros.recordings.recording import NANOSECONDS

_RESTART_S = 1.0  # A longer step back is a new recording, not a late frame.


class StreamClock:
    def __init__(self) -> None:
        self._newest_ns: int | None = None
        self._period_s = 0.04

    def tick(self, stamp_ns: int) -> float | None:
        """Seconds since the last frame; None if the stream has started again."""
        last, self._newest_ns = self._newest_ns, stamp_ns
        if last is None or not stamp_ns or not last or stamp_ns == last:
            return self._period_s
        elapsed_s = (stamp_ns - last) / NANOSECONDS
        if elapsed_s < -_RESTART_S:
            return None
        if elapsed_s < 0:
            self._newest_ns = last
            return 0.0
        self._period_s += 0.1 * (min(elapsed_s, 0.2) - self._period_s)
        return elapsed_s
