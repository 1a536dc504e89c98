"""How much sea the plan shows: a range and a spread of bearings that suit what is near."""

import math
from dataclasses import dataclass

import numpy as np

from seatrack_ros.geometry.sea import wrapped
from seatrack_ros.world.snapshot import ContactReport, Snapshot

RANGES_M = (50, 100, 200, 300, 500, 1000, 1500, 2000, 3000, 5000, 10_000, 20_000)
FAN_DEG = 50  # either side of the bow. A fan is drawn nearly twice as large as a full circle.
_FIRST_RANGE_M = 2000  # until a contact has a range
_NEAR = 5  # times the nearest contact's range. With more, that one would sit on own ship.
_NEAR_ALARMED = 12  # An alarm is worth more crowding.
_SPARE = 1.1  # so that no contact sits on the rim
_GROW_AFTER_S = 1.0  # A glint that comes and goes must not make the plan jump.
_SHRINK_AFTER_S = 4.0


@dataclass(frozen=True)
class Scale:
    range_m: float = _FIRST_RANGE_M
    is_fan: bool = True  # else all round


class AutoScale:
    def __init__(self) -> None:
        self._range_m: float | None = None
        self._is_growing = False
        self._suited_s = 0.0  # when the range last suited, or was last wrong the other way
        self._wide_s = -math.inf  # when something last lay outside the fan

    def update(self, snapshot: Snapshot, fixed_m: float = 0) -> Scale:
        now_s = snapshot.time_s
        if not _fits_fan(snapshot):
            self._wide_s = now_s
        wanted_m = _suitable_range_m(snapshot.contacts) or self._range_m
        if wanted_m and self._range_m and wanted_m != self._range_m:
            if (is_growing := wanted_m > self._range_m) != self._is_growing:
                self._is_growing = is_growing
                self._suited_s = now_s
            if abs(now_s - self._suited_s) < (_GROW_AFTER_S if is_growing else _SHRINK_AFTER_S):
                wanted_m = None
        if wanted_m:
            self._range_m = wanted_m
            self._suited_s = now_s
        is_fan = abs(now_s - self._wide_s) > _SHRINK_AFTER_S
        return Scale(fixed_m or self._range_m or _FIRST_RANGE_M, is_fan)


def off_the_bow(contact: ContactReport, snapshot: Snapshot) -> float:
    """In radians, clockwise."""
    return float(wrapped(math.radians(contact.bearing_deg - (snapshot.heading_deg or 0))))


def _suitable_range_m(contacts: list[ContactReport]) -> float | None:
    ranged = [(contact.range.metres, contact.alarms) for contact in contacts if contact.range]
    if not ranged:
        return None
    nearest_m = max(min(metres for metres, _ in ranged), RANGES_M[0] / _NEAR)
    near_m = [m for m, alarms in ranged if m <= nearest_m * (_NEAR_ALARMED if alarms else _NEAR)]
    return next((step for step in RANGES_M if step >= max(near_m) * _SPARE), RANGES_M[-1])


def _fits_fan(snapshot: Snapshot) -> bool:
    bearings = [off_the_bow(contact, snapshot) for contact in snapshot.contacts]
    for camera in snapshot.cameras.values():
        if camera.field_of_view:
            left, right = wrapped(np.array(camera.field_of_view))
            bearings += [left, left + (right - left) % (2 * np.pi)]
    return all(abs(math.degrees(bearing)) <= FAN_DEG for bearing in bearings)
