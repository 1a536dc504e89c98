"""Telling a camera's pipeline which way up the rig holds it."""

from seatrack_ros.core.parameters import changed
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.settings import Settings


def as_mounted(settings: Settings, rig: Rig, camera: str) -> Settings:
    """With the rig's roll, unless `input.roll_deg` is set."""
    if settings.input.roll_deg:
        return settings
    return changed(settings, {"input.roll_deg": -90 * rig.quarter_turns(camera)})
