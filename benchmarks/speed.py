"""Milliseconds a frame on one core, through Python and the command, beside the peers."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.context import Context, milliseconds, table
from benchmarks.peers import Yolox, yolox
from seatrack_ros.bof.sift import sift_detector
from seatrack_ros.core.boxes import Array
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.imaging.tone import ToneMapper
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import band_settings
from seatrack_ros.simulation.hulls import build_hull
from seatrack_ros.simulation.presets import paper_scene, sea_scene
from seatrack_ros.simulation.scene import Scene

SIZES = {
    "320×256": ("ir", 320, 256),
    "640×512": ("ir", 640, 512),
    "1080p": ("vis", 1920, 1080),
    "4K": ("vis", 3840, 2160),
}
CASES = [(size, 10, "calm") for size in SIZES] + [
    (size, targets, sea)
    for size in ("640×512", "1080p")
    for targets, sea in ((1, "calm"), (100, "calm"), (100, "calm, all apart"), (10, "clutter"))
]
REAL_CLIPS = "ir/mardct_ir3", "vis/usv_marine16"
_REAL_FRAMES, _TURNS = 150, 5


def scene_of(size: str, targets: int, sea: str) -> Scene:
    band, *sides = SIZES[size]
    light, roughness = ("day", 0.2) if sea.startswith("calm") else ("glare", 0.9)
    scene = sea_scene(300, targets, light, roughness, ir_size=tuple(sides), vis_size=tuple(sides))
    return _in_ranks(scene, band) if sea.endswith("apart") else scene


def clip(size: str, targets: int, sea: str, frames: int) -> list[Array]:
    """Eight rendered frames, played to and fro, as rendering is far slower than tracking.

    A shorter loop would be taken for a frozen camera, which costs next to nothing.
    """
    band, scene = SIZES[size][0], scene_of(size, targets, sea)
    rendered = [scene.shoot(band, index).image for index in range(8)]
    loop = rendered + rendered[-2:0:-1]
    return [loop[index % len(loop)] for index in range(frames)]


def _in_ranks(scene: Scene, band: str) -> Scene:
    """Ten abreast, under the horizon. Left to themselves, most of a crowd hide each other."""
    lens, vessels = scene.lenses[band], []
    for index, vessel in enumerate(scene.vessels):
        rank, file = divmod(index, 10)
        range_m = scene.motion.height_m * lens.focal / (lens.height * (0.06 + 0.043 * rank))
        width_m = range_m * lens.width / lens.focal
        vessels.append(
            replace(
                vessel,
                hull=build_hull(np.random.default_rng(index), "trawler"),
                length_m=0.04 * width_m,
                start=(range_m, (file - 4.5) * 0.08 * width_m),
                heading=np.pi / 2,
                speed=0.02 * width_m,
                wake=0,
            )
        )
    return replace(scene, vessels=vessels)


def _stamp_ns(index: int) -> int:
    return NANOSECONDS + index * NANOSECONDS // 30


def tracking_ms(pipeline: Pipeline, images: list[Array]) -> float:
    stamps = map(_stamp_ns, count())
    return float(
        np.mean(
            milliseconds(lambda image: pipeline.track(image, next(stamps)), images)[
                len(images) // 3 :
            ]
        )
    )


def command_ms(band: str, images: list[Array], *options: str) -> tuple[float, float]:
    """The time a frame and the start-up in seconds, from runs on all of the frames and on one."""
    with tempfile.TemporaryDirectory() as folder:
        for index, image in enumerate(images):
            cv2.imwrite(f"{folder}/{index}.{'pgm' if image.ndim == 2 else 'bmp'}", image)
        seconds = []
        for source in (next(Path(folder).iterdir()), folder):
            start = time.perf_counter()
            command = [
                sys.executable,
                "-m",
                "seatrack_ros",
                "track",
                source,
                "--band",
                band,
                "--fps",
                "30",
                "--out",
                f"{folder}/out",
                *options,
            ]
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
    return 1000 * (seconds[1] - seconds[0]) / (len(images) - 1), seconds[0]


def rows(peer: Yolox | None) -> Iterator[list]:
    for size, targets, sea in CASES:
        band, images = SIZES[size][0], clip(size, targets, sea, 150 if size != "4K" else 60)
        track = tracking_ms(pipeline := Pipeline(band_settings(band)), images)
        tracked = len(pipeline.track(images[-2], _stamp_ns(len(images))).tracks)
        detect = np.median(milliseconds(Pipeline(band_settings(band)).detect, images[:21]))
        shown = [image if image.ndim == 3 else ToneMapper().grey(image) for image in images[:15]]
        one_pass, tiled = (
            (
                np.median(milliseconds(f, shown[:n]))
                for f, n in ((peer.one_pass, 15), (peer.tiled, 5))
            )
            if peer
            else (np.nan,) * 2
        )
        command = (
            "{:.0f} (+{:.1f} s)".format(*command_ms(band, images))
            if (targets, sea) == (10, "calm")
            else None
        )
        yield [
            size,
            targets,
            sea,
            tracked,
            track,
            command,
            detect,
            one_pass,
            tiled,
            *(f"{ratio:.1f}x" for ratio in (one_pass / track, tiled / track, tiled / detect)),
        ]


def real_row(context: Context, name: str, peer: Yolox) -> list:
    """The four take turns, and the quickest turn counts, so that a busy moment favours none."""
    frames = islice(context.open(name)[0].images(name), _REAL_FRAMES)
    stamped = [(image, frame.stamp_ns) for frame, image in frames]
    images, turns = [image for image, _ in stamped], []

    def track_ms(values: dict) -> float:
        pipeline = Pipeline(band_settings(name.split("/")[0], values))
        return float(np.mean(milliseconds(lambda pair: pipeline.track(*pair), stamped)))

    for _ in range(_TURNS):
        one_pass = np.median(milliseconds(peer.one_pass, images[:15]))
        tiled = np.median(milliseconds(peer.tiled, images[:3]))
        turns.append([track_ms({}), track_ms({"guided.overview_hz": 0}), one_pass, tiled])
    best = np.min(turns, axis=0)
    size = "{1}×{0}".format(*images[0].shape)
    return [name, size, *best, *(f"{peers / best[0]:.1f}x" for peers in best[2:])]


def paper_rows() -> Iterator[list]:
    scene = paper_scene(0)
    small = [scene.shoot("ir", index).image for index in range(30)]
    large = [cv2.copyMakeBorder(image, 0, 256, 0, 384, cv2.BORDER_REPLICATE) for image in small]
    for name, images in (("256×256", small), ("640×512", large)):
        settings = band_settings("ir", {"method": "paper"})
        sift = sift_detector(settings.sift)
        whole = np.median(
            milliseconds(lambda image, sift=sift: sift.detectAndCompute(image, None), images[:7])
        )
        held = tracking_ms(Pipeline(settings), images)
        yield [name, held, whole, f"{whole / held:.1f}x"]


def run_on_real_clips(context: Context) -> None:
    if peer := yolox(context):
        header = ["Clip", "Size", "Track", "The scout alone", "YOLOX one pass", "YOLOX tiled"]
        rows = (real_row(context, name, peer) for name in REAL_CLIPS)
        table("Speed on real clips", [*header, "Track vs one pass", "Track vs tiled"], rows)


def run(context: Context) -> None:
    run_on_real_clips(context)
    header = [
        "Size",
        "Targets",
        "Sea",
        "Tracked",
        "Track",
        "Track by command",
        "Detect",
        "YOLOX one pass",
        "YOLOX tiled",
    ]
    table(
        "Speed",
        [*header, "Track vs one pass", "Track vs tiled", "Detect vs tiled"],
        rows(yolox(context)),
    )
    table(
        "`method: paper` while it holds a target",
        ["Size", "Track", "Full-frame SIFT", "Ratio"],
        paper_rows(),
    )
