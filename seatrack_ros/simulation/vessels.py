"""A vessel under way, and how it is drawn with its wake and reflection."""

from dataclasses import dataclass

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, areas, clipped, enclosing, padded, window
from seatrack_ros.simulation.backdrop import Backdrop
from seatrack_ros.simulation.hulls import Hull
from seatrack_ros.simulation.palettes import Palette
from seatrack_ros.simulation.textures import mix, ramp, sample
from seatrack_ros.simulation.view import View

_SUN = np.array([-0.45, 0.5, 0.74])


@dataclass(frozen=True)
class Vessel:
    hull: Hull
    length_m: float
    start: tuple[float, float]
    heading: float  # counter-clockwise from x
    speed: float  # m/s
    wake: float = 0.0  # in lengths
    warmth: float = 1.0
    turn_rate: float = 0.0  # rad/s
    own_speed: float = 0.0  # of the camera along x, in m/s; positions are from the camera

    def velocity(self, time_s: float) -> Array:
        """Over the ground."""
        course = self.heading + self.turn_rate * time_s
        return self.speed * np.array([np.cos(course), np.sin(course)])

    def position(self, time_s: float) -> Array:
        half_turn = self.turn_rate * time_s / 2
        chord = self.speed * time_s * np.sinc(half_turn / np.pi)
        course = self.heading + half_turn
        start = np.array(self.start) - (self.own_speed * time_s, 0)
        return start + chord * np.array([np.cos(course), np.sin(course)])

    def placed(self, points: Array, time_s: float, rocking: float = 0.0) -> Array:
        """Points of the hull's frame in the world."""
        sway = rocking * np.sin(time_s * np.array([1.1, 1.6]) + self.length_m) * (0.3, 1)
        turns = np.fliplr(np.diag([self.heading + self.turn_rate * time_s, *sway]))
        yaw, pitch, roll = (cv2.Rodrigues(turn)[0] for turn in turns)  # far quicker than SciPy
        return points @ (yaw @ pitch @ roll).T * self.length_m + (*self.position(time_s), 0)


@dataclass(frozen=True)
class Sighting:
    box: Array
    region: tuple[slice, slice]
    cover: Array  # the vessel's opacity in the region
    contrast: float  # the root of the summed squares of what it changed


def draw_vessel(
    picture: Array, vessel: Vessel, view: View, backdrop: Backdrop, colours: Palette, time_s: float
) -> Sighting | None:
    """Paint the vessel into the picture; None if it is out of view."""
    hull, roughness = vessel.hull, backdrop.weather.roughness
    faces = vessel.placed(hull.faces, time_s, roughness * min(0.12, 1.5 / vessel.length_m))
    corners, depths = view.project(faces)
    box = enclosing(corners[hull.solid].reshape(-1, 2))
    if depths.min() < 0.2 * vessel.length_m or areas(clipped(box, picture.shape)) <= 0:
        return None
    clarity = float(np.exp(-depths.mean() / backdrop.weather.visibility_m))
    if vessel.wake:
        _draw_wake(picture, vessel, view, backdrop, colours.foam, clarity, time_s)

    normals = np.cross(faces[:, 2] - faces[:, 0], faces[:, 3] - faces[:, 1])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    facing = np.einsum("ij,ij->i", normals, (0, 0, view.height_m) - faces[:, 0]) > 0
    nearness = 3 * hull.anchors[:, 2] * vessel.length_m
    nearness -= view.project(vessel.placed(hull.anchors, time_s))[1]
    # The body's roof is the deck, under everything; its walls hide the foot of everything.
    is_body = (hull.anchors == hull.anchors[0]).all(axis=1)
    nearness[is_body] = np.where(normals[is_body, 2] > 0.8, -np.inf, np.inf)
    order = np.argsort(nearness, kind="stable")
    order = order[facing[order]]

    region = window(padded(enclosing(corners.reshape(-1, 2)), 1), picture.shape)
    before = picture[region].copy()
    if colours.thermal:
        sea = before.mean() if colours.exposure < 0.01 else (before.mean() + colours.low_sky[0]) / 2
        shades = (sea + colours.exposure * vessel.warmth * hull.warmth)[:, None]
    else:
        sunlit = 0.55 + 0.55 * np.maximum(normals @ _SUN, 0)
        shades = hull.paint * sunlit[:, None] * colours.exposure
        shades = shades * clarity + colours.low_sky * (1 - clarity)
    sprite = _rasterise(corners[order], shades[order], region)
    cover = sprite[..., -1]
    rows, columns = (np.arange(part.start, part.stop) for part in region)
    texel = max(0.7, box[2] / 60)
    grime = sample(backdrop.grain, columns - box[0], rows - box[1], (texel, 0.7 * texel))
    sprite[..., :-1] += (0.05 * colours.exposure * clarity * grime * cover)[..., None]
    picture[region] = before * (1 - cover[..., None]) + sprite[..., :-1]
    if roughness < 0.4:
        _draw_reflection(picture, sprite, region, backdrop, 0.45 - roughness, time_s)
    return Sighting(box, region, cover, float(np.linalg.norm(picture[region] - before)))


def _rasterise(polygons: Array, shades: Array, region: tuple[slice, slice]) -> Array:
    """Shades times opacity, then opacity."""
    rows, columns = region
    size = columns.stop - columns.start, rows.stop - rows.start
    fine = int(np.clip(500 // max(size), 2, 8))
    canvas = np.zeros((size[1] * fine, size[0] * fine, shades.shape[1] + 1), np.float32)
    points = ((polygons - (columns.start, rows.start)) * fine - 0.5) * 16
    for polygon, shade in zip(points.round().astype(np.int32), shades.tolist(), strict=True):
        cv2.fillConvexPoly(canvas, polygon, (*shade, 1.0), shift=4)
    return cv2.resize(canvas, size, interpolation=cv2.INTER_AREA)


def _draw_wake(
    picture: Array,
    vessel: Vessel,
    view: View,
    backdrop: Backdrop,
    foam: Array,
    clarity: float,
    time_s: float,
) -> None:
    aft = np.linspace(0, 1, 10)
    x, half, rise = 0.35 - aft * (0.85 + vessel.wake), 0.16 + 0.1 * aft * vessel.wake, 0.025
    port, starboard = (np.stack([x, s * half, rise * (1 - aft)], axis=1) for s in (1, -1))
    strips = np.stack([port[:-1], port[1:], starboard[1:], starboard[:-1]], axis=1)
    sides = strips.copy()
    sides[:, 2:, 2] = 0
    corners, depths = view.project(vessel.placed(np.concatenate([strips, sides]), time_s))
    extent = enclosing(corners.reshape(-1, 2))
    if depths.min() < 0.2 * vessel.length_m or areas(clipped(extent, picture.shape)) <= 0:
        return
    rows, columns = region = window(padded(extent, 2), picture.shape)
    strength = _rasterise(corners, np.tile(1 - aft[:-1], 2)[:, None], region)[..., 0]
    size = max(1.0, vessel.length_m * view.lens.focal / depths.mean() / 40)
    across, down = np.arange(columns.start, columns.stop), np.arange(rows.start, rows.stop)
    froth = sample(backdrop.grain, across, down + 5 * time_s, (size, size / 2))
    share = cv2.GaussianBlur(strength, (0, 0), 0.4 * size) * ramp(froth, -2, 3) * clarity
    picture[region] = mix(picture[region], foam, share)


def _draw_reflection(
    picture: Array,
    sprite: Array,
    region: tuple[slice, slice],
    backdrop: Backdrop,
    strength: float,
    time_s: float,
) -> None:
    rows, columns = region
    water = picture[rows.stop - 1 : 2 * rows.stop - rows.start - 2, columns]
    if len(water) < 2:
        return
    down = np.arange(len(water))
    ripple = sample(backdrop.grain, np.arange(water.shape[1]), down + 3 * time_s, (6, 0.7))
    share = strength * ramp(ripple, -2, 3) * (1 - down / len(sprite))[:, None]
    mirrored = cv2.blur(sprite[::-1][1 : len(water) + 1], (3, 3)) * share[..., None]
    water[:] = water * (1 - mirrored[..., -1:]) + mirrored[..., :-1]
