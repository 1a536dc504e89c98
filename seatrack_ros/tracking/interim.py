"""Following the shown tracks by their own pictures, in the frames between two searches."""

import math

from seatrack_ros.imaging.patches import Patch, Point
from seatrack_ros.imaging.pyramid import Pyramid
from seatrack_ros.imaging.step import Step
from seatrack_ros.tracking.kalman import Box
from seatrack_ros.tracking.track import STEADY_HITS, Track

SEARCH_EVERY_S = 0.11  # every second frame at 15 Hz, and every third at 25 or 30
_MOST_MATCHED = 16  # tracks a frame. A crowd takes turns, and the rest keep their courses.


class Interim:
    def __init__(self, longest_s: float) -> None:
        """`longest_s` is the time between searches; 0 leaves every frame to the detector."""
        self.longest_s = longest_s
        self.since_s = 0.0  # the last search, up to this frame
        self._searched: Pyramid | None = None
        self._boxes: dict[Track, Box] = {}
        self._turn = 0
        self._patches: dict[Track, Patch] = {}

    def start(self, step: Step, tracks: list[Track]) -> None:
        """After a search."""
        self.since_s = 0.0
        # A patch cut at the filter's box would only bear out the filter's own lag.
        self._boxes = {t: t.sighting or t.filter.box for t in tracks if t.shown_now}
        self._patches = {}
        self._searched = None if any(map(_is_finding_speed, tracks)) else step.pyramid

    def end(self) -> None:
        """The next frame is searched."""
        self._searched = None

    def follows(self, step: Step) -> bool:
        """Measure the shown tracks in this frame, unless a search is due or one is not there."""
        self.since_s += step.elapsed_s
        if self._searched is None or self.since_s + step.elapsed_s / 2 >= self.longest_s:
            return False
        found: dict[Track, Point] = {}
        self._turn += 1
        turns = max(math.ceil(len(self._boxes) / _MOST_MATCHED), 1)
        for track, box in list(self._boxes.items())[self._turn % turns :: turns]:
            if track not in self._patches:
                self._patches[track] = Patch(self._searched, box)
            patch, x, y = self._patches[track], track.filter.x, track.filter.y
            expected = x.centre, y.centre - (lead := y.lead(box[3]))
            if patch.is_blank or not (centre := patch.near(step.pyramid, expected)):
                return False
            found[track] = centre[0], centre[1] + lead
        for track, centre in found.items():
            track.filter.correct_centre(*centre, track.doubt)
        return True


def _is_finding_speed(track: Track) -> bool:
    """A plain newcomer is confirmed soonest, and a fast one kept, if every frame is searched."""
    return track.hits < STEADY_HITS and not track.unseen_s and track.clues.last.margin > 0
