"""Scoring contacts' places, motion and alarms against true positions.

Vectors are complex: north, plus i times east.
"""

import cmath
import math
from collections import defaultdict
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from seatrack_ros.recordings.rig_messages import yaw_of
from seatrack_ros.settings import AlarmSettings
from seatrack_ros.world.snapshot import ContactReport

OWN_SHIP = -1
SETTLED_S = 10.0  # in view, after which its motion is scored
_RANGE_SHARE = 0.15
_TCPA_SHARE = 0.2
_COURSE_DEG = 15.0
_SPEED = (0.25, 1.0)  # as a share, or in m/s
_LONGEST_TCPA_S = 300.0  # A later one is of no use, and hardly defined.
_NO_COURSE_M_S = 1.0


@dataclass(frozen=True)
class TrueState:
    position: complex
    velocity: complex
    heading: float


@dataclass(frozen=True)
class Told:
    """What fusion said of a contact, under the names of `contact_details`."""

    is_true: bool  # else its bearing and course are from the bow
    is_alarmed: bool
    bearing_deg: float
    range_m: float | None
    range_error_m: float | None
    speed_m_s: float | None
    speed_error_m_s: float | None
    course_deg: float | None
    course_error_deg: float | None
    cpa_m: float | None
    cpa_error_m: float | None
    tcpa_s: float | None
    tcpa_error_s: float | None


TOLD_FIGURES = [entry.name for entry in fields(Told)][2:]


def told(contact: ContactReport, is_true: bool) -> Told:
    found = contact.range
    ranges = {"range_m": found and found.metres, "range_error_m": found and found.error_m}
    known: dict[str, Any] = vars(contact) | ranges
    return Told(is_true, "cpa" in contact.alarms, *(known[name] for name in TOLD_FIGURES))


def read_true_state(message: Any) -> tuple[int, TrueState]:
    """From an Odometry, whose child frame is a label's id, or else own ship."""
    place, moving = message.pose.pose.position, message.twist.twist.linear
    heading = math.pi / 2 - yaw_of(message.pose.pose.orientation)
    velocity = complex(moving.x, -moving.y) * cmath.rect(1, heading)
    name = message.child_frame_id
    identity = int(name) if name.isdecimal() else OWN_SHIP
    return identity, TrueState(complex(place.y, place.x), velocity, heading)


class MotionScores:
    """Where a figure is `unknown`, it is not within its bound, but nor has it misled."""

    def __init__(self) -> None:
        self._samples: dict[str, list[float]] = defaultdict(list)

    def add(self, said: Told, own: TrueState, target: TrueState, in_view_s: float) -> None:
        offset = target.position - own.position
        zero_deg = 0 if said.is_true else math.degrees(own.heading)
        self._samples["bearing"].append(_off_deg(said.bearing_deg + zero_deg, offset))
        range_m = abs(offset)
        self._note("range", said.range_m, range_m, said.range_error_m, _RANGE_SHARE * range_m)
        if in_view_s < SETTLED_S:
            return
        speed = abs(target.velocity)
        bound = max(_SPEED[0] * speed, _SPEED[1])
        self._note("speed", said.speed_m_s, speed, said.speed_error_m_s, bound)
        if speed > _NO_COURSE_M_S:
            course = said.course_deg
            off_deg = None if course is None else _off_deg(course + zero_deg, target.velocity)
            self._note("course", off_deg, 0, said.course_error_deg, _COURSE_DEG)
        if relative := target.velocity - own.velocity:
            tcpa_s = -(offset / relative).real
            if 0 < tcpa_s < _LONGEST_TCPA_S:
                self._add_approach(said, tcpa_s, abs(offset + relative * tcpa_s))

    def figures(self) -> dict[str, float | None]:
        samples = dict(self._samples)
        if not (bearings := samples.pop("bearing", None)):
            return {}
        shares = {name: float(np.mean(values)) for name, values in sorted(samples.items())}
        return {"bearing_rms_deg": float(np.sqrt(np.mean(np.square(bearings)))), **shares}

    def _add_approach(self, said: Told, tcpa_s: float, cpa_m: float) -> None:
        limits = AlarmSettings()
        self._note("tcpa", said.tcpa_s, tcpa_s, said.tcpa_error_s, _TCPA_SHARE * tcpa_s)
        self._note("cpa", said.cpa_m, cpa_m, said.cpa_error_m, limits.cpa_m / 2)
        if cpa_m < limits.cpa_m / 2 and tcpa_s < limits.tcpa_s:
            self._samples["dangers_alarmed"].append(said.is_alarmed)
        elif cpa_m > 2 * limits.cpa_m:
            self._samples["safe_alarmed"].append(said.is_alarmed)

    def _note(
        self, name: str, value: float | None, truth: float, error: float | None, bound: float
    ) -> None:
        self._samples[f"{name}_right"].append(value is not None and abs(value - truth) <= bound)
        if value is not None and error is not None:
            self._samples[f"{name}_in_2_sigma"].append(abs(value - truth) <= 2 * error)


def _off_deg(bearing_deg: float, vector: complex) -> float:
    return (bearing_deg - math.degrees(cmath.phase(vector)) + 180) % 360 - 180
