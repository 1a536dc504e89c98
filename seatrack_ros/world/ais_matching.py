"""Telling which AIS vessel each contact is, if any.

Each pair gets odds against "that contact has no AIS", from bearing, range, size and motion. All of
a camera's bearings share one unknown offset, of its mounting and the compass, which is summed out.
"""

import math
from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.navigation import OwnShip
from seatrack_ros.geometry.sea import wrapped
from seatrack_ros.world.ais_vessels import Vessels
from seatrack_ros.world.estimates import Estimates
from seatrack_ros.world.snapshot import Ais

_OFFSETS = np.radians(np.linspace(-15, 15, 61))
_MOUNTING_ERROR = np.radians(1.5)
_BLUNDER = (0.08, np.radians(6))  # how often a mounting is far off, and one sigma of that
_BEARING_ERROR = np.radians(0.5)  # of a lens that is only roughly known
_ANTENNA = 0.35  # one sigma of its place from a box's middle, in widths
_DARK_EVERY = np.radians(90)  # There is one contact with no AIS in about so much,
_NEIGHBOURHOOD = np.radians(12)  # or more, where others lie this near it, as in a marina.
_CROWDING = 0.3  # the share of those that count, as some are parts of one vessel
_SEEN_TO_M = 2500.0  # Half of the vessels at this range are seen.
_NEAREST_VESSELS = 10  # in bearing, that are tried for a contact
_LENGTHS_M = (0.5, 350.0)  # that a box may span, of a vessel whose length is not told
_END_ON = 0.12  # of a vessel's length, that a box spans at least
_SIZE_ERROR = 0.35  # as a log
_RANGE_ERROR = 0.1  # as a log, besides the stated errors
_ANY_RANGE = 1.2  # one sigma of a contact's log range, for one with no AIS
_ANY_SPEED_M_S = 5.0  # the same for its velocity
_STILL = 0.7  # the share of those that lie still
_TURNING_ERROR = np.radians(0.03)  # a second
_COMPASS_WANDER = np.radians(0.15)  # the same afloat, where the heading's error keeps changing
_MISLED = 0.03  # how often one clue is simply wrong
_SMOOTHING_S = 1.0
_LAG = 2.0  # how far smoothed log odds may stay above the latest
_HELD = 8.0  # times the odds, for a pair that is matched: its track says that it still is
_MATCHING = 0.9  # the chance from which a pair is matched
_KEEPING = 0.5
_COAST_SIGMAS = 2  # from its vessel, within which an unseen contact keeps its match
_DARK = 0.2  # A contact whose chance of being any vessel is less has no AIS.
_WITNESSES = 12  # vessels whose offsets are remembered
_WITNESS_LASTS_S = 600.0
_ROUNDS = 10  # of belief propagation
_TINY = 1e-12


@dataclass(frozen=True)
class _Witness:
    time_s: float
    offset: float
    error: float


class AisMatcher:
    def __init__(self, cameras: int, heading_error: float) -> None:
        self.matches: dict[int, int] = {}  # each contact's MMSI
        self._dark: set[int] = set()
        self._log_odds: list[dict[tuple[int, int], float]] = [{} for _ in range(cameras)]
        self._witnesses: list[dict[int, _Witness]] = [{} for _ in range(cameras)]
        usual = _normal(_OFFSETS, math.hypot(heading_error, _MOUNTING_ERROR))
        self._prior = (1 - _BLUNDER[0]) * usual + _BLUNDER[0] * _normal(_OFFSETS, _BLUNDER[1])
        self._heading_error = heading_error
        self._time_s = -math.inf

    def verdict(self, identity: int) -> Ais:
        if identity in self.matches:
            return Ais.MATCHED
        return Ais.NONE if identity in self._dark else Ais.UNKNOWN

    def offset_deg(self, camera: int) -> float | None:
        """How far clockwise of the matched vessels its bearings lie."""
        if not (witnesses := self._witnesses[camera].values()):
            return None
        weights = [witness.error**-2 for witness in witnesses]
        return math.degrees(np.average([witness.offset for witness in witnesses], weights=weights))

    def is_misaligned(self, camera: int, limit_deg: float) -> bool:
        """One vessel proves nothing: its own antenna or receiver may be what is off."""
        offsets = np.degrees([witness.offset for witness in self._witnesses[camera].values()])
        if len(offsets) < 2:
            return False
        low, high = np.percentile(offsets, [25, 75])
        return bool(low > limit_deg or high < -limit_deg)

    def rename(self, old: int, new: int) -> None:
        if mmsi := self.matches.pop(old, None):
            self.matches.setdefault(new, mmsi)

    def forget(self) -> None:
        self.matches = {}
        self._dark = set()

    def match(
        self, found: Estimates, is_live: Array, vessels: Vessels, own: OwnShip, time_s: float
    ) -> None:
        """`is_live`: whether each camera sees each contact."""
        gain = min(abs(time_s - self._time_s) / _SMOOTHING_S, 1)
        self._time_s = time_s
        chances = np.zeros((len(found), len(vessels)))
        for camera in np.flatnonzero(is_live.any(axis=0)).tolist() if len(vessels) else ():
            rows = np.flatnonzero(is_live[:, camera])
            own_chances = self._chances(camera, found[rows], vessels, own, gain)
            chances[rows] = np.maximum(chances[rows], own_chances)
        is_seen = np.asarray(is_live.any(axis=1))
        self._choose(found, is_seen, vessels, chances)
        seen = set(found.identity[is_seen].tolist())
        is_dark = is_seen & found.is_settled & (chances.sum(axis=1) < _DARK)
        self._dark = (self._dark - seen) & set(found.identity.tolist())
        self._dark |= set(found.identity[is_dark].tolist())
        self._note_witnesses(found, is_live, vessels)

    def pairs(self, found: Estimates, vessels: Vessels) -> tuple[Array, Array]:
        """The rows of the matched contacts, and of their vessels."""
        columns = {mmsi: column for column, mmsi in enumerate(vessels.mmsi.tolist())}
        matched = map(self.matches.get, found.identity.tolist())
        pairs = [(row, columns[mmsi]) for row, mmsi in enumerate(matched) if mmsi in columns]
        rows, vessel_rows = np.array(pairs, int).reshape(-1, 2).T
        return rows, vessel_rows

    def _chances(
        self, camera: int, found: Estimates, vessels: Vessels, own: OwnShip, gain: float
    ) -> Array:
        apart = abs(wrapped(found.bearing[:, None] - np.angle(vessels.offset)))
        clues = _other_clues(found, vessels, own)
        errors = _bearing_errors(found.size[:, :1], vessels, own)
        promise = np.log(clues) - (apart / np.hypot(errors, _BLUNDER[1])) ** 2 / 2
        rows = np.arange(len(found))[:, None]
        columns = np.argsort(-promise, axis=1)[:, :_NEAREST_VESSELS]
        residuals = wrapped(found.bearing[:, None] - np.angle(vessels.offset[columns]))
        by_offset = _normal(residuals[..., None] - _OFFSETS, errors[rows, columns][..., None])
        neighbours = abs(wrapped(found.bearing[:, None] - found.bearing)) < _NEIGHBOURHOOD
        crowding = _CROWDING * (neighbours.sum(axis=1, keepdims=True) - 1) / (2 * _NEIGHBOURHOOD)
        by_offset *= (clues[rows, columns] / (1 / _DARK_EVERY + crowding))[..., None]
        odds = (by_offset * self._offset_chances(camera, by_offset)[:, None]).sum(axis=2)

        last = self._log_odds[camera]
        smooth = self._log_odds[camera] = {}
        weighed = np.zeros((len(found), len(vessels)))
        mmsis = vessels.mmsi.tolist()
        for row, identity in enumerate(found.identity.tolist()):
            news = np.log(odds[row] + _TINY).tolist()
            for column, new in zip(columns[row].tolist(), news, strict=True):
                old = last.get((identity, mmsis[column]), min(new, 0))
                value = min(old + gain * (new - old), new + _LAG)
                smooth[identity, mmsis[column]] = value
                is_held = self.matches.get(identity) == mmsis[column]
                weighed[row, column] = math.exp(value) * (_HELD if is_held else 1)
        return _marginals(weighed)

    def _offset_chances(self, camera: int, by_offset: Array) -> Array:
        """For each contact, going by all the others, and by vessels that were matched before."""
        said = np.log1p(by_offset.sum(axis=1))
        belief = np.log(self._prior) + said.sum(axis=0) - said
        for witness in self._witnesses[camera].values():
            if self._time_s - witness.time_s > _SMOOTHING_S:
                belief += np.log(
                    _MISLED + np.exp(-(((_OFFSETS - witness.offset) / witness.error) ** 2) / 2)
                )
        belief = np.exp(belief - belief.max(axis=1, keepdims=True))
        return belief / belief.sum(axis=1, keepdims=True)

    def _choose(self, found: Estimates, is_seen: Array, vessels: Vessels, chances: Array) -> None:
        """A vessel goes to one contact, and one that is seen comes before one that coasts."""
        held = self.pairs(found, vessels)
        claims = np.where(chances > _MATCHING, chances, 0)
        claims[held] = np.where(chances[held] > _KEEPING, 1 + chances[held], 0)
        apart = wrapped(found.bearing[held[0]] - np.angle(vessels.offset[held[1]]))
        errors = _bearing_errors(found.size[held[0], 0], vessels[held[1]], OwnShip())
        stays_near = abs(apart) < _COAST_SIGMAS * np.hypot(errors, self._heading_error)
        claims[held] += (stays_near & ~is_seen[held[0]]) * _TINY
        rows, columns = np.nonzero(claims)
        self.matches = {}
        taken = set()
        for k in np.argsort(-claims[rows, columns], kind="stable"):
            identity, mmsi = int(found.identity[rows[k]]), int(vessels.mmsi[columns[k]])
            if identity not in self.matches and mmsi not in taken:
                self.matches[identity] = mmsi
                taken.add(mmsi)

    def _note_witnesses(self, found: Estimates, is_live: Array, vessels: Vessels) -> None:
        rows, columns = self.pairs(found, vessels)
        matched = vessels[columns]
        offsets = wrapped(found.bearing[rows] - np.angle(matched.offset))
        errors = _bearing_errors(found.size[rows, 0], matched, OwnShip())
        for camera, witnesses in enumerate(self._witnesses):
            for k in np.flatnonzero(is_live[rows, camera]):
                last = witnesses.pop(int(matched.mmsi[k]), None)
                offset = (
                    last.offset + (offsets[k] - last.offset) / _WITNESSES if last else offsets[k]
                )
                witnesses[int(matched.mmsi[k])] = _Witness(self._time_s, offset, errors[k])
            fresh = [w for w in witnesses.items() if self._time_s - w[1].time_s < _WITNESS_LASTS_S]
            self._witnesses[camera] = dict(fresh[-_WITNESSES:])


def _bearing_errors(widths: Array, vessels: Vessels, own: OwnShip) -> Array:
    placed = np.hypot(vessels.error_m, own.place_error_m) / abs(vessels.offset)
    return np.hypot(np.hypot(_BEARING_ERROR, _ANTENNA * widths), placed)


def _other_clues(found: Estimates, vessels: Vessels, own: OwnShip) -> Array:
    """The odds of each pair, from all but the bearing."""
    range_m = abs(vessels.offset)
    placed = vessels.error_m / range_m
    odds = 1 / (1 + (range_m / _SEEN_TO_M) ** 2)

    further = np.log(range_m / found.range_m[:, None])
    further = np.where(found.at_most[:, None], np.maximum(further, 0), further)
    error = np.hypot((found.range_error_m / found.range_m)[:, None], np.hypot(placed, _RANGE_ERROR))
    fit = np.hypot(error, _ANY_RANGE) / error * np.exp(-((further / error) ** 2) / 2)
    odds = odds * np.nan_to_num(_MISLED**2 + fit, nan=1)

    span_m = np.maximum(found.size[:, :1] * range_m, _TINY)
    is_told = np.isfinite(vessels.length_m)
    least_m = np.where(is_told, _END_ON * vessels.length_m, _LENGTHS_M[0])
    most_m = np.where(is_told, vessels.length_m, _LENGTHS_M[1])
    # A speck's box is mostly blur, and says only that its vessel is not huge.
    most_m = most_m + 2 * found.bearing_error[:, None] * range_m
    misfit = np.log(span_m / np.clip(span_m, least_m, most_m))
    odds *= _MISLED + np.exp(-((misfit / _SIZE_ERROR) ** 2) / 2)

    return odds * _turning_clue(found, vessels, own)


def _turning_clue(found: Estimates, vessels: Vessels, own: OwnShip) -> Array:
    """Most that has no AIS lies still, so a bearing that moves as a vessel's does says much."""
    own_velocity = math.nan if own.velocity is None else own.velocity
    range_m = abs(vessels.offset)
    rates = (vessels.velocity - own_velocity) * (1 / vessels.offset)
    told = np.hypot(vessels.velocity_error_m_s, abs(rates) * vessels.error_m) / range_m
    turning = found.rates.imag[:, None]
    least = _TURNING_ERROR if own.is_ashore else _COMPASS_WANDER
    measured = np.hypot(np.sqrt(found.rates_covariance[:, 1, 1:]), least)
    dark_m = found.range_m[:, None]
    dark_m = np.where(dark_m > 0, dark_m, np.minimum(range_m, _SEEN_TO_M))
    if_still = _normal(turning, np.hypot(measured, abs(own_velocity) / dark_m))
    if_moving = _normal(turning, np.hypot(measured, (_ANY_SPEED_M_S + abs(own_velocity)) / dark_m))
    if_dark = _STILL * if_still + (1 - _STILL) * if_moving + _TINY
    odds = _normal(turning - rates.imag, np.hypot(measured, told)) / if_dark
    return np.nan_to_num(np.clip(odds, _MISLED, 1 / _MISLED), nan=1)


def _normal(off: Array, error: Array | float) -> Array:
    return np.exp(-((off / error) ** 2) / 2) / (error * math.sqrt(2 * math.pi))


def _marginals(odds: Array) -> Array:
    """The chance of each pair, given that neither is in another (Williams and Lau, 2014)."""
    free = np.ones_like(odds)
    for _ in range(_ROUNDS):
        wanted = odds * free
        claims = odds / (1 + np.maximum(wanted.sum(axis=1, keepdims=True) - wanted, 0))
        free = 1 / (1 + np.maximum(claims.sum(axis=0) - claims, 0))
    wanted = odds * free
    return wanted / (1 + wanted.sum(axis=1, keepdims=True))
