"""How well a contact's range, size and motion fit an AIS vessel, as odds against "no AIS"."""

import math

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.navigation import OwnShip
from seatrack_ros.world.ais_vessels import Vessels
from seatrack_ros.world.estimates import Estimates
from seatrack_ros.world.sweeps import Sweeps

MISLED = 0.03  # how often one clue is simply wrong
TINY = 1e-12
_BEARING_ERROR = np.radians(0.5)  # of a lens that is only roughly known
_ANTENNA = 0.35  # one sigma of its place from a box's middle, in widths
_SEEN_NEARBY = 0.9  # the chance that a camera has a contact on a near vessel in its view
_SEEN_TO_M = 2500.0  # It is half of that at this range.
_LENGTHS_M = (0.5, 350.0)  # that a box may span, of a vessel whose length is not told
_END_ON = 0.12  # of a vessel's length, that a box spans at least
_SIZE_ERROR = 0.35  # as a log
_RANGE_ERROR = 0.1  # as a log, besides the stated errors
_ANY_RANGE = 1.2  # one sigma of a contact's log range, for one with no AIS
_ANY_SPEED_M_S = 5.0  # the same for its velocity
_STILL = 0.7  # the share of those that lie still
# The motion filter takes a contact with no range to be far off, so it lags behind one this near.
_FILTER_LAGS_M = 350.0
_TURNING_ERROR = np.radians(0.03)  # a second
_COMPASS_WANDER = np.radians(0.15)  # the same afloat, where the heading's error keeps changing


def bearing_errors(widths: Array, vessels: Vessels, own: OwnShip) -> Array:
    placed = np.hypot(vessels.error_m, own.place_error_m) / abs(vessels.offset)
    return np.hypot(np.hypot(_BEARING_ERROR, _ANTENNA * widths), placed)


def clue_odds(found: Estimates, sweeps: Sweeps, vessels: Vessels, own: OwnShip) -> Array:
    """Of each pair, from all but the bearing."""
    is_seen = _SEEN_NEARBY / (1 + (abs(vessels.offset) / _SEEN_TO_M) ** 2)
    odds = is_seen / (1 - is_seen) * _range_clue(found, vessels) * _size_clue(found, vessels)
    return odds * _turning_clue(found, sweeps, vessels, own)


def normal(off: Array, error: Array | float) -> Array:
    return _bell(off / error) / (error * math.sqrt(2 * math.pi))


def _bell(sigmas: Array) -> Array:
    return np.exp(-(sigmas**2) / 2)


def _range_clue(found: Estimates, vessels: Vessels) -> Array:
    range_m = abs(vessels.offset)
    further = np.log(range_m / found.range_m[:, None])
    further = np.where(found.at_most[:, None], np.maximum(further, 0), further)
    told = np.hypot(vessels.error_m / range_m, _RANGE_ERROR)
    error = np.hypot((found.range_error_m / found.range_m)[:, None], told)
    fit = np.hypot(error, _ANY_RANGE) / error * _bell(further / error)
    return np.nan_to_num(MISLED**2 + fit, nan=1)


def _size_clue(found: Estimates, vessels: Vessels) -> Array:
    range_m = abs(vessels.offset)
    span_m = np.maximum(found.size[:, :1] * range_m, TINY)
    is_told = np.isfinite(vessels.length_m)
    least_m = np.where(is_told, _END_ON * vessels.length_m, _LENGTHS_M[0])
    most_m = np.where(is_told, vessels.length_m, _LENGTHS_M[1])
    # A speck's box is mostly blur, and says only that its vessel is not huge.
    most_m = most_m + 2 * found.bearing_error[:, None] * range_m
    misfit = np.log(span_m / np.clip(span_m, least_m, most_m))
    return MISLED + _bell(misfit / _SIZE_ERROR)


def _turning_clue(found: Estimates, sweeps: Sweeps, vessels: Vessels, own: OwnShip) -> Array:
    """Most that has no AIS lies still, so a bearing that moves as a vessel's does says much."""
    own_velocity = math.nan if own.velocity is None else own.velocity
    range_m = abs(vessels.offset)
    relative = vessels.velocity - own_velocity
    lags = np.isnan(found.true_range_m)[:, None] & (range_m < _FILTER_LAGS_M)
    turning = np.where(lags, sweeps.rate[:, None], found.rates.imag[:, None])
    error = np.where(lags, sweeps.error[:, None], np.sqrt(found.rates_covariance[:, 1, 1:]))
    midway = vessels.offset - np.nan_to_num(relative) * lags * sweeps.span_s[:, None] / 2
    expected = (relative * np.conj(midway)).imag / (abs(midway) ** 2 + TINY)
    told = np.hypot(vessels.velocity_error_m_s, expected * vessels.error_m) / range_m
    least = _TURNING_ERROR if own.is_ashore else _COMPASS_WANDER
    measured = np.hypot(error, least)
    dark_m = found.range_m[:, None]
    dark_m = np.where(dark_m > 0, dark_m, np.minimum(range_m, _SEEN_TO_M))
    if_still = normal(turning, np.hypot(measured, abs(own_velocity) / dark_m))
    if_moving = normal(turning, np.hypot(measured, (_ANY_SPEED_M_S + abs(own_velocity)) / dark_m))
    if_dark = _STILL * if_still + (1 - _STILL) * if_moving + TINY
    odds = normal(turning - expected, np.hypot(measured, told)) / if_dark
    return np.nan_to_num(np.clip(odds, MISLED, 1 / MISLED), nan=1)
