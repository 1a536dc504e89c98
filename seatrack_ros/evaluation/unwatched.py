"""The frames in which a camera was blind or frozen. No box in them does not mean a clear sea."""

from collections import defaultdict
from dataclasses import dataclass, field

from seatrack_ros.core.health import Health, State
from seatrack_ros.settings import InputSettings

PICTURE_FAULTS = (State.BLIND, State.FROZEN)
_MOST_SHOWN = 5  # of causes, or of runs of frames, so that a note stays a line or two


@dataclass
class Unwatched:
    shutter_s: float = InputSettings.shutter_s
    # In runs, as a live camera may be blind every night for months.
    _faults: list[tuple[range, Health]] = field(default_factory=list)
    _remarks: dict[str, int] = field(default_factory=dict)  # faults worked around, and from when

    def note(self, number: int, health: Health) -> None:
        if not health.watching:
            _extend(self._faults, range(number, number + 1), health)
        elif health.cause and len(self._remarks) < _MOST_SHOWN:
            self._remarks.setdefault(health.cause, number)

    def frames(self, period_s: float) -> set[int]:
        return {number for run, _ in self._runs(period_s) for number in run}

    def count(self, period_s: float) -> int:
        return sum(len(run) for run, _ in self._runs(period_s))

    def notes(self, period_s: float) -> list[str]:
        by_cause = defaultdict(list)
        for run, health in self._runs(period_s):
            by_cause[health].append(run)
        causes = "; ".join(
            f"in {_listed(runs)} the camera was {health.state.value} ({health.cause})"
            for health, runs in list(by_cause.items())[:_MOST_SHOWN]
        )
        notes = [f"{self.count(period_s)} frame(s) were not watched: {causes}"] if causes else []
        return notes + [f"from frame {number}: {cause}" for cause, number in self._remarks.items()]

    def _runs(self, period_s: float) -> list[tuple[range, Health]]:
        """A picture's fault is known once it has outlasted a shutter, so it began that long ago."""
        runs: list[tuple[range, Health]] = []
        for run, fault in self._faults:
            earlier = round(self.shutter_s / period_s) if fault.state in PICTURE_FAULTS else 0
            _extend(runs, range(max(1, run.start - earlier), run.stop), fault)
        return runs


def _extend(runs: list[tuple[range, Health]], new: range, health: Health) -> None:
    """Frames that the last run holds already stay as they are."""
    last, last_health = runs[-1] if runs else (range(0), None)
    new = range(max(new.start, last.stop), new.stop)
    if new and health == last_health and new.start == last.stop:
        runs[-1] = range(last.start, new.stop), health
    elif new:
        runs.append((new, health))


def _listed(runs: list[range]) -> str:
    shown = ", ".join(f"{run[0]}-{run[-1]}" for run in runs[:_MOST_SHOWN])
    return shown + (" and more" if runs[_MOST_SHOWN:] else "")
