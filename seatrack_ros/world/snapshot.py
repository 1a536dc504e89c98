"""What fusion reports: plain figures for messages, pictures and sentences."""

from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.sea import angles_of, direction, wrapped
from seatrack_ros.world.contacts import Contact


@dataclass(frozen=True)
class Report:
    identity: int
    tracks: dict[str, int]  # the cameras that see it now, and its track in each
    confidence: float
    line_of_sight: Array  # a unit vector in the vessel's frame
    size: Array  # width and height, in radians
    bearing_deg: float  # true if the situation has a heading, else from the bow
    bearing_rate_deg_s: float | None
    steady: bool  # a steady bearing with a growing size
    range_m: float | None  # from the vessel's frame
    range_error_m: float | None
    position: Array | None  # in the vessel's frame
    trail: Array  # in the level frame with the bow ahead


@dataclass(frozen=True)
class Situation:
    time_s: float
    heading_deg: float | None
    contacts: list[Report]
    fields_of_view: dict[str, tuple[float, float]]  # left and right edges, in radians from the bow


def bow_bearing(level: Array) -> float:
    return float(angles_of(level[:, 0])[0])


def report(
    contact: Contact, time_s: float, level: Array, bow_up: Array, steady_deg_s: float | None
) -> Report:
    """`steady_deg_s` is None with no heading, when a turn of the vessel would fake any rate."""
    bearing, elevation = contact.angles(time_s)
    position, ranged = contact.position(time_s), contact.ranged_view()
    rate, grows = contact.trend(time_s)
    rate_deg_s = None if rate is None else float(np.degrees(rate))
    steady = grows and steady_deg_s is not None and abs(rate_deg_s or 0) < steady_deg_s
    seen_from_origin = bearing if position is None else angles_of(position)[0]
    return Report(
        identity=contact.identity,
        tracks={name: contact.views[name].track for name in sorted(contact.cameras(time_s))},
        confidence=contact.confidence(time_s),
        line_of_sight=level.T @ direction(bearing, elevation),
        size=contact.best_views()[0].size,
        bearing_deg=float(np.degrees(wrapped(seen_from_origin)) % 360),
        bearing_rate_deg_s=rate_deg_s,
        steady=steady,
        range_m=None if position is None else float(np.hypot(*position[:2])),
        range_error_m=ranged.range_m[1] if ranged and ranged.range_m else None,
        position=None if position is None else level.T @ position,
        trail=np.reshape(contact.trail, (-1, 3)) @ bow_up.T,
    )
