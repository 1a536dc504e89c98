"""All that fusion knows at one moment, as plain figures. Every output reads this and no more.

None is "not known". Errors are one sigma. The plan frame is level, with x to the bow and y to port.
"""

from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.health import Health, State
from seatrack_ros.geometry.sea import Range
from seatrack_ros.settings import SectorSettings, ZoneSettings


class Ais(Enum):
    MATCHED = "matched"
    NONE = "none"  # AIS is being heard, and no vessel of it can be this contact.
    UNKNOWN = "unknown"  # AIS is off or silent, own ship's place is not known, or it is in doubt.


@dataclass(frozen=True)
class WorldState:
    """In the snapshot's world frame."""

    position: Array  # x and y
    position_covariance: Array
    velocity: Array | None
    velocity_covariance: Array | None


@dataclass(frozen=True)
class ContactReport:
    identity: int
    tracks: dict[str, int]  # the cameras that see it now, and its track in each
    confidence: float
    kind: str  # NO_KIND where it is not known
    kind_score: float
    line_of_sight: Array  # a unit vector in the vessel's frame
    size: Array  # width and height, in radians
    bearing_deg: float  # true if the snapshot has a heading, else from the bow
    bearing_error_deg: float  # one sigma, in the vessel's frame
    bearing_rate_deg_s: float | None
    steady: bool  # a steady bearing with a growing size
    range: Range | None  # from the vessel's frame
    position: Array | None  # in the vessel's frame
    trail: Array  # in the plan frame
    unseen_s: float = 0.0  # how long it has been coasting
    speed_m_s: float | None = None  # over the ground
    speed_error_m_s: float | None = None
    course_deg: float | None = None  # over the ground, from where `bearing_deg` counts
    course_error_deg: float | None = None
    velocity: Array | None = None  # over the ground, as x and y in the plan frame
    relative_velocity: Array | None = None  # the same, less own ship's
    cpa_m: float | None = None
    cpa_error_m: float | None = None
    tcpa_s: float | None = None  # negative once it has passed
    tcpa_error_s: float | None = None
    latitude_deg: float | None = None
    longitude_deg: float | None = None
    world: WorldState | None = None
    ais: Ais = Ais.UNKNOWN
    mmsi: int | None = None
    name: str = ""  # as anyone may broadcast it, so it is only ever text
    alarms: tuple[str, ...] = ()  # the kinds that are raised for it

    @property
    def covariance(self) -> Array | None:
        """Of the position."""
        if self.range is None:
            return None
        along = np.outer(self.line_of_sight, self.line_of_sight)
        across_m = self.range.metres * np.radians(self.bearing_error_deg)
        return along * self.range.error_m**2 + (np.eye(3) - along) * across_m**2


@dataclass(frozen=True)
class CameraReport:
    health: Health  # Its cause names the camera.
    field_of_view: tuple[float, float] | None  # as last known: left and right, radians from the bow
    lost: int  # messages, on the way to fusion or for want of time
    boresight_deg: float | None  # its offset from the first camera, once that is learned
    ais_offset_deg: float | None = None  # how far clockwise of AIS vessels its bearings lie


@dataclass(frozen=True)
class Alarm:
    kind: str  # cpa, guard or blind
    subject: str  # a contact's id, or a camera's name
    text: str
    raised_s: float  # on the snapshot's time line
    acknowledged: bool = False

    @property
    def name(self) -> str:
        return f"{self.kind}/{self.subject}"


@dataclass(frozen=True)
class Sector:
    """Clockwise from the bow."""

    camera: str
    from_deg: float
    sweep_deg: float


@dataclass(frozen=True)
class OwnReport:
    latitude_deg: float | None = None
    longitude_deg: float | None = None
    speed_m_s: float | None = None
    course_deg: float | None = None
    world_frame: str = ""  # empty where own ship's place in one is not known
    world_pose: tuple[float, float, float] = (0.0, 0.0, 0.0)  # x, y and yaw


@dataclass(frozen=True)
class Snapshot:
    time_s: float
    heading_deg: float | None
    contacts: list[ContactReport]
    cameras: dict[str, CameraReport]
    blind_sectors: list[SectorSettings]
    remark: str = ""  # a fault of the whole rig that fusion works around
    own: OwnReport = OwnReport()
    alarms: list[Alarm] = field(default_factory=list)  # the most urgent first
    watched: list[Sector] = field(default_factory=list)  # now, less the blind sectors
    guard_zones: list[ZoneSettings] = field(default_factory=list)
    plan_to_vessel: Array = field(default_factory=lambda: np.eye(3))

    @property
    def watching(self) -> bool:
        """Without this, an empty list of contacts says nothing of the sea."""
        return any(camera.health.watching for camera in self.cameras.values())

    @property
    def problems(self) -> list[str]:
        causes = [camera.health.cause for camera in self.cameras.values()]
        return list(filter(None, [*causes, self.remark]))

    def has_failed(self, starting: bool = False) -> bool:
        """One dead camera of several is no failure, and nor is any wait for a first message."""
        states = {camera.health.state for camera in self.cameras.values()}
        if states & {State.BLIND, State.FROZEN}:
            return True
        return not starting and (State.UNCALIBRATED in states or not self.watching)
