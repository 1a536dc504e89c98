"""Following one box with a correlation filter."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array, areas, around, centres, clipped
from seatrack_ros.core.tracks import Sighting
from seatrack_ros.following.features import Features, gradients, intensity, stacked
from seatrack_ros.following.filters import Filter, WeightedFilter, wrapped_steps
from seatrack_ros.following.growth import GrowthMeter
from seatrack_ros.following.sampling import resampled, turning
from seatrack_ros.following.shape import ShapeFilter
from seatrack_ros.imaging.motion import moved
from seatrack_ros.imaging.peaks import vertex

_RING = np.array([[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]])
_CONTEXT = 2.2  # added to each side of the box, in units of its mean side
_LEAST_TARGET_CELLS = 4  # The filter needs some taps, however small the box.
_PEAK_SHARE, _LEAST_PEAK_CELLS = 0.08, 0.7  # one sigma of the wanted response; of the mean side
_USUAL_GAIN = 0.03  # The usual peak follows a second or so behind.
_COAST_DAMPING = 0.8  # a frame
_IN_VIEW_SHARE = 0.3
_SEARCH_RINGS, _RING_STEP = 3, 0.45  # The step is in windows, so that neighbours overlap.
_FARTHER_RATIO = 1.25  # by which a farther peak must be higher, as more windows hold more clutter
_SHAPE_EVERY = 4  # frames; an outline changes slowly
_LEAST_ZOOM = 0.004  # a frame; the camera's measured motion shows less than this by chance


@dataclass(frozen=True)
class Design:
    features: Features = stacked(intensity, gradients)
    new_filter: Callable[[int, Array, Array, float], Filter] = WeightedFilter
    penalty: float = 3.0  # the paper's lambda
    rate: float = 0.01  # the paper's alpha
    cells: int = 32
    least_context_px: float = 72.0  # A small target moves many times its size in a pan.
    learns_every: int = 1  # frames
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
        self._centre = centres(box)
        self._size = box[2:].astype(float)
        self._angle = 0.0
        self._velocity = np.zeros(2)
        self._frames = self._misses = 0
        mean_side = np.sqrt(self._size.prod())
        context = np.maximum(max(_CONTEXT * mean_side, design.least_context_px), self._size / 2)
        self._spread = 1 + context / self._size
        cell = self._size * self._spread / design.cells
        target = np.maximum(self._size / cell, _LEAST_TARGET_CELLS)
        sigma = np.maximum(_PEAK_SHARE * mean_side / cell, _LEAST_PEAK_CELLS)
        self._filter = design.new_filter(design.cells, target, sigma, design.penalty)
        self._shape = ShapeFilter(grey, self._centre, self._size) if design.reshapes else None
        self._growth = GrowthMeter(grey, self._centre, self._size) if design.reshapes else None
        self._filter.learn(sample := self._sample(grey, self._centre), design.rate)
        self._usual = float(self._filter.respond(sample).max())

    def carry(self, motion: Array) -> None:
        """Pan and zoom with the camera, by a 3x3 matrix from the last frame's pixels."""
        ends = moved(motion, self._centre + np.array([[0, 0], [1, 0], [0, 1]]))
        zoom = np.sqrt(abs(np.linalg.det(ends[1:] - ends[0])))
        self._centre = ends[0]
        if abs(zoom - 1) > _LEAST_ZOOM:
            self._size = np.maximum(self._size * zoom, 1)

    def update(self, grey: Array, expected: Array | None = None) -> Sighting:
        design = self._design
        expected = self._centre + self._velocity if expected is None else expected
        centre, peak = self._locate(grey, expected)
        confidence = max(peak, 0) / max(self._usual, 1e-6)
        if confidence < design.lost_below or not self._in_view(centre, grey):
            self._misses += 1
            self._velocity = self._velocity * _COAST_DAMPING
            self._centre = np.clip(expected, 0, grey.shape[::-1])
            return Sighting(None, 0.0)
        step = 0 if self._misses else design.inertia * (centre - self._centre)
        self._centre = centre
        self._velocity = (self._velocity + step) / 2
        self._misses = 0
        self._frames += 1
        self._usual += max(_USUAL_GAIN, 1 / (self._frames + 1)) * (peak - self._usual)
        self._reshape(grey, sure := confidence >= design.learns_above)
        if sure and self._frames % design.learns_every == 0:
            self._filter.learn(self._sample(grey, centre), design.rate)
        extent = np.linalg.norm(turning(self._angle) * self._size, axis=1)  # of the inner ellipse
        return Sighting(around(centre, extent), min(1.0, confidence))

    def _reshape(self, grey: Array, sure: bool) -> None:
        """Flow keeps up with a fast zoom, but drifts. The shape filter is slow, but remembers."""
        if not (self._growth and self._shape):
            return
        size, self._angle = self._growth.update(grey, self._centre, self._size, self._angle)
        if sure and self._frames % _SHAPE_EVERY == 0:
            size = self._shape.update(grey, self._centre, size, self._angle)
        self._size = np.clip(size, 1, 2 * np.array(grey.shape[::-1]))

    def _in_view(self, centre: Array, grey: Array) -> bool:
        box = around(centre, np.minimum(self._size, grey.shape[::-1]))
        return bool(areas(clipped(box, grey.shape)) > _IN_VIEW_SHARE * areas(box))

    def _locate(self, grey: Array, expected: Array) -> tuple[Array, float]:
        centre, peak = self._best(grey, expected[None])
        if self._design.searches and peak < (good := self._design.learns_above * self._usual):
            # Four windows a frame; after a loss they sweep three rings in turn.
            ring, half = divmod(self._misses % (2 * _SEARCH_RINGS), 2)
            offsets = _RING[4 * half :][:4] * (1 + ring) * _RING_STEP * self._size * self._spread
            farther, higher = self._best(grey, expected + offsets)
            if higher > max(_FARTHER_RATIO * peak, good):
                return self._best(grey, farther[None])
        return centre, peak

    def _sample(self, grey: Array, centre: Array) -> Array:
        extent = self._size * self._spread
        side = 2 * self._design.cells
        channels = self._design.features(resampled(grey, centre, extent, self._angle, side))
        return (channels - channels.mean(axis=(1, 2), keepdims=True)) * self._window

    def _best(self, grey: Array, places: Array) -> tuple[Array, float]:
        """The centre and height of the best peak in windows at those places."""
        responses = self._filter.respond(np.stack([self._sample(grey, place) for place in places]))
        which, row, column = np.unravel_index(
            (responses * self._nearness).argmax(), responses.shape
        )
        response = responses[which]
        cells = self._design.cells
        shift = wrapped_steps(cells)[[column, row]] + (
            vertex(*response[row].take([column - 1, column, column + 1], mode="wrap")),
            vertex(*response[:, column].take([row - 1, row, row + 1], mode="wrap")),
        )
        shift = turning(self._angle) @ (shift * self._size * self._spread / cells)
        return places[which] + shift, float(response[row, column])
