"""The plan view, bow up, as shapes that both RViz and a picture can show."""

from dataclasses import dataclass

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.sea import direction, wrapped
from seatrack_ros.outputs.overlay import Colour, colour_of, write
from seatrack_ros.world.snapshot import Report, Situation

_RING, _FIELD, _DANGER = (95, 85, 75), (170, 140, 90), (60, 60, 255)
_LISTED = 12


@dataclass(frozen=True)
class Shape:
    group: str
    points: Array  # metres ahead and to the left: a line, or the place of `text`
    colour: Colour
    text: str = ""
    weight: int = 1


def plan_shapes(situation: Situation, radius_m: float) -> list[Shape]:
    shapes = []
    for ring_m in (radius_m / 2, radius_m):
        shapes.append(Shape("rings", _arc(0, 2 * np.pi) * ring_m, _RING))
        shapes.append(Shape("rings", _arc(np.pi, 0)[:1] * ring_m * 0.95, _FIELD, f"{ring_m:.0f} m"))
    for index, (camera, (left, right)) in enumerate(situation.fields_of_view.items()):
        edge = _arc(left, float(wrapped(right - left))) * radius_m * (1 - 0.06 * index)
        shapes.append(Shape("cameras", np.vstack([[0, 0], edge, [0, 0]]), _FIELD))
        shapes.append(Shape("cameras", edge[:1], _FIELD, camera))
    for row, contact in enumerate(situation.contacts):
        colour = _DANGER if contact.steady else colour_of(contact.identity)
        shapes += _contact_shapes(contact, colour, situation.heading_deg or 0.0, radius_m)
        if row < _LISTED:  # A list astern stays readable when the contacts crowd together.
            place = np.array([[-0.3 - 0.065 * row, 1.04]]) * radius_m
            shapes.append(Shape("list", place, colour, _description(contact, situation)))
    return shapes


def plan_picture(shapes: list[Shape], radius_m: float, side: int = 640) -> Array:
    picture = np.full((side, side, 3), (38, 28, 20), np.uint8)
    for shape in sorted(shapes, key=lambda shape: bool(shape.text)):
        pixels = (
            (side / 2 - shape.points[:, ::-1] * 0.46 * side / radius_m)
            .clip(-9999, 9999)
            .round()
            .astype(np.int32)
        )
        if shape.text:
            write(picture, shape.text, (int(pixels[0, 0]), int(pixels[0, 1])), shape.colour)
        else:
            cv2.polylines(picture, [pixels], False, shape.colour, shape.weight, cv2.LINE_AA)
    return picture


def _contact_shapes(
    contact: Report, colour: Colour, heading_deg: float, radius_m: float
) -> list[Shape]:
    along = direction(np.radians(contact.bearing_deg - heading_deg))[:2]
    reach_m = min(contact.range_m or radius_m, radius_m)
    shapes = [
        Shape("rays", np.outer([0, reach_m], along), colour),
        Shape(
            "labels",
            along[None] * reach_m - (0, radius_m / 50),
            colour,
            str(contact.identity % 1000),
        ),
    ]
    if contact.range_m and contact.range_error_m:
        ends = contact.range_m + max(2 * contact.range_error_m, radius_m / 200) * np.array([-1, 1])
        shapes.append(Shape("ranges", np.outer(ends, along), colour, weight=4))
    if len(contact.trail) > 1:
        shapes.append(Shape("trails", contact.trail[:, :2], colour))
    return shapes


def _description(contact: Report, situation: Situation) -> str:
    bearing = f"{contact.bearing_deg:05.1f}{'R' if situation.heading_deg is None else 'T'}"
    distance = f"{contact.range_m:.0f} m" if contact.range_m else "no range"
    cameras = "+".join(contact.tracks) or "unseen"
    return (
        f"{contact.identity % 1000}  {bearing}  {distance}  {cameras}" + "  STEADY" * contact.steady
    )


def _arc(start: float, sweep: float) -> Array:
    bearings = start + np.linspace(0, sweep, 2 + int(abs(sweep) * 8))
    return np.column_stack([np.cos(bearings), -np.sin(bearings)])
