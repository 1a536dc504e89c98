"""How bright things are in a band: BGR for visible light, one channel for thermal. About 0 to 1."""

from dataclasses import dataclass, replace

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.simulation.textures import log_uniform

LIGHTS = ("day", "night", "glare", "crossover")


@dataclass(frozen=True)
class Palette:
    low_sky: Array
    high_sky: Array
    cloud: Array
    far_sea: Array
    near_sea: Array
    wave: Array  # added where a facet mirrors the sky
    foam: Array
    land: Array
    town: Array
    glint: float
    exposure: float  # scales a vessel's paint, or its warmth over the sea
    noise: float

    @property
    def thermal(self) -> bool:
        return len(self.low_sky) == 1


def palette(rng: np.random.Generator, band: str, light: str) -> Palette:
    return _thermal(rng, light) if band == "ir" else _visible(rng, light)


def _colour(*channels: float) -> Array:
    return np.array(channels, np.float32)


def _thermal(rng: np.random.Generator, light: str) -> Palette:
    sky = rng.uniform(0.4, 0.6)
    sea = sky + 0.3 * rng.uniform(0.1, 1) ** 2 * (-1 if rng.random() < 0.7 else 0.6)
    land = max(sky, sea) + rng.uniform(-0.12, 0.2)
    return Palette(
        low_sky=_colour(sky),
        high_sky=_colour(sky + rng.uniform(-0.3, 0.03)),
        cloud=_colour(sky + rng.uniform(0, 0.15)),
        far_sea=_colour(sea),
        near_sea=_colour(sea + rng.uniform(-0.12, 0.1)),
        wave=_colour(log_uniform(rng, 0.006, 0.06) * rng.choice([-1, 1])),
        foam=_colour(sea + rng.uniform(0.04, 0.22)),
        land=_colour(land),
        town=_colour(land + rng.uniform(0.05, 0.3)),
        glint=rng.uniform(0.05, 0.3) * (light == "glare"),
        exposure=0.002 if light == "crossover" else log_uniform(rng, 0.12, 0.5),
        noise=log_uniform(rng, 0.002, 0.01),
    )


def _visible(rng: np.random.Generator, light: str) -> Palette:
    def greyed(colour: Array, share: float) -> Array:
        return (colour + (colour.mean() - colour) * share).astype(np.float32)

    overcast = rng.uniform(0, 1)
    waters = [(0.45, 0.27, 0.1), (0.33, 0.33, 0.08), (0.25, 0.36, 0.3), (0.25, 0.33, 0.36)]
    water = greyed(rng.dirichlet([0.6] * 4) @ np.array(waters), overcast) * rng.uniform(0.4, 1.4)
    low_sky = greyed(_colour(0.88, 0.8, 0.7), overcast * 1.4) * rng.uniform(0.65, 1.08)
    day = Palette(
        low_sky=low_sky,
        high_sky=greyed(_colour(0.85, 0.58, 0.35), overcast) * rng.uniform(0.75, 1.2),
        cloud=_colour(0.95, 0.93, 0.92) * rng.uniform(0.55, 1.05),
        far_sea=water + (low_sky - water) * rng.uniform(0, 0.75),
        near_sea=water,
        wave=(low_sky - water * 0.5) * log_uniform(rng, 0.02, 0.2),
        foam=_colour(0.93, 0.93, 0.9) * rng.uniform(0.75, 1.05),
        land=_colour(0.2, rng.uniform(0.24, 0.32), rng.uniform(0.15, 0.36)) * rng.uniform(0.4, 1.6),
        town=_colour(0.7, 0.74, 0.78) * rng.uniform(0.5, 1.2),
        glint=rng.uniform(0.6, 2.0) if light == "glare" else 0.0,
        exposure=rng.uniform(0.25, 0.6) if light == "glare" else rng.uniform(0.6, 1.1),
        noise=log_uniform(rng, 0.002, 0.008),
    )
    if light != "night":
        return day
    dimmed = {name: value * 0.03 for name, value in vars(day).items() if name != "noise"}
    return replace(day, noise=0.012, **dimmed)
