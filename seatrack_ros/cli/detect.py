"""`seatrack detect`"""

from argparse import ArgumentParser, Namespace

from seatrack_ros.cli.options import settings_from, within
from seatrack_ros.cli.outputs import add_run_options, write_results
from seatrack_ros.pipeline import Pipeline


def add_options(parser: ArgumentParser) -> None:
    add_run_options(parser)
    parser.add_argument(
        "--min-score", type=within(float, 0, 1), metavar="S", help="default: guided.min_score"
    )


def run(options: Namespace) -> None:
    pipeline = Pipeline(settings_from(options, {"method": options.method}))
    write_results(
        options, pipeline.settings, lambda _, image: pipeline.detect(image, options.min_score)
    )
