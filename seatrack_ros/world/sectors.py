"""Which bearings are being watched."""

import math

from seatrack_ros.geometry.rig import sweep_deg
from seatrack_ros.settings import SectorSettings
from seatrack_ros.world.snapshot import CameraReport, Sector


def watched_sectors(cameras: dict[str, CameraReport], blind: list[SectorSettings]) -> list[Sector]:
    sectors = []
    for name, camera in cameras.items():
        if camera.health.watching and camera.field_of_view:
            left_deg, right_deg = map(math.degrees, camera.field_of_view)
            sectors.append(Sector(name, left_deg % 360, (right_deg - left_deg) % 360))
    for hidden in blind:
        if hidden.below_deg > 0:  # Lower ones hide only own deck.
            sectors = [part for sector in sectors for part in _outside(sector, hidden)]
    return sectors


def _outside(sector: Sector, hidden: SectorSettings) -> list[Sector]:
    open_from_deg = (hidden.to_deg - sector.from_deg) % 360
    parts = []
    for start_deg in (open_from_deg - 360, open_from_deg):
        end_deg = min(start_deg + 360 - sweep_deg(hidden), sector.sweep_deg)
        if end_deg > (start_deg := max(start_deg, 0)):
            from_deg = (sector.from_deg + start_deg) % 360
            parts.append(Sector(sector.camera, from_deg, end_deg - start_deg))
    return parts
