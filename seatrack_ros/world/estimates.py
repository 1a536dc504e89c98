"""Where each contact is now and how it moves past own ship. NaN is "not known".

Vectors are complex, as in `geometry.own_ship`, and in the level frame. Errors are one sigma.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.columns import Columns
from seatrack_ros.geometry.sea import wrapped
from seatrack_ros.world.contacts import LIVE_S, Contacts, distances_along, over_water
from seatrack_ros.world.motion_filter import BEARING, LOG_RANGE, RATES, as_vectors

_BEARING_ERROR = np.radians(0.1)  # about the median of the benchmark
_GROWTH_ERROR = 0.06  # A level that is off, or a hull's depth, scales the opening by this share.
_CROSSED_DOUBT = 0.5  # in widths: two sigmas of a box's middle, where it may hold two boats
_SCORES = (0.1, 0.98)  # within which a box's odds weigh its bearing; no camera counts for nothing
_MOSTLY = 0.5  # the share of its views that must have a range
_SURE_SIGMAS = 3  # by which a motion stands out of its noise
_FIRST_RATE_S = 0.8  # in view


@dataclass(eq=False)
class Estimates(Columns):
    identity: Array
    unseen_s: Array
    is_settled: Array
    sight: Array  # bearing and elevation from the camera
    size: Array
    origin: Array  # of that camera
    bearing: Array  # from the vessel's frame
    bearing_error: Array
    range_m: Array
    range_error_m: Array
    at_most: Array
    rates: Array  # opening plus i times turning, as in `motion_filter`
    rates_covariance: Array

    @property
    def opening_error(self) -> Array:
        return np.sqrt(self.rates_covariance[:, 0, 0])

    @property
    def is_closing(self) -> Array:
        return self.is_settled & (self.rates.real < -_SURE_SIGMAS * self.opening_error)

    @property
    def is_moving(self) -> Array:
        """Past own ship. Without that, there is no closest approach."""
        along = self.error_along(np.exp(1j * np.angle(self.rates)))
        return self.is_settled & (abs(self.rates) > _SURE_SIGMAS * along)

    @property
    def true_range_m(self) -> Array:
        return np.where(self.at_most, np.nan, self.range_m)

    def error_along(self, gradient: Array) -> Array:
        """Of a figure that changes so with the opening, plus i times with the turning."""
        parts = as_vectors(gradient)
        return np.sqrt(np.einsum("ni,nij,nj->n", parts, self.rates_covariance, parts))

    def approach(self, is_steady: bool) -> Approach:
        """In a frame that is not steady the turning means nothing, and is taken as none."""
        rates = np.where(self.is_moving, self.rates, np.nan)
        if not is_steady:
            rates = np.where(self.is_closing, self.rates.real + 0j, np.nan)
        with np.errstate(invalid="ignore"):
            heading = rates / abs(rates)
            return Approach(
                tcpa_s=-(1 / rates).real,
                tcpa_error_s=self.error_along(np.conj(rates**-2)),
                miss=abs(heading.imag),
                miss_error=self.error_along(1j * heading * heading.real / abs(rates)),
            )


@dataclass(eq=False)
class Approach(Columns):
    tcpa_s: Array
    tcpa_error_s: Array
    miss: Array  # the closest approach as a share of the range, which is known with no range
    miss_error: Array


def estimated(contacts: Contacts, time_s: float, is_steady: bool, doubts: Array) -> Estimates:
    """`doubts`: how far each camera's boresight may be wrong."""
    rows = np.arange(len(contacts))
    is_best = contacts.best_views()
    known = contacts.views
    worth = np.where(np.isfinite(known.range_m), 1 + ~known.at_most, 0)
    lead = np.where(is_best, worth, -1).argmax(axis=1)
    views = known[rows, lead]
    filters = contacts.filters[rows]
    filters.predict(time_s, is_steady)
    unseen_s = np.maximum(time_s - contacts.seen_s, 0)
    is_settled = contacts.is_settled
    coasts = is_settled & (unseen_s >= LIVE_S)

    each = contacts.angles_at(rows[:, None], np.arange(is_best.shape[1]), time_s)
    offsets = wrapped(each - each[rows, lead][:, None]) * is_best[..., None]
    scores = np.clip(np.nan_to_num(known.score), *_SCORES)
    weights = (is_best * scores / (1 - scores))[
        ..., None
    ]  # A doubtful box often holds only a part.
    sight = each[rows, lead] + (offsets * weights).sum(axis=1) / weights.sum(axis=1)
    size = views.size
    sight[coasts], size[coasts] = contacts.coasted(rows[coasts], lead[coasts], filters[coasts])
    # Should it be two targets, one in each camera, two sigmas reach them both.
    doubt = np.ptp(offsets[..., 0], axis=1) + (doubts * np.isfinite(known.time_s)).max(axis=1)
    doubt += 2 * views.bearing_error
    doubt += np.minimum(contacts.crosser, size[:, 0]) * _CROSSED_DOUBT
    bearing_error = np.hypot(
        np.maximum(_BEARING_ERROR, doubt / 2),
        np.sqrt(filters.covariance[:, BEARING, BEARING]) * coasts,
    )

    is_ranged = filters.has_range & (contacts.ranged_share > _MOSTLY)
    is_ranged |= filters.has_range & ~is_settled & np.isfinite(views.range_m)
    range_m = np.where(is_settled, filters.range_m, contacts.filters.range_m)
    range_m = np.where(is_ranged, range_m, np.nan)
    spread = np.sqrt(filters.covariance[:, LOG_RANGE, LOG_RANGE]) * (coasts | contacts.is_crossing)
    range_error_m = range_m * np.hypot(contacts.range_bias, spread)
    heading = np.exp(1j * sight[:, 0])
    at_most = views.at_most & ~(coasts & is_ranged)
    distance_m = np.where(at_most, views.range_m, distances_along(views, sight[:, 0], range_m))
    place = over_water(views.origin) + distance_m * heading

    rates = np.where(contacts.seen_s - contacts.born_s >= _FIRST_RATE_S, filters.rates, np.nan)
    covariance = filters.covariance[:, RATES, RATES].copy()
    covariance[:, 0, 0] += (_GROWTH_ERROR * filters.rates.real) ** 2
    return Estimates(
        identity=contacts.identity,
        unseen_s=unseen_s,
        is_settled=is_settled,
        sight=sight,
        size=size,
        origin=views.origin,
        bearing=np.where(np.isfinite(place), np.angle(place), sight[:, 0]),
        bearing_error=bearing_error,
        range_m=abs(place),
        range_error_m=np.where(at_most, views.range_error_m, range_error_m),
        at_most=at_most,
        rates=rates,
        rates_covariance=covariance,
    )
