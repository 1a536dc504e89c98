"""Which cameras a launch file starts, and how, from its arguments and the rig file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.parameters import flattened
from seatrack_ros.core.yaml_files import read_yaml
from seatrack_ros.geometry.rig import Rig, load_rig
from seatrack_ros.recordings.cameras import base_topic
from seatrack_ros.settings import BANDS, CameraSettings


@dataclass(frozen=True)
class LaunchedCamera:
    name: str
    band: str
    topic: str
    config: Path
    source: str = field(repr=False)  # A stream's address may hold a password.
    latency_s: float

    @property
    def info_topic(self) -> str:
        return base_topic(self.topic).rpartition("/")[0] + "/camera_info"


def launched_cameras(given: Mapping[str, str], configs: Path) -> list[LaunchedCamera]:
    """An argument such as `ir_topic` outranks the rig file. `configs` holds each band's file."""
    rig = load_rig(given["rig"]) if given.get("rig") else None
    bands = {name: rig.band(name) for name in rig.cameras} if rig else {b: b for b in BANDS}
    cameras = [
        _camera(name, bands[name], rig, given, configs)
        for name in _chosen(bands, given.get("bands", ""))
    ]
    streamed = [camera.topic for camera in cameras if camera.source]
    if len(set(streamed)) < len(streamed):
        raise InputError(f"{given['rig']}: two cameras with a source have the same topic")
    return cameras


def _chosen(bands: dict[str, str], asked: str) -> list[str]:
    """Each word is a camera's name, or else a band. None means all."""
    chosen = []
    for word in asked.replace(",", " ").split():
        named = [word] if word in bands else [name for name in bands if bands[name] == word]
        if not named:
            raise InputError(f"bands must name some of {', '.join(bands)}, not {word}")
        chosen += named
    return list(dict.fromkeys(chosen or bands))


def _camera(
    name: str, band: str, rig: Rig | None, given: Mapping[str, str], configs: Path
) -> LaunchedCamera:
    stated = rig.cameras[name] if rig else CameraSettings()
    if argument := given.get(f"{name}_config"):
        config = Path(argument).expanduser()
    elif stated.config:
        config = Path(given["rig"]).expanduser().parent / Path(stated.config).expanduser()
    else:
        config = Path(given.get(f"{band}_config") or configs / f"{band}.yaml").expanduser()
    if not config.is_file():
        raise InputError(f"{name}_config: {config} is not a file")
    if stated.band == "auto" and name not in BANDS:
        _check_band(name, band, config)
    other_topic = given.get(f"{name}_topic")
    topic = other_topic or stated.topic or f"{name}/image_raw"
    source = "" if other_topic else stated.source
    return LaunchedCamera(name, band, "/" + topic.lstrip("/"), config, source, stated.latency_s)


def _check_band(name: str, band: str, config: Path) -> None:
    """A guess from the camera's name must not overrule its parameter file unseen."""
    values = flattened(read_yaml(config))
    stated = [value for key, value in values.items() if key.endswith("ros__parameters.band")]
    if stated and band not in stated:
        raise InputError(
            f"{config} has band {stated[0]}, but by its name {name} is {band}; "
            "state its `band` in the rig file"
        )
