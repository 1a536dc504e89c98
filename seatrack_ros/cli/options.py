"""Options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from seatrack_ros.core.errors import InputError, without_passwords
from seatrack_ros.core.parameters import read_parameter_file
from seatrack_ros.geometry.mounting import as_mounted
from seatrack_ros.geometry.rig import load_rig
from seatrack_ros.recordings.addresses import is_live
from seatrack_ros.settings import BANDS, PlayerSettings, Settings, band_settings

SOURCE_HELP = "a ROS 1 or ROS 2 bag, a video, or a folder of images"
_TRUTH = {"true": True, "false": False}


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {without_passwords(message)} (see --help)\n")


def stored_source(text: str) -> Path:
    """For a command that goes by labels, and so must find the same frames again."""
    if is_live(text):
        raise ArgumentTypeError("labels need a recording on disk, so record the camera first")
    return Path(text)


def within(kind: type, low: float, high: float) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not low <= (value := kind(text)) <= high:
            raise ArgumentTypeError(f"must be from {low} to {high}, not {text}")
        return value

    return number


def add_band_options(parser: ArgumentParser) -> None:
    parser.add_argument("--band", choices=BANDS, type=str.lower, help="thermal or visible")
    parser.add_argument("--config", type=Path, metavar="YAML", help="settings, as for the node")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="one setting; may repeat"
    )
    parser.add_argument("--model", help="what `seatrack train` wrote")
    parser.add_argument("--topic", default="", metavar="NAME", help="a bag's image topic")
    parser.add_argument(
        "--fps",
        type=within(float, 0.01, 1000),
        default=PlayerSettings.fps,
        help="frame rate of a folder of images (default %(default)s)",
    )


def settings_from(options: Namespace, overrides: dict[str, Any]) -> Settings:
    """The band's defaults, then the YAML file, then the command line."""
    values = read_parameter_file(options.config) if options.config else {}
    for assignment in options.set:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}")
        values[key.strip()] = _TRUTH.get(text.strip().lower(), text)
    values |= {
        key: value
        for key, value in {"band": options.band, **overrides}.items()
        if value is not None
    }
    if "band" not in values:
        raise InputError("say which camera this is: --band ir or --band vis")
    if options.model:
        is_paper = band_settings(values["band"], values).method == "paper"
        values["paper.vocabulary" if is_paper else "guided.model"] = options.model
    settings = band_settings(values["band"], values)
    return _as_in_rig(settings) if settings.input.rig else settings


def _as_in_rig(settings: Settings) -> Settings:
    """A command has no namespace to name its camera, so it goes by the band."""
    rig = load_rig(settings.input.rig)
    of_band = [name for name in rig.cameras if rig.band(name) == settings.band]
    cameras = [settings.band] if settings.band in rig.cameras else of_band or list(rig.cameras)
    if len(set(map(rig.quarter_turns, cameras))) > 1 and not settings.input.roll_deg:
        raise InputError(
            f"{settings.input.rig} mounts {' and '.join(cameras)} different ways up; "
            "set input.roll_deg in place of input.rig"
        )
    return as_mounted(settings, rig, cameras[0])
