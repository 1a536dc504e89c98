"""`seatrack track`"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

import numpy as np

from seatrack_ros.cli.options import settings_from
from seatrack_ros.cli.outputs import add_run_options, write_results
from seatrack_ros.core.boxes import Array
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import FOLLOWERS


def add_options(parser: ArgumentParser) -> None:
    add_run_options(parser)
    parser.add_argument(
        "--init", type=_box, metavar="X,Y,W,H", help="follow only this box of the first frame"
    )
    parser.add_argument("--follower", choices=FOLLOWERS, help="what follows it (default: filter)")


def run(options: Namespace) -> None:
    follows = options.init is not None
    follower = options.follower or ("sift" if follows and options.method == "paper" else None)
    method = "follow" if follows else options.method
    pipeline = Pipeline(settings_from(options, {"method": method, "follower.kind": follower}))
    if follows:
        pipeline.designate(options.init)
    write_results(
        options,
        pipeline.settings,
        lambda frame, image: pipeline.track(image, frame.stamp_ns, arrival_ns=frame.recorded_ns),
    )


def _box(text: str) -> Array:
    try:
        return np.array(text.split(","), float).reshape(4)
    except ValueError:
        raise ArgumentTypeError(f"expected four numbers as X,Y,W,H, not {text!r}") from None
