"""Which way own ship heads and moves, from whichever sensors the rig has."""

import cmath
import math
from dataclasses import dataclass
from enum import Enum

import numpy as np

from seatrack_ros.core.boxes import MAX_COORDINATE, Array
from seatrack_ros.geometry.history import AngleHistory
from seatrack_ros.geometry.kinematics import turned
from seatrack_ros.geometry.own_ship import Fixes, Motion, Place, Track
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.geometry.sea import angles_of

WORLD_FRAME = "seatrack_world"  # east, north and up, from the first fix or the shore rig
_USUAL_FIX_ERROR_M = 3.0  # one sigma, of a receiver that does not say
_FIX_NOISE_M = (0.1, 0.7)  # Most of a fix's error drifts slowly, and is no noise on velocity.
_ODOMETRY_NOISE_M = 0.1  # It has been filtered already.


class Reference(Enum):
    """What a level frame's x points at."""

    NORTH = "north"
    GYRO = "gyro"  # This and the next two hold still, but are not known against north.
    ODOMETRY = "odometry"
    GROUND = "ground"
    BOW = "bow"  # so that a turn of the vessel fakes a bearing rate


@dataclass(frozen=True)
class Level:
    rotation: Array  # from the vessel's frame
    reference: Reference

    @property
    def bow(self) -> float:
        """Its bearing."""
        return float(angles_of(self.rotation[:, 0])[0])

    @property
    def zero(self) -> float:
        """The bearing that reported ones count from: north, or else the bow."""
        return 0.0 if self.reference is Reference.NORTH else self.bow

    @property
    def is_steady(self) -> bool:
        return self.reference is not Reference.BOW


@dataclass(frozen=True)
class OwnShip:
    """Vectors are in the level frame."""

    place: Place | None = None
    place_error_m: float = 0.0
    velocity: complex | None = None
    velocity_error_m_s: float = 0.0
    speed_m_s: float | None = None  # known with no heading too
    world_frame: str = ""
    world_position: complex = 0j  # y + ix
    to_world: complex = 1 + 0j  # turns a level vector into y + ix
    is_ashore: bool = False


class Navigation:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._fixes = Fixes()
        self._odometry = Track()
        self._odometry_bows = AngleHistory()
        self._odometry_frame = ""

    def add_fix(self, time_s: float, place: Place, error_m: float) -> None:
        """A receiver with no fix gives NaN or zeros. `error_m` may be 0 or NaN too."""
        latitude, longitude = place.latitude_deg, place.longitude_deg
        if abs(latitude) <= 90 and abs(longitude) <= 360 and (latitude or longitude):
            error_m = error_m if 0 < error_m < MAX_COORDINATE else _USUAL_FIX_ERROR_M
            self._fixes.add(time_s, place, error_m, float(np.clip(error_m, *_FIX_NOISE_M)))

    def add_odometry(self, time_s: float, frame: str, x: float, y: float, yaw: float) -> None:
        if math.hypot(x, y, yaw) < MAX_COORDINATE:
            self._odometry.add(time_s, complex(y, x), _ODOMETRY_NOISE_M)
            self._odometry_bows.add(time_s, np.array(math.pi / 2 - yaw))
            self._odometry_frame = frame or "odom"

    def level(self, time_s: float, attitude: Array | None) -> Level:
        vessel = self._rig.vessel
        if attitude is not None:
            reference = Reference.NORTH if vessel.imu.heading else Reference.GYRO
            return Level(_heading(math.pi / 2) @ attitude, reference)
        if self._rig.shore:
            return Level(_heading(math.radians(self._rig.shore.heading_deg)), Reference.NORTH)
        if (bow := self._odometry_bows.at(time_s)) is not None:
            return Level(_heading(float(bow)), Reference.ODOMETRY)
        moves = vessel.sway_deg or vessel.imu.topic or vessel.gnss.topic or vessel.odometry.topic
        return Level(np.eye(3), Reference.BOW if moves else Reference.GROUND)

    def own_ship(self, time_s: float, level: Level, antenna: Array) -> OwnShip:
        if shore := self._rig.shore:
            site = Place(shore.latitude_deg, shore.longitude_deg)
            return OwnShip(
                site, velocity=0j, speed_m_s=0.0, world_frame=WORLD_FRAME, is_ashore=True
            )
        has_heading = level.reference is Reference.NORTH
        fixes = self._fixes
        place = None
        if (motion := fixes.track.at(time_s)) and fixes.last:
            x, y, _ = level.rotation @ antenna * has_heading
            position = motion.position - complex(x, -y)
            motion = Motion(position, motion.velocity, motion.velocity_error_m_s)
            place = Place(*map(float, fixes.last.moved(position - fixes.last_position)))
        frame = WORLD_FRAME if has_heading else ""
        to_world = 1 + 0j
        bow = self._odometry_bows.at(time_s)
        if bow is not None and (by_odometry := self._odometry.at(time_s)):
            motion = by_odometry
            frame = self._odometry_frame
            to_world = cmath.rect(1, float(bow) - level.bow)
        if motion is None:
            return OwnShip()
        velocity = motion.velocity
        return OwnShip(
            place,
            fixes.error_m,
            velocity / to_world if frame and velocity is not None else None,
            motion.velocity_error_m_s,
            None if velocity is None else abs(velocity),
            frame,
            motion.position,
            to_world,
        )

    def faults(self, time_s: float) -> list[str]:
        vessel = self._rig.vessel
        sources = (
            ("fix", vessel.gnss.topic, self._fixes.track),
            ("odometry", vessel.odometry.topic, self._odometry),
        )
        return [
            f"no {what} on {topic} near the stamps"
            for what, topic, track in sources
            if topic and track.at(time_s) is None
        ]


def _heading(bearing: float) -> Array:
    return turned(np.array([0, 0, -bearing]))
