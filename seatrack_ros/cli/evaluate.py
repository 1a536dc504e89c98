"""`seatrack evaluate`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seatrack_ros.cli.options import SOURCE_HELP, add_band_options, settings_from
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.evaluation.paired import fuse_bag, report_contacts
from seatrack_ros.evaluation.report import SampleFrames, print_table, write_report
from seatrack_ros.evaluation.trials import FollowerTrial, MethodTrial, Trial
from seatrack_ros.geometry.rig import load_rig
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.mot import read_mot
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth, read_labels, usual_labels
from seatrack_ros.recordings.vot import read_attributes
from seatrack_ros.settings import FOLLOWERS, EvaluatorSettings, band_of


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=Path, nargs="?", metavar="SOURCE", help=SOURCE_HELP)
    parser.add_argument(
        "--labels", default="", help="a label file, folder or topic (default: the source's own)"
    )
    parser.add_argument(
        "--results",
        type=Path,
        nargs="+",
        default=[],
        metavar="FILE",
        help="MOTChallenge files to score",
    )
    parser.add_argument(
        "--method", nargs="+", default=[], choices=("guided", "paper"), help="methods to run"
    )
    parser.add_argument(
        "--follower",
        nargs="+",
        default=[],
        choices=FOLLOWERS,
        help="followers to run on the first target",
    )
    parser.add_argument("--stills", action="store_true", help="detect in each frame on its own")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path(EvaluatorSettings.out),
        metavar="FOLDER",
        help="default: %(default)s",
    )
    parser.add_argument(
        "--rig",
        type=Path,
        metavar="YAML",
        help="score fused contacts on a bag of all the cameras of this rig file",
    )
    add_band_options(parser)


def run(options: Namespace) -> None:
    if options.rig and options.source:
        _score_contacts(options)
    else:
        _score_boxes(options)
    print(f"report: {options.out / 'report.html'}")


def _score_contacts(options: Namespace) -> None:
    rig = load_rig(options.rig)
    settings = {name: settings_from(options, {"band": band_of(name)}) for name in rig.cameras}
    report_contacts(options.out, str(options.source), *fuse_bag(options.source, rig, settings))


def _score_boxes(options: Namespace) -> None:
    samples, stamps = SampleFrames(), {}
    if options.source:
        recording = open_source(options.source, options.topic, options.band or "", options.fps)
        truth, labels = load_truth(recording, options.labels), usual_labels(recording)
        trials = _files(options, truth) + _methods(options, truth, labels)
        for frame, image in recording.images("evaluate"):
            stamps[frame.number] = frame.stamp_ns
            samples.add(frame.number, image)
            for trial in trials:
                trial.see(frame, image)
        if (last := _last_frame(trials)) > max(recording.count, *stamps):
            raise InputError(
                f"the results reach frame {last}, but {options.source} has {max(stamps)}"
            )
    elif options.labels and options.results and not (options.method or options.follower):
        truth = read_labels(Path(options.labels))
        trials = _files(options, truth)
        numbers = range(1, max(truth.last_frame, _last_frame(trials)) + 1)
        stamps = {number: round(number * NANOSECONDS / options.fps) for number in numbers}
    else:
        raise InputError("give a SOURCE to run on, or both --labels and --results")
    runs, title = [trial.scores(stamps) for trial in trials], str(options.source or options.labels)
    write_report(options.out, title, runs, truth, samples)
    print_table(Path(title).name, {scores.name: scores.figures for scores in runs})


def _files(options: Namespace, truth: Labels) -> list[Trial]:
    names = [path.name for path in options.results]
    return [
        Trial(path.name if names.count(path.name) == 1 else str(path), read_mot(path), truth)
        for path in options.results
    ]


def _methods(options: Namespace, truth: Labels, labels: Path | None) -> list[Trial]:
    methods = options.method or ([] if options.results or options.follower else [None])
    trials: list[Trial] = [
        MethodTrial(settings_from(options, {"method": method}), truth, options.stills)
        for method in methods
    ]
    for kind in options.follower:
        settings = settings_from(options, {"method": "follow", "follower.kind": kind})
        trials.append(
            FollowerTrial(settings, truth, read_attributes(labels.parent) if labels else {})
        )
    return trials


def _last_frame(trials: list[Trial]) -> int:
    return max((number for trial in trials for number in trial.found), default=0)
