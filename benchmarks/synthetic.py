"""False tracks and id switches on seeded synthetic scenes that training never used."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.context import Context, table
from seatrack_ros.core.boxes import iou
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.evaluation.scoring import score
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.settings import BANDS, band_settings
from seatrack_ros.simulation.hulls import build_hull
from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.simulation.scene import Scene

SIZES = {"ir_size": (640, 320), "vis_size": (640, 320)}


def false_tracks(band: str, rate_hz: int, seconds: int) -> list:
    """In twenty seas."""
    counts, open_sea = [], 0
    for seed in range(20):
        scene = sea_scene(100 + seed, targets=0, roughness=0.6 + seed / 50, **SIZES)
        scene, pipeline = replace(scene, fps=rate_hz), Pipeline(band_settings(band))
        frames = (
            pipeline.track(scene.shoot(band, k).image, (k + 1) * NANOSECONDS // rate_hz)
            for k in range(rate_hz * seconds)
        )
        counts.append(len({identity for result in frames for identity in result.tracks.ids}))
        open_sea += counts[-1] * (not scene.backdrop.weather.coast)
    return [band, rate_hz, 20 * seconds / 60, sum(counts), open_sea, max(counts)]


def fast_boat(rate_hz: int, step_px: int) -> float:
    """The share of the frames that detect a clear boat, as it crosses 1920 px, that track it."""
    tracked = detected = 0
    for seed, band in itertools.product(range(2), BANDS):
        scene = sea_scene(seed, 1, ir_size=(1920, 256), vis_size=(1920, 256))
        pixel_m = (range_m := 500) / scene.lenses[band].focal
        boat = replace(
            scene.vessels[0],
            hull=build_hull(np.random.default_rng(seed), "trawler"),
            length_m=60 * pixel_m,
            start=(range_m, 900 * pixel_m),
            heading=-np.pi / 2,
            speed=step_px * pixel_m * rate_hz,
            turn_rate=0,
        )
        still = replace(scene.motion, rest=(0, 0.015, 0), swing=(0, 0.002, 0.004))
        scene = replace(scene, vessels=[boat], motion=still, fps=rate_hz)
        pipeline = Pipeline(band_settings(band))
        for k in range(min(1800 // step_px, 45)):
            shot = scene.shoot(band, k)
            tracks = pipeline.track(shot.image, (k + 1) * NANOSECONDS // rate_hz).tracks
            if (iou(pipeline.detect(shot.image).tracks.xywh, shot.targets.xywh) > 0.3).any():
                detected += 1
                tracked += (iou(tracks.xywh, shot.targets.xywh) > 0.3).any()
    return tracked / detected


def crossing(seed: int) -> Scene:
    """Two boats at nearly one range, which pass in the middle of the view after 3 s."""
    scene = sea_scene(seed, targets=2, **SIZES)
    scene.vessels = [
        replace(
            boat,
            length_m=15,
            start=(distance, side * 21),
            heading=-side * np.pi / 2,
            speed=7,
            turn_rate=0,
        )
        for boat, distance, side in zip(scene.vessels, (400, 420), (1, -1), strict=True)
    ]
    for index, boat in enumerate(scene.vessels):
        scene.vessels[index] = replace(
            boat, hull=build_hull(np.random.default_rng([seed, index]), ("trawler", "yacht")[index])
        )
    return scene


def switches(event: str, band: str, seed: int) -> tuple[float, float]:
    scene, pipeline, found, truth = crossing(seed), Pipeline(band_settings(band)), {}, Labels()
    boats, lens = scene.vessels, scene.lenses[band]
    if event != "crossing":  # They keep abreast.
        boats[1] = replace(boats[1], heading=boats[0].heading, start=(420, -10))
    for k in range(140 if event != "pan" else 70):
        view = scene.motion.view(lens, k / scene.fps)
        scene.vessels = boats[1:] if event == "occlusion" and 45 <= k < 95 else boats
        if event == "pan":  # 30 px a frame: 5 frames out, 10 back, and 5 out again
            offset = np.interp(k, [35, 40, 50, 55], [0, 150, -150, 0]) / lens.focal
            view = replace(view, attitude=(offset, *view.attitude[1:]))
        shot = scene.shoot(band, k, view)
        found[k + 1] = pipeline.track(shot.image, (k + 1) * 40_000_000).tracks
        truth.targets[k + 1] = replace(
            shot.targets, ids=shot.targets.ids + (len(boats) - len(scene.vessels))
        )
        truth.ignored[k + 1] = shot.ignored
    figures = score("", found, truth, {n: n * 40_000_000 for n in found}).figures
    return figures["id_switches"], figures["IDF1"]


def switch_rows() -> Iterator[list]:
    for event in ("crossing", "occlusion", "pan"):
        runs = np.array([switches(event, band, seed) for band in BANDS for seed in range(3)])
        yield [event, len(runs), int(runs[:, 0].sum()), runs[:, 1].mean()]


def run(_: Context) -> None:
    table("Id switches", ["Event", "Runs", "Switches", "Mean IDF1"], switch_rows())
    table(
        "A fast boat",
        ["Rate (Hz)", "25 px a frame", "60"],
        ([rate_hz, fast_boat(rate_hz, 25), fast_boat(rate_hz, 60)] for rate_hz in (9, 25)),
    )
    table(
        "False tracks on rough empty sea",
        ["Band", "Rate (Hz)", "Minutes", "Tracks", "With no coast in view", "In the worst sea"],
        (false_tracks(band, *pace) for pace in ((5, 30), (25, 6)) for band in BANDS),
    )
