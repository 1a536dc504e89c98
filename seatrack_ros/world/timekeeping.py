"""One time line for cameras whose stamps may disagree, or stop."""

from dataclasses import dataclass

from seatrack_ros.core.stream_time import NANOSECONDS, RESTART_S, StreamClock, has_restarted

SILENT_S = 2.0  # with no message; longer than a thermal shutter or a slow frame


@dataclass(frozen=True)
class _Heard:
    stamp_s: float
    time_s: float  # the stamp, if it is believed
    arrival_s: float
    fault: str


class Timekeeper:
    """The first camera of the rig that is alive sets the time."""

    def __init__(self, cameras: list[str]) -> None:
        self._clocks = {name: StreamClock() for name in cameras}
        self._heard: dict[str, _Heard] = {}
        self._apart: dict[str, str] = {}
        self._led_s = float("-inf")

    def tick(self, camera: str, stamp_s: float, arrival_s: float) -> tuple[float, bool]:
        """A message's time on the shared line, and whether that line has just started again."""
        heard = self._heard[camera] = self._believed(camera, stamp_s, arrival_s)
        leader = next(name for name in self._clocks if self.is_alive(name, arrival_s))
        self._apart[camera] = ""
        if camera == leader:
            restarted = has_restarted(self._led_s, heard.time_s)
            self._led_s = heard.time_s
            return heard.time_s, restarted
        led = self._heard[leader]
        ahead_s = heard.time_s - led.time_s
        stalled_s = arrival_s - led.arrival_s  # A leader that is dying falls behind.
        if -RESTART_S <= ahead_s <= RESTART_S + stalled_s:
            return heard.time_s, False
        self._apart[camera] = f"the stamps of {camera} are {ahead_s:+.0f} s from those of {leader}"
        return led.time_s, False

    def is_alive(self, camera: str, arrival_s: float) -> bool:
        return camera in self._heard and arrival_s - self._heard[camera].arrival_s < SILENT_S

    def fault(self, camera: str) -> str:
        """Of a camera that is alive."""
        own = self._heard[camera].fault
        return f"{camera}: {own}" if own else self._apart[camera]

    def _believed(self, camera: str, stamp_s: float, arrival_s: float) -> _Heard:
        tick = self._clocks[camera].tick(
            round(stamp_s * NANOSECONDS), round(arrival_s * NANOSECONDS)
        )
        last = self._heard.get(camera)
        if last and (tick.fault or stamp_s in (0, last.stamp_s)):
            return _Heard(stamp_s, last.time_s + tick.elapsed_s, arrival_s, tick.fault)
        return _Heard(stamp_s, stamp_s or arrival_s, arrival_s, "")
