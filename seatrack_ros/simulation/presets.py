"""The kinds of scene that a seed can give."""

from dataclasses import replace

import numpy as np

from seatrack_ros.simulation.backdrop import Backdrop, Weather
from seatrack_ros.simulation.hulls import LENGTHS_M, build_hull
from seatrack_ros.simulation.palettes import palette
from seatrack_ros.simulation.scene import Motion, Scene
from seatrack_ros.simulation.textures import log_uniform
from seatrack_ros.simulation.vessels import Vessel
from seatrack_ros.simulation.view import Lens

IR_SIZE, VIS_SIZE = (640, 512), (1280, 720)


def paper_scene(seed: int) -> Scene:
    """The 2011 paper's set-up: a ship 2.5 to 5 km off, in 256x256 8-bit thermal over 6 degrees."""
    rng = np.random.default_rng(seed)
    lens = Lens(256, 256, 6.0)
    weather = Weather(rng.uniform(0.4, 0.5), 60_000, rng.uniform(0, 0.3), coast=False)
    sky, sea = np.array([[rng.uniform(0.42, 0.5)], [rng.uniform(0.22, 0.3)]], np.float32)
    colours = replace(
        palette(rng, "ir", "day"),
        low_sky=sky,
        high_sky=sky * 1.3,
        cloud=sky * 1.3,
        far_sea=sea,
        near_sea=sea * 0.7,
        wave=sea / 12,
        exposure=0.5,
        noise=7 / 255,
    )
    kind, distance = rng.choice(["patrol", "ferry"]), rng.uniform(2500, 5000)
    ship = Vessel(
        build_hull(rng, kind),
        length_m=rng.uniform(95, 130),
        start=(distance, rng.uniform(-0.015, 0.015) * distance),
        heading=rng.choice([-1, 1]) * rng.uniform(0.7, 2.4),
        speed=rng.uniform(3, 8),
    )
    motion = Motion(rng.uniform(25, 70), (0, rng.uniform(0, 0.015), 0), (0.004, 0.002, 0))
    backdrop = Backdrop(rng, weather, 1 / lens.focal)
    return Scene(seed, backdrop, motion, {"ir": lens}, {"ir": colours}, [ship], raw_thermal=False)


def sea_scene(
    seed: int,
    targets: int = 4,
    light: str = "day",
    roughness: float | None = None,
    ir_size: tuple[int, int] = IR_SIZE,
    vis_size: tuple[int, int] = VIS_SIZE,
) -> Scene:
    """Paired cameras on a rolling, panning mount. Vessels head to cross in the view."""
    rng = np.random.default_rng(seed)
    lenses = {"ir": Lens(*ir_size, 24.0), "vis": Lens(*vis_size, 30.0)}
    usual = rng.uniform(0.15, 0.6)
    weather = Weather(
        usual if roughness is None else roughness,
        log_uniform(rng, 8000, 40_000),
        rng.uniform(0, 0.8),
        coast=rng.random() < 0.6,
    )
    swing = np.radians([2.0, 0.3 + weather.roughness, 1 + 4 * weather.roughness]).tolist()
    motion = Motion(rng.uniform(8, 14), (0, 0.02, 0), tuple(swing), heave_m=0.5 * weather.roughness)
    palettes = {band: palette(rng, band, light) for band in lenses}
    scene = Scene(seed, Backdrop(rng, weather, 1 / 1800), motion, lenses, palettes)
    for index in range(targets):
        kind = rng.choice(list(LENGTHS_M))
        length = rng.uniform(*LENGTHS_M[kind])
        angle = log_uniform(rng, 0.006, 0.01) if kind == "buoy" else log_uniform(rng, 0.018, 0.06)
        distance, side = max(length / angle, 130), 1 if index % 2 else -1
        moving = kind != "buoy"
        scene.vessels.append(
            Vessel(
                build_hull(rng, kind),
                length,
                start=(distance, side * rng.uniform(0.02, 0.15) * distance),
                heading=-side * rng.uniform(0.5, 2.6),
                speed=min(rng.uniform(3, 9), 0.02 * distance) * moving,
                wake=rng.uniform(0.3, 2.5) * moving * min(1, 25 / length),
                turn_rate=rng.normal(0, 0.1) / length,
            )
        )
    return scene


def varied_scene(seed: int, band: str, size: tuple[int, int]) -> Scene:
    """For training stills: any lens, height, weather and target size, plausible or not."""
    rng = np.random.default_rng(seed)
    lens = Lens(*size, log_uniform(rng, 4, 45))
    aerial = rng.random() < 0.17
    weather = Weather(
        rng.uniform(0, 1) ** 1.3,
        log_uniform(rng, 4000, 80_000),
        rng.uniform(0, 0.9),
        coast=rng.random() < 0.55,
        surf=rng.random() < 0.15,
    )
    if not weather.coast and weather.roughness > 0.5:
        weather = replace(weather, swell_px=log_uniform(rng, 0.4, 3))
    pitch = rng.uniform(0.45, 0.9) if aerial else rng.uniform(-0.25, 0.42) * size[1] / lens.focal
    motion = Motion(
        log_uniform(rng, 40, 200) if aerial else log_uniform(rng, 1, 30),
        (0, pitch, rng.normal(0, 0.09 if rng.random() < 0.4 else 0.012)),
    )
    colours = palette(rng, band, "glare" if rng.random() < (0.5 if aerial else 0.16) else "day")
    backdrop = Backdrop(rng, weather, 1 / lens.focal)
    scene = Scene(seed, backdrop, motion, {band: lens}, {band: colours}, raw_thermal=False)
    view = motion.view(lens, 0)
    for _ in range(rng.choice([0, 2, 3, 4, 6, 9])):
        azimuth, depression = map(float, view.angles(*np.array(rng.uniform(0, 1, 2) * size)))
        if depression < 0 or (not aerial and rng.random() < 0.55):
            depression = log_uniform(rng, 0.3, 30) / lens.focal
        distance = min(view.range_at(depression), 0.8 * weather.visibility_m)
        kind = "buoy" if rng.random() < 0.14 else rng.choice(list(LENGTHS_M))
        pixels = (
            log_uniform(rng, 3, 22) if kind == "buoy" else 110 * 0.05 ** rng.uniform(0, 1) ** 1.2
        )
        pixels *= 1.5 if aerial else 1
        pixels *= 3 if rng.random() < 0.06 else 1
        scene.vessels.append(
            Vessel(
                build_hull(rng, kind),
                length_m=pixels * np.hypot(distance, motion.height_m) / lens.focal,
                start=(distance * np.cos(azimuth), -distance * np.sin(azimuth)),
                heading=rng.uniform(0, 2 * np.pi),
                speed=0.0,
                wake=log_uniform(rng, 0.5, 6)
                * (kind != "buoy" and rng.random() < 0.35 + 0.3 * aerial),
                warmth=rng.uniform(0.4, 1.3) * (1 if rng.random() < 0.88 else -0.7),
            )
        )
    return scene
