"""Whether a camera is keeping watch, and if not, why."""

from dataclasses import dataclass
from enum import Enum


class State(Enum):
    """From best to worst."""

    SEEING = "seeing"
    OVERLOADED = "overloaded"  # It sees, but frames are lost or dropped.
    UNCALIBRATED = "uncalibrated"  # It sees, but its pixels cannot be turned into bearings.
    FROZEN = "frozen"
    BLIND = "blind"
    SILENT = "silent"


@dataclass(frozen=True)
class Health:
    state: State = State.SEEING
    cause: str = ""  # A camera that is seeing may have one too: a fault that it works around.

    @property
    def watching(self) -> bool:
        """Only then does an empty list of targets mean that none was seen."""
        return self.state in (State.SEEING, State.OVERLOADED)


def worst(*healths: Health) -> Health:
    """The worst state, with every cause, worst first."""
    ordered = sorted(healths, key=lambda health: list(State).index(health.state), reverse=True)
    causes = dict.fromkeys(health.cause for health in ordered if health.cause)
    return Health(ordered[0].state, "; ".join(causes))
