"""The frames in which a camera was blind or frozen. No box in them does not mean a clear sea."""

from collections import defaultdict
from dataclasses import dataclass, field

from seatrack_ros.core.health import Health, State
from seatrack_ros.recordings.labels import runs_of
from seatrack_ros.settings import InputSettings

PICTURE_FAULTS = (State.BLIND, State.FROZEN)
_MOST_SHOWN = 5  # of causes, or of runs of frames, so that a note stays a line or two


@dataclass
class Unwatched:
    shutter_s: float = InputSettings.shutter_s
    _faults: dict[int, Health] = field(default_factory=dict)
    _remarks: dict[str, int] = field(default_factory=dict)  # faults worked around, and from when

    def note(self, number: int, health: Health) -> None:
        if not health.watching:
            self._faults[number] = health
        elif health.cause:
            self._remarks.setdefault(health.cause, number)

    def frames(self, period_s: float) -> dict[int, Health]:
        """A picture's fault is known once it has outlasted a shutter, so it began that long ago."""
        frames = dict(self._faults)
        for first, _ in runs_of(self._faults):
            if (fault := self._faults[first]).state in PICTURE_FAULTS:
                for number in range(max(1, first - round(self.shutter_s / period_s)), first):
                    frames.setdefault(number, fault)
        return frames

    def notes(self, period_s: float) -> list[str]:
        frames = self.frames(period_s)
        by_cause = defaultdict(set)
        for number, health in sorted(frames.items()):
            by_cause[health].add(number)
        causes = "; ".join(
            f"in {_listed(numbers)} the camera was {health.state.value} ({health.cause})"
            for health, numbers in list(by_cause.items())[:_MOST_SHOWN]
        )
        notes = [f"{len(frames)} frame(s) were not watched: {causes}"] if frames else []
        remarks = list(self._remarks.items())[:_MOST_SHOWN]
        return notes + [f"from frame {number}: {cause}" for cause, number in remarks]


def _listed(numbers: set[int]) -> str:
    runs = [f"{first}-{last}" for first, last in runs_of(numbers)]
    return ", ".join(runs[:_MOST_SHOWN]) + (" and more" if runs[_MOST_SHOWN:] else "")
