"""Drawn things that pass for a vessel or a part of one, and that photographs of boats lack."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, intersections, window
from seatrack_ros.detection.overview_layout import STRIDES, WATER
from seatrack_ros.simulation.textures import log_uniform, ramp
from seatrack_ros.training.overview.far_boats import shore_points

_SHEET_PX = 256  # A structure is drawn this tall, and then sized.
_HEIGHTS_PX = 18, 330
_MOST_WORKS = 3  # a view
_CONCRETE_SHARE = 0.75  # The others are dark, or against the light.
_MOST_HAZE = 0.6
_LEAST_WAKE_PX = 20  # a boat's length
_WAKE_LENGTHS, _WAKE_HEIGHTS = (0.4, 2.5), (0.07, 0.3)  # in the boat's lengths


def add_fixed_works(image: Array, surfaces: Array, taken: Array, rng: np.random.Generator) -> None:
    """Pylons, piers, turbines and masts on a BGR view's far shore, clear of the boxes taken."""
    places = shore_points(surfaces, taken)
    draw = (_pylon, _pylon, _pylon, _pier, _turbine, _lattice)[rng.integers(6)]
    light = rng.uniform(150, 250) if rng.random() < _CONCRETE_SHARE else rng.uniform(20, 130)
    paint, haze = light + rng.normal(0, 6, 3), rng.uniform(0, _MOST_HAZE)
    for x, y in rng.permutation(places)[: rng.integers(1, _MOST_WORKS + 1)]:
        draw(sheet := np.zeros((_SHEET_PX, _SHEET_PX), np.uint8), rng)
        side = round(log_uniform(rng, *_HEIGHTS_PX) * (0.4 if draw is _pier else 1))
        foot = y + rng.uniform(-2, 4) + rng.exponential(side / 25)
        scale = side / _SHEET_PX
        place = np.array([[scale, 0, x - side / 2], [0, scale, foot - side]])
        blur = max(rng.uniform(0.4, 1.0) / scale, 0.5)
        opacity, shade = (
            cv2.warpAffine(cv2.GaussianBlur(layer, (0, 0), blur), place, image.shape[1::-1])
            for layer in (np.float32(sheet > 0), sheet / np.float32(255))
        )
        if intersections(np.array([cv2.boundingRect(np.uint8(opacity > 0.2))]), taken).any():
            continue
        veil = haze * image.mean(axis=(0, 1))
        colours = (1 - haze) * shade[..., None] * paint + opacity[..., None] * veil
        image[:] = (colours + (1 - opacity[..., None]) * image).clip(0, 255)
        surfaces *= (
            1 - cv2.resize(opacity, surfaces.shape[1::-1], None, 0, 0, cv2.INTER_AREA)[..., None]
        )


def add_wakes(image: Array, surfaces: Array, boats: Array, rng: np.random.Generator) -> None:
    """White water beside some of the boats of a BGR view. Their boxes stay as they are."""
    wet = cv2.resize(np.nan_to_num(surfaces[..., WATER]).astype(np.float32), image.shape[1::-1])
    for x, y, length, height in rng.permutation(boats[boats[:, 2] > _LEAST_WAKE_PX])[:2]:
        depth = max(min(length * rng.uniform(*_WAKE_HEIGHTS), height / 2), STRIDES[0] / 2)
        astern = rng.choice([-1, 1])
        for way, reach in ((astern, rng.uniform(*_WAKE_LENGTHS)), (-astern, rng.uniform(0.1, 0.5))):
            middle = x + length * (0.5 + 0.4 * way) + way * reach * length / 3
            sides = np.array([reach * length * 1.2, 2 * depth])
            corner = np.array([middle, y + height - 0.3 * depth]) - sides / 2
            region = window(np.concatenate([corner, sides]), image.shape)
            if (under := image[region]).size:
                foam = _foam(under.shape, depth, rng) * wet[region]
                white = rng.uniform(195, 255) - 45 * _mottle(under.shape, depth / 8, rng).clip(0, 2)
                under[:] = under + (white[..., None] - under) * foam[..., None]


def _foam(shape: tuple[int, ...], depth: float, rng: np.random.Generator) -> Array:
    """Solid in the middle, and ragged towards the edges."""
    down, across = (np.linspace(-1, 1, side) ** 2 for side in shape[:2])
    ragged = 0.25 * _mottle(shape, depth / 3, rng) + 0.3 * _mottle(shape, depth / 14, rng)
    return ramp(0.7 - 1.3 * (down[:, None] + across) + ragged, 0, rng.uniform(0.2, 0.6))


def _mottle(shape: tuple[int, ...], grain_px: float, rng: np.random.Generator) -> Array:
    cells = np.ceil(np.divide(shape[:2], max(grain_px, 1) * np.array([1, 2.5]))).astype(int) + 1
    return cv2.resize(rng.standard_normal(cells, np.float32), shape[1::-1])


def _member(sheet: Array, *ends: tuple[float, float, float], rng: np.random.Generator) -> None:
    """Between two ends, each across from the middle, up, and wide; in the structure's heights."""
    (first, last), widths = np.array(ends)[:, :2], np.array(ends)[:, 2:]
    along = (last - first) / np.linalg.norm(last - first)
    half = widths / 2 * (along[1], -along[0])
    for start, level in ((-1, rng.uniform(205, 255)), (rng.uniform(0, 0.7), rng.uniform(140, 230))):
        corners = [first + start * half[0], first + half[0], last + half[1], last + start * half[1]]
        pixels = (np.array(corners) * (1, -1) + (0.5, 1)) * _SHEET_PX
        cv2.fillPoly(sheet, [pixels.round().astype(np.int32)], level)


def _pylon(sheet: Array, rng: np.random.Generator) -> None:
    """Of a bridge: legs that meet or stay apart, on a pier, with cross beams and some deck."""
    deck, spread, leg = rng.uniform(0.08, 0.3), rng.uniform(0.03, 0.15), rng.uniform(0.02, 0.05)
    top, top_spread = (rng.uniform(0.55, 1), 0) if rng.random() < 0.65 else (1, 0.8 * spread)
    stance = spread * rng.uniform(0.3, 1.3)
    for side in (-1, 1):
        _member(sheet, (side * stance, 0, 1.4 * leg), (side * spread, deck, 1.2 * leg), rng=rng)
        _member(sheet, (side * spread, deck, 1.2 * leg), (side * top_spread, top, leg), rng=rng)
    if top < 1:
        _member(sheet, (0, top - 0.03, 1.6 * leg), (0, 1, leg), rng=rng)
    if rng.random() < 0.6:
        _member(sheet, (0, 0, 2 * stance), (0, deck, 2 * spread), rng=rng)
    for height in rng.uniform(deck, top, rng.integers(3)):
        reach = np.interp(height, (deck, top), (spread, top_spread))
        _member(sheet, (-reach, height, leg), (reach, height, leg), rng=rng)
    reach, footing = rng.uniform(spread, 0.5), stance * rng.uniform(1.1, 2.2) + leg
    _member(sheet, (-reach, deck, 0.6 * leg), (reach, deck, 0.6 * leg), rng=rng)
    _member(sheet, (-footing, 0.015, 0.03), (footing, 0.015, 0.03), rng=rng)
    for end in np.linspace(-reach, reach, 10) if rng.random() < 0.25 else ():
        _member(sheet, (end, deck, 0.002), (0, 0.95, 0.002), rng=rng)


def _pier(sheet: Array, rng: np.random.Generator) -> None:
    """One or two columns under a cap."""
    cap, width, apart = rng.uniform(0.15, 0.5), rng.uniform(0.1, 0.3), rng.choice([0, 0.18])
    for x in (-apart, apart):
        _member(sheet, (x, 0, width), (x, 0.9, width * rng.uniform(0.8, 1.3)), rng=rng)
    _member(sheet, (-cap - apart, 0.9, 0.18), (cap + apart, 0.9, 0.18), rng=rng)


def _turbine(sheet: Array, rng: np.random.Generator) -> None:
    hub, facing = rng.uniform(0.58, 0.68), rng.uniform(0.1, 1)
    _member(sheet, (0, 0, 0.04), (0, hub, 0.022), rng=rng)
    _member(sheet, (-0.04, 0.1, 0.015), (0.04, 0.1, 0.015), rng=rng)
    for turn in rng.uniform(0, 2 * np.pi) + np.arange(3) * 2 * np.pi / 3:
        tip = (1 - hub) * facing * np.cos(turn), hub + (1 - hub) * np.sin(turn)
        _member(sheet, (0, hub, 0.025), (*tip, 0.005), rng=rng)


def _lattice(sheet: Array, rng: np.random.Generator) -> None:
    """A power line's mast, or a crane."""
    heights = np.linspace(0, 0.98, rng.integers(4, 10))
    reaches = np.linspace(rng.uniform(0.06, 0.18), rng.uniform(0.005, 0.05), len(heights))
    for side in (-1, 1):
        _member(sheet, (side * reaches[0], 0, 0.015), (side * reaches[-1], 1, 0.012), rng=rng)
        for k in range(len(heights) - 1):
            low, high = (side * reaches[k], heights[k]), (-side * reaches[k + 1], heights[k + 1])
            _member(sheet, (*low, 0.006), (*high, 0.006), rng=rng)
    for height in rng.uniform(0.6, 0.95, rng.integers(1, 4)):
        left, right = rng.uniform(0.1, 0.45, 2)
        _member(sheet, (-left, height, 0.015), (right, height, 0.015), rng=rng)
