"""False tracks and id switches on seeded synthetic scenes that training never used."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.context import Context, table
from seatrack_ros.evaluation.scoring import score
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.settings import BANDS, band_settings
from seatrack_ros.simulation.hulls import build_hull
from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.simulation.scene import Scene

SIZES = {"ir_size": (640, 320), "vis_size": (640, 320)}


def false_tracks(band: str) -> list[int]:
    """Twenty seas of 30 s each, at 5 frames a second."""
    counts, open_sea = [], 0
    for seed in range(20):
        scene = replace(sea_scene(100 + seed, targets=0, roughness=0.6 + seed / 50, **SIZES), fps=5)
        pipeline = Pipeline(band_settings(band))
        frames = (
            pipeline.track(scene.shoot(band, k).image, (k + 1) * 200_000_000) for k in range(150)
        )
        counts.append(len({identity for result in frames for identity in result.tracks.ids}))
        open_sea += counts[-1] * (not scene.backdrop.weather.coast)
    return [sum(counts), open_sea, max(counts), counts.count(0)]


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
        "False tracks in ten minutes of rough empty sea",
        ["Band", "Tracks", "With no coast in view", "In the worst sea", "Seas with none"],
        ([band, *false_tracks(band)] for band in BANDS),
    )
