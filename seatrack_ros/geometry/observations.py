"""One camera's boxes as directions and ranges."""

import math
from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, centres
from seatrack_ros.geometry.horizon import Depression, HorizonLine, SeaLevel
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.geometry.sea import Range, angles_of, range_limit, waterline_range
from seatrack_ros.geometry.view import FOOT, LEFT, RIGHT, TOP, CameraView

_WATERLINE_ERROR_PX = 2.0
_HULL_SLIP = 0.05  # one sigma of the waterline's place, in heights of the box
_SAIL_SLIP = 0.1  # the same for a tall box, which may hold a sail and miss the low hull under it
# A missed hull is about a fifth of its sail's height. For that to lengthen the range by under
# a third, the foot must lie this many box heights below the horizon.
_SAIL_CLEARANCE = 0.6
_HULL_DEPTH = 0.3  # one sigma of how far its middle lies beyond its near side, in widths
_CUT_OFF_PX = 2.0  # A side this near the picture's edge may not be the target's own.
_HIDDEN_FOOT_PX = 1.0
# In a slight roll, a raked bow and a hull's own depth hide its slant. Past these, they do not.
_SLANT_SHOWS = np.radians([10, 15])


@dataclass(frozen=True)
class Observation:
    """Angles are in radians, in the level frame of `levelling`."""

    track: int
    time_s: float
    score: float
    kind: str
    kind_score: float
    angles: Array  # bearing and elevation of the middle
    size: Array  # width and height
    range: Range | None  # over the water from the camera
    origin: Array  # the camera's position
    cut_off: bool  # by the picture's edge, so that its middle is not the target's


def observe(
    rig: Rig, view: CameraView, sea_level: SeaLevel, boxes: Boxes, horizon: HorizonLine | None
) -> list[Observation]:
    sides = view.sides(boxes.xywh)
    middles = view.optics.rays(centres(boxes.xywh))
    angles = angles_of(middles @ view.rotation.T)
    rays = view.optics.rays(sides)
    sizes = np.linalg.norm(rays[:, [LEFT, TOP]] - rays[:, [RIGHT, FOOT]], axis=2)
    margins_px = np.minimum(sides, view.optics.size - sides).min(axis=2)
    is_blind = rig.is_blind(angles_of(middles @ view.pose.rotation.T))
    on_deck = angles_of(rays[:, FOOT] @ view.pose.rotation.T)
    on_deck[:, 1] -= _HIDDEN_FOOT_PX * view.optics.pixel
    foot_is_hidden = (margins_px[:, FOOT] <= _HIDDEN_FOOT_PX) | rig.is_blind(on_deck)
    feet = sea_level.depressions(view, horizon, sides[:, FOOT])

    observations = []
    for k in np.flatnonzero(~is_blind & np.isfinite(rays).all(axis=(1, 2))):
        if foot_is_hidden[k]:
            error = math.hypot(feet[k].error, _WATERLINE_ERROR_PX * view.optics.pixel)
            found = range_limit(view.height_m, feet[k].angle, error)
        else:
            found = _hull_range(view, feet[k], sizes[k], boxes.kinds[k])
        observations.append(
            Observation(
                track=int(boxes.ids[k]),
                time_s=view.time_s,
                score=float(boxes.scores[k]),
                kind=str(boxes.kinds[k]),
                kind_score=float(boxes.kind_scores[k]),
                angles=angles[k],
                size=sizes[k],
                range=found,
                origin=view.origin,
                cut_off=bool(margins_px[k].min() < _CUT_OFF_PX),
            )
        )
    return observations


def _hull_range(view: CameraView, foot: Depression, size: Array, kind: str) -> Range | None:
    width, height = size.tolist()
    below = foot.angle - _slant(view, width, height)
    may_be_sail = height > width or kind == "sail"
    if may_be_sail and below < _SAIL_CLEARANCE * height:
        return None
    slip = height * (_SAIL_SLIP if may_be_sail else _HULL_SLIP)
    error = math.hypot(foot.error, _WATERLINE_ERROR_PX * view.optics.pixel, slip)
    near_side = waterline_range(view.height_m, view.height_error_m, below, error, foot.shore_doubt)
    if near_side is None:
        return None
    depth_m = _HULL_DEPTH * width * near_side.metres
    return Range(near_side.metres, math.hypot(near_side.error_m, depth_m))


def _slant(view: CameraView, width: float, height: float) -> float:
    """In a rolled picture a box's foot is at the hull's low end. Its middle is this much higher."""
    roll = abs(view.roll[1])
    if roll <= _SLANT_SHOWS[0]:
        return 0.0
    slant = min(width * math.sin(roll) * math.cos(roll), height) / 2
    return slant * float(np.interp(roll, _SLANT_SHOWS, [0, 1]))
