"""A snapshot as standard messages.

With no camera watching, a list of no contacts is None: an empty one would look like a clear sea.
"""

from collections import defaultdict
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Vector3
from vision_msgs.msg import BoundingBox3D, Detection3D, Detection3DArray

from seatrack_ros.core.boxes import NO_KIND, Array
from seatrack_ros.core.ids import shown_number
from seatrack_ros.nodes.base import messages, status
from seatrack_ros.nodes.health_messages import health_message
from seatrack_ros.outputs.captions import COLUMNS, Caption, by_danger, cells, css_colour, label
from seatrack_ros.recordings.messages import TARGET_CLASS, numeric_id
from seatrack_ros.world.snapshot import ContactReport, OwnReport, Snapshot

PLAN_FRAME = "seatrack_plan"
_UNKNOWN = "unknown"
_MOTION_KEYS = (
    *("speed_m_s", "speed_error_m_s", "course_deg", "course_error_deg"),
    *("cpa_m", "cpa_error_m", "tcpa_s", "tcpa_error_s"),
)


def bearings(header: Any, snapshot: Snapshot) -> Any:
    found = [
        _detection(header, contact, contact.line_of_sight, 1.0, np.zeros((3, 3)))
        for contact in snapshot.contacts
    ]
    return Detection3DArray(header=header, detections=found) if found or snapshot.watching else None


def contacts(header: Any, snapshot: Snapshot) -> Any:
    found = [
        _detection(header, contact, contact.position, contact.range.metres, covariance)
        for contact in snapshot.contacts
        if contact.range and contact.position is not None
        if (covariance := contact.covariance) is not None
    ]
    return Detection3DArray(header=header, detections=found) if found or snapshot.watching else None


def details(header: Any, snapshot: Snapshot) -> Any:
    statuses = []
    for contact in by_danger(snapshot.contacts):
        found = contact.range
        values = {
            "number": shown_number(contact.identity),
            "colour": css_colour(contact.identity),
            "label": label(contact, snapshot.heading_deg is not None),
            **_members(contact),
            "confidence": contact.confidence,
            "kind": contact.kind or _UNKNOWN,
            "bearing_deg": contact.bearing_deg,
            "bearing_error_deg": contact.bearing_error_deg,
            "bearing_reference": "relative" if snapshot.heading_deg is None else "true",
            "bearing_rate_deg_s": contact.bearing_rate_deg_s,
            "range_m": found.metres if found else _UNKNOWN,
            "range_error_m": found and found.error_m,
            "range_at_most": found and str(bool(found.at_most)).lower(),
            "steady_bearing": str(contact.steady).lower(),
            "unseen_s": contact.unseen_s,
            **_figures(contact, _MOTION_KEYS),
            **_place(contact),
            "ais": contact.ais.value,
            "mmsi": _UNKNOWN if contact.mmsi is None else f"{contact.mmsi:09d}",
            "name": contact.name or _UNKNOWN,
            "alarms": ",".join(contact.alarms),
        }
        level = DiagnosticStatus.WARN if contact.steady or contact.alarms else DiagnosticStatus.OK
        text = (
            "steady bearing, growing" if contact.steady else "seen" if contact.tracks else "unseen"
        )
        statuses.append(status(str(contact.identity), text, values, level))
    return (
        DiagnosticArray(header=header, status=statuses) if statuses or snapshot.watching else None
    )


def labels(header: Any, snapshot: Snapshot, chosen: int) -> Any:
    """All that a view needs, as finished text. It is a third of the size of `details`."""
    is_true = snapshot.heading_deg is not None
    statuses = []
    for contact in by_danger(snapshot.contacts):
        values = {
            **_members(contact),
            "chosen": str(contact.identity == chosen).lower(),
            **dict(zip(COLUMNS, cells(contact, is_true), strict=True)),
        }
        level = DiagnosticStatus.ERROR if contact.alarms else DiagnosticStatus.OK
        statuses.append(status(str(contact.identity), label(contact, is_true), values, level))
    return (
        DiagnosticArray(header=header, status=statuses) if statuses or snapshot.watching else None
    )


def read_captions(message: Any, camera: str) -> dict[int, Caption]:
    """From `labels`, by that camera's track ids."""
    return {
        tracks[camera]: Caption(
            int(entry.name),
            entry.message,
            is_alarmed=entry.level == DiagnosticStatus.ERROR,
            is_chosen=values["chosen"] == "true",
        )
        for entry in message.status
        if camera in (tracks := read_tracks(values := read_values(entry)))
    }


def alarms(header: Any, snapshot: Snapshot) -> Any:
    statuses = []
    for alarm in snapshot.alarms:
        values = {
            "kind": alarm.kind,
            "camera" if alarm.kind == "blind" else "contact": alarm.subject,
            "raised_s": f"{alarm.raised_s:.3f}",
            "acknowledged": str(alarm.acknowledged).lower(),
        }
        level = DiagnosticStatus.WARN if alarm.acknowledged else DiagnosticStatus.ERROR
        statuses.append(status(alarm.name, alarm.text, values, level))
    return DiagnosticArray(header=header, status=statuses)


def watched_sectors(header: Any, snapshot: Snapshot) -> Any:
    statuses = [
        status(sector.camera, "watched", _figures(sector, ("from_deg", "sweep_deg")))
        for sector in snapshot.watched
    ]
    return DiagnosticArray(header=header, status=statuses)


def own_ship(header: Any, snapshot: Snapshot) -> Any:
    values = {
        **_figures(snapshot, ("heading_deg",)),
        **_figures(snapshot.own, ("speed_m_s", "course_deg")),
        **_place(snapshot.own),
    }
    return DiagnosticArray(header=header, status=[status("own_ship", "", values)])


def _figures(report: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: _UNKNOWN if (value := getattr(report, key)) is None else value for key in keys}


def _place(report: ContactReport | OwnReport) -> dict[str, str]:
    """To a centimetre; the six digits of other figures would be a hundred metres."""
    degrees = _figures(report, ("latitude_deg", "longitude_deg"))
    return {key: value if value == _UNKNOWN else f"{value:.7f}" for key, value in degrees.items()}


def _members(contact: ContactReport) -> dict[str, str]:
    tracks = contact.tracks
    return {"cameras": ",".join(tracks), "tracks": ",".join(map(str, tracks.values()))}


def read_members(message: Any) -> dict[int, dict[str, int]]:
    """Each contact's track in each camera, from `details` or `labels`."""
    return {int(entry.name): read_tracks(read_values(entry)) for entry in message.status}


def read_values(entry: Any) -> dict[str, str]:
    """Of a status. One that it lacks is empty."""
    return defaultdict(str, {pair.key: pair.value for pair in entry.values})


def read_tracks(values: dict[str, str]) -> dict[str, int]:
    pairs = zip(values["cameras"].split(","), values["tracks"].split(","), strict=False)
    return {camera: numeric_id(track) for camera, track in pairs if camera}


def camera_health(header: Any, snapshot: Snapshot) -> Any:
    statuses = [health_message(name, camera.health) for name, camera in snapshot.cameras.items()]
    return DiagnosticArray(header=header, status=statuses)


def _detection(
    header: Any, contact: ContactReport, position: Array, distance: float, covariance: Array
) -> Any:
    pose = messages.pose(*position.tolist())
    width, height = (contact.size * distance).tolist()
    full = np.zeros((6, 6))
    full[:3, :3] = covariance
    where = messages.uncertain_pose(pose, full.ravel())
    guesses = [(TARGET_CLASS, contact.confidence)]
    if contact.kind != NO_KIND:
        guesses.append((contact.kind, contact.kind_score))
    return Detection3D(
        header=header,
        results=[messages.hypothesis(name, score, where) for name, score in guesses],
        bbox=BoundingBox3D(center=pose, size=Vector3(x=width, y=width, z=height)),
        id=str(contact.identity),
    )
