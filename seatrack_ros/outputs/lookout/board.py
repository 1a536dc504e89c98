"""What the page says: who is watching, the list and the alarms. Silence always counts against."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

from seatrack_ros.core.health import Health, worst
from seatrack_ros.core.ids import shown_number
from seatrack_ros.outputs.captions import COLUMNS, css_colour
from seatrack_ros.outputs.lookout.cameras import Camera
from seatrack_ros.settings import AlarmSettings
from seatrack_ros.world.alarms import BLIND, Latches
from seatrack_ros.world.snapshot import Alarm

FAULT = "fault"  # a kind of alarm: a part that fusion cannot report, such as fusion
MOST_LISTED = 50  # The most dangerous come first, and nobody reads further.
_FUSION_QUIET_S = 1.7  # It reports once a second.
_LIST_LASTS_S = 3.0  # In a crowd, fusion lists less often.
_HEAD_QUIET_S = 3.0
_STARTING_S = 15.0  # for nodes that were launched with this one to load, and to be discovered
_WAITS_S = AlarmSettings.raise_s, AlarmSettings.clear_s
_UNFUSED_S = 3.0  # before tracks stand in for contacts; a hiccup must not fill the record
_BEARING = COLUMNS.index("Bearing")
_NO_FUSION = "no bearings, ranges or collision alarms"
_FUSION_LOST = f"Fusion does not answer, so {_NO_FUSION}"


@dataclass(frozen=True)
class Row:
    """A contact, or where there is no fusion, one camera's track."""

    contact: int | None
    tracks: dict[str, int]
    label: str
    cells: list[str]  # for COLUMNS
    colour: str
    is_alarmed: bool = False
    is_chosen: bool = False


class Board:
    """Times are of arrival, on the steady clock."""

    def __init__(self, expects_fusion: bool, now_s: float) -> None:
        self.cameras: dict[str, Camera] = {}
        self._expects_fusion = expects_fusion
        self._started_s = now_s
        self._fusion_s = -math.inf
        self._fused_health: dict[str, Health] = {}
        self._fused_alarms: list[Alarm] = []
        self._rows: list[Row] = []
        self._rows_s = -math.inf
        self._unfused_s: dict[str, float] = {}  # since when a camera sees, and fusion does not
        self._head = ""
        self._head_s = -math.inf
        self._latches = {kind: Latches(kind) for kind in (FAULT, BLIND)}

    def note_fusion(self, now_s: float) -> None:
        """Once heard, it is missed if it stops, even with no rig given."""
        self._fusion_s = now_s
        self._expects_fusion = True

    def note_fused_health(self, health: dict[str, Health], now_s: float) -> None:
        self._fused_health = health
        self.note_fusion(now_s)

    def note_alarms(self, alarms: list[Alarm], now_s: float) -> None:
        self._fused_alarms = alarms
        self.note_fusion(now_s)

    def note_rows(self, rows: list[Row], arrival_s: float) -> None:
        self._rows = rows
        self._rows_s = arrival_s

    def note_head(self, activity: str, now_s: float) -> None:
        self._head = activity
        self._head_s = now_s

    def has_fusion(self, now_s: float) -> bool:
        return now_s - self._fusion_s < _FUSION_QUIET_S

    def acknowledge(self, names: set[str]) -> None:
        for latches in self._latches.values():
            for subject, alarm in latches.raised.items():
                if alarm.name in names:
                    latches.raised[subject] = replace(alarm, acknowledged=True)

    def check(self, now_s: float) -> None:
        self._raise_own_alarms(now_s)
        self._unfused_s = {
            name: self._unfused_s.get(name, now_s)
            for name, camera in self.cameras.items()
            if camera.health(now_s).watching and not self._is_fused(name, now_s)
        }

    def alarms(self, now_s: float) -> list[Alarm]:
        fused = self._fused_alarms if self.has_fusion(now_s) else []
        names = {alarm.name for alarm in fused}
        own = [alarm for latches in self._latches.values() for alarm in latches.raised.values()]
        return fused + [alarm for alarm in own if alarm.name not in names]

    def health(self, name: str, now_s: float) -> Health:
        """Fusion's cause would repeat the tracker's, so only one of them is given."""
        own = self.cameras[name].health(now_s)
        fused = self._fused_health.get(name, own) if self.has_fusion(now_s) else own
        return own if worst(own, fused).state is own.state else fused

    def row_of(self, camera: str, track: int, kind: str, now_s: float) -> Row:
        rows = self._rows if self._has_list(now_s) else []
        found = (row for row in rows if row.tracks.get(camera) == track)
        return next(found, None) or _track_row(camera, track, kind)

    def tracks_of(self, contact: int, now_s: float) -> dict[str, int] | None:
        """None once the contact is gone."""
        rows = self._rows if self._has_list(now_s) else []
        return next((row.tracks for row in rows if row.contact == contact), None)

    def track_rows(self, now_s: float) -> list[Row]:
        """Of the cameras that fusion does not speak for."""
        return [
            _track_row(name, track, kind)
            for name in self._listed_by_track(now_s)
            for tracks in [self.cameras[name].tracks()]
            for track, kind in sorted(zip(tracks.ids.tolist(), tracks.kinds, strict=True))
        ]

    def state(self, now_s: float) -> dict[str, Any]:
        healths = {name: self.health(name, now_s) for name in self.cameras}
        watching = [name for name, health in healths.items() if health.watching]
        has_list = self._has_list(now_s)
        loose = self.track_rows(now_s)
        rows = [*self._rows, *loose] if has_list else loose
        is_unlisted = not has_list and not set(watching) <= set(self._listed_by_track(now_s))
        bearings = {str(row.contact): row.cells[_BEARING] for row in rows}
        headline, level = self._headline(watching, now_s)
        return {
            "headline": headline,
            "level": level,
            "cameras": [
                {"name": name, "state": h.state.value, "cause": h.cause, "watching": h.watching}
                for name, h in healths.items()
            ],
            "plan": self._plan_problem(now_s),
            "has_plan": self._expects_fusion,
            "alarms": [
                {"name": a.name, "text": _told(a, bearings), "acknowledged": a.acknowledged}
                for a in self.alarms(now_s)
            ],
            "columns": COLUMNS,
            "rows": [asdict(row) for row in rows[:MOST_LISTED]],
            "list": _list_remark(len(rows), watching, list(healths), is_unlisted),
            "head": self._head if now_s - self._head_s < _HEAD_QUIET_S else "",
        }

    def _raise_own_alarms(self, now_s: float) -> None:
        """Those that fusion cannot."""
        is_starting = now_s - self._started_s < _STARTING_S
        faults = {}
        if self._has_lost_fusion(now_s) and (self._fusion_s > -math.inf or not is_starting):
            faults["fusion"] = _FUSION_LOST
        if not (self.cameras or is_starting):
            faults["trackers"] = "No tracker is running"
        blind = {
            name: f"{name} is {health.state.value}: {health.cause}"
            for name, camera in self.cameras.items()
            if not (health := camera.health(now_s)).watching
            if not (self.has_fusion(now_s) and name in self._fused_health)
            if camera.frame_s > -math.inf or not is_starting
        }
        for kind, dangers in ((FAULT, faults), (BLIND, blind)):
            self._latches[kind].check(dangers, dangers, now_s, _WAITS_S, now_s)

    def _has_lost_fusion(self, now_s: float) -> bool:
        return self._expects_fusion and not self.has_fusion(now_s)

    def _has_list(self, now_s: float) -> bool:
        return self.has_fusion(now_s) and now_s - self._rows_s < _LIST_LASTS_S

    def _listed_by_track(self, now_s: float) -> list[str]:
        wait_s = _UNFUSED_S if self._expects_fusion else 0
        return [name for name, since_s in self._unfused_s.items() if now_s - since_s >= wait_s]

    def _is_fused(self, camera: str, now_s: float) -> bool:
        """A camera that fusion cannot use, for want of a calibration say, still has its tracks."""
        fused = self._fused_health.get(camera)
        return bool(self.has_fusion(now_s) and fused and fused.watching)

    def _headline(self, watching: list[str], now_s: float) -> tuple[str, str]:
        if not watching:
            return f"NO WATCH: no {'camera can see' if self.cameras else 'tracker found'}", "bad"
        if self._has_lost_fusion(now_s):
            return "NO COLLISION ALARMS: fusion does not answer", "bad"
        if missing := [name for name in self.cameras if name not in watching]:
            return f"NOT WATCHING with {', '.join(missing)}", "bad"
        return "Watching", "good"

    def _plan_problem(self, now_s: float) -> str:
        if self._has_lost_fusion(now_s):
            return _FUSION_LOST
        return "" if self._expects_fusion else f"No rig file, so {_NO_FUSION}."


def _told(alarm: Alarm, bearings: dict[str, str]) -> str:
    """With where to look first, as a phone may cut the end."""
    return f"{alarm.kind.upper()} {bearings.get(alarm.subject, '')}".strip() + f": {alarm.text}"


def _track_row(camera: str, track: int, kind: str) -> Row:
    number = f"{camera} {shown_number(track)}"
    cells = [number, kind, *[""] * (len(COLUMNS) - 2)]
    return Row(None, {camera: track}, f"{number} {kind}".strip(), cells, css_colour(track))


def _list_remark(count: int, watching: list[str], cameras: list[str], is_unlisted: bool) -> str:
    if not watching:
        return "No watch: there may be anything out there."
    if is_unlisted:
        return "No list is coming from fusion: there may be contacts."
    remarks = [
        f"{count} in all." if count else f"Nothing seen by {', '.join(watching)}.",
        f"The first {MOST_LISTED} are listed." if count > MOST_LISTED else "",
        *(f"Nothing is known from {name}." for name in cameras if name not in watching),
    ]
    return " ".join(filter(None, remarks))
