"""Working out the figures that a snapshot gives for a contact."""

from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.kinematics import turned
from seatrack_ros.geometry.sea import Range, angles_of, direction
from seatrack_ros.world.contacts import Contact
from seatrack_ros.world.snapshot import ContactReport

_BEARING_ERROR_DEG = 0.1  # one sigma, about the median of the benchmark


def bow_bearing(level: Array) -> float:
    return float(angles_of(level[:, 0])[0])


def contact_reports(
    contacts: list[Contact],
    time_s: float,
    level: Array,
    steady_deg_s: float | None,
    boresight_doubts: dict[str, float],
) -> list[ContactReport]:
    """`steady_deg_s` is None with no heading, when a turn of the vessel would fake any rate."""
    bow_up = turned(np.array([0, 0, bow_bearing(level)]))
    reports = []
    for contact in contacts:
        bearing, elevation = contact.angles(time_s)
        position = contact.position(time_s)
        rate, grows = contact.trend(time_s)
        rate_deg_s = None if rate is None else float(np.degrees(rate))
        is_steady = steady_deg_s is not None and abs(rate_deg_s or 0) < steady_deg_s
        from_origin = bearing if position is None else angles_of(position)[0]
        # Should it be two targets, one in each camera, two sigmas reach them both.
        doubt = contact.bearing_spread(time_s) + max(
            map(boresight_doubts.__getitem__, contact.views)
        )
        reports.append(
            ContactReport(
                identity=contact.identity,
                tracks={n: contact.views[n].track for n in sorted(contact.cameras(time_s))},
                confidence=contact.confidence(time_s),
                kind=contact.kind,
                kind_score=contact.kind_score,
                line_of_sight=level.T @ direction(bearing, elevation),
                size=contact.best_views()[0].size,
                bearing_deg=float(np.degrees(from_origin) % 360 % 360),  # -1e-20 % 360 is 360.
                bearing_error_deg=max(_BEARING_ERROR_DEG, float(np.degrees(doubt)) / 2),
                bearing_rate_deg_s=rate_deg_s,
                steady=grows and is_steady,
                range=_from_origin(contact, position),
                position=None if position is None else level.T @ position,
                trail=np.reshape(contact.trail, (-1, 3)) @ bow_up.T,
            )
        )
    return reports


def _from_origin(contact: Contact, position: Array | None) -> Range | None:
    if position is None or (ranged := contact.ranged()) is None:
        return None
    return replace(ranged[0], metres=float(np.hypot(*position[:2])))
