"""Alarms that are raised once, and stay so until their danger has passed."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.health import State
from seatrack_ros.core.ids import shown_number
from seatrack_ros.geometry.navigation import Level
from seatrack_ros.settings import AlarmSettings, ZoneSettings
from seatrack_ros.world.contacts import LIVE_S
from seatrack_ros.world.dangers import close_approaches, intrusions
from seatrack_ros.world.estimates import Estimates
from seatrack_ros.world.snapshot import Alarm, CameraReport

GUARD, CPA, BLIND = KINDS = ("guard", "cpa", "blind")  # the most urgent first
_STARTING_S = 10.0  # for trackers that were launched with fusion to load, and to be discovered


class Latches:
    """The alarms of one kind."""

    def __init__(self, kind: str) -> None:
        self.raised: dict[str, Alarm] = {}
        self._kind = kind
        self._doubted_s: dict[str, float] = {}  # since when each subject's state has seemed wrong

    def check(
        self,
        dangers: Collection[str],
        not_yet_safe: Mapping[str, str],
        clock_s: float,
        waits_s: tuple[float, float],
        time_s: float,
    ) -> None:
        """`not_yet_safe` has a text for each of `dangers`, and for those in between.

        `waits_s`: how long a danger, and then safety, must last on `clock_s` to count.
        """
        changing = [subject for subject in dangers if subject not in self.raised]
        changing += [subject for subject in self.raised if subject not in not_yet_safe]
        self._doubted_s = {name: self._doubted_s.get(name, clock_s) for name in changing}
        for subject in changing:
            is_raised = subject in self.raised
            if abs(clock_s - self._doubted_s[subject]) >= waits_s[is_raised]:
                del self._doubted_s[subject]
                if is_raised:
                    del self.raised[subject]
                else:
                    self.raised[subject] = Alarm(self._kind, subject, "", time_s)
        for subject in self.raised.keys() & not_yet_safe.keys():
            self.raised[subject] = replace(self.raised[subject], text=not_yet_safe[subject])


class Alarms:
    def __init__(self) -> None:
        self.latches = {kind: Latches(kind) for kind in KINDS}
        self._started_s: float | None = None
        self._have_watched: set[str] = set()

    @property
    def raised(self) -> list[Alarm]:
        return [alarm for latches in self.latches.values() for alarm in latches.raised.values()]

    def acknowledge(self, names: Iterable[str]) -> None:
        for name in names:
            kind, _, subject = name.partition("/")
            if kind in self.latches and subject in (raised := self.latches[kind].raised):
                raised[subject] = replace(raised[subject], acknowledged=True)

    def kinds_of(self, identity: int) -> tuple[str, ...]:
        return tuple(kind for kind in (GUARD, CPA) if str(identity) in self.latches[kind].raised)

    def is_raised(self, identities: Array, *kinds: str) -> Array:
        raised = [int(subject) for kind in kinds for subject in self.latches[kind].raised]
        return np.isin(identities, raised)

    def check_contacts(
        self,
        found: Estimates,
        level: Level,
        zones: list[ZoneSettings],
        settings: AlarmSettings,
        time_s: float,
    ) -> None:
        verdicts = {
            CPA: close_approaches(found, level, settings),
            GUARD: intrusions(found, level, zones),
        }
        for kind, verdict in verdicts.items():
            dangers = [str(identity) for identity in found.identity[verdict.is_danger]]
            lingers = self.is_raised(found.identity, kind) & ~verdict.is_safe
            not_yet_safe = {
                str(found.identity[row]): _told(found, row, verdict.text(row))
                for row in np.flatnonzero(verdict.is_danger | lingers).tolist()
            }
            waits_s = settings.raise_s, settings.clear_s
            self.latches[kind].check(dangers, not_yet_safe, time_s, waits_s, time_s)

    def rename(self, old: int, new: int) -> None:
        """Two contacts were one all along."""
        for kind in (GUARD, CPA):
            raised = self.latches[kind].raised
            if alarm := raised.pop(str(old), None):
                raised.setdefault(str(new), replace(alarm, subject=str(new)))

    def check_cameras(
        self,
        cameras: dict[str, CameraReport],
        settings: AlarmSettings,
        arrival_s: float,
        time_s: float,
    ) -> None:
        if self._started_s is None:
            self._started_s = arrival_s
        is_starting = arrival_s - self._started_s < _STARTING_S
        self._have_watched |= {name for name in cameras if cameras[name].field_of_view}
        blind = {
            name: camera.health.cause
            for name, camera in cameras.items()
            if not camera.health.watching
            if not is_starting
            or name in self._have_watched
            or camera.health.state is not State.SILENT
        }
        waits_s = settings.raise_s, settings.clear_s
        self.latches[BLIND].check(blind, blind, arrival_s, waits_s, time_s)


def _told(found: Estimates, row: int, text: str) -> str:
    unseen = f" (unseen for {found.unseen_s[row]:.0f} s)" if found.unseen_s[row] > LIVE_S else ""
    return f"contact {shown_number(found.identity[row])} {text}{unseen}"
