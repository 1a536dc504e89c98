"""Fusion's statuses as the lookout's plain values. A figure that cannot be read is not known."""

import math
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus

from seatrack_ros.core.ids import shown_number
from seatrack_ros.nodes.contact_messages import read_tracks, read_values
from seatrack_ros.outputs.captions import COLUMNS, css_colour
from seatrack_ros.outputs.lookout.board import Row
from seatrack_ros.outputs.lookout.entries import CONTACT, Entry
from seatrack_ros.outputs.lookout.logbook import Sighting
from seatrack_ros.recordings.messages import numeric_id
from seatrack_ros.world.snapshot import Alarm

_WORDS = ("kind", "name", "mmsi", "cameras", "bearing_reference")
_PLACE = ("latitude_deg", "longitude_deg")
_FIGURES = (
    *("bearing_deg", "range_m", "range_error_m"),
    *("speed_m_s", "course_deg", "cpa_m", "tcpa_s", *_PLACE),
)


def rows(labels: list[Any]) -> list[Row]:
    return [
        Row(
            contact=numeric_id(status.name),
            tracks=read_tracks(values),
            label=status.message,
            cells=[values[column] for column in COLUMNS],
            colour=css_colour(numeric_id(status.name)),
            is_alarmed=status.level == DiagnosticStatus.ERROR,
            is_chosen=values["chosen"] == "true",
        )
        for status in labels
        for values in [read_values(status)]
    ]


def alarms(statuses: list[Any]) -> list[Alarm]:
    return [
        Alarm(
            kind=status.name.partition("/")[0],
            subject=status.name.partition("/")[2],
            text=status.message,
            raised_s=_figure(values["raised_s"]) or 0.0,
            acknowledged=values["acknowledged"] == "true",
        )
        for status in statuses
        for values in [read_values(status)]
    ]


def sightings(details: list[Any], own_ship: list[Any]) -> list[Sighting]:
    own = {f"own_{key}": _figure(read_values(status)[key]) for status in own_ship for key in _PLACE}
    found = []
    for status in details:
        values = read_values(status)
        known: dict[str, Any] = {
            **{key: "" if values[key] == "unknown" else values[key] for key in _WORDS},
            **{key: _figure(values[key]) for key in _FIGURES},
            **own,
        }
        entry = Entry(
            CONTACT,
            contact=numeric_id(status.name),
            number=str(shown_number(numeric_id(status.name))),
            range_at_most={"true": 1, "false": 0}.get(values["range_at_most"]),
            **known,
        )
        found.append(Sighting(entry, read_tracks(values)))
    return found


def _figure(text: str) -> float | None:
    try:
        return figure if math.isfinite(figure := float(text)) else None
    except ValueError:
        return None
