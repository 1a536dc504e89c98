"""A camera's own times on this host's clock."""

from collections import deque

from seatrack_ros.core.stream_time import has_restarted

_WINDOW_S = 2.0  # Within this, some packet comes with no delay from the network.
_MOST_DRIFT = 0.001  # seconds a second; ten times what a poor crystal drifts


class CameraClock:
    """The network only ever delays a packet, so the quickest of late gives the clocks' offset.

    Frames thus keep the camera's even spacing, however they bunch on the way.
    """

    def __init__(self) -> None:
        self._offsets: deque[tuple[float, float]] = deque()  # arrival and offset, both rising
        self._best_offset_s = float("inf")
        self._last_camera_s = -float("inf")

    @property
    def behind_s(self) -> float:
        """How much later than they once did even the quickest packets now come."""
        return self._offsets[0][1] - self._best_offset_s if self._offsets else 0.0

    def host_time_s(self, camera_s: float, arrival_s: float) -> float:
        offsets = self._offsets
        if has_restarted(self._last_camera_s, camera_s):
            offsets.clear()
            self._best_offset_s = float("inf")
        self._last_camera_s = camera_s
        offset_s = arrival_s - camera_s
        drift_s = _MOST_DRIFT * (arrival_s - offsets[-1][0]) if offsets else 0.0
        self._best_offset_s = min(self._best_offset_s + drift_s, offset_s)
        while offsets and offsets[-1][1] >= offset_s:
            offsets.pop()
        offsets.append((arrival_s, offset_s))
        while offsets[0][0] < arrival_s - _WINDOW_S:
            offsets.popleft()
        return camera_s + offsets[0][1]
