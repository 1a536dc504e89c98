"""The plan view, bow up, as shapes that both RViz and a picture can show."""

import textwrap
from dataclasses import dataclass

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.rig import sweep_deg
from seatrack_ros.geometry.sea import direction, wrapped
from seatrack_ros.outputs.overlay import Colour, colour_of, write
from seatrack_ros.world.ais_sentences import KNOT_M_S
from seatrack_ros.world.alarms import BLIND
from seatrack_ros.world.snapshot import Ais, CameraReport, ContactReport, Snapshot

_BACKGROUND = (38, 28, 20)
_RING = (95, 85, 75)
_FIELD = (170, 140, 90)
_CAUTION = (0, 190, 255)
_DANGER = (60, 60, 255)
_PICTURE_PX = 640
_FAR_OUTSIDE_PX = 9999  # keeps OpenCV's integers in range
_LISTED = 12
_LISTED_ALARMS = 4
_VECTOR_S = 60  # A vector shows the way made in this time, over the ground where that is known.
_NOTICE_LETTERS = 78  # fit across the picture
_ARC_POINTS = 8  # a radian
# The layout, in radii of the outer ring
_HALF_PICTURE = 1 / 0.92
_LINE_HEIGHT = 0.065
_LEFT_MARGIN = 1.04
_NOTICES_AHEAD = 1.02
_LIST_AHEAD = -0.3
_RING_LABEL = 0.95
_FIELD_STEP = 0.06  # Each camera's sector is a little shorter, so that all show.
_BLIND_RADIUS = 0.4
_LABEL_GAP = 0.02
_SHORTEST_BAR = 0.005


@dataclass(frozen=True)
class Shape:
    group: str
    points: Array  # metres ahead and to the left: a line, or the place of `text`
    colour: Colour
    text: str = ""
    weight: int = 1


def plan_shapes(snapshot: Snapshot, radius_m: float) -> list[Shape]:
    shapes = []
    for ring_m in (radius_m / 2, radius_m):
        shapes.append(Shape("rings", _arc(0, 2 * np.pi) * ring_m, _RING))
        astern = np.array([[-_RING_LABEL * ring_m, 0]])
        shapes.append(Shape("rings", astern, _FIELD, f"{ring_m:.0f} m"))
    for index, (name, camera) in enumerate(snapshot.cameras.items()):
        shapes += _camera_shapes(name, camera, radius_m * (1 - _FIELD_STEP * index))
    for sector in snapshot.blind_sectors:
        if sector.below_deg > 0:  # Lower ones hide only own deck.
            edge = _arc(*np.radians([sector.from_deg, sweep_deg(sector)]))
            shapes += _sector(edge * radius_m * _BLIND_RADIUS, _CAUTION, "blind sector")
    for row, (colour, notice) in enumerate(_notices(snapshot)):
        shapes.append(Shape("watch", _row(_NOTICES_AHEAD, row) * radius_m, colour, notice))
    for zone in snapshot.guard_zones:
        edge = _arc(*np.radians([zone.from_deg, sweep_deg(zone)])) * zone.range_m
        shapes.append(Shape("guard zones", edge, _CAUTION))
    for row, contact in enumerate(sorted(snapshot.contacts, key=_urgency)):
        colour = _DANGER if contact.steady or contact.alarms else colour_of(contact.identity)
        shapes += _contact_shapes(contact, colour, snapshot.heading_deg or 0.0, radius_m)
        if row < _LISTED:  # A list astern stays readable when the contacts crowd together.
            text = _description(contact, snapshot)
            shapes.append(Shape("list", _row(_LIST_AHEAD, row) * radius_m, colour, text))
    return shapes


def plan_picture(shapes: list[Shape], radius_m: float) -> Array:
    picture = np.full((_PICTURE_PX, _PICTURE_PX, 3), _BACKGROUND, np.uint8)
    for shape in sorted(shapes, key=lambda shape: bool(shape.text)):
        exact = (1 - shape.points[:, ::-1] / (radius_m * _HALF_PICTURE)) * _PICTURE_PX / 2
        pixels = exact.clip(-_FAR_OUTSIDE_PX, _FAR_OUTSIDE_PX).round().astype(np.int32)
        if shape.text:
            write(picture, shape.text, (int(pixels[0, 0]), int(pixels[0, 1])), shape.colour)
        else:
            cv2.polylines(picture, [pixels], False, shape.colour, shape.weight, cv2.LINE_AA)
    return picture


def _urgency(contact: ContactReport) -> tuple[bool, float]:
    return not contact.alarms, contact.range.metres if contact.range else np.inf


def _notices(snapshot: Snapshot) -> list[tuple[Colour, str]]:
    if snapshot.watching:
        notices = [(_FIELD, "Watched only inside the cameras' sectors")]
    else:
        notices = [(_DANGER, "NO WATCH: no camera can see")]
    for alarm in [alarm for alarm in snapshot.alarms if alarm.kind != BLIND][:_LISTED_ALARMS]:
        ink = _CAUTION if alarm.acknowledged else _DANGER
        notices.append((ink, f"{alarm.kind.upper()} ALARM: {alarm.text}"))
    for camera in snapshot.cameras.values():
        if not camera.health.watching:
            notices.append((_DANGER, f"NOT WATCHED: {camera.health.cause}"))
        elif camera.health.cause:
            notices.append((_CAUTION, camera.health.cause))
    return [(ink, textwrap.shorten(text, _NOTICE_LETTERS)) for ink, text in notices]


def _camera_shapes(name: str, camera: CameraReport, radius_m: float) -> list[Shape]:
    if camera.field_of_view is None:
        return []
    left, right = camera.field_of_view
    edge = _arc(left, float(wrapped(right - left))) * radius_m
    if camera.health.watching:
        return _sector(edge, _FIELD, name)
    return _sector(edge, _DANGER, f"{name} NOT WATCHED")


def _sector(edge: Array, colour: Colour, label: str) -> list[Shape]:
    return [
        Shape("cameras", np.vstack([[0, 0], edge, [0, 0]]), colour),
        Shape("cameras", edge[:1], colour, label),
    ]


def _contact_shapes(
    contact: ContactReport, colour: Colour, heading_deg: float, radius_m: float
) -> list[Shape]:
    along = direction(np.radians(contact.bearing_deg - heading_deg))[:2]
    reach_m = min(contact.range.metres, radius_m) if contact.range else radius_m
    beside = along[None] * reach_m - (0, radius_m * _LABEL_GAP)
    shapes = [
        Shape("rays", np.outer([0, reach_m], along), colour),
        Shape("labels", beside, colour, str(contact.identity % 1000)),
    ]
    if found := contact.range:
        bar_m = max(2 * found.error_m, radius_m * _SHORTEST_BAR)
        ends = [max(found.metres - bar_m, 0), found.metres + (0 if found.at_most else bar_m)]
        shapes.append(Shape("ranges", np.outer(ends, along), colour, weight=4))
        velocity = contact.relative_velocity if contact.velocity is None else contact.velocity
        if velocity is not None:
            way = along * found.metres + np.outer([0, _VECTOR_S], velocity)
            shapes.append(Shape("vectors", way, colour, weight=2))
    if len(contact.trail) > 1:
        shapes.append(Shape("trails", contact.trail[:, :2], colour))
    return shapes


def _description(contact: ContactReport, snapshot: Snapshot) -> str:
    found = contact.range
    parts = [
        str(contact.identity % 1000),
        contact.kind,
        f"{contact.bearing_deg:05.1f}{'R' if snapshot.heading_deg is None else 'T'}",
        f"{'within ' if found.at_most else ''}{found.metres:.0f} m" if found else "no range",
        "" if contact.speed_m_s is None else f"{contact.speed_m_s / KNOT_M_S:.0f} kn",
        "" if contact.cpa_m is None or not contact.alarms else f"CPA {contact.cpa_m:.0f} m",
        contact.name or ("no AIS" if contact.ais is Ais.NONE else ""),
        "+".join(contact.tracks) or "unseen",
        "STEADY" if contact.steady else "",
    ]
    return "  ".join(filter(None, parts))


def _row(first_ahead: float, row: int) -> Array:
    return np.array([[first_ahead - _LINE_HEIGHT * row, _LEFT_MARGIN]])


def _arc(start: float, sweep: float) -> Array:
    bearings = start + np.linspace(0, sweep, 2 + int(abs(sweep) * _ARC_POINTS))
    return np.column_stack([np.cos(bearings), -np.sin(bearings)])
