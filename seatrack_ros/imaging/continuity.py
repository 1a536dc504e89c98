"""Whether each frame follows on from the last, and what it means when they keep failing to."""

from dataclasses import replace

from seatrack_ros.core.health import Health, State
from seatrack_ros.core.stream_time import StreamClock, Tick

_SETTLED_S = 1.5  # Restarts any closer leave no time to confirm a target.
_TOO_MANY_RESTARTS = 3  # A camera that changes its mode may restart twice.
_LONGEST_STEP_S = 0.2  # The leap back to the other of two clocks is no time watched.
_LATE_GAIN, _TOO_MANY_LATE = 0.05, 0.25  # a running share of frames


class Continuity:
    def __init__(self) -> None:
        self.health = Health()
        self._clock = StreamClock()
        self._size: tuple[int, ...] | None = None
        self._cause = ""
        self._restarts = 0  # in quick succession
        self._since_restart_s = 0.0
        self._late_share = 0.0

    def tick(self, shape: tuple[int, ...], stamp_ns: int, arrival_ns: int | None) -> Tick:
        """A new frame size restarts the stream too."""
        tick = self._clock.tick(stamp_ns, arrival_ns)
        last, self._size = self._size, shape[1::-1]
        if last and last != self._size:
            sizes = " and ".join("{}x{}".format(*size) for size in sorted([last, self._size]))
            tick, self._cause = replace(tick, restarted=True), f"frames of {sizes} keep alternating"
        elif tick.restarted:
            self._cause = "the stamps keep jumping back, as if from two clocks"
        self.health = self._judge(tick)
        return tick

    def _judge(self, tick: Tick) -> Health:
        self._restarts += tick.restarted
        self._since_restart_s += min(tick.elapsed_s, _LONGEST_STEP_S)
        if tick.restarted:
            self._since_restart_s = 0.0
        elif self._since_restart_s > _SETTLED_S:
            self._restarts = 0
        self._late_share += _LATE_GAIN * ((not tick.elapsed_s) - self._late_share)
        if self._restarts >= _TOO_MANY_RESTARTS:
            return Health(State.BLIND, f"{self._cause}, so no track can last")
        if self._late_share > _TOO_MANY_LATE:
            return Health(cause="many stamps are out of order, as if from two clocks")
        return Health(cause=tick.fault)
