"""One time line for cameras whose stamps may disagree, or stop."""

_APART_S = 1.0
_SILENT_S = 2.0


class Timekeeper:
    """The first camera of the rig that is alive sets the time."""

    def __init__(self, cameras: list[str]) -> None:
        self._cameras = cameras
        self._latest: dict[str, tuple[float, float]] = {}  # stamp and arrival
        self._apart: dict[str, float] = {}

    def time_of(self, camera: str, stamp_s: float, arrival_s: float) -> float:
        stamp_s = stamp_s or arrival_s
        self._latest[camera] = stamp_s, arrival_s
        leader_s = self._latest[self.alive(arrival_s)[0]][0]
        self._apart[camera] = stamp_s - leader_s
        return stamp_s if abs(stamp_s - leader_s) <= _APART_S else leader_s

    def alive(self, arrival_s: float) -> list[str]:
        return [
            c
            for c in self._cameras
            if c in self._latest and arrival_s - self._latest[c][1] < _SILENT_S
        ]

    def problems(self, arrival_s: float) -> list[str]:
        alive = self.alive(arrival_s)
        silent = [f"no detections from {camera}" for camera in self._cameras if camera not in alive]
        return silent + [
            f"the stamps of {camera} are {self._apart[camera]:+.0f} s from those of {alive[0]}"
            for camera in alive[1:]
            if abs(self._apart[camera]) > _APART_S
        ]
