"""Working out the figures that a snapshot gives for contacts and for own ship."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.navigation import Level, OwnShip, Reference
from seatrack_ros.geometry.sea import Range, direction
from seatrack_ros.world.contacts import LIVE_S, Contacts, over_water
from seatrack_ros.world.estimates import Estimates
from seatrack_ros.world.growth import is_growing
from seatrack_ros.world.motion_filter import as_matrices, as_vectors
from seatrack_ros.world.snapshot import ContactReport, OwnReport, WorldState

_STEEPEST_SLOPE = 20.0  # keeps a position under the camera finite
_WORST_SPEED_ERROR = (2.0, 0.4)  # in m/s, or else as a share; past both it is not known
_UNDER_WAY_SIGMAS = 1.5  # of speed; any less, and it might well be going the other way
_WORST_COURSE_ERROR = math.radians(30)


@dataclass(frozen=True)
class Viewpoint:
    """Own ship at the moment of a snapshot."""

    time_s: float
    level: Level
    own: OwnShip
    heading_error: float  # one sigma

    def degrees(self, bearings: Array | float) -> Array:
        return np.degrees(bearings - self.level.zero) % 360 % 360  # -1e-20 % 360 is 360.

    def in_plan(self, vectors: Array) -> Array:
        return as_vectors(np.conj(vectors * np.exp(-1j * self.level.bow)))


def own_report(viewpoint: Viewpoint) -> OwnReport:
    own = viewpoint.own
    course_deg = None
    if own.velocity and own.velocity_error_m_s < _WORST_COURSE_ERROR * abs(own.velocity):
        course_deg = float(viewpoint.degrees(np.angle(own.velocity)))
    yaw = math.pi / 2 - viewpoint.level.bow - float(np.angle(own.to_world))
    return OwnReport(
        latitude_deg=own.place.latitude_deg if own.place else None,
        longitude_deg=own.place.longitude_deg if own.place else None,
        speed_m_s=own.speed_m_s,
        course_deg=course_deg,
        world_frame=own.world_frame,
        world_pose=(own.world_position.imag, own.world_position.real, yaw),
    )


def contact_reports(
    contacts: Contacts,
    found: Estimates,
    viewpoint: Viewpoint,
    cameras: list[str],
    steady_deg_s: float,
    more: dict[str, Sequence[Any]],
) -> list[ContactReport]:
    """`more` holds further columns, by the names of the report's fields."""
    level = viewpoint.level
    is_live = contacts.is_live(viewpoint.time_s)
    has_heading = level.reference is Reference.NORTH
    turning_deg_s = np.degrees(found.rates.imag)
    grows = is_growing(contacts.log_sizes)
    ranges = zip(_listed(found.range_m), found.range_error_m.tolist(), found.at_most, strict=True)
    columns: dict[str, Sequence[Any]] = {
        "identity": contacts.identity.tolist(),
        "tracks": [
            dict(sorted((n, t) for n, t, seen in zip(cameras, tracks, live, strict=True) if seen))
            for tracks, live in zip(contacts.views.track.tolist(), is_live.tolist(), strict=True)
        ],
        # Cameras err apart, so each one that agrees shrinks the doubt.
        "confidence": _listed(1 - (1 - contacts.views.score * is_live).prod(axis=1)),
        "kind": contacts.kind.tolist(),
        "kind_score": contacts.kind_score.tolist(),
        "line_of_sight": list(direction(*found.sight.T) @ level.rotation),
        "size": list(found.size),
        "bearing_deg": _listed(viewpoint.degrees(found.bearing)),
        "bearing_error_deg": _listed(np.degrees(found.bearing_error)),
        "bearing_rate_deg_s": _listed(turning_deg_s),
        "steady": (grows & (abs(turning_deg_s) < steady_deg_s) & has_heading).tolist(),
        "range": [None if m is None else Range(m, error, bool(most)) for m, error, most in ranges],
        "position": _listed(_positions(found) @ level.rotation),
        "trail": [trail[np.isfinite(trail[:, 0])] for trail in viewpoint.in_plan(contacts.trail)],
        "unseen_s": _listed(found.unseen_s * (found.unseen_s >= LIVE_S)),
        **_approaches(found, level),
        **_motions(found, viewpoint),
        **more,
    }
    rows = zip(*columns.values(), strict=True)
    return [ContactReport(**dict(zip(columns, row, strict=True))) for row in rows]


def _positions(found: Estimates) -> Array:
    place = found.range_m * np.exp(1j * found.bearing)
    slope = np.clip(np.tan(found.sight[:, 1]), -_STEEPEST_SLOPE, _STEEPEST_SLOPE)
    up = found.origin[:, 2] + abs(place - over_water(found.origin)) * slope
    return np.column_stack([place.real, -place.imag, up])


def _approaches(found: Estimates, level: Level) -> dict[str, Sequence[Any]]:
    approach = found.approach(level.is_steady)
    range_m = found.true_range_m
    cpa_error_m = np.hypot(approach.miss_error * range_m, approach.miss * found.range_error_m)
    return {
        "cpa_m": _listed(approach.miss * range_m, level.is_steady),
        "cpa_error_m": _listed(cpa_error_m, level.is_steady),
        "tcpa_s": _listed(approach.tcpa_s),
        "tcpa_error_s": _listed(approach.tcpa_error_s),
    }


def _motions(found: Estimates, viewpoint: Viewpoint) -> dict[str, Sequence[Any]]:
    own = viewpoint.own
    sight = np.exp(1j * found.bearing)
    place = found.range_m * sight
    relative = found.rates * found.true_range_m * sight
    relative[~(found.is_settled & viewpoint.level.is_steady)] = np.nan
    turn = as_matrices(place)
    covariance = turn @ found.rates_covariance @ turn.transpose(0, 2, 1)
    covariance += _along(relative * (found.range_error_m / found.range_m))
    knows_relative = _is_known(abs(relative), covariance)
    covariance += _along(1j * relative * viewpoint.heading_error)
    covariance += own.velocity_error_m_s**2 * np.eye(2)
    velocity = relative + (np.nan if own.velocity is None else own.velocity)
    knows_speed = _is_known(np.maximum(abs(velocity), abs(relative)), covariance)
    heading = np.exp(1j * np.angle(velocity))
    course_error = np.arctan2(_error_along(1j * heading, covariance), abs(velocity))
    speed_error = _error_along(heading, covariance)
    knows_course = knows_speed & (course_error < _WORST_COURSE_ERROR)
    knows_course &= _UNDER_WAY_SIGMAS * speed_error < abs(velocity)
    columns: dict[str, Sequence[Any]] = {
        "relative_velocity": _listed(viewpoint.in_plan(relative), knows_relative),
        "velocity": _listed(viewpoint.in_plan(velocity), knows_speed),
        "speed_m_s": _listed(abs(velocity), knows_speed),
        "speed_error_m_s": _listed(speed_error, knows_speed),
        "course_deg": _listed(viewpoint.degrees(np.angle(np.nan_to_num(velocity))), knows_course),
        "course_error_deg": _listed(np.degrees(course_error), knows_course),
    }
    if own.place and viewpoint.level.reference is Reference.NORTH:
        latitudes, longitudes = own.place.moved(np.nan_to_num(place))
        is_placed = np.isfinite(found.true_range_m)
        columns["latitude_deg"] = _listed(np.atleast_1d(latitudes), is_placed)
        columns["longitude_deg"] = _listed(np.atleast_1d(longitudes), is_placed)
    if own.world_frame:
        velocity[~knows_speed] = np.nan
        columns["world"] = _world_states(found, viewpoint, velocity, covariance)
    return columns


def _world_states(
    found: Estimates, viewpoint: Viewpoint, velocity: Array, velocity_covariance: Array
) -> list[WorldState | None]:
    own = viewpoint.own
    sight = np.exp(1j * found.bearing)
    across_m = found.range_m * np.hypot(found.bearing_error, viewpoint.heading_error)
    covariance = _along(sight * found.range_error_m) + _along(1j * sight * across_m)
    covariance += own.place_error_m**2 * np.eye(2)
    turn = as_matrices(np.array([own.to_world]))[0, ::-1]  # The world's x comes first.
    place = own.world_position / own.to_world + found.range_m * sight
    columns = zip(
        _listed(as_vectors(place) @ turn.T),
        turn @ covariance @ turn.T,
        _listed(as_vectors(velocity) @ turn.T),
        _listed(turn @ velocity_covariance @ turn.T, np.isfinite(velocity)),
        strict=True,
    )
    return [None if row[0] is None else WorldState(*row) for row in columns]


def _is_known(speed: Array, covariance: Array) -> Array:
    error = np.sqrt(covariance[:, 0, 0] + covariance[:, 1, 1])
    return error < np.maximum(_WORST_SPEED_ERROR[0], _WORST_SPEED_ERROR[1] * speed)


def _along(errors: Array) -> Array:
    """The covariances of errors that lie along one line each."""
    parts = as_vectors(errors)
    return parts[:, :, None] * parts[:, None]


def _error_along(headings: Array, covariance: Array) -> Array:
    return np.sqrt((_along(headings) * covariance).sum(axis=(1, 2)))


def _listed(values: Array, is_known: Array | bool = True) -> list[Any]:
    """With None for what is not known."""
    usable: Any = is_known & np.isfinite(values).all(axis=tuple(range(1, values.ndim)))
    items = values.tolist() if values.ndim == 1 else values
    return [item if known else None for item, known in zip(items, usable.tolist(), strict=True)]
