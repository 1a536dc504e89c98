"""Choosing the Fast DDS profile with which a process can send large frames."""

import shutil
from collections.abc import Mapping
from pathlib import Path

OLD_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE"
NEW_VARIABLE = "FASTDDS_DEFAULT_PROFILES_FILE"  # Fast DDS 3, from Kilted on
_OLD_DISTROS = ("humble", "iron", "jazzy")
_SHARED_MEMORY = Path("/dev/shm")
_ROOM_FOR_HUGE_BYTES = 2**30  # sixteen processes' segments; Docker gives less than one


def profile_environment(config: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """The variables to add; none if the user has a profile. `config` holds our profiles."""
    if environment.get(OLD_VARIABLE) or environment.get(NEW_VARIABLE):
        return {}
    if environment.get("ROS_LOCALHOST_ONLY") == "1":
        return {}  # A profile names a network transport, which would undo that on Humble.
    free_bytes = shutil.disk_usage(_SHARED_MEMORY).free if _SHARED_MEMORY.is_dir() else 0
    size = "huge" if free_bytes >= _ROOM_FOR_HUGE_BYTES else "large"
    if distro := environment.get("ROS_DISTRO"):
        variables = [OLD_VARIABLE if distro in _OLD_DISTROS else NEW_VARIABLE]
    else:
        variables = [OLD_VARIABLE, NEW_VARIABLE]
    return dict.fromkeys(variables, str(config / f"fastdds_{size}_frames.xml"))
