"""What goes into the record, and when: an entry for each contact, alarm and watch."""

import math
import uuid
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cache

from seatrack_ros.outputs.lookout.board import Row
from seatrack_ros.outputs.lookout.cameras import Camera
from seatrack_ros.outputs.lookout.entries import ALARM, CONTACT, WATCH, Entry
from seatrack_ros.outputs.lookout.stills import decoded, still
from seatrack_ros.world.alarms import BLIND
from seatrack_ros.world.snapshot import Alarm

_SAVE_EVERY_S = 20.0  # A power cut costs this much of an end time; more often wears a flash card.
_OPEN_FOR_S = 15.0  # after it was last there, as a lost track can get its id back
_PICTURE_WAIT_S = 5.0
_STILLS_A_PICTURE = 10  # A crowd's are spread over several, at 1 ms each.
_RETAKE_SHARE = 0.5  # of the range at which the picture was taken
_NAMES = ("kind", "name", "mmsi")  # are learned late, and may be forgotten again


@dataclass(frozen=True)
class Sighting:
    """A contact as it is now. The entry's key and times are not read."""

    entry: Entry
    tracks: dict[str, int]  # none while it is unseen


def track_sightings(rows: list[Row]) -> list[Sighting]:
    """Where there is no fusion, a camera's track stands for a contact."""
    return [
        Sighting(Entry(CONTACT, number=number, contact=track, kind=kind, cameras=name), row.tracks)
        for row in rows
        for number, kind, *_ in [row.cells]
        for name, track in row.tracks.items()
    ]


@dataclass
class _Open:
    entry: Entry
    there_s: float
    tracks: dict[str, int | None] = field(default_factory=dict)  # where to find it in a picture
    is_saved: bool = True
    picture_until_s: float = -math.inf
    pictured_m: float | None = None


class Logbook:
    """`now_s` is on the steady clock, and `unix_s` is what gets written."""

    def __init__(self, keep: Callable[[Entry, bytes | None], None]) -> None:
        self._keep = keep
        self._open: dict[Hashable, _Open] = {}
        self._saved_s = -math.inf

    def note(
        self, sightings: list[Sighting], alarms: list[Alarm], now_s: float, unix_s: float
    ) -> None:
        watch = Entry(WATCH, text="The lookout was running")
        self._note(WATCH, watch, {}, now_s, unix_s)
        for sighting in sightings:
            subject = (sighting.entry.number, sighting.entry.contact)
            if sighting.tracks or subject not in self._open:
                self._note(subject, sighting.entry, dict(sighting.tracks), now_s, unix_s)
            self._open[subject].there_s = now_s
        contacts = {str(sighting.entry.contact): sighting.entry for sighting in sightings}
        for alarm in alarms:
            self._note_alarm(alarm, contacts.get(alarm.subject), now_s, unix_s)
        if now_s - self._saved_s >= _SAVE_EVERY_S:
            self._saved_s = now_s
            self.save()
        for gone in [key for key, one in self._open.items() if now_s - one.there_s > _OPEN_FOR_S]:
            self._save(self._open.pop(gone))

    def save(self) -> None:
        for one in self._open.values():
            self._save(one)

    def wanted_cameras(self, now_s: float) -> set[str]:
        return {name for one in self._awaiting_pictures(now_s) for name in one.tracks}

    def note_picture(self, camera: Camera, stamp_ns: int, jpeg: bytes, now_s: float) -> None:
        waiting = [one for one in self._awaiting_pictures(now_s) if camera.name in one.tracks]
        if camera.is_quiet(now_s):  # It is only the tracker's NOT WATCHING notice.
            waiting = [one for one in waiting if one.entry.alarm == BLIND]
        waiting.sort(key=lambda one: one.entry.type != ALARM)
        picture = cache(lambda: decoded(jpeg))
        for one in waiting[:_STILLS_A_PICTURE]:
            tracks = camera.tracks(stamp_ns)
            own = tracks[tracks.ids == one.tracks[camera.name]]
            is_close_up = len(own) and one.entry.type != ALARM
            self._keep(
                one.entry, still(picture(), camera.places_of(own)[0] if is_close_up else None)
            )
            one.picture_until_s = -math.inf

    def _awaiting_pictures(self, now_s: float) -> list[_Open]:
        return [one for one in self._open.values() if now_s < one.picture_until_s]

    def _note_alarm(self, alarm: Alarm, contact: Entry | None, now_s: float, unix_s: float) -> None:
        tracks: dict[str, int | None] = {alarm.subject: None} if alarm.kind == BLIND else {}
        if contact:
            tracks = self._open[contact.number, contact.contact].tracks
        subject = (ALARM, alarm.name, alarm.raised_s)
        entry = replace(
            contact or Entry(ALARM, cameras=",".join(tracks)),
            type=ALARM,
            alarm=alarm.kind,
            text=alarm.text,
        )
        one = self._note(subject, entry, tracks, now_s, unix_s)
        if alarm.acknowledged and one.entry.acknowledged_s is None:
            one.entry = replace(one.entry, acknowledged_s=unix_s)
            self._save(one)

    def _note(
        self,
        subject: Hashable,
        latest: Entry,
        tracks: dict[str, int | None],
        now_s: float,
        unix_s: float,
    ) -> _Open:
        figures_s = None if latest.bearing_deg is None else unix_s
        latest = replace(latest, began_s=unix_s, ended_s=unix_s, figures_s=figures_s)
        if (one := self._open.get(subject)) is None:
            one = self._open[subject] = _Open(replace(latest, key=uuid.uuid4().hex), now_s)
            self._keep(one.entry, None)
            wants_picture = True
        else:
            one.entry = _merged(one.entry, latest)
            one.is_saved = False
            one.pictured_m = one.pictured_m or latest.range_m
            wants_picture = (latest.range_m or math.inf) < _RETAKE_SHARE * (one.pictured_m or 0)
        one.there_s = now_s
        one.tracks = tracks or one.tracks
        if wants_picture:
            one.picture_until_s = now_s + _PICTURE_WAIT_S
            one.pictured_m = latest.range_m
        return one

    def _save(self, one: _Open) -> None:
        if not one.is_saved:
            self._keep(one.entry, None)
        one.is_saved = True


def _merged(before: Entry, latest: Entry) -> Entry:
    """The figures of its nearest moment, or while it has had no range, of its latest."""
    has_figures = latest.figures_s is not None
    is_nearer = has_figures and (latest.range_m or math.inf) <= (before.range_m or math.inf)
    cameras = dict.fromkeys(filter(None, f"{before.cameras},{latest.cameras}".split(",")))
    return replace(
        latest if is_nearer else before,
        key=before.key,
        began_s=before.began_s,
        ended_s=latest.ended_s,
        acknowledged_s=before.acknowledged_s,
        text=before.text,
        cameras=",".join(cameras),
        **{name: getattr(latest, name) or getattr(before, name) for name in _NAMES},
    )
