"""The `seatrack` entry point."""

import importlib
import logging
import signal
import sys
from collections.abc import Sequence

from seatrack_ros.cli.options import Parser
from seatrack_ros.core.allocator import reuse_freed_memory
from seatrack_ros.core.errors import InputError, describe_os_error

_COMMANDS = {
    "track": "write the confirmed tracks of a recording",
    "detect": "write each frame's own detections",
    "evaluate": "score methods or result files against labels",
    "label": "draw labels in a window",
    "train": "learn a model from labelled recordings",
    "synth": "generate a labelled synthetic scene",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    reuse_freed_memory()
    logging.basicConfig(format="seatrack: %(message)s")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    parser = Parser("seatrack", description="Find and track boats in thermal and visible video.")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    try:
        for name, summary in _COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=summary.capitalize())
            if name in arguments[:1]:  # Importing every command would slow them all.
                module = importlib.import_module(f"seatrack_ros.cli.{name}")
                module.add_options(command)
        options = parser.parse_args(arguments)
        module.run(options)
    except (InputError, OSError) as error:
        message = describe_os_error(error) if isinstance(error, OSError) else error
        print(f"seatrack: {message}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        sys.unraisablehook = lambda _: None  # What it cut off half built complains as it is freed.
        print("seatrack: stopped", file=sys.stderr)
        return 130
    return 0
