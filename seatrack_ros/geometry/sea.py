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
    x, y, z = (vectors[..., axis] for axis in range(3))
    return np.stack([np.arctan2(-y, x), np.arctan2(z, np.hypot(x, y))], axis=-1)


def direction(bearing: Array | float, elevation: Array | float = 0.0) -> Array:
    flat = np.cos(elevation)
    return np.array([flat * np.cos(bearing), -flat * np.sin(bearing), np.sin(elevation)]).T


def dip(height_m: float) -> float:
    """How far the horizon lies below level."""
    return math.sqrt(2 * height_m / EARTH_RADIUS_M)


def sea_range(height_m: float, below_horizon: Array | float) -> Array:
    """The range of the water seen at that angle below the horizon."""
    slope = np.tan(np.minimum(np.maximum(below_horizon, 0) + dip(height_m), np.pi / 2))
    return 2 * height_m / (slope + np.sqrt(np.maximum(slope**2 - dip(height_m) ** 2, 0)))


def waterline_ranges(
    height_m: float, height_error_m: float, below_horizon: Array, angle_error: Array, doubt: Array
) -> Array:
    """Ranges and errors; NaN where the angle cannot tell. A waterline may be `doubt` lower."""
    if height_m <= 0:
        return np.full((2, len(below_horizon)), np.nan)
    # Errors reach farther outwards than inwards, so the outward side sets the figure.
    angles = np.array([below_horizon, below_horizon - 2 * angle_error, below_horizon + doubt])
    metres, farthest_m, nearest_m = sea_range(height_m, angles)
    parts = (farthest_m - metres) / 2, (metres - nearest_m) / 2, metres * height_error_m / height_m
    error_m = np.linalg.norm(parts, axis=0)
    is_sure = (error_m > 0) & (error_m < _WORST_RANGE_ERROR * metres)
    is_sure &= metres < _WORST_OVERSHOOT * nearest_m
    is_sure &= is_clear_of_horizon(below_horizon, angle_error)
    return np.where(is_sure, [metres, error_m], np.nan)


def range_limits(height_m: float, below_horizon: Array, angle_error: Array) -> Array:
    """For targets that are no further than the water at that angle. Two sigmas reach own ship."""
    if height_m <= 0:
        return np.full((2, len(below_horizon)), np.nan)
    metres = sea_range(height_m, below_horizon)
    farthest_m = sea_range(height_m, below_horizon - 2 * angle_error)
    ranges = [metres, np.maximum(metres, farthest_m - metres) / 2]
    return np.where(is_clear_of_horizon(below_horizon, angle_error), ranges, np.nan)


def is_clear_of_horizon(below_horizon: Array, angle_error: Array) -> Array:
    return below_horizon >= _CLEAR_OF_HORIZON * angle_error
