"""Bearings, and range over a round sea."""

import math
from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array

EARTH_RADIUS_M = 6_371_000 * 7 / 6  # enlarged, as refraction bends light around the Earth
_CLEAR_OF_HORIZON = 3  # sigmas; any nearer, and the target might be beyond it
_WORST_RANGE_ERROR = 0.35  # one sigma, as a share; three of them would reach own ship
_WORST_OVERSHOOT = 2.0  # A range that may be so many times too long is worse than none.


@dataclass(frozen=True)
class Range:
    metres: float
    error_m: float  # one sigma
    at_most: bool = False  # Its waterline is hidden, so it is this near or nearer.


def wrapped(angle: Array | float) -> Array:
    return (np.asarray(angle) + np.pi) % (2 * np.pi) - np.pi


def angles_of(vectors: Array) -> Array:
    """Bearing, clockwise from x, and elevation."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.stack([np.arctan2(-y, x), np.arctan2(z, np.hypot(x, y))], axis=-1)


def direction(bearing: float, elevation: float = 0.0) -> Array:
    flat = np.cos(elevation)
    return np.array([flat * np.cos(bearing), -flat * np.sin(bearing), np.sin(elevation)])


def dip(height_m: float) -> float:
    """How far the horizon lies below level."""
    return math.sqrt(2 * height_m / EARTH_RADIUS_M)


def sea_range(height_m: float, below_horizon: float) -> float:
    """The range of the water seen at that angle below the horizon."""
    slope = math.tan(min(max(below_horizon, 0) + dip(height_m), np.pi / 2))
    return 2 * height_m / (slope + math.sqrt(max(slope**2 - dip(height_m) ** 2, 0)))


def waterline_range(
    height_m: float,
    height_error_m: float,
    below_horizon: float,
    angle_error: float,
    doubt: float = 0.0,
) -> Range | None:
    """None where the angle cannot tell it. The true waterline may lie up to `doubt` lower."""
    if not _is_on_the_water(height_m, below_horizon, angle_error):
        return None
    metres = sea_range(height_m, below_horizon)
    # Errors reach farther outwards than inwards, so the outward side sets the figure.
    farthest_m = sea_range(height_m, below_horizon - 2 * angle_error)
    nearest_m = sea_range(height_m, below_horizon + doubt)
    error_m = math.hypot(
        (farthest_m - metres) / 2, (metres - nearest_m) / 2, metres * height_error_m / height_m
    )
    is_sure = 0 < error_m < _WORST_RANGE_ERROR * metres and metres < _WORST_OVERSHOOT * nearest_m
    return Range(metres, error_m) if is_sure else None


def range_limit(height_m: float, below_horizon: float, angle_error: float) -> Range | None:
    """For a target that is no further than the water at that angle. Two sigmas reach own ship."""
    if not _is_on_the_water(height_m, below_horizon, angle_error):
        return None
    metres = sea_range(height_m, below_horizon)
    farthest_m = sea_range(height_m, below_horizon - 2 * angle_error)
    return Range(metres, max(metres, farthest_m - metres) / 2, at_most=True)


def _is_on_the_water(height_m: float, below_horizon: float, angle_error: float) -> bool:
    return height_m > 0 and below_horizon >= _CLEAR_OF_HORIZON * angle_error
