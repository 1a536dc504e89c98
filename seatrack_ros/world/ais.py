"""What AIS adds to the contacts: who they are, and their true range and velocity."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.navigation import Reference
from seatrack_ros.world.ais_matching import AisMatcher
from seatrack_ros.world.ais_vessels import Vessels, VesselTable
from seatrack_ros.world.estimates import Estimates
from seatrack_ros.world.reporting import Viewpoint

_EVERY_S = 0.35  # every second review
_ANTENNA = 0.3  # one sigma of how far it is from the hull's middle, in the box's widths
_MISALIGNED_DEG = 2.0  # more than a good compass and a careful mounting leave


class AisWatch:
    def __init__(self, cameras: list[str], heading_error: float) -> None:
        self.table = VesselTable()
        self.matcher = AisMatcher(len(cameras), heading_error)
        self._cameras = cameras
        self._vessels: Vessels | None = None
        self._time_s = -math.inf

    def check(self, found: Estimates, is_live: Array, viewpoint: Viewpoint) -> None:
        own, time_s = viewpoint.own, viewpoint.time_s
        if not (own.place and _has_heading(viewpoint) and self.table.is_heard(time_s)):
            self._vessels = None
            self.matcher.forget()
        elif abs(time_s - self._time_s) >= _EVERY_S:
            self._time_s = time_s
            self._vessels = self.table.around(own.place, time_s)
            self.matcher.match(found, is_live, self._vessels, own, time_s)

    def sharpen(self, found: Estimates, viewpoint: Viewpoint) -> None:
        """Put the vessels' own figures in place of those that were measured."""
        if self._vessels is None:
            return
        own = viewpoint.own
        rows, columns = self.matcher.pairs(found, self._vessels)
        vessels = self._vessels[columns]
        relative = vessels.velocity - (np.nan if own.velocity is None else own.velocity)
        offset = vessels.offset + np.nan_to_num(relative) * (viewpoint.time_s - self._time_s)
        range_m = abs(offset)
        hull_m = _ANTENNA * found.size[rows, 0] * range_m
        error_m = np.hypot(np.hypot(vessels.error_m, own.place_error_m), hull_m)
        # An old report, or one of a boat close by, may tell less than the camera does.
        is_better = ~(found.range_error_m[rows] < error_m / 2) | found.at_most[rows]
        found.range_m[rows[is_better]] = range_m[is_better]
        found.range_error_m[rows[is_better]] = error_m[is_better]
        found.at_most[rows] = False

        variance = (vessels.velocity_error_m_s**2 + own.velocity_error_m_s**2) / range_m**2
        measured = np.einsum("nii->n", found.rates_covariance[rows]) / 2
        is_better = np.isfinite(relative) & ~(found.is_settled[rows] & (measured < variance / 4))
        rows = rows[is_better]
        # The same velocity, from the place that is reported.
        place = found.range_m[rows] * np.exp(1j * found.bearing[rows])
        found.rates[rows] = relative[is_better] / place
        found.rates_covariance[rows] = variance[is_better, None, None] * np.eye(2)
        found.is_settled[rows] = True

    def columns(self, identities: list[int]) -> dict[str, Sequence[Any]]:
        """Of the contacts' reports."""
        vessels = self._vessels
        names = (
            {} if vessels is None else dict(zip(vessels.mmsi.tolist(), vessels.name, strict=True))
        )
        mmsis = [self.matcher.matches.get(identity) for identity in identities]
        return {
            "ais": [self.matcher.verdict(identity) for identity in identities],
            "mmsi": mmsis,
            "name": [names.get(mmsi, "") for mmsi in mmsis],
        }

    def faults(self, viewpoint: Viewpoint) -> list[str]:
        if len(self.table) and not (viewpoint.own.place and _has_heading(viewpoint)):
            return ["AIS cannot be matched without own ship's position and true heading"]
        return [
            f"{name}'s bearings are {self.matcher.offset_deg(camera):+.1f} degrees from those of "
            "AIS vessels; check its mounting and the compass"
            for camera, name in enumerate(self._cameras)
            if self.matcher.is_misaligned(camera, _MISALIGNED_DEG)
        ]


def _has_heading(viewpoint: Viewpoint) -> bool:
    return viewpoint.level.reference is Reference.NORTH
