"""All that fusion knows at one moment, as plain figures. Every output reads this and no more."""

from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.health import Health, State
from seatrack_ros.geometry.sea import Range
from seatrack_ros.settings import SectorSettings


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
    trail: Array  # in the level frame with the bow ahead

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


@dataclass(frozen=True)
class Snapshot:
    time_s: float
    heading_deg: float | None
    contacts: list[ContactReport]
    cameras: dict[str, CameraReport]
    blind_sectors: list[SectorSettings]
    remark: str = ""  # a fault of the whole rig that fusion works around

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
