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
from seatrack_ros.world.ais_clues import MISLED, bearing_errors, clue_odds, normal
from seatrack_ros.world.ais_vessels import Vessels
from seatrack_ros.world.estimates import Estimates
from seatrack_ros.world.snapshot import Ais
from seatrack_ros.world.sweeps import BearingLog, Sweeps

_OFFSETS = np.radians(np.linspace(-15, 15, 61))
_MOUNTING_ERROR = np.radians(1.5)
_BLUNDER = (0.08, np.radians(6))  # how often a mounting is far off, and one sigma of that
_DARK_EVERY = np.radians(90)  # There is one contact with no AIS in about so much,
_NEIGHBOURHOOD = np.radians(12)  # or more, where others lie this near it, as in a marina.
_CROWDING = 0.3  # the share of those that count, as some are parts of one vessel
_NEAREST_VESSELS = 10  # in bearing, that are tried for a contact
_BESIDE_SIGMAS = 2  # of mounting and compass; a box further from a vessel is in doubt at best
_ONE_HULL_M = 7.0  # the length of about the smallest boat that carries AIS
_HELD = 2.0  # times the odds, for a pair that is matched: its track says that it still is
_MATCHING = 0.9  # the chance from which a pair is matched
_KEEPING = 0.5
_HELD_SIGMAS = 0.3  # by which another contact must be nearer to its vessel, to take over a match
_COAST_SIGMAS = 1  # from its vessel, within which an unseen contact keeps its match
_DARK = 0.2  # A contact whose chance of being any vessel is less has no AIS.
_WITNESSES = 12  # vessels whose offsets are remembered
_WITNESS_AFTER_S = 1.0  # Until then, its contact still speaks for itself.
_WITNESS_LASTS_S = 600.0
_ROUNDS = 10  # of belief propagation


@dataclass(frozen=True)
class _Witness:
    time_s: float
    offset: float
    error: float


class AisMatcher:
    def __init__(self, cameras: int, heading_error: float) -> None:
        self.matches: dict[int, int] = {}  # each contact's MMSI
        self._dark: set[int] = set()
        self._witnesses: list[dict[int, _Witness]] = [{} for _ in range(cameras)]
        usual = normal(_OFFSETS, math.hypot(heading_error, _MOUNTING_ERROR))
        self._prior = (1 - _BLUNDER[0]) * usual + _BLUNDER[0] * normal(_OFFSETS, _BLUNDER[1])
        self._heading_error = heading_error
        self._bearings = BearingLog()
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
        self._bearings = BearingLog()

    def match(
        self, found: Estimates, is_live: Array, vessels: Vessels, own: OwnShip, time_s: float
    ) -> None:
        """`is_live`: whether each camera sees each contact."""
        self._time_s = time_s
        is_seen = np.asarray(is_live.any(axis=1))
        sweeps = self._bearings.sweeps(found, is_seen, time_s)
        chances = np.zeros((len(found), len(vessels)))
        for camera in np.flatnonzero(is_live.any(axis=0)).tolist() if len(vessels) else ():
            rows = np.flatnonzero(is_live[:, camera])
            own_chances = self._chances(camera, found[rows], sweeps[rows], vessels, own)
            chances[rows] = np.maximum(chances[rows], own_chances)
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
        self, camera: int, found: Estimates, sweeps: Sweeps, vessels: Vessels, own: OwnShip
    ) -> Array:
        apart = abs(wrapped(found.bearing[:, None] - np.angle(vessels.offset)))
        clues = clue_odds(found, sweeps, vessels, own)
        errors = bearing_errors(found.size[:, :1], vessels, own)
        promise = np.log(clues) - (apart / np.hypot(errors, _BLUNDER[1])) ** 2 / 2
        rows = np.arange(len(found))[:, None]
        columns = np.argsort(-promise, axis=1)[:, :_NEAREST_VESSELS]
        residuals = wrapped(found.bearing[:, None] - np.angle(vessels.offset[columns]))
        by_offset = normal(residuals[..., None] - _OFFSETS, errors[rows, columns][..., None])
        neighbours = abs(wrapped(found.bearing[:, None] - found.bearing)) < _NEIGHBOURHOOD
        crowding = _CROWDING * (neighbours.sum(axis=1, keepdims=True) - 1) / (2 * _NEIGHBOURHOOD)
        by_offset *= (clues[rows, columns] / (1 / _DARK_EVERY + crowding))[..., None]
        offset_chances = self._offset_chances(camera, by_offset)
        odds = np.zeros((len(found), len(vessels)))
        odds[rows, columns] = (by_offset * offset_chances[:, None]).sum(axis=2)
        odds[self.pairs(found, vessels)] *= _HELD
        chances = _marginals(odds)

        # AIS places a near vessel so roughly that boats well to its side would fit it too.
        aimed = found.bearing - _OFFSETS[offset_chances.argmax(axis=1)]
        beside = abs(wrapped(aimed[:, None] - np.angle(vessels.offset))) - found.size[:, :1] / 2
        is_beside = beside > _BESIDE_SIGMAS * math.hypot(self._heading_error, _MOUNTING_ERROR)
        chances = np.where(is_beside, np.minimum(chances, _DARK), chances)
        return _as_wholes(chances, found, vessels)

    def _offset_chances(self, camera: int, by_offset: Array) -> Array:
        """For each contact, going by all the others, and by vessels that were matched before."""
        said = np.log1p(by_offset.sum(axis=1))
        belief = np.log(self._prior) + said.sum(axis=0) - said
        for witness in self._witnesses[camera].values():
            if self._time_s - witness.time_s > _WITNESS_AFTER_S:
                belief += np.log(
                    MISLED + np.exp(-(((_OFFSETS - witness.offset) / witness.error) ** 2) / 2)
                )
        belief = np.exp(belief - belief.max(axis=1, keepdims=True))
        return belief / belief.sum(axis=1, keepdims=True)

    def _choose(self, found: Estimates, is_seen: Array, vessels: Vessels, chances: Array) -> None:
        """A vessel goes to one contact, and one that is seen comes before one that coasts."""
        held = self.pairs(found, vessels)
        is_held = np.zeros(chances.shape, bool)
        is_held[held] = True
        apart = abs(wrapped(found.bearing[:, None] - np.angle(vessels.offset)))
        errors = bearing_errors(found.size[:, :1], vessels, OwnShip())
        sigmas = apart / np.hypot(errors, self._heading_error)
        may_coast = is_held & ~is_seen[:, None] & (sigmas < _COAST_SIGMAS)
        rows, columns = np.nonzero(may_coast | (chances > np.where(is_held, _KEEPING, _MATCHING)))
        # Cameras that are not aligned may each have a contact on one vessel.
        order = np.lexsort([(sigmas - _HELD_SIGMAS * is_held)[rows, columns], ~is_seen[rows]])
        self.matches = {}
        taken = set()
        for k in order:
            identity, mmsi = int(found.identity[rows[k]]), int(vessels.mmsi[columns[k]])
            if identity not in self.matches and mmsi not in taken:
                self.matches[identity] = mmsi
                taken.add(mmsi)

    def _note_witnesses(self, found: Estimates, is_live: Array, vessels: Vessels) -> None:
        rows, columns = self.pairs(found, vessels)
        matched = vessels[columns]
        offsets = wrapped(found.bearing[rows] - np.angle(matched.offset))
        errors = bearing_errors(found.size[rows, 0], matched, OwnShip())
        for camera, witnesses in enumerate(self._witnesses):
            for k in np.flatnonzero(is_live[rows, camera]):
                last = witnesses.pop(int(matched.mmsi[k]), None)
                offset = (
                    last.offset + (offsets[k] - last.offset) / _WITNESSES if last else offsets[k]
                )
                witnesses[int(matched.mmsi[k])] = _Witness(self._time_s, offset, errors[k])
            fresh = [w for w in witnesses.items() if self._time_s - w[1].time_s < _WITNESS_LASTS_S]
            self._witnesses[camera] = dict(fresh[-_WITNESSES:])


def _as_wholes(chances: Array, found: Estimates, vessels: Vessels) -> Array:
    """Contacts within a small hull of each other may be parts of one vessel, so they are no rivals.

    The likeliest takes the chances of those around it.
    """
    chances = chances.copy()
    for column in np.flatnonzero(chances.sum(axis=0) > _KEEPING).tolist():
        best = chances[:, column].argmax()
        apart_m = abs(wrapped(found.bearing - found.bearing[best]) * vessels.offset[column])
        chances[best, column] = chances[apart_m < _ONE_HULL_M, column].sum()
    return chances


def _marginals(odds: Array) -> Array:
    """The chance of each pair, given that neither is in another (Williams and Lau, 2014)."""
    free = np.ones_like(odds)
    for _ in range(_ROUNDS):
        wanted = odds * free
        claims = odds / (1 + np.maximum(wanted.sum(axis=1, keepdims=True) - wanted, 0))
        free = 1 / (1 + np.maximum(claims.sum(axis=0) - claims, 0))
    wanted = odds * free
    return wanted / (1 + wanted.sum(axis=1, keepdims=True))
