"""Targets as all cameras see them, a row for each."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import NO_KIND, Array
from seatrack_ros.core.columns import Columns
from seatrack_ros.geometry.observations import Observations
from seatrack_ros.geometry.sea import wrapped
from seatrack_ros.world.growth import SIZES_KEPT
from seatrack_ros.world.motion_filter import BEARING, HEIGHT, LOG_RANGE, SIZES, WIDTH, MotionFilters

LIVE_S = 0.6  # A camera sees a contact if it reported it this recently.
SLACK = np.radians(0.12)  # how far two aligned cameras' boxes of one speck differ
TRAIL_POINTS = 50

_SAME_MOMENT_S = 0.15  # a few frames
_RATE_SMOOTHING_S = 0.5
_LONGEST_LEAD_S = 1.0  # The rate is too rough to carry a bearing any further.
_SETTLED_S = 2.0  # in view, after which its filter knows better than its last box
_RANGED_LEARNED_S = 2.0
# One sigma of how a box jitters, in pixels and as a share of its size
_MIDDLE_JITTER = (0.5, 0.015)
_SIZE_JITTER = (0.5, 0.015)
_FOOT_JITTER = (0.5, 0.01)
_OVERLAPPED = 2.0  # times all of these, while boxes overlap
_CROSSED_MIDDLE = 1.0  # in widths of a contact that it passes through; that error lasts for seconds
_HEAVE = 0.01  # of the camera's height, that a range jitters by even on a calm sea
_CUT_MIDDLE = 0.5  # in widths: where the middle may be, of a box that the picture's side cuts
_THINNEST = 1e-6  # radians; keeps a log finite


def size_ratios(ours: Array, theirs: Array) -> Array:
    """As logs. Specks all look alike."""
    return np.log((ours + SLACK) / (theirs + SLACK))


def over_water(vectors: Array) -> Array:
    """Level vectors as complex numbers whose angles are their bearings."""
    return vectors[..., 0] - 1j * vectors[..., 1]


@dataclass(eq=False)
class Contacts(Columns):
    identity: Array
    views: Observations  # the latest, with a column for each camera
    apart_s: Array  # for each camera, since when its box has not touched the others'; else infinite
    rate: Array  # of bearing and elevation, lately
    kind: Array  # by the surest camera that has it; kept when none does
    kind_score: Array
    born_s: Array
    ranged_share: Array  # of its recent views; one that is seldom ranged is so only by errors
    range_bias: Array  # one sigma of the slow error of its range, as a share
    kept_s: Array  # how long it may go unseen, where that is longer than usual
    crosser: Array  # the width of a contact that it is passing through in the picture, or 0
    crossed_s: Array  # since when; infinite if it is not
    filters: MotionFilters
    log_sizes: Array  # newest first; NaN while it was unseen or cut off
    trail: Array  # newest first, as complex numbers; NaN where there is none

    @classmethod
    def started(cls, identities: Array, views: Observations, cameras: int) -> Contacts:
        """Their views have yet to be added."""
        count = len(views)
        return cls(
            identity=identities,
            views=Observations.none(count, cameras),
            apart_s=np.full((count, cameras), np.inf),
            rate=np.zeros((count, 2)),
            kind=np.full(count, NO_KIND, object),
            kind_score=np.zeros(count),
            born_s=views.time_s.copy(),
            ranged_share=np.isfinite(views.range_m).astype(float),
            range_bias=np.zeros(count),
            kept_s=np.zeros(count),
            crosser=np.zeros(count),
            crossed_s=np.full(count, np.inf),
            filters=MotionFilters.started(views.time_s.max(initial=0), views.range_m),
            log_sizes=np.full((count, SIZES_KEPT), np.nan),
            trail=np.full((count, TRAIL_POINTS), np.nan, complex),
        )

    @property
    def seen_s(self) -> Array:
        return self.views.time_s.max(axis=1)

    @property
    def is_settled(self) -> Array:
        return self.seen_s - self.born_s >= _SETTLED_S

    @property
    def is_crossing(self) -> Array:
        return self.crosser > 0

    def is_live(self, time_s: float) -> Array:
        """In each camera."""
        return time_s - self.views.time_s < LIVE_S

    def add(self, rows: Array, camera: int, views: Observations, is_steady: bool) -> None:
        """Views of one moment."""
        time_s = float(views.time_s[0])
        elapsed_s = time_s - self.views.time_s[rows, camera]
        goes_on = (elapsed_s > 0) & (elapsed_s < LIVE_S)
        elapsed_s = np.where(goes_on, elapsed_s, 0)[:, None]
        moved = wrapped(views.angles - self.views.angles[rows, camera])
        surprise = (moved - self.rate[rows] * elapsed_s) * goes_on[:, None]
        self.rate[rows] += surprise / np.maximum(_RATE_SMOOTHING_S, elapsed_s)
        self.views[rows, camera] = views
        self._note_kinds(rows, time_s)
        is_ranged = np.isfinite(self.views.range_m[rows]) & self.is_live(time_s)[rows]
        change = (is_ranged.any(axis=1) - self.ranged_share[rows]) * ~self.is_crossing[rows]
        self.ranged_share[rows] += change * elapsed_s[:, 0] / _RANGED_LEARNED_S
        self._filter(rows, camera, views, is_steady)

    def note_sizes(self, time_s: float) -> None:
        """In the camera that the filter follows, as bands see different sizes."""
        rows, cameras = np.arange(len(self)), self.filters.source[:, WIDTH]
        is_whole = (self.is_live(time_s) & ~self.views.cut_off)[rows, cameras] & ~self.is_crossing
        sizes = np.log(self.views.size[rows, cameras] + _THINNEST).mean(axis=1)
        self.log_sizes = np.column_stack(
            [np.where(is_whole, sizes, np.nan), self.log_sizes[:, :-1]]
        )

    def turn(self, angle: float) -> None:
        """Count bearings from another direction. The old ones' rates are of no more use."""
        self.views.angles[..., 0] = wrapped(self.views.angles[..., 0] + angle)
        self.rate[:] = 0
        self.trail[:] = np.nan
        self.filters.state[:, BEARING] += angle
        self.filters.forget_turning()

    def angles_at(self, rows: Array, cameras: Array | int, time_s: float) -> Array:
        """Of those views, carried a little way on."""
        lead_s = time_s - self.views.time_s[rows, cameras]
        lead_s = np.clip(lead_s, -_LONGEST_LEAD_S, _LONGEST_LEAD_S)
        return self.views.angles[rows, cameras] + self.rate[rows] * lead_s[..., None]

    def coasted(self, rows: Array, cameras: Array, predicted: MotionFilters) -> tuple[Array, Array]:
        """The angles and sizes of those views at the time of their filters' prediction."""
        before = self.filters.state[rows]
        moved = predicted.state - before
        nearer = np.exp(-moved[:, LOG_RANGE])
        bearing, elevation = self.views.angles[rows, cameras].T
        bearing = bearing + moved[:, BEARING]
        size = self.views.size[rows, cameras] * nearer[:, None]
        # The last sight of one that left the picture was a sliver, and of one that crosses, of two.
        is_spoilt = self.views.cut[rows, cameras] | self.is_crossing[rows, None]
        is_spoilt[:, 1] &= self.is_crossing[rows]
        is_spoilt &= predicted.source[:, SIZES] >= 0
        place = predicted.range_m * np.exp(1j * predicted.state[:, BEARING])
        sight = place - over_water(self.views.origin[rows, cameras]) * predicted.has_range
        bearing = np.where(is_spoilt[:, 0], np.angle(sight), bearing)
        whole = np.exp(-predicted.state[:, SIZES]) * abs(place / sight)[:, None]
        angles = np.column_stack([bearing, np.arctan(np.tan(elevation) * nearer)])
        return angles, np.minimum(np.where(is_spoilt, whole, size), np.pi)

    def best_views(self) -> Array:
        """Which of each contact's views are recent and, if any is, whole."""
        is_recent = self.seen_s[:, None] - self.views.time_s < _SAME_MOMENT_S
        is_whole = is_recent & ~self.views.cut_off
        return np.where(is_whole.any(axis=1, keepdims=True), is_whole, is_recent)

    def _note_kinds(self, rows: Array, time_s: float) -> None:
        kinds = self.views.kind[rows]
        is_told = self.is_live(time_s)[rows] & (kinds != NO_KIND)
        surest = np.where(is_told, self.views.kind_score[rows], -1).argmax(axis=1)
        told = is_told.any(axis=1)
        rows, surest = rows[told], surest[told]
        self.kind[rows] = self.views.kind[rows, surest]
        self.kind_score[rows] = self.views.kind_score[rows, surest]

    def _filter(self, rows: Array, camera: int, views: Observations, is_steady: bool) -> None:
        time_s = float(views.time_s[0])
        filters = self.filters[rows]
        levels, noise = _measured(views, filters)
        levels[self.is_crossing[rows], LOG_RANGE:] = np.nan
        noise[:, BEARING] += _CROSSED_MIDDLE * self.crosser[rows]
        if filters.would_take(camera, time_s, levels, noise):
            filters.predict(time_s, is_steady)
            filters.measure(camera, time_s, levels, noise)
            self.filters[rows] = filters
            ranged = filters.fed_s[:, LOG_RANGE] == time_s
            ranged &= filters.source[:, LOG_RANGE] == camera
            bias = views.range_error_m / np.exp(levels[:, LOG_RANGE])
            self.range_bias[rows[ranged]] = bias[ranged]


def distances_along(views: Observations, bearings: Array, range_m: Array) -> Array:
    """How far from the camera, on those bearings, a point is `range_m` from the vessel's frame."""
    camera = over_water(views.origin) * np.exp(-1j * bearings)
    half_chord = np.sqrt(np.maximum(range_m**2 - camera.imag**2, 0))
    is_short_of_middle = views.range_m < -camera.real  # A camera at the bow may look aft.
    return np.maximum(
        np.where(is_short_of_middle, -half_chord, half_chord) - camera.real, _THINNEST
    )


def _measured(views: Observations, filters: MotionFilters) -> tuple[Array, Array]:
    """The filter's levels and their noise, as if seen from the vessel's frame."""
    bearings = views.angles[:, 0]
    sight = np.exp(1j * bearings)
    camera = over_water(views.origin)
    range_m = np.where(views.at_most, np.nan, views.range_m)
    distance_m = np.where(
        filters.has_range, distances_along(views, bearings, filters.range_m), range_m
    )
    parallax = 1 + camera / sight / np.where(distance_m > 0, distance_m, np.inf)
    size = np.maximum(views.size, _THINNEST)
    is_cut_sideways = views.cut[:, 0]

    levels = np.empty((len(views), 4))
    levels[:, BEARING] = bearings + np.angle(parallax)
    levels[:, LOG_RANGE] = np.log(abs(camera + range_m * sight) + _THINNEST)
    levels[:, SIZES] = np.log((abs(parallax)[:, None] + _THINNEST) / size)
    levels[is_cut_sideways, WIDTH] = np.nan
    levels[views.cut_off, HEIGHT] = np.nan

    def jitter(of: tuple[float, float], angle: Array) -> Array:
        return np.hypot(of[0] * views.pixel, of[1] * angle)

    width, height = size.T
    foot = jitter(_FOOT_JITTER, height) * range_m / np.maximum(views.height_m, _THINNEST)
    noise = np.empty_like(levels)
    noise[:, BEARING] = jitter(_MIDDLE_JITTER, width) + _CUT_MIDDLE * width * is_cut_sideways
    noise[:, LOG_RANGE] = np.hypot(foot, _HEAVE)
    noise[:, WIDTH] = jitter(_SIZE_JITTER, width) / width
    noise[:, HEIGHT] = jitter(_SIZE_JITTER, height) / height
    noise[views.is_overlapped] *= _OVERLAPPED
    return levels, noise
