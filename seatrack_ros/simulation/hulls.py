"""Random vessels and buoys as flat faces, one unit long: x to the bow, y to port, z up."""

from dataclasses import dataclass
from typing import SupportsIndex

import numpy as np

from seatrack_ros.core.boxes import Array

LENGTHS_M = {
    "cargo": (90, 220),
    "ferry": (40, 130),
    "patrol": (50, 120),
    "trawler": (14, 35),
    "yacht": (9, 30),
    "sailboat": (8, 15),
    "skiff": (4, 8),
    "buoy": (1, 2.5),
}
_PAINTS = np.array(
    [(0.95, 0.95, 0.95)] * 4
    + [(0.08, 0.07, 0.07), (0.3, 0.14, 0.08), (0.5, 0.48, 0.45), (0.12, 0.14, 0.5), (0.2, 0.3, 0.1)]
)
_SIGNAL_PAINTS = np.array(
    [
        (0.1, 0.1, 0.85),
        (0.25, 0.55, 0.05),
        (0.1, 0.8, 0.95),
        (0.1, 0.4, 1),
        (0.95,) * 3,
        (0.06,) * 3,
    ]
)
_GLASS = np.array([0.12, 0.1, 0.08])


@dataclass(frozen=True)
class Hull:
    faces: Array  # (n, 4, 3), counter-clockwise from outside
    paint: Array  # BGR
    warmth: Array
    anchors: Array  # Faces with one anchor are one part, and parts are drawn from far to near.
    solid: Array  # Masts are not, and stay out of the labelled box.


class _Yard:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.rows: list[tuple[Array, Array, float, Array, bool]] = []
        self.white = _PAINTS[0 if rng.random() < 0.75 else rng.integers(len(_PAINTS))]

    def prism(
        self,
        low: Array,
        high: Array,
        paint: Array,
        warmth: float,
        ports: int = 0,
        solid: bool = True,
    ) -> None:
        """Walls between two counter-clockwise rings, a roof, and `ports` windows a unit length."""
        anchor, sides = low.mean(axis=0), len(low)
        for i in range(0, sides - 2, 2):
            self.rows.append(
                (high[[0, i + 1, i + 2, (i + 3) % sides]], paint, warmth, anchor, solid)
            )
        for i in range(sides):
            wall = np.array([low[i], low[(i + 1) % sides], high[(i + 1) % sides], high[i]])
            self.rows.append((wall, paint, warmth + self.rng.normal(0, 0.1), anchor, solid))
            count = int(ports * np.linalg.norm(wall[1] - wall[0]) + 0.5)
            for k in range(count):
                u = (k + np.array([0.15, 1, 1, 0.15]) * self.rng.uniform(0.6, 0.95))[
                    :, None
                ] / count
                v = np.array([0.4, 0.4, 0.8, 0.8])[:, None]
                pane = (wall[0] * (1 - u) + wall[1] * u) * (1 - v)
                pane += (wall[3] * (1 - u) + wall[2] * u) * v
                self.rows.append((pane, _GLASS, warmth + self.rng.normal(0, 0.45), anchor, solid))

    def block(
        self,
        x: float,
        z: float,
        size: tuple[float, float, float],
        paint: Array | None = None,
        warmth: float | None = None,
        ports: int = 0,
        taper: float = 1.0,
    ) -> float:
        """A box standing at x, z. Returns the height of its roof."""
        ring = np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]]) * size / 2
        self.prism(
            ring + (x, 0, z),
            ring * taper + (x, 0, z + size[2]),
            (self.white if paint is None else paint) * self.rng.uniform(0.85, 1),
            self.rng.uniform(0.4, 1.1) if warmth is None else warmth,
            ports,
            solid=size[0] > 0.012,
        )
        return z + size[2]

    def body(self, beam: float, freeboard: float, ports: int = 0) -> float:
        x = np.array([0.5, 0.36, 0.15, -0.5, -0.5, 0.15, 0.36, 0.5])
        y = np.array([0.03, 0.65, 1, 0.85, -0.85, -1, -0.65, -0.03]) * beam / 2
        sheer = 1 + np.maximum(x, 0) * self.rng.uniform(0.1, 1.1)
        waterline = np.stack([x * 0.9 - 0.025, y * 0.85, 0 * x], axis=1)
        deck = np.stack([x, y, freeboard * sheer], axis=1)
        paint = _PAINTS[self.rng.integers(len(_PAINTS))]
        self.prism(waterline, deck, paint, self.rng.uniform(0.3, 0.9), ports)
        return freeboard

    def decks(
        self, x: float, z: float, size: tuple[float, float, float], count: SupportsIndex
    ) -> float:
        length, width, height = size
        ports = int(self.rng.uniform(0.5, 1.1) / height)
        for _ in range(count):
            z = self.block(x, z, (length, width, height), ports=ports, taper=0.94)
            shrink = self.rng.uniform(0.55, 0.95)
            x += length * (1 - shrink) * self.rng.uniform(-0.3, 0.4)
            length, width = length * shrink, width * 0.9
        return z

    def funnel(self, x: float, z: float, size: float) -> None:
        paint = _PAINTS[self.rng.integers(len(_PAINTS))]
        self.block(x, z, (size, size, size * 1.3), paint, self.rng.uniform(1.2, 2.6), taper=0.8)

    def mast(self, x: float, z: float, height: float) -> None:
        self.block(x, z, (0.008, 0.008, height), taper=0.6)


def build_hull(rng: np.random.Generator, kind: str) -> Hull:
    yard = _Yard(rng)
    _BUILDERS[kind](yard, rng)
    return Hull(*(np.array(column) for column in zip(*yard.rows, strict=True)))


def _cargo(yard: _Yard, rng: np.random.Generator) -> None:
    deck = yard.body(0.16, rng.uniform(0.035, 0.07))
    yard.funnel(-0.44, deck + 0.03, 0.045)
    yard.mast(-0.35, yard.decks(-0.36, deck, (0.12, 0.15, 0.028), rng.integers(2, 5)), 0.04)
    stack = rng.choice([0.012, 0.06])
    for x in np.arange(-0.22, 0.36, 0.095):
        size = (0.085, 0.14, stack * rng.uniform(0.5, 1.3))
        yard.block(x, deck, size, rng.uniform(0.1, 0.6, 3), rng.uniform(0.1, 0.8))
        if stack < 0.02 and rng.random() < 0.4:
            yard.mast(x, deck, 0.09)


def _ferry(yard: _Yard, rng: np.random.Generator) -> None:
    deck = yard.body(0.2, rng.uniform(0.05, 0.08), ports=14)
    top = yard.decks(-0.06, deck, (rng.uniform(0.6, 0.82), 0.18, 0.04), rng.integers(2, 4))
    yard.funnel(rng.uniform(-0.2, 0), top - 0.02, 0.045)
    yard.mast(0.1, top, 0.06)


def _patrol(yard: _Yard, rng: np.random.Generator) -> None:
    deck = yard.body(0.15, rng.uniform(0.055, 0.075), ports=10)
    top = yard.decks(0.08, deck, (0.36, 0.12, 0.045), 2)
    yard.decks(-0.27, deck, (0.24, 0.12, 0.05), 1)
    yard.block(0.34, deck, (0.06, 0.05, 0.045), taper=0.7)
    yard.funnel(-0.13, deck + 0.02, 0.055)
    yard.mast(0.08, top, 0.09)


def _trawler(yard: _Yard, rng: np.random.Generator) -> None:
    deck, x = yard.body(0.3, rng.uniform(0.08, 0.13)), rng.uniform(-0.22, 0.2)
    top = yard.decks(x, deck, (rng.uniform(0.22, 0.4), 0.2, 0.1), rng.integers(1, 3))
    yard.funnel(x - 0.14, deck + 0.06, 0.05)
    yard.mast(x, top, rng.uniform(0.1, 0.25))
    yard.mast(-x, deck, rng.uniform(0.15, 0.35))


def _yacht(yard: _Yard, rng: np.random.Generator) -> None:
    deck = yard.body(0.3, rng.uniform(0.08, 0.13), ports=rng.choice([0, 5]))
    size = (rng.uniform(0.35, 0.62), 0.24, rng.uniform(0.07, 0.13))
    yard.mast(-0.1, yard.decks(-0.05, deck, size, rng.integers(1, 3)), 0.08)


def _sailboat(yard: _Yard, rng: np.random.Generator) -> None:
    deck, height = yard.body(0.28, 0.08), rng.uniform(0.9, 1.3)
    yard.decks(-0.03, deck, (0.4, 0.18, 0.05), 1)
    yard.mast(0.08, deck, height)
    for clew in (-0.4, 0.48)[: rng.integers(0, 3)]:
        lee, foot = rng.uniform(-0.2, 0.2), deck + 0.08
        sail = np.array([(0.08, 0, foot), (clew, lee, foot), *[(0.08, 0, deck + height)] * 2])
        for side in (sail, sail[[1, 0, 2, 3]]):
            yard.rows.append((side, _PAINTS[0], 0.4, sail[:2].mean(axis=0), True))


def _skiff(yard: _Yard, rng: np.random.Generator) -> None:
    deck = yard.body(0.36, rng.uniform(0.07, 0.14))
    yard.block(-0.5, deck / 2, (0.08, 0.07, 0.13), _GLASS, rng.uniform(1, 2))
    for x in rng.uniform(-0.35, 0.2, rng.integers(0, 4)):
        size = (0.07, 0.1, rng.uniform(0.1, 0.22))
        yard.block(x, deck, size, rng.uniform(0.05, 0.6, 3), rng.uniform(1, 1.6), taper=0.6)
    if rng.random() < 0.5:
        yard.decks(0.05, deck, (0.28, 0.24, rng.uniform(0.1, 0.22)), 1)


def _buoy(yard: _Yard, rng: np.random.Generator) -> None:
    paint = _SIGNAL_PAINTS[rng.integers(len(_SIGNAL_PAINTS))]
    turn = np.arange(8) * np.pi / 4
    ring = np.stack([np.cos(turn), np.sin(turn), 0 * turn], axis=1) / 2
    profiles = [  # radius and height at each step
        [(0.8, 0), (1, 0.3), (0.85, 0.6), (0.35, 0.85)],
        [(1, 0), (1, 0.3), (0.55, 0.32), (0.2, rng.uniform(1.2, 2.4))],
        [(1, 0), (1, 0.5), (rng.uniform(0.1, 1), rng.uniform(1, 1.8))],
        [(0.6, 0), (0.5, 0.4), (0.3, 0.5), (0.3, rng.uniform(1.5, 2.6))],
    ]
    rings = [ring * radius + (0, 0, z) for radius, z in profiles[rng.integers(len(profiles))]]
    for low, high in zip(rings, rings[1:], strict=False):
        yard.prism(low, high, paint, rng.uniform(0.6, 1.1))


_BUILDERS = dict(
    zip(
        LENGTHS_M,
        (_cargo, _ferry, _patrol, _trawler, _yacht, _sailboat, _skiff, _buoy),
        strict=True,
    )
)
