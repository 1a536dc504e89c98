"""One camera's boxes as directions and ranges."""

from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.geometry.optics import Optics
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.geometry.sea import angles_of, dip, waterline_range
from seatrack_ros.geometry.state import CameraPose, levelling

# The middle, foot, top, left and right of a box, in shares of its size
_MARKS = np.array([[0.5, 0.5], [0.5, 1], [0.5, 0], [0, 0.5], [1, 0.5]])
_WATERLINE_ERROR_PX = 2.0
_HORIZON_ERROR_PX, _HORIZON_ERROR = 1.5, np.radians(0.03)


@dataclass(frozen=True)
class Observation:
    """Angles are in radians, in the level frame of `levelling`."""

    track: int
    time_s: float
    score: float
    angles: Array  # bearing and elevation of the middle
    size: Array  # width and height
    range_m: tuple[float, float] | None  # over the water from the camera, and one sigma
    origin: Array  # the camera's position
    cut_off: bool  # by the picture's edge, so that its middle is not the target's


def observe(
    rig: Rig, optics: Optics, pose: CameraPose, time_s: float, boxes: Boxes, horizon: Horizon | None
) -> list[Observation]:
    vessel = rig.vessel
    level = levelling(pose.attitude, vessel.imu.heading)
    pixels = boxes.xywh[:, None, :2] + _MARKS * boxes.xywh[:, None, 2:]
    rays = optics.rays(pixels) @ pose.rotation.T
    on_deck, angles = np.degrees(angles_of(rays[:, 0])), angles_of(rays @ level.T)
    spans = np.linalg.norm(rays[:, [3, 1]] - rays[:, [4, 2]], axis=2)
    origin = level @ pose.position
    height_m = max(vessel.height_m + origin[2], 0)
    height_error_m = float(np.hypot(vessel.height_error * height_m, vessel.heave_m))
    tilt_error = np.radians(vessel.sway_deg if pose.attitude is None else vessel.imu.error_deg)

    observations = []
    for k, box in enumerate(boxes.xywh):
        if rig.is_blind(*on_deck[k]) or not np.isfinite(angles[k]).all():
            continue
        below, error = -angles[k, 1, 1] - dip(height_m), tilt_error
        if horizon and horizon.confidence > 0.4:
            below, error = _with_horizon(below, error, optics, horizon, pixels[k, 1])
        # A box that is taller than wide may hold a sail and miss the low hull under it.
        slip = spans[k, 1] * (0.1 if spans[k, 1] > spans[k, 0] else 0.05)
        error = float(np.hypot(error, np.hypot(_WATERLINE_ERROR_PX * optics.pixel, slip)))
        gaps = np.concatenate([box[:2], optics.size - box[:2] - box[2:]])
        found = waterline_range(height_m, height_error_m, below, error) if gaps[3] > 1 else None
        if found:  # The waterline is the hull's near side, and its middle may be well beyond.
            found = found[0], float(np.hypot(found[1], 0.3 * spans[k, 0] * found[0]))
        track, score = int(boxes.ids[k]), float(boxes.scores[k])
        observations.append(
            Observation(
                track, time_s, score, angles[k, 0], spans[k], found, origin, bool(gaps.min() < 2)
            )
        )
    return observations


def _with_horizon(
    below: float, error: float, optics: Optics, horizon: Horizon, foot: Array
) -> tuple[float, float]:
    """Weigh in the angle below the seen horizon, unless it is too far off to be the true one."""
    width = optics.size[0]
    x = foot[0] + np.array([-20, 20])
    left, right, target = optics.rays(
        np.vstack([np.column_stack([x, horizon.row_at(x, width)]), foot])
    )
    normal = np.cross(right, left)
    seen = -float(np.arcsin(target @ normal / np.linalg.norm(normal)))
    seen_error = float(np.hypot(_HORIZON_ERROR_PX * optics.pixel, _HORIZON_ERROR))
    if abs(seen - below) > 3 * np.hypot(error, seen_error):
        return below, error
    share = error**2 / (error**2 + seen_error**2)
    return below + share * (seen - below), float(seen_error * np.sqrt(share))
