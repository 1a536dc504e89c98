"""One target's state."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from seatrack_ros.bof.lessons import Lesson
from seatrack_ros.bof.sift import ratio_matches
from seatrack_ros.core.boxes import NO_ID, NO_KIND, Array
from seatrack_ros.core.keypoints import Keypoints
from seatrack_ros.following.follower import Follower
from seatrack_ros.tracking.clues import Clues
from seatrack_ros.tracking.kalman import Box, BoxFilter

STEADY_HITS = 3  # Fewer give no velocity to go by.
SIZE_SLACK_PX = 2  # added to sizes before they are compared, as a speck's is mostly noise
_LEAST_LEAPER_PX = 30  # What moves fast is near, and so is not small.
MATCH_RATIO = 0.7  # Lowe's
_CLOSE_MATCH = 150  # a distance between descriptors whose length is 512
_REMEMBERED_LOOKS, _REMEMBERED_KEYPOINTS = 4, 40
_TRAIL_EVERY, _TRAIL_POINTS = 3, 40
_RUN_LENGTHS, _LEAST_RUN_PX = 2, 60
_KIND_GAIN = 0.1  # A hull seen end on passes for another kind for some frames.


@dataclass(eq=False)
class Track:
    filter: BoxFilter
    clues: Clues = field(default_factory=Clues)
    probability: float = 0.0  # that it is a real target
    identity: int = NO_ID  # given when it is confirmed
    hits: int = 1
    unseen_s: float = 0.0  # since the detector last saw it
    unbelieved_s: float = 0.0  # since it was last seen and believed
    measured: bool = True  # in this frame, by the detector or by `bridge`
    last_box: Box | None = None  # where the last frame measured it
    sighting: Box | None = None  # the detector's box in the last search, if it gave one
    doubt: float = 1.0  # by how much that box's error was widened
    bridge: Follower | None = None
    crossed: "Track | None" = None  # the track that it last overlapped
    was_apart: bool = False  # from every other confirmed track, at some time
    words: float = 0.0  # the log odds that its visual words add
    looks: list[Keypoints] = field(default_factory=list)  # newest last
    shown: Keypoints | None = None  # its last look, relative to its centre
    since_look_s: float = np.inf
    lesson: Lesson | None = None  # what a user taught that is about it
    taught: float = 0.0  # the log odds that this lesson adds
    pinned_s: float = 0.0  # how much longer that holds unrecognised, as the user named this track
    since_review_s: float = np.inf  # since it was compared with the lessons
    trail: Array = field(default_factory=lambda: np.zeros((0, 2)))
    kind_votes: dict[str, float] = field(default_factory=dict)  # a running mean of their scores
    kind_hits: int = 0

    @property
    def confirmed(self) -> bool:
        return self.identity != NO_ID

    @property
    def is_dismissed(self) -> bool:
        """A user said that it is not a target."""
        return self.taught < 0

    @property
    def was_believed(self) -> bool:
        """When the detector last saw it."""
        return self.confirmed and self.unbelieved_s <= self.unseen_s

    @property
    def shown_now(self) -> bool:
        return self.measured and self.was_believed

    @property
    def may_leap(self) -> bool:
        """It has no velocity yet, and is plain or large."""
        is_large = self.filter.x.size > _LEAST_LEAPER_PX
        return self.hits == 1 and (self.clues.last.margin > 0 or is_large)

    def predict(self, elapsed_s: float, motion: Sequence[Box], wander_px: float) -> None:
        self.last_box = self.filter.box if self.measured else None
        self.filter.predict(elapsed_s, motion, wander_px)

    def age(self, elapsed_s: float) -> None:
        """Before a search, by the time since the last."""
        self.unseen_s += max(elapsed_s, 1e-6)
        self.unbelieved_s += max(elapsed_s, 1e-6)
        self.measured = False
        self.sighting = None

    def correct(self, box: Box, doubt: float) -> float:
        """Take the detector's box. Returns how far off it was, in the sigmas of a measurement."""
        surprise = self.filter.surprise(box) if self.hits > 1 else 0.0
        self.filter.correct(box, doubt, self.unseen_s if self.hits == 1 else None)
        self.hits += 1
        self.sighting = box
        self.doubt = doubt
        self.unseen_s = 0.0
        self.measured = True
        self.bridge = None
        if self.confirmed and self.hits % _TRAIL_EVERY == 0:
            self.trail = np.vstack([self.trail[-_TRAIL_POINTS:], self.filter.centre])
        return surprise

    def confirm(self, identity: int, trail: Array) -> None:
        self.identity = identity
        self.trail = trail
        self.unbelieved_s = 0.0

    def clue_values(self) -> list[float]:
        return self.clues.values(self.has_kind)

    @property
    def is_under_way(self) -> bool:
        """It has run further, on a course that several boxes bear out, than a whitecap drifts."""
        x, y = self.filter.x, self.filter.y
        run_px = math.hypot(x.velocity, y.velocity) * self.clues.seen_s
        return self.hits > STEADY_HITS and run_px > max(_RUN_LENGTHS * x.size, _LEAST_RUN_PX)

    @property
    def has_kind(self) -> bool:
        return self.kind_hits > self.hits / 2

    @property
    def kind(self) -> tuple[str, float]:
        """The likeliest, and its score."""
        return max(self.kind_votes.items(), key=lambda vote: vote[1], default=(NO_KIND, 0.0))

    def vote(self, kind: str, score: float) -> None:
        """A box with no kind changes nothing, as a target keeps its kind when it gets too small."""
        if kind != NO_KIND:
            self.kind_hits += 1
            gain = max(_KIND_GAIN, 1 / self.kind_hits)
            self.kind_votes = {name: (1 - gain) * vote for name, vote in self.kind_votes.items()}
            self.kind_votes[kind] = self.kind_votes.get(kind, 0.0) + gain * score

    def show(self, keypoints: Keypoints) -> None:
        self.shown = replace(keypoints, points=keypoints.points - self.filter.centre)

    def remember(self, keypoints: Keypoints) -> None:
        if len(keypoints):
            self.looks = [*self.looks[1 - _REMEMBERED_LOOKS :], keypoints[:_REMEMBERED_KEYPOINTS]]

    def likeness(self, keypoints: Keypoints) -> float:
        """The share of these keypoints that match a remembered look closely, from 0 to 1."""
        counts = [0]
        for look in self.looks:
            first, second = ratio_matches(keypoints.descriptors, look.descriptors, MATCH_RATIO)
            gaps = np.linalg.norm(keypoints.descriptors[first] - look.descriptors[second], axis=1)
            counts.append(int((gaps < _CLOSE_MATCH).sum()))
        return max(counts) / (len(keypoints) + 1)


def boxes_of(tracks: Iterable[Track]) -> Array:
    return np.array([track.filter.box for track in tracks]).reshape(-1, 4)
