"""Running a method over a recording and writing what it finds; for `track` and `detect`."""

import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from seatrack_ros.cli.options import SOURCE_HELP, add_band_options
from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import staged
from seatrack_ros.evaluation.unwatched import Unwatched
from seatrack_ros.outputs.overlay import annotated
from seatrack_ros.outputs.overwriting import files_in_settings, refuse_overwriting
from seatrack_ros.recordings.horizons import horizon_row
from seatrack_ros.recordings.live.camera import LiveCamera
from seatrack_ros.recordings.mot import mot_rows
from seatrack_ros.recordings.recording import Frame
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.videos import video_writer
from seatrack_ros.result import Result
from seatrack_ros.settings import Settings


def add_run_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help=f"{SOURCE_HELP}; or a camera, as rtsp://, http:// or /dev/video0",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="rows of frame,id,x,y,w,h,score,..."
    )
    parser.add_argument("--method", choices=("guided", "paper"), help="default: guided")
    parser.add_argument("--video", type=Path, metavar="FILE", help="also write an annotated video")
    parser.add_argument(
        "--horizon", type=Path, metavar="FILE", help="also write rows of frame,y_left,y_right"
    )
    add_band_options(parser)


def write_results(
    options: Namespace, settings: Settings, process: Callable[[Frame, Array], Result]
) -> None:
    recording = open_source(options.source, options.topic, settings.band, options.fps)
    refuse_overwriting(
        [options.out, options.video, options.horizon],
        [options.config, *files_in_settings(settings)],
        [recording],
    )
    camera = recording if isinstance(recording, LiveCamera) else None
    if camera:
        _stop_on_signals(camera)
    unwatched = Unwatched(settings.input.shutter_s)
    frames = boxes = 0
    with ExitStack() as stack:
        rows, horizons = (
            path and stack.enter_context(stack.enter_context(staged(path)).open("w"))
            for path in (options.out, options.horizon)
        )
        video = options.video and stack.enter_context(video_writer(options.video, recording.fps))
        for frame, image in recording.images(options.command):
            result = process(frame, image)
            rows.write(mot_rows(frame.number, result.tracks))
            if camera:
                rows.flush()  # for whatever reads them from a pipe
            if horizons:
                horizons.write(horizon_row(frame.number, result.horizon))
            if video:
                video(annotated(image, result))
            unwatched.note(frame.number, result.health)
            frames += 1
            boxes += len(result.tracks)
        if camera and not frames:
            raise InputError(f"{camera.name} gave no frame, so nothing was written")
        for file in filter(None, (rows, horizons)):
            file.flush()  # A full disk must show before any file takes an older one's place.
    for note in unwatched.notes(1 / recording.fps):
        print(f"seatrack: {note}", file=sys.stderr)
    if camera and camera.skipped:
        print(f"seatrack: skipped {camera.skipped} frames to keep up", file=sys.stderr)
    blind = unwatched.count(1 / recording.fps)
    caveat = f", of which {blind} were not watched" if blind else ""
    print(f"{boxes} boxes in {frames} frames{caveat}: {options.out}", file=sys.stderr)


def _stop_on_signals(camera: LiveCamera) -> None:
    """A camera has no other end, so here a stop is no failure, and the output is kept."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as nohup sets it
            signal.signal(number, lambda *_: camera.stop())
