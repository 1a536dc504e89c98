"""`seatrack evaluate`"""

from argparse import ArgumentParser, Namespace
from functools import partial
from itertools import islice
from pathlib import Path

from seatrack_ros.cli.options import SOURCE_HELP, add_band_options, settings_from, stored_source
from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.evaluation.paired import fuse_bag, report_contacts
from seatrack_ros.evaluation.report import (
    FrameLoader,
    SampleFrames,
    print_scores,
    report_files,
    write_report,
)
from seatrack_ros.evaluation.trials import FollowerTrial, MethodTrial, Trial
from seatrack_ros.geometry.rig import load_rig
from seatrack_ros.outputs.overwriting import files_in_settings, refuse_overwriting, rig_files
from seatrack_ros.recordings.exports import sequence_info
from seatrack_ros.recordings.labels import MAX_FRAME, Labels
from seatrack_ros.recordings.mot import read_mot
from seatrack_ros.recordings.recording import Recording
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth, read_labels
from seatrack_ros.recordings.videos import Video
from seatrack_ros.recordings.vot import read_attributes
from seatrack_ros.settings import FOLLOWERS, EvaluatorSettings, Settings


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=stored_source, nargs="?", metavar="SOURCE", help=SOURCE_HELP)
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
    if options.out.is_file():
        raise InputError(f"{options.out} is a file, but a report is a folder")
    if options.rig and options.source:
        _score_contacts(options)
    elif options.source:
        _score_recording(options)
    elif options.labels and options.results and not (options.method or options.follower):
        _score_files(options)
    else:
        raise InputError("give a SOURCE to run on, or both --labels and --results")
    print(f"report: {options.out / 'report.html'}")


def _score_contacts(options: Namespace) -> None:
    rig = load_rig(options.rig)
    settings = {name: settings_from(options, {"band": rig.band(name)}) for name in rig.cameras}
    bag = open_source(options.source, band=next(iter(rig.cameras)))
    _protect(options, rig_files(options.rig), list(settings.values()), [bag])
    report_contacts(options.out, str(options.source), *fuse_bag(options.source, rig, settings))


def _score_recording(options: Namespace) -> None:
    methods = options.method or ([] if options.results or options.follower else [None])
    tracking = [settings_from(options, {"method": method}) for method in methods]
    following = [
        settings_from(options, {"method": "follow", "follower.kind": kind})
        for kind in options.follower
    ]
    band = next((settings.band for settings in tracking + following), options.band or "")
    recording = open_source(options.source, options.topic, band, options.fps)
    truth = load_truth(recording, options.labels)
    _protect(options, truth.files, tracking + following, [recording])
    trials = _result_files(options, recording)
    trials += [MethodTrial(settings, options.stills) for settings in tracking]
    trials += [FollowerTrial(settings, read_attributes(truth)) for settings in following]
    samples = SampleFrames()
    stamps = {}
    for frame, image in recording.images("evaluate"):
        stamps[frame.number] = frame.stamp_ns
        samples.add(frame.number, image)
        for trial in trials:
            trial.see(frame, image, truth.at(frame.number))
    if (last := _last_frame(trials)) > max(recording.count, *stamps):
        raise InputError(f"the results reach frame {last}, but {options.source} has {max(stamps)}")
    if not any(map(truth.covers, stamps)):
        raise InputError(f"nothing to score: no labelled frame of {options.source} can be read")
    lost = max(truth.last_frame, max(stamps), _sure_count(recording)) - len(stamps)
    _report(options, trials, truth, stamps, samples, lost, partial(_frames_again, recording))


def _score_files(options: Namespace) -> None:
    truth = read_labels(Path(options.labels).expanduser())
    _protect(options, truth.files, [], [])
    trials = _result_files(options, None)
    info = sequence_info(truth.files[0].parent)
    numbers = range(1, max(truth.last_frame, _last_frame(trials), min(info.frames, MAX_FRAME)) + 1)
    stamps = {number: round(number * NANOSECONDS / (info.fps or options.fps)) for number in numbers}
    _report(options, trials, truth, stamps, SampleFrames(), lost=0)


def _protect(
    options: Namespace, files: list[Path], runs: list[Settings], recordings: list[Recording]
) -> None:
    named = [file for settings in runs for file in files_in_settings(settings)]
    inputs = [*files, *named, *options.results, options.config]
    refuse_overwriting(report_files(options.out), inputs, recordings)


def _result_files(options: Namespace, recording: Recording | None) -> list[Trial]:
    """Each goes by its name, or by its path where another column would have that name."""
    names = [*(path.name for path in options.results), *options.method, *options.follower]
    return [
        Trial(
            path.name if names.count(path.name) == 1 else _as_path(path), read_mot(path, recording)
        )
        for path in options.results
    ]


def _as_path(path: Path) -> str:
    return str(path) if len(path.parts) > 1 else f"./{path}"


def _report(
    options: Namespace,
    trials: list[Trial],
    truth: Labels,
    stamps: dict[int, int],
    samples: SampleFrames,
    lost: int,
    load: FrameLoader | None = None,
) -> None:
    runs = [trial.scores(truth, stamps, lost) for trial in trials]
    if lost:
        runs[0].notes.append(
            f"{lost} of {len(stamps) + lost} frames could not be read, and are not scored"
        )
    title = str(options.source or options.labels)
    write_report(options.out, title, runs, truth, samples, load)
    print_scores(Path(title).name, runs)


def _frames_again(recording: Recording, numbers: set[int]) -> dict[int, Array]:
    images = recording.images("report", numbers.__contains__)
    return {frame.number: image for frame, image in islice(images, len(numbers))}


def _sure_count(recording: Recording) -> int:
    """A video's own count of its frames may be an estimate."""
    return 0 if isinstance(recording, Video) else recording.count


def _last_frame(trials: list[Trial]) -> int:
    return max((number for trial in trials for number in trial.found), default=0)
