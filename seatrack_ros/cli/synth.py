"""`seatrack synth`"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from seatrack_ros.cli.options import within
from seatrack_ros.core.errors import InputError
from seatrack_ros.settings import BANDS
from seatrack_ros.simulation.encounters import ENCOUNTERS, with_encounter
from seatrack_ros.simulation.palettes import LIGHTS
from seatrack_ros.simulation.presets import IR_SIZE, VIS_SIZE, paper_scene, sea_scene
from seatrack_ros.simulation.synth import write_bag, write_folders

_SIDES_PX = range(64, 4097)  # from the least that holds a boat and a horizon, to 4K


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="a new folder")
    parser.add_argument(
        "--format", choices=("bag", "folder"), default="bag", help="default: a ROS 2 bag"
    )
    parser.add_argument(
        "--scene",
        choices=("sea", "paper"),
        default="sea",
        help="sea (default): paired mono16 IR and colour VIS; paper: the 2011 set-up",
    )
    parser.add_argument("--seed", type=within(int, 0, 2**32), default=0)
    parser.add_argument(
        "--frames", type=within(int, 1, 1_000_000), default=100, help="at 25 a second"
    )
    sea = parser.add_argument_group("the sea scene")
    sea.add_argument("--band", choices=BANDS, help="only this camera")
    sea.add_argument("--targets", type=within(int, 0, 200), default=4)
    sea.add_argument("--encounter", choices=ENCOUNTERS, help="add a boat that closes with own ship")
    sea.add_argument(
        "--miss", type=within(float, 0, 2000), default=10.0, metavar="METRES", help="its CPA"
    )
    sea.add_argument("--light", choices=LIGHTS, default="day")
    sea.add_argument("--roughness", type=within(float, 0, 1), help="0 is glassy, 1 is breaking")
    sea.add_argument("--ir-size", type=_size, default=IR_SIZE, metavar="WxH")
    sea.add_argument("--vis-size", type=_size, default=VIS_SIZE, metavar="WxH")


def run(options: Namespace) -> None:
    if options.out.exists() and not options.out.is_dir():
        raise InputError(f"{options.out} is a file; name a new folder")
    if options.scene == "paper":
        scene = paper_scene(options.seed)
    else:
        scene = sea_scene(
            options.seed,
            options.targets,
            options.light,
            options.roughness,
            options.ir_size,
            options.vis_size,
        )
        if options.encounter:
            scene = with_encounter(scene, options.encounter, options.miss)
        if options.band:
            scene.lenses = {options.band: scene.lenses[options.band]}
    (write_bag if options.format == "bag" else write_folders)(scene, options.frames, options.out)
    print(f"wrote {options.frames} frames of {' and '.join(scene.lenses)} to {options.out}")


def _size(text: str) -> tuple[int, int]:
    width, _, height = text.lower().partition("x")
    if not (
        width.isdecimal()
        and height.isdecimal()
        and all(int(n) in _SIDES_PX for n in (width, height))
    ):
        raise ArgumentTypeError(
            f"expected WxH with each side from {_SIDES_PX[0]} to {_SIDES_PX[-1]}, not {text!r}"
        )
    return int(width), int(height)
