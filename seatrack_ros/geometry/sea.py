"""Bearings, and range over a round sea."""

import math

import numpy as np

from seatrack_ros.core.boxes import Array

EARTH_RADIUS_M = 6_371_000 * 7 / 6  # enlarged, as refraction bends light around the Earth
_WORST_RANGE_ERROR = 0.35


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
    height_m: float, height_error_m: float, below_horizon: float, angle_error: float
) -> tuple[float, float] | None:
    """Range and its one-sigma error; None where the angle cannot tell it."""
    if height_m <= 0 or below_horizon < 3 * angle_error:
        return None
    metres = sea_range(height_m, below_horizon)
    # Errors reach farther outwards than inwards, so the outward side sets the figure.
    from_angle = (sea_range(height_m, below_horizon - 2 * angle_error) - metres) / 2
    error = float(np.hypot(from_angle, metres * height_error_m / height_m))
    return (metres, error) if 0 < error < _WORST_RANGE_ERROR * metres else None
