"""Following one box with a correlation filter."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seatrack_ros.boxes import Array, around, centres
from seatrack_ros.tracking.features import Features, gradients, intensity, stacked
from seatrack_ros.tracking.filters import Filter, WeightedFilter, wrapped_steps
from seatrack_ros.tracking.follower import Sighting
from seatrack_ros.tracking.sampling import resampled, vertex
from seatrack_ros.tracking.sizing import SizeFilter

_RING = np.array([[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]])


@dataclass(frozen=True)
class Design:
    features: Features = stacked(intensity, gradients)
    new_filter: Callable[[int, Array, Array, float], Filter] = WeightedFilter
    penalty: float = 1.0  # the paper's lambda
    rate: float = 0.02  # the paper's alpha
    cells: int = 48
    context: float = 2.2  # added to each side's length, in units of the box's mean side
    least_context_px: float = 48.0
    sigma: float = 0.08
    resizes: bool = True
    # Peaks are judged against the usual one. Zero for both: always learn, and never give up.
    learns_above: float = 0.55
    lost_below: float = 0.3
    searches: bool = True
    inertia: float = 0.6
    prior: float = 0.5


class CorrelationFollower:
    def __init__(self, design: Design) -> None:
        self._design = design
        taper = np.hanning(design.cells + 2)[1:-1].astype(np.float32) ** 0.5
        self._window = taper[:, None] * taper
        steps = wrapped_steps(design.cells) / design.cells
        self._nearness = np.exp(-0.5 * (steps[:, None] ** 2 + steps**2) / design.prior**2)

    def start(self, grey: Array, box: Array) -> None:
        design = self._design
        self._centre, self._size, self._velocity = centres(box), box[2:].astype(float), np.zeros(2)
        mean_side = np.sqrt(self._size.prod())
        context = np.maximum(design.context * mean_side, self._size / 2)
        self._spread = 1 + np.maximum(context, design.least_context_px) / self._size
        cell = self._size * self._spread / design.cells
        target = np.maximum(self._size / cell, 4)
        sigma = np.maximum(design.sigma * mean_side / cell, 0.7)
        self._filter = design.new_filter(design.cells, target, sigma, design.penalty)
        self._sizer = SizeFilter() if design.resizes else None
        self._learn(grey)
        self._usual = self._best(grey, self._centre[None])[1]
        self._frames = self._misses = 0

    def update(self, grey: Array, expected: Array | None = None) -> Sighting:
        design = self._design
        expected = self._centre + self._velocity if expected is None else expected
        centre, peak = self._best(grey, expected[None])
        if design.searches and peak < design.learns_above * self._usual:
            farther, higher = self._best(grey, expected + self._search_offsets())
            if higher > max(1.25 * peak, design.learns_above * self._usual):
                centre, peak = self._best(grey, farther[None])
        confidence = max(peak, 0) / max(self._usual, 1e-6)
        outside = np.any(
            np.abs(centre - np.array(grey.shape[::-1]) / 2) * 2 > grey.shape[::-1] + self._size / 2
        )
        if confidence < design.lost_below or outside:
            self._misses, self._velocity = self._misses + 1, self._velocity * 0.8
            self._centre = np.clip(expected, 0, grey.shape[::-1])
            return Sighting(None, 0.0)
        step = 0 if self._misses else design.inertia * (centre - self._centre)
        self._centre, self._velocity = centre, (self._velocity + step) / 2
        self._misses, self._frames = 0, self._frames + 1
        self._usual += max(0.03, 1 / (self._frames + 1)) * (peak - self._usual)
        if confidence >= design.learns_above:
            if self._sizer:
                size = self._sizer.resized(grey, centre, self._size)
                self._size = np.clip(size, 2, 1.5 * np.array(grey.shape[::-1]) + 2)
            self._learn(grey)
        return Sighting(around(self._centre, self._size), min(1.0, confidence))

    def _search_offsets(self) -> Array:
        """Four neighbouring windows a frame. After a loss they sweep three rings in turn."""
        turn = self._misses % 6
        return _RING[turn % 2 * 4 :][:4] * (1 + turn // 2) * 0.45 * self._size * self._spread

    def _sample(self, grey: Array, centre: Array) -> Array:
        patch = resampled(grey, centre, self._size * self._spread, 2 * self._design.cells)
        channels = self._design.features(patch)
        return (channels - channels.mean(axis=(1, 2), keepdims=True)) * self._window

    def _learn(self, grey: Array) -> None:
        self._filter.learn(self._sample(grey, self._centre), self._design.rate)
        if self._sizer:
            self._sizer.learn(grey, self._centre, self._size)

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
        return places[which] + shift * self._size * self._spread / cells, float(
            response[row, column]
        )
