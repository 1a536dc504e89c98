"""Following one box with a correlation filter."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array, areas, around, centres, clipped
from seatrack_ros.core.tracks import Sighting
from seatrack_ros.following.features import Features, gradients, intensity, stacked
from seatrack_ros.following.filters import Filter, WeightedFilter, wrapped_steps
from seatrack_ros.following.sampling import resampled, turning, vertex
from seatrack_ros.following.shape import ShapeFilter

_RING = np.array([[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]])
_CONTEXT = 2.2  # added to each side of the box, in units of its mean side


@dataclass(frozen=True)
class Design:
    features: Features = stacked(intensity, gradients)
    new_filter: Callable[[int, Array, Array, float], Filter] = WeightedFilter
    penalty: float = 3.0  # the paper's lambda
    rate: float = 0.01  # the paper's alpha
    cells: int = 32
    least_context_px: float = 72.0  # A small target moves many times its size in a pan.
    reshapes: bool = True
    # Peaks are judged against the usual one. Zero for both: always learn, and never give up.
    learns_above: float = 0.55
    lost_below: float = 0.3
    searches: bool = True  # Look in neighbouring windows when the peak is low.
    inertia: float = 0.6


class CorrelationFollower:
    def __init__(self, design: Design) -> None:
        self._design = design
        taper = np.hanning(design.cells + 2)[1:-1].astype(np.float32) ** 0.5
        self._window = taper[:, None] * taper
        steps = wrapped_steps(design.cells) / design.cells
        self._nearness = np.exp(-2 * (steps[:, None] ** 2 + steps**2))

    def start(self, grey: Array, box: Array) -> None:
        design = self._design
        self._centre, self._size, self._angle = centres(box), box[2:].astype(float), 0.0
        self._velocity, self._frames, self._misses = np.zeros(2), 0, 0
        mean_side = np.sqrt(self._size.prod())
        context = np.maximum(max(_CONTEXT * mean_side, design.least_context_px), self._size / 2)
        self._spread = 1 + context / self._size
        cell = self._size * self._spread / design.cells
        target, sigma = np.maximum(self._size / cell, 4), np.maximum(0.08 * mean_side / cell, 0.7)
        self._filter = design.new_filter(design.cells, target, sigma, design.penalty)
        self._shape = ShapeFilter(grey, self._centre, self._size) if design.reshapes else None
        self._filter.learn(sample := self._sample(grey, self._centre), design.rate)
        self._usual = float(self._filter.respond(sample).max())

    def update(self, grey: Array, expected: Array | None = None) -> Sighting:
        design = self._design
        expected = self._centre + self._velocity if expected is None else expected
        centre, peak = self._locate(grey, expected)
        confidence = max(peak, 0) / max(self._usual, 1e-6)
        if confidence < design.lost_below or not self._in_view(centre, grey):
            self._misses, self._velocity = self._misses + 1, self._velocity * 0.8
            self._centre = np.clip(expected, 0, grey.shape[::-1])
            return Sighting(None, 0.0)
        step = 0 if self._misses else design.inertia * (centre - self._centre)
        self._centre, self._velocity = centre, (self._velocity + step) / 2
        self._misses, self._frames = 0, self._frames + 1
        self._usual += max(0.03, 1 / (self._frames + 1)) * (peak - self._usual)
        if confidence >= design.learns_above:
            if self._shape and self._frames % 2:  # Shape changes slowly.
                self._size, self._angle = self._shape.update(grey, centre, self._size, self._angle)
            self._filter.learn(self._sample(grey, centre), design.rate)
        extent = np.linalg.norm(turning(self._angle) * self._size, axis=1)  # of the inner ellipse
        return Sighting(around(centre, extent), min(1.0, confidence))

    def _in_view(self, centre: Array, grey: Array) -> bool:
        box = around(centre, np.minimum(self._size, grey.shape[::-1]))
        return bool(areas(clipped(box, grey.shape)) > 0.3 * areas(box))

    def _locate(self, grey: Array, expected: Array) -> tuple[Array, float]:
        centre, peak = self._best(grey, expected[None])
        if self._design.searches and peak < (good := self._design.learns_above * self._usual):
            # Four windows a frame; after a loss they sweep three rings in turn.
            ring, half = divmod(self._misses % 6, 2)
            offsets = _RING[4 * half :][:4] * (1 + ring) * 0.45 * self._size * self._spread
            farther, higher = self._best(grey, expected + offsets)
            if higher > max(1.25 * peak, good):
                return self._best(grey, farther[None])
        return centre, peak

    def _sample(self, grey: Array, centre: Array) -> Array:
        extent, side = self._size * self._spread, 2 * self._design.cells
        channels = self._design.features(resampled(grey, centre, extent, self._angle, side))
        return (channels - channels.mean(axis=(1, 2), keepdims=True)) * self._window

    def _best(self, grey: Array, places: Array) -> tuple[Array, float]:
        """The centre and height of the best peak in windows at those places."""
        responses = self._filter.respond(np.stack([self._sample(grey, place) for place in places]))
        which, row, column = np.unravel_index(
            (responses * self._nearness).argmax(), responses.shape
        )
        response, cells = responses[which], self._design.cells
        shift = wrapped_steps(cells)[[column, row]] + (
            vertex(*response[row].take([column - 1, column, column + 1], mode="wrap")),
            vertex(*response[:, column].take([row - 1, row, row + 1], mode="wrap")),
        )
        shift = turning(self._angle) @ (shift * self._size * self._spread / cells)
        return places[which] + shift, float(response[row, column])
