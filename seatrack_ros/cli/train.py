"""`seatrack train`"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from seatrack_ros.cli.options import (
    SOURCE_HELP,
    add_band_options,
    settings_from,
    stored_source,
    within,
)
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import staged
from seatrack_ros.evaluation.tables import print_table
from seatrack_ros.outputs.overwriting import files_in_settings, refuse_overwriting
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth
from seatrack_ros.settings import WORD_COUNTS
from seatrack_ros.training.examples import load_examples
from seatrack_ros.training.fine_tuning import fine_tune
from seatrack_ros.training.site_words import MOST_FRAMES, train_words


def add_options(parser: ArgumentParser) -> None:
    count = within(int, 1, 20_000)
    parser.add_argument(
        "sources", type=stored_source, nargs="+", metavar="SOURCE", help=SOURCE_HELP
    )
    parser.add_argument(
        "--labels", nargs="+", help="one label file, folder or topic a source (default: its own)"
    )
    parser.add_argument(
        "--out", type=Path, required=True, help="a new folder; for --method paper, a file"
    )
    parser.add_argument(
        "--method",
        choices=("guided", "paper"),
        help="guided (default) fine-tunes the scout and its words; paper learns a vocabulary",
    )
    parser.add_argument(
        "--words-only",
        action="store_true",
        help=f"guided: learn only the words, from up to {MOST_FRAMES} frames, with no torch",
    )
    parser.add_argument(
        "--frames", type=count, default=400, help="most frames to use (default %(default)s)"
    )
    parser.add_argument(
        "--steps", type=count, default=600, help="guided: training steps (default %(default)s)"
    )
    parser.add_argument("--target-words", type=count, help="paper: default 100 for ir, 500 for vis")
    parser.add_argument(
        "--background-words", type=count, help="paper: default 300 for ir, 5000 for vis"
    )
    add_band_options(parser)


def run(options: Namespace) -> None:
    settings = settings_from(options, {"method": options.method})
    labels = options.labels or [""] * len(options.sources)
    if len(labels) != len(options.sources):
        raise InputError(
            f"{len(options.sources)} source(s) need as many --labels, not {len(labels)}"
        )
    if options.words_only and settings.method != "guided":
        raise InputError(f"--words-only is for method guided, not {settings.method}")
    if settings.method != "paper" and options.out.is_file():
        raise InputError(f"{options.out} is a file, but a guided model is a folder")
    recordings = [
        open_source(s, options.topic, settings.band, options.fps) for s in options.sources
    ]
    truths = list(map(load_truth, recordings, labels))
    label_files = [file for truth in truths for file in truth.files]
    refuse_overwriting(
        [options.out], [options.config, *label_files, *files_in_settings(settings)], recordings
    )
    if options.words_only:  # Where ten frames of a clip have boxes, the others are not empty sea.
        truths = [replace(truth, labelled=truth.labelled or set(truth.targets)) for truth in truths]
    frames = min(options.frames, MOST_FRAMES) if options.words_only else options.frames
    frames_each = max(1, frames // len(recordings))
    with staged(options.out) as scratch:
        sources = [
            list(load_examples(recording, truth, frames_each, settings.band).values())
            for recording, truth in zip(recordings, truths, strict=True)
        ]
        if settings.method == "paper":
            # scikit-learn takes as long to load as a site's words take to learn.
            from seatrack_ros.training.paper_words import learn_paper_words

            target, background = WORD_COUNTS[settings.band]
            counts = options.target_words or target, options.background_words or background
            learn_paper_words(sum(sources, []), settings, counts).save(scratch)
        elif options.words_only:
            if figures := train_words(sum(sources, []), settings, scratch):
                print_table("held-out frames", figures)
        else:
            print_table("held-out frames", fine_tune(sources, settings, options.steps, scratch))
    print(f"wrote {options.out}; use it with --model")
