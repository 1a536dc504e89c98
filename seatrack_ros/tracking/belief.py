"""Birth and death, on one figure: the probability that a track is a real target."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from seatrack_ros.core.boxes import Array, Boxes, areas, intersections, share_inside
from seatrack_ros.settings import TrackingSettings
from seatrack_ros.tracking.clues import NAMES
from seatrack_ros.tracking.track import STEADY_HITS, Track, boxes_of

MAX_TRACKS = 300
BIRTH_MARGIN = -1.7  # Every track costs a window of the scout in every search.
_CONFIRMS, _KEEPS = 0.52, 0.32  # apart, so that a track does not flicker
_BEYOND_DOUBT = 0.84  # No whitecap with a score of 0.75 reaches this in its second.
_SECOND_LOOK_S = 0.59  # Until the overview looks again, its box is one sighting carried along.
_UNDER_WAY_S = 0.29  # A fast boat may not stay in view for longer.
_HOPELESS = 0.02
_NEWBORN_WAIT_S = 0.3
_SECOND_BOAT = 0.93  # A box on a known boat is more often a second box than a second boat.
_TWIN_SHARE = 0.4  # of the smaller of two boxes, as when one has the mast and one the hull
_PART_SHARE = 0.7  # A box this far inside a believed track is a part of that ship.


class Belief:
    def __init__(self, log_odds: Callable[[Array], Array], settings: TrackingSettings) -> None:
        """`log_odds` takes a row of clues for each track."""
        self.settings = settings
        self._log_odds = log_odds

    def weigh(self, tracks: list[Track]) -> None:
        """Work out the probability of each, and whether a confirmed one is still believed."""
        clues = np.reshape([track.clue_values() for track in tracks], (-1, len(NAMES)))
        odds = self._log_odds(clues) + [track.words + track.taught for track in tracks]
        for track, probability in zip(tracks, expit(odds).tolist(), strict=True):
            track.probability = probability
            if track.confirmed and not track.unseen_s and self.keeps(track):
                track.unbelieved_s = 0.0

    def confirms(self, track: Track, others: list[Track]) -> bool:
        """What could be a wave must outlast one, unless it is beyond doubt."""
        wait_s = _SECOND_LOOK_S if track.clues.is_tall or track.has_kind else np.inf
        wait_s = _UNDER_WAY_S if track.is_under_way else wait_s
        waited = track.clues.seen_s >= min(wait_s, self.settings.confirm_s)
        if not self._reaches(track, _CONFIRMS if waited else _BEYOND_DOUBT):
            return False
        return self._reaches(track, _SECOND_BOAT) or not _lies_on_any(track, others)

    def keeps(self, track: Track) -> bool:
        """A known target needs less proof than a new one."""
        return self._reaches(track, _KEEPS)

    def has_ended(self, track: Track) -> bool:
        if track.confirmed:
            return track.unbelieved_s > self.settings.coast_s
        is_hopeless = track.unseen_s > 0 and track.probability < _HOPELESS and not track.pinned_s
        return is_hopeless or track.unseen_s > _NEWBORN_WAIT_S

    def newborn(self, unclaimed: Boxes, margins: Array, tracks: list[Track]) -> Array:
        """The indices of the boxes that start a track."""
        if not len(chosen := np.flatnonzero(margins > BIRTH_MARGIN)):
            return chosen
        ships = boxes_of(t for t in tracks if t.measured and _is_plain(t))
        is_part = (share_inside(unclaimed.xywh[chosen], ships) > _PART_SHARE).any(axis=1)
        return chosen[~is_part][: max(MAX_TRACKS - len(tracks), 0)]

    def _reaches(self, track: Track, probability: float) -> bool:
        at_once = not (self.settings.confirm_s or track.is_dismissed)
        return at_once or (track.hits >= STEADY_HITS and track.probability >= probability)


def _is_plain(track: Track) -> bool:
    """To the words too: a pier that they hide must not keep a boat before it from a track."""
    return track.clues.last.margin + min(track.words + track.taught, 0) > 0


def _lies_on_any(track: Track, others: list[Track]) -> bool:
    box, shown = boxes_of([track]), boxes_of(other for other in others if other.shown_now)
    smaller = np.minimum(areas(box), areas(shown))
    return bool((intersections(box, shown) > _TWIN_SHARE * smaller).any())
