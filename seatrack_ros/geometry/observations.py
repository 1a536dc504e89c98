"""One camera's boxes as directions and ranges."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import NO_ID, NO_KIND, Array, Boxes, centres, share_inside
from seatrack_ros.core.columns import Columns
from seatrack_ros.geometry.horizon import Depressions, HorizonLine, SeaLevel
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.geometry.sea import angles_of, is_clear_of_horizon, range_limits, waterline_ranges
from seatrack_ros.geometry.view import FOOT, LEFT, RIGHT, TOP, CameraView

_WATERLINE_ERROR_PX = 2.0
_HULL_SLIP = 0.05  # one sigma of the waterline's place, in heights of the box
_SAIL_SLIP = 0.1  # the same for a tall box, which may hold a sail and miss the low hull under it
# A missed hull is about a fifth of its sail's height. For that to lengthen the range by under
# a third, the foot must lie this many box heights below the horizon.
_SAIL_CLEARANCE = 0.6
# A far ship's box may take in its wash or reflection, by this share of its height or these pixels.
# That could halve its range, so it must be clear of the horizon without them.
_REFLECTION = (0.3, 6.0)
_HULL_DEPTH = 0.3  # one sigma of how far its middle lies beyond its near side, in widths
_CUT_OFF_PX = 2.0  # A side this near the picture's edge may not be the target's own.
_OVERLAP = 0.1  # of its area
_HIDDEN_FOOT_PX = 1.0
# In a slight roll, a raked bow and a hull's own depth hide its slant. Past these, they do not.
_SLANT_SHOWS = np.radians([10, 15])


@dataclass(eq=False)
class Observations(Columns):
    """Angles are in radians, in the level frame."""

    track: Array
    time_s: Array
    score: Array
    kind: Array
    kind_score: Array
    angles: Array  # bearing and elevation of the middle
    bearing_error: Array  # one sigma of what a doubtful focal length adds
    size: Array  # width and height
    cut: Array  # whether the picture's edge cuts its width, and its height
    is_overlapped: Array  # by another box, with which it may be trading parts
    range_m: Array  # over the water from the camera; NaN where it cannot be told
    range_error_m: Array
    at_most: Array  # Its waterline is hidden, so it is that near or nearer.
    origin: Array  # the camera's position
    height_m: Array  # the camera's, above the water
    pixel: Array  # the angle of one

    @classmethod
    def none(cls, *shape: int) -> Observations:
        """Places for views that have not been had."""
        return cls(
            track=np.full(shape, NO_ID),
            time_s=np.full(shape, -np.inf),
            score=np.zeros(shape),
            kind=np.full(shape, NO_KIND, object),
            kind_score=np.zeros(shape),
            angles=np.zeros((*shape, 2)),
            bearing_error=np.zeros(shape),
            size=np.zeros((*shape, 2)),
            cut=np.zeros((*shape, 2), bool),
            is_overlapped=np.zeros(shape, bool),
            range_m=np.full(shape, np.nan),
            range_error_m=np.full(shape, np.nan),
            at_most=np.zeros(shape, bool),
            origin=np.zeros((*shape, 3)),
            height_m=np.zeros(shape),
            pixel=np.zeros(shape),
        )

    @property
    def cut_off(self) -> Array:
        """Then its middle is not the target's."""
        return self.cut[..., 0] | self.cut[..., 1]


def observe(
    rig: Rig, view: CameraView, sea_level: SeaLevel, boxes: Boxes, horizon: HorizonLine | None
) -> Observations:
    sides = view.sides(boxes.xywh)
    middles = view.optics.rays(centres(boxes.xywh))
    rays = view.optics.rays(sides)
    sizes = np.linalg.norm(rays[:, [LEFT, TOP]] - rays[:, [RIGHT, FOOT]], axis=2)
    margins_px = np.minimum(sides, view.optics.size - sides).min(axis=2)
    is_blind = rig.is_blind(angles_of(middles @ view.pose.rotation.T))
    on_deck = angles_of(rays[:, FOOT] @ view.pose.rotation.T)
    on_deck[:, 1] -= _HIDDEN_FOOT_PX * view.optics.pixel
    foot_is_hidden = (margins_px[:, FOOT] <= _HIDDEN_FOOT_PX) | rig.is_blind(on_deck)
    feet = sea_level.depressions(view, horizon, sides[:, FOOT])

    foot_error = np.hypot(feet.error, _WATERLINE_ERROR_PX * view.optics.pixel)
    ranges = _hull_ranges(view, feet, foot_error, sizes, boxes.kinds)
    if view.optics.focal_error:
        ranges[1] = np.hypot(ranges[1], ranges[0] * _scale_doubt(view, rays[:, FOOT], feet))
    if foot_is_hidden.any():
        limits = range_limits(view.height_m, feet.angle, foot_error)
        ranges = np.where(foot_is_hidden, limits, ranges)
    is_cut = margins_px < _CUT_OFF_PX
    is_cut[:, FOOT] |= foot_is_hidden
    count = len(boxes)
    found = Observations(
        track=boxes.ids,
        time_s=np.full(count, view.time_s),
        score=boxes.scores,
        kind=boxes.kinds,
        kind_score=boxes.kind_scores,
        angles=angles_of(middles @ view.rotation.T),
        bearing_error=view.optics.focal_error * np.hypot(middles[:, 0], middles[:, 1]),
        size=sizes,
        cut=is_cut[:, [LEFT, TOP]] | is_cut[:, [RIGHT, FOOT]],
        is_overlapped=(share_inside(boxes.xywh, boxes.xywh) > _OVERLAP).sum(axis=1) > 1,
        range_m=ranges[0],
        range_error_m=ranges[1],
        at_most=foot_is_hidden & np.isfinite(ranges[0]),
        origin=np.tile(view.origin, (count, 1)),
        height_m=np.full(count, view.height_m),
        pixel=np.full(count, view.optics.pixel),
    )
    return found[~is_blind & np.isfinite(rays).all(axis=(1, 2))]


def _hull_ranges(
    view: CameraView, feet: Depressions, foot_error: Array, sizes: Array, kinds: Array
) -> Array:
    widths, heights = sizes.T
    below = feet.angle - _slant(view, widths, heights)
    may_be_sail = (heights > widths) | (kinds == "sail")
    below = np.where(may_be_sail & (below < _SAIL_CLEARANCE * heights), np.nan, below)
    error = np.hypot(foot_error, heights * np.where(may_be_sail, _SAIL_SLIP, _HULL_SLIP))
    metres, error_m = waterline_ranges(
        view.height_m, view.height_error_m, below, error, feet.shore_doubt
    )
    reflection = np.minimum(_REFLECTION[0] * heights, _REFLECTION[1] * view.optics.pixel)
    metres[~is_clear_of_horizon(below - reflection, error)] = np.nan
    return np.array([metres, np.hypot(error_m, _HULL_DEPTH * widths * metres)])


def _scale_doubt(view: CameraView, foot_rays: Array, feet: Depressions) -> Array:
    """Of a range, as a share. Its foot is measured from the horizon, or from the lens's axis."""
    below_axis = abs(view.below_horizon(foot_rays) - view.below_horizon(np.array([0.0, 0, 1])))
    return view.optics.focal_error * np.maximum(
        below_axis / np.maximum(feet.angle, view.optics.pixel), 1
    )


def _slant(view: CameraView, widths: Array, heights: Array) -> Array:
    """In a rolled picture a box's foot is at the hull's low end. Its middle is this much higher."""
    roll = abs(view.roll[1])
    slant = np.minimum(widths * math.sin(roll) * math.cos(roll), heights) / 2
    return slant * np.interp(roll, _SLANT_SHOWS, [0, 1])
