"""The rig file: cameras, their mounting, and blind sectors."""

import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.parameters import changed
from seatrack_ros.core.yaml_files import read_yaml
from seatrack_ros.geometry.kinematics import (
    TO_OPTICAL,
    Joint,
    fixed_joint,
    picture_roll,
    up_at_rest,
)
from seatrack_ros.geometry.urdf import optical_chain
from seatrack_ros.settings import (
    CameraSettings,
    Placement,
    SectorSettings,
    ShoreSettings,
    VesselSettings,
    ZoneSettings,
    band_of,
)

T = TypeVar("T")
S = TypeVar("S", SectorSettings, ZoneSettings)
_SECTIONS = ("cameras", "blind_sectors", "guard_zones", "shore")
_SHORE_SWAY_DEG = 0.1  # how well a fixed mounting is levelled


@dataclass(frozen=True)
class Rig:
    vessel: VesselSettings
    cameras: dict[str, CameraSettings]  # by namespace; the first is the reference for boresight
    chains: dict[str, list[Joint]]  # from the vessel to each camera's optical frame
    blind_sectors: list[SectorSettings]
    guard_zones: list[ZoneSettings]
    shore: ShoreSettings | None

    def band(self, camera: str) -> str:
        stated = self.cameras[camera].band
        return band_of(camera) if stated == "auto" else stated

    def is_on_tf(self, camera: str) -> bool:
        return bool(self.cameras[camera].link and not self.vessel.urdf)

    @property
    def uses_tf(self) -> bool:
        links = self.vessel.imu.link, self.vessel.gnss.link
        return any(links) or any(map(self.is_on_tf, self.cameras))

    @property
    def joint_names(self) -> set[str]:
        return {joint.name for chain in self.chains.values() for joint in chain if joint.name}

    @property
    def head_camera(self) -> str:
        """The first camera that both of the head's joints move."""
        needed = {self.vessel.head.pan_joint, self.vessel.head.tilt_joint}
        for name, chain in self.chains.items():
            if needed == {joint.name for joint in chain if joint.name}:
                return name
        raise InputError(f"no camera of the rig rides on the joints {' and '.join(sorted(needed))}")

    def quarter_turns(self, camera: str) -> int:
        """The turns, as `np.rot90` counts them, that make the camera's picture upright."""
        return picture_roll(up_at_rest(self.chains[camera]))[0]

    def is_blind(self, angles: Array) -> Array:
        """For each row of bearing and elevation, in the vessel's frame."""
        bearing_deg, elevation_deg = np.degrees(angles).T
        blind = np.zeros(len(angles), bool)
        for sector in self.blind_sectors:
            within = (bearing_deg - sector.from_deg) % 360 <= sweep_deg(sector)
            blind |= within & (elevation_deg < sector.below_deg)
        return blind


def sweep_deg(sector: SectorSettings | ZoneSettings) -> float:
    return (sector.to_deg - sector.from_deg) % 360 or 360


def load_rig(name: str | Path) -> Rig:
    if not name:
        raise InputError("set `rig` to a rig file")
    document = read_yaml(path := Path(name).expanduser())
    try:
        return parse_rig(document, path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def parse_rig(document: dict[Any, Any], folder: Path = Path()) -> Rig:
    rest = {key: value for key, value in document.items() if key not in _SECTIONS}
    listed = document.get("cameras")
    if not listed or not isinstance(listed, dict):
        raise InputError("cameras must name at least one camera, as in `cameras: {ir: {z_m: 4}}`")
    is_ashore = "shore" in document
    vessel = changed(VesselSettings(), {"sway_deg": _SHORE_SWAY_DEG} | rest if is_ashore else rest)
    shore = _shore(document["shore"], vessel) if is_ashore else None
    for key, part in (("imu", vessel.imu), ("gnss", vessel.gnss)):
        if part.link and any(getattr(part, entry.name, 0) for entry in fields(Placement)):
            raise InputError(f"{key}: give a link or a placement, not both")
    for axis in ("pan", "tilt"):
        if getattr(vessel.head, f"{axis}_min_deg") >= getattr(vessel.head, f"{axis}_max_deg"):
            raise InputError(f"head.{axis}_min_deg must be less than head.{axis}_max_deg")
    if vessel.head.pan_joint == vessel.head.tilt_joint:
        raise InputError("head.pan_joint and head.tilt_joint must differ")
    cameras = {
        str(n): _section(CameraSettings(), values, f"cameras.{n}") for n, values in listed.items()
    }
    blind = _sectors(SectorSettings(), document, "blind_sectors")
    zones = _sectors(ZoneSettings(), document, "guard_zones")
    if not all(zone.range_m for zone in zones):
        raise InputError("each of guard_zones needs a range_m")
    chains = {name: _chain(name, camera, vessel, folder) for name, camera in cameras.items()}
    return Rig(vessel, cameras, chains, blind, zones, shore)


def _sectors(defaults: S, document: dict[Any, Any], key: str) -> list[S]:
    if not isinstance(listed := document.get(key) or [], list):
        raise InputError(f"{key} must be a list")
    sectors = [_section(defaults, values, f"{key}[{k}]") for k, values in enumerate(listed)]
    for index, sector in enumerate(sectors):
        if sector.from_deg == sector.to_deg:
            raise InputError(f"{key}[{index}] needs from_deg and to_deg that differ")
    return sectors


def _shore(values: Any, vessel: VesselSettings) -> ShoreSettings:
    shore = _section(ShoreSettings(), values, "shore")
    if len(values or {}) < len(fields(shore)):
        raise InputError("shore needs latitude_deg, longitude_deg and heading_deg")
    if vessel.imu.topic or vessel.gnss.topic or vessel.odometry.topic:
        raise InputError("a shore rig stands still; give it no imu, gnss or odometry")
    return shore


def _section(defaults: T, values: Any, key: str) -> T:
    if not isinstance(values, dict | None):
        raise InputError(f"{key} must hold `key: value` pairs, not {values!r}")
    return changed(defaults, values or {}, f"{key}.")


def _chain(name: str, camera: CameraSettings, vessel: VesselSettings, folder: Path) -> list[Joint]:
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise InputError(
            f"cameras.{name}: the name is a ROS namespace, so use letters, digits and _"
        )
    if camera.link:
        if camera.on_head or any(getattr(camera, entry.name) for entry in fields(Placement)):
            raise InputError(f"cameras.{name}: give a link or a placement, not both")
        if not vessel.urdf:
            return [TO_OPTICAL]  # It passes for upright until tf tells.
        urdf = folder / Path(vessel.urdf).expanduser()
        return optical_chain(urdf, vessel.frame, camera.link, camera.link_axes)
    head = vessel.head
    chain = []
    if camera.on_head:
        pan = 1 if head.pan_positive == "left" else -1
        tilt = -1 if head.tilt_positive == "up" else 1
        chain = [
            fixed_joint(head),
            Joint(np.zeros(3), np.eye(3), head.pan_joint, (0, 0, pan)),
            Joint(np.zeros(3), np.eye(3), head.tilt_joint, (0, tilt, 0)),
        ]
    return [*chain, fixed_joint(camera), TO_OPTICAL]
