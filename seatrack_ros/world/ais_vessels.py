"""The vessels that AIS has told of, dead-reckoned to any time."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.columns import Columns
from seatrack_ros.geometry.own_ship import Place
from seatrack_ros.world.ais_sentences import AisReport

MOST_VESSELS = 2000  # several times what a receiver hears off the busiest port
_KEPT_S = 400.0  # two reports of a vessel at anchor
_FARTHEST_M = 30_000.0  # Even a large ship is hull down there.
_MOST_IN_SIGHT = 300  # the nearest; this bounds the cost of matching
_FIX_ERROR_M = 5.0
_LATE_S = 1.5  # one sigma of a report's delay
_VELOCITY_ERROR = (0.15, 0.04)  # in m/s, and as a share
_MANOEUVRE = 0.02  # of its speed, a second: how its velocity strays after a report
_MANOEUVRE_LASTS_S = 20.0  # Those that go on manoeuvring report sooner than this.
_UNTOLD_SPEED_M_S = 4.0
_STILL_M_S = 0.3  # So slow a vessel has no course to tell.


@dataclass
class _Vessel:
    heard_s: float
    placed_s: float = -math.inf
    place: Place = Place(0, 0)
    velocity: complex = complex("nan")
    name: str = ""
    length_m: float = math.nan


@dataclass(eq=False)
class Vessels(Columns):
    """Vectors are complex, from own ship and true north. NaN is "not told"."""

    mmsi: Array
    name: Array
    length_m: Array
    offset: Array
    error_m: Array
    velocity: Array
    velocity_error_m_s: Array


class VesselTable:
    def __init__(self) -> None:
        self._vessels: dict[int, _Vessel] = {}  # the last heard comes last
        self._own_mmsi = 0
        self._heard_s = -math.inf

    def __len__(self) -> int:
        return len(self._vessels)

    def is_heard(self, time_s: float) -> bool:
        return time_s - self._heard_s < _KEPT_S

    def add(self, report: AisReport, time_s: float) -> None:
        self._heard_s = time_s
        vessel = self._vessels.pop(report.mmsi, None) or _Vessel(time_s)
        if report.is_own:
            self._own_mmsi = report.mmsi
        if report.mmsi == self._own_mmsi:
            return
        vessel.heard_s = time_s
        vessel.name = report.name or vessel.name
        vessel.length_m = report.length_m or vessel.length_m
        if report.place:
            vessel.place = report.place
            vessel.placed_s = time_s
            vessel.velocity = _velocity(report)
        self._vessels[report.mmsi] = vessel
        if len(self._vessels) > MOST_VESSELS:
            del self._vessels[next(iter(self._vessels))]

    def shift(self, seconds: float) -> None:
        """The time line has moved."""
        self._heard_s += seconds
        for vessel in self._vessels.values():
            vessel.heard_s += seconds
            vessel.placed_s += seconds

    def around(self, own: Place, time_s: float) -> Vessels:
        self._vessels = {m: v for m, v in self._vessels.items() if time_s - v.heard_s < _KEPT_S}
        placed = {m: v for m, v in self._vessels.items() if time_s - v.placed_s < _KEPT_S}
        vessels = placed.values()
        age_s = time_s - np.array([vessel.placed_s for vessel in vessels])
        velocity = np.array([vessel.velocity for vessel in vessels], complex)
        offset = own.offsets(
            np.array([vessel.place.latitude_deg for vessel in vessels]),
            np.array([vessel.place.longitude_deg for vessel in vessels]),
        )
        is_told = np.isfinite(velocity)
        speed = np.where(is_told, abs(velocity), _UNTOLD_SPEED_M_S)
        told_error = np.where(is_told, _VELOCITY_ERROR[0] + _VELOCITY_ERROR[1] * speed, speed)
        strayed = _MANOEUVRE * speed * np.minimum(abs(age_s), _MANOEUVRE_LASTS_S)
        reckoning_m = np.hypot(told_error, strayed / 2) * age_s
        found = Vessels(
            mmsi=np.array(list(placed), int),
            name=np.array([vessel.name for vessel in vessels], object),
            length_m=np.array([vessel.length_m for vessel in vessels]),
            offset=offset + np.nan_to_num(velocity) * age_s,
            error_m=np.hypot(np.hypot(_FIX_ERROR_M, _LATE_S * speed), reckoning_m),
            velocity=velocity,
            velocity_error_m_s=np.hypot(told_error, strayed),
        )
        range_m = abs(found.offset)
        nearest = np.argsort(range_m)[:_MOST_IN_SIGHT]
        return found[nearest[(range_m[nearest] > 0) & (range_m[nearest] < _FARTHEST_M)]]


def _velocity(report: AisReport) -> complex:
    if report.speed_m_s is not None and report.course_deg is not None:
        return cmath.rect(report.speed_m_s, math.radians(report.course_deg))
    is_still = report.speed_m_s is not None and report.speed_m_s < _STILL_M_S
    return 0j if is_still else complex("nan")
