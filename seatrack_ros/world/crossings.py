"""Foreseeing where two contacts pass through each other in the picture.

There a tracker's boxes merge, split and trade ids. So such contacts hold to their filters, which
take the boxes for little, and each gets the box that lies where it is expected.
"""

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.sea import wrapped
from seatrack_ros.world.contacts import Contacts
from seatrack_ros.world.estimates import Estimates

_KNOWN_S = 3.0  # in view, before its course can be held to
_LONGEST_S = 12.0  # A manoeuvre must not go unnoticed for any longer.
_REACH = (1.2, 2.0)  # times their widths and heights; boxes begin to merge before the hulls touch
_LEAST_SHARE = 0.25  # of a contact's width; a narrower one hardly changes its box
_SURE_SIGMAS = 3  # by which their bearing rates differ, unlike those of one vessel's parts


def note_crossings(contacts: Contacts, found: Estimates, time_s: float, is_steady: bool) -> None:
    widths = np.zeros(len(contacts))
    if is_steady:
        known = np.flatnonzero(contacts.seen_s - contacts.born_s >= _KNOWN_S)
        expected = found[known]
        is_held = contacts.is_crossing[known]
        rows = known[is_held]
        filters = contacts.filters[rows]
        filters.predict(time_s, is_steady)
        cameras = contacts.views.time_s[rows].argmax(axis=1)
        expected.sight[is_held], expected.size[is_held] = contacts.coasted(rows, cameras, filters)
        widths[known] = _crossing_widths(expected, is_held)
    widths *= contacts.filters.has_range  # Without one, a filter may lag far behind a near boat.
    contacts.crossed_s = np.where(widths > 0, np.minimum(contacts.crossed_s, time_s), np.inf)
    contacts.crosser = widths * (time_s - contacts.crossed_s < _LONGEST_S)


def _crossing_widths(found: Estimates, is_held: Array) -> Array:
    """Of the widest contact that each is passing through; 0 where there is none."""
    reach = found.size * _REACH / 2
    apart = abs(np.subtract.outer(found.sight[:, 0], found.sight[:, 0], dtype="f"))
    near = np.add.outer(reach[:, 0], reach[:, 0], dtype="f")
    own, other = np.nonzero((apart < near) | (apart > np.float32(2 * np.pi) - near))
    spans = reach[own] + reach[other]
    offsets = wrapped(found.sight[own] - found.sight[other])
    turning = found.rates.imag[own] - found.rates.imag[other]
    variances = found.rates_covariance[:, 1, 1]
    crosses = (abs(offsets) < spans).all(axis=1)
    # Two that were first seen overlapping have no course yet that is worth holding.
    crosses &= is_held[own] | (offsets[:, 0] * turning < 0)
    crosses &= abs(turning) > _SURE_SIGMAS * np.sqrt(variances[own] + variances[other])
    crosses &= abs(turning) * _LONGEST_S > spans[:, 0]
    crosses &= found.size[other, 0] > _LEAST_SHARE * found.size[own, 0]
    widths = np.zeros(len(found))
    np.maximum.at(widths, own[crosses], found.size[other[crosses], 0])
    return widths
