"""`seatrack label`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seatrack_ros.cli.options import SOURCE_HELP, add_band_options, settings_from, stored_source
from seatrack_ros.core.errors import InputError
from seatrack_ros.labelling.session import Session
from seatrack_ros.outputs.overwriting import files_in_settings, refuse_inputs
from seatrack_ros.recordings.label_search import own_label_file
from seatrack_ros.recordings.sources import files_of, open_source
from seatrack_ros.settings import Settings


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=stored_source, metavar="SOURCE", help=SOURCE_HELP)
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="resumed if it exists (default: where train and evaluate look)",
    )
    add_band_options(parser)


def run(options: Namespace) -> None:
    try:
        from seatrack_ros.labelling.window import Window
    except ImportError as error:
        raise InputError("the window needs Tk: run `sudo apt-get install python3-tk`") from error
    recording = open_source(options.source, options.topic, options.band or "", options.fps)
    path = options.out or own_label_file(recording)
    settings = settings_from(options, {"band": options.band or Settings.band})
    refuse_inputs([path], [options.config, *files_in_settings(settings), *files_of(recording)])
    Window(Session(recording, path, settings)).run()
    print(f"labels: {path}")
