"""Sky, coast and sea. Each is painted on a level panorama, which the camera then looks into."""

from dataclasses import dataclass

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.sea import sea_range
from seatrack_ros.simulation.palettes import Palette
from seatrack_ros.simulation.textures import Texture, cover, log_uniform, mix, ramp, sample
from seatrack_ros.simulation.view import View

_RARE = 2.4  # standard deviations of a texture, past which a patch of sea stands out


@dataclass(frozen=True)
class Weather:
    roughness: float  # 0 is glassy, 1 is breaking everywhere
    visibility_m: float
    cloud_cover: float
    coast: bool
    surf: bool = False
    swell_px: float = 0.0  # how far near crests break the horizon's line


@dataclass(frozen=True)
class Ridge:
    height: float  # like all sizes here, an angle
    length: float
    grain: float
    lift: float  # lower values leave open water between headlands
    haze: float
    town: float
    offset: float


class Backdrop:
    def __init__(self, rng: np.random.Generator, weather: Weather, pixel: float) -> None:
        """`pixel` is the angle of a typical pixel, so that the coast suits the lens."""
        self.weather = weather
        self.grain = Texture(rng, rng.uniform(0.9, 1.3), 80).still
        self._billows = Texture(rng, rng.uniform(1.6, 2.0), 200).still
        self._waves = Texture(rng, rng.uniform(0.9, 1.7), rng.uniform(25, 90))
        self._texel_m = log_uniform(rng, 0.03, 0.25)
        self._steepness = rng.uniform(0.07, 0.2) + 0.2 * weather.roughness
        self._sun = rng.uniform(-150, 150) * pixel, log_uniform(rng, 30, 450) * pixel
        self._sky_depth = log_uniform(rng, 40, 500) * pixel
        self._cloud = log_uniform(rng, 1.5, 8) * pixel, rng.uniform(0.12, 0.6)
        self._cloud_edge = log_uniform(rng, 0.3, 2.5)
        self._softness = log_uniform(rng, 0.6, 2.5) * pixel * max(1, 9000 / weather.visibility_m)
        self._foam_edge = log_uniform(rng, 0.7, 3)
        self._sheen = log_uniform(rng, 0.08, 0.7)
        self._pixel = pixel
        tallest = log_uniform(rng, 5, 110) * pixel
        self._ridges = [
            Ridge(
                height=tallest * rng.uniform(0.5, 1) / (1 + layer),
                length=max(log_uniform(rng, 2, 12) * pixel, tallest / 5),
                grain=log_uniform(rng, 0.8, 3) * pixel,
                lift=rng.uniform(-0.1, 1.4),
                haze=rng.uniform(0, 0.85) / (1 + layer),
                town=rng.uniform(0, 1) * (rng.random() < 0.6),
                offset=rng.uniform(0, 9),
            )
            for layer in range(rng.integers(1, 4) if weather.coast else 0)
        ]

    def render(self, view: View, colours: Palette, time_s: float) -> tuple[Array, Array]:
        """The picture, and which of its pixels are water."""
        azimuth, depression = view.angle_maps()
        focal = view.lens.focal
        columns, rows = (
            (np.arange(np.floor(a.min() * focal) - 2, a.max() * focal + 2) + 0.5) / focal
            for a in (azimuth, depression)
        )
        # Haze blurs the horizon, so the sky is painted some way below it.
        above, below = rows[rows < self._softness], rows[rows > -self._softness]
        panorama = np.zeros((len(colours.low_sky), len(rows), len(columns)), np.float32)
        if len(below):
            self._paint_sea(panorama[:, -len(below) :], view, colours, time_s, columns, below)
        if len(above):
            blurred = slice(len(rows) - len(below), len(above))
            sea = panorama[:, blurred].copy()
            self._paint_sky(panorama[:, : len(above)], colours, time_s, columns, above)
            water = ramp(rows[blurred], -self._softness / 2, self._softness)[:, None]
            cover(panorama[:, blurred], sea, water)
        for ridge in self._ridges:
            self._paint_ridge(panorama, ridge, colours, columns, rows)
        x, y = (azimuth - float(columns[0])) * focal, (depression - float(rows[0])) * focal
        if self.weather.swell_px:
            crests = sample(
                self._billows,
                columns + time_s * 9 * self._pixel,
                rows[:1] * 0,
                (2 * self._pixel, 1),
            )[0]
            y += self.weather.swell_px * crests[np.clip(x, 0, len(columns) - 1).astype(int)]
        merged = cv2.merge(list(panorama))
        picture = cv2.remap(merged, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.atleast_3d(picture), depression > 0

    def _paint_sky(
        self, sky: Array, colours: Palette, time_s: float, columns: Array, rows: Array
    ) -> None:
        height = -np.expm1(np.minimum(rows, 0) / self._sky_depth).astype(np.float32)[:, None]
        size, flatness = self._cloud
        texel, drift = (size, size * flatness), columns + time_s * self._pixel
        density = sample(self._billows, drift, rows, texel)
        shade = sample(self._billows, drift, rows + 4 * texel[1], texel) - density
        clouded = ramp(density, 2.2 - 4 * self.weather.cloud_cover, self._cloud_edge)
        sky[:] = _by_row(colours.low_sky, colours.high_sky, height)
        cloud = colours.cloud[:, None, None] * (1 + 0.07 * shade)
        cover(sky, cloud, clouded * ramp(height, 0, 0.15))

    def _paint_sea(
        self, sea: Array, view: View, colours: Palette, time_s: float, columns: Array, rows: Array
    ) -> None:
        roughness = self.weather.roughness
        ranges = sea_range(view.height_m, np.minimum(rows, 1.5)).astype(np.float32)
        pixels_a_texel = self._texel_m * view.lens.focal / ranges
        slopes = self._slopes(view, self._waves.at(time_s, self._texel_m), columns, rows, ranges)
        # Too far off to resolve, waves average out.
        slopes *= np.clip(pixels_a_texel, 0.02, 1)[:, None] ** 0.25
        gusts = sample(self._billows, columns + 1, rows, (9 * self._pixel, 0.5 * self._pixel))
        facets = slopes * (1 + 0.2 * gusts) + 0.15 * slopes * np.abs(slopes) + 0.35 * gusts
        nearness = -np.expm1(-np.maximum(rows, 0) / self._sky_depth).astype(np.float32)[:, None]
        wave = colours.wave[:, None, None]
        np.multiply(wave * (0.5 + roughness), facets, out=sea)
        sea += _by_row(colours.far_sea, colours.near_sea, nearness)
        if roughness > 0.3 or self.weather.surf:
            froth = sample(self.grain, columns, rows, (1.5 * self._pixel, self._pixel))
            crests = -slopes + 0.25 * froth + 0.3 * gusts
            if self.weather.surf:
                seaward = np.sqrt(np.maximum(rows, 0) / self._pixel)
                lines = sample(self._billows, columns, seaward, (30 * self._pixel, 0.04))
                crests = 0.4 * crests + (2 + 2 * lines) * ramp(seaward, 1, 4)[:, None]
            cover(sea, colours.foam, ramp(crests, 3.7 - 2.3 * roughness, self._foam_edge))
        # Lone breaking crests and cat's-paws, which are what a detector takes for boats.
        patches = sample(self._billows, columns + 2, rows, (0.8 * self._pixel, 0.25 * self._pixel))
        rare = np.unravel_index(np.flatnonzero(np.abs(patches) > _RARE), patches.shape)
        lit = 4 * ramp(patches[rare], _RARE, 0.9) - 3 * ramp(-patches[rare], _RARE + 0.2, 0.9)
        sea[:, rare[0], rare[1]] += colours.wave[:, None] * lit
        if colours.glint:
            beam = np.exp(-(((columns - self._sun[0]) / self._sun[1]) ** 2)).astype(np.float32)
            drift = rows + 37 * time_s * self._pixel
            twinkle = sample(self.grain, columns, drift, (0.8 * self._pixel, 0.35 * self._pixel))
            sparks = ramp(0.7 * slopes + 0.8 * twinkle, 3.6 - 3 * beam, 1.6)
            sea += colours.glint * (sparks + self._sheen * beam * ramp(slopes, -1.5, 3))
        haze = -0.7 * np.expm1(-ranges / self.weather.visibility_m)
        cover(sea, colours.low_sky, haze[:, None])

    def _slopes(
        self, view: View, field: Array, columns: Array, rows: Array, ranges: Array
    ) -> Array:
        """Waves in perspective: each halving of range shows the field at twice the size."""
        focal = view.lens.focal
        octaves = np.log2(np.clip(self._texel_m * focal / ranges, 1, 16))
        slopes = np.zeros((len(rows), len(columns)), np.float32)
        for octave in range(int(octaves.min()), int(octaves.max()) + 2):
            weights = 1 - np.abs(octaves - octave)
            if (band := weights > 0).any():
                across = 2**octave / focal
                # Waves stand up from the water, so they never flatten as a plane would.
                squash = np.clip(view.height_m * across / self._texel_m, self._steepness, 0.9)
                down = max(1.3 * across * squash, 0.5 / focal)
                texel = max(1.3 * across, 0.7 * down / squash), down
                layer = sample(field, columns + octave, rows[band], texel)
                layer *= np.sqrt(weights[band])[:, None]
                slopes[_run(band)] += layer
        return slopes

    def _paint_ridge(
        self, panorama: Array, ridge: Ridge, colours: Palette, columns: Array, rows: Array
    ) -> None:
        pitch, along, line = rows[1] - rows[0], columns + ridge.offset, np.array([ridge.offset])
        hills = ridge.lift + 0.45 * sample(self._billows, along, line, (ridge.length, 0.01))[0]
        trees = sample(self.grain, along, line, (ridge.grain, 0.01))[0]
        blocks = sample(self.grain[:, ::9], along, line, (6 * ridge.grain, 0.01), blocky=True)[0]
        tops = ridge.height * hills + 0.5 * ridge.grain * trees * (1 - ridge.haze)
        tops += (
            9 * ridge.grain * np.maximum(blocks - 1.8 + 1.6 * ridge.town, 0) * (ridge.town > 0.5)
        )
        tops *= ramp(hills, 0, 0.15)
        on_land = (rows > -tops.max() - pitch) & (rows < pitch)
        if on_land.any():
            up = rows[on_land]
            grain = sample(self.grain, along, up, (1.6 * ridge.grain, ridge.grain))
            walls = sample(
                self.grain[::5, ::7], along, up, (3 * ridge.grain, 2 * ridge.grain), blocky=True
            )
            contrast = (colours.town - colours.land)[:, None, None] * 0.13
            land = colours.land[:, None, None] + contrast * (grain + 0.5 * blocks * ridge.town)
            lowland = np.exp(up / ridge.height).astype(np.float32)[:, None]
            cover(land, colours.town, ramp(walls, 3.4 - 3.2 * ridge.town * lowland, 1.2))
            land += (colours.low_sky[:, None, None] - land) * ridge.haze
            solid = ramp(up[:, None] + tops, 0, pitch) * ramp(-up, -pitch / 2, pitch)[:, None]
            cover(panorama[:, _run(on_land)], land, solid)
        mirrored = (rows > 0) & (rows < tops.max())
        if self.weather.roughness < 0.25 and mirrored.any():
            down = rows[mirrored]
            ripple = sample(self.grain, along, down, (5 * pitch, 0.7 * pitch))
            depth = down[:, None] * (1 + 0.12 * ripple)
            share = ramp(tops - depth, 0, ridge.height / 2) * (0.7 - 2.6 * self.weather.roughness)
            cover(panorama[:, _run(mirrored)], colours.land, share * (1 - ridge.haze))


def _by_row(first: Array, last: Array, share: Array) -> Array:
    """A colour for each row, with the channels first."""
    return np.moveaxis(mix(first, last, share), -1, 0)


def _run(chosen: Array) -> slice:
    """Of rows that lie together."""
    return slice(chosen.argmax(), chosen.argmax() + chosen.sum())
