"""The water that a planner must keep out of, and the water that has been seen to be clear."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.sea import wrapped
from seatrack_ros.settings import ObstacleSettings
from seatrack_ros.world.snapshot import ContactReport, Snapshot

_SIGMAS = 2
_MOST_CELLS = 500  # from own ship to the edge; past it, the spacing widens
_SUBPIXEL_BITS = 4
_LEFT_FREE = 0.5  # of a contact's range: its way ahead must not bury own ship's start
_BEAMS_A_CELL = 2  # at the edge, so that no cell there is missed


def obstacle_points(snapshot: Snapshot, settings: ObstacleSettings, height_m: float) -> Array:
    """Points on the water, in the vessel's frame, which is `height_m` above it."""
    spacing_m = _spacing_m(settings)
    reach = int(settings.range_m / spacing_m)
    taken = np.zeros((2 * reach + 1, 2 * reach + 1), np.uint8)
    for contact in snapshot.contacts:
        if len(outline := _outline(contact, snapshot, settings) / spacing_m):
            corners = (outline.clip(-4 * reach, 4 * reach) + reach) * 2**_SUBPIXEL_BITS
            hull = cv2.convexHull(corners.round().astype(np.int32))
            cv2.fillConvexPoly(taken, hull, (1,), shift=_SUBPIXEL_BITS)
    cells = cv2.findNonZero(taken)
    plan = (np.reshape([] if cells is None else cells, (-1, 2)) - reach) * spacing_m
    plan = plan[np.hypot(*plan.T) <= settings.range_m]
    return np.column_stack([plan, np.full(len(plan), -height_m)]) @ snapshot.plan_to_vessel.T


def clear_beams(snapshot: Snapshot, settings: ObstacleSettings) -> Array:
    """Whether each bearing is watched and holds no contact of unknown range.

    They go evenly round from astern, anticlockwise.
    """
    count = round(2 * np.pi * settings.range_m / _spacing_m(settings) * _BEAMS_A_CELL)
    bearings = np.pi - np.arange(count) * 2 * np.pi / count
    is_clear = np.zeros(count, bool)
    for sector in snapshot.watched:
        is_clear |= (np.degrees(bearings) - sector.from_deg) % 360 <= sector.sweep_deg
    for contact in snapshot.contacts:
        if contact.range is None:
            is_clear &= abs(wrapped(bearings - _bearing(contact, snapshot))) > _half_width(contact)
    return is_clear


def _outline(contact: ContactReport, snapshot: Snapshot, settings: ObstacleSettings) -> Array:
    """Corners in the plan frame, whose convex hull holds the contact."""
    if found := contact.range:
        near_m = found.metres - _SIGMAS * found.error_m
        far_m = found.metres + (0 if found.at_most else _SIGMAS * found.error_m)
    else:  # Most such are far off. One that is closing in may be anywhere on its bearing.
        near_m = 0 if contact.alarms else np.inf
        far_m = settings.range_m
    ahead_m = np.zeros(2) if contact.velocity is None else contact.velocity * settings.ahead_s
    if near_m - np.hypot(*ahead_m) > settings.range_m:
        return np.zeros((0, 2))
    sides = _bearing(contact, snapshot) + _half_width(contact) * np.array([-1, 0, 1])
    ends_m = [max(near_m, min(far_m * _LEFT_FREE, 2 * _spacing_m(settings))), far_m]
    corners = np.multiply.outer(ends_m, np.column_stack([np.cos(sides), -np.sin(sides)]))
    closing_m = -ahead_m @ corners[0, 1] / ends_m[0]
    ahead_m = ahead_m * min(1, (1 - _LEFT_FREE) * ends_m[0] / closing_m if closing_m > 0 else 1)
    return np.concatenate([corners, corners + ahead_m]).reshape(-1, 2)


def _spacing_m(settings: ObstacleSettings) -> float:
    return max(settings.spacing_m, settings.range_m / _MOST_CELLS)


def _bearing(contact: ContactReport, snapshot: Snapshot) -> float:
    return float(np.radians(contact.bearing_deg - (snapshot.heading_deg or 0)))


def _half_width(contact: ContactReport) -> float:
    return min(contact.size[0] / 2 + _SIGMAS * np.radians(contact.bearing_error_deg), np.pi / 3)
