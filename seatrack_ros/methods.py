"""The automatic methods. Each finds targets in one frame, or tracks them through many."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from seatrack_ros.bof.paper import PaperTracker, paper_vocabulary
from seatrack_ros.bof.sift import Keypoints
from seatrack_ros.core.boxes import NO_ID, Array, Boxes
from seatrack_ros.detection.guided import GuidedDetector
from seatrack_ros.detection.scan import Scan
from seatrack_ros.detection.search import Search
from seatrack_ros.following.follower import Sighting
from seatrack_ros.following.followers import new_bridge
from seatrack_ros.imaging.horizon import paper_horizon
from seatrack_ros.imaging.mask import Mask
from seatrack_ros.imaging.motion import MotionMeter, moved
from seatrack_ros.imaging.pyramid import Pyramid
from seatrack_ros.imaging.steady_horizon import SteadyHorizon
from seatrack_ros.result import Result
from seatrack_ros.settings import Settings
from seatrack_ros.tracking.many import ManyTracker, Step

_WORTH_WORDS = 0.1  # No verdict of the words lifts a fainter candidate to where it matters.
_LONGEST_FREEZE_S = 2.5  # Past a shutter's time, an unchanging picture is taken as it is.


class Method:
    """`method: follow`, which finds nothing by itself; the base of those that do."""

    def __init__(self, settings: Settings, ids: Iterator[int]) -> None:
        self.settings, self.ids = settings, ids

    def reset(self) -> None:
        """Forget all targets."""

    def retune(self, settings: Settings) -> bool:
        """Take new settings and keep the tracks, if that can be done."""
        return False

    def detect(self, grey: Array, colour: Array | None) -> Result:
        return Result(grey)

    def track(self, step: Step, colour: Array | None, boxes: Boxes | None) -> Result:
        return Result(step.grey)


class PaperMethod(Method):
    def __init__(self, settings: Settings, ids: Iterator[int]) -> None:
        super().__init__(settings, ids)
        self._tracker = PaperTracker(settings, paper_vocabulary(settings))
        self._identity = NO_ID

    def reset(self) -> None:
        self._tracker.reset()

    def detect(self, grey: Array, colour: Array | None) -> Result:
        return self._result(grey, self._tracker.detect(grey), NO_ID)

    def track(self, step: Step, colour: Array | None, boxes: Boxes | None) -> Result:
        searching = self._tracker.roi is None
        sighting = self._tracker.update(step.grey)
        if searching and sighting.box is not None:
            self._identity = next(self.ids)
        return self._result(step.grey, sighting, self._identity)

    @staticmethod
    def _result(grey: Array, seen: Sighting, identity: int) -> Result:
        roi = Boxes.of(() if seen.box is None else seen.box, identity, seen.score)
        return Result(grey, roi, Boxes.of(), paper_horizon(grey), seen.keypoints, seen.matches)


class GuidedMethod(Method):
    def __init__(self, settings: Settings, ids: Iterator[int]) -> None:
        super().__init__(settings, ids)
        self._detector, self._mask = GuidedDetector(settings.guided), Mask(settings.mask)
        self.reset()

    def reset(self) -> None:
        self._tracker = ManyTracker(
            self.settings, self.ids, new_bridge, self._detector.words.strength
        )
        self._meter, self._horizon, self._scan = MotionMeter(), SteadyHorizon(), Scan()
        self._last: Result | None = None
        self._frozen_s = self._held_s = 0.0

    def retune(self, settings: Settings) -> bool:
        old, new = self.settings.guided, settings.guided
        if (old.model, old.provider, old.threads) != (new.model, new.provider, new.threads):
            return False
        self._mask = Mask(settings.mask)
        self.settings = self._tracker.settings = settings
        return True

    def detect(self, grey: Array, colour: Array | None) -> Result:
        found, horizon = self._detector.propose(grey, colour)
        found = found[self._mask.admits(found.xywh, grey.shape)]
        count = min(self.settings.guided.sift_windows, int((found.scores > _WORTH_WORDS).sum()))
        looks = self._detector.appearances(grey, found.xywh[:count])
        evidence = np.zeros(len(found))
        evidence[:count] = [look.evidence for look in looks]
        keypoints = Keypoints.join(look.keypoints for look in looks)
        found = self._detector.weighed(found, evidence)
        return Result(grey, found, horizon=horizon, keypoints=keypoints)

    def track(self, step: Step, colour: Array | None, boxes: Boxes | None) -> Result:
        grey, tracker = step.grey, self._tracker
        frozen = self._last and boxes is None and _same(grey, self._last.grey)
        self._frozen_s = self._frozen_s + step.elapsed_s if frozen else 0.0
        if self._last and frozen and self._frozen_s <= _LONGEST_FREEZE_S:
            self._held_s += step.elapsed_s
            tracker.hold(step.elapsed_s, grey.shape[1])
            return replace(self._last, tracks=tracker.boxes(grey.shape, measured=True))
        elapsed_s, self._held_s = step.elapsed_s + self._held_s, 0.0

        pyramid, motion = Pyramid(grey), step.motion
        measures_motion = motion is None and self.settings.tracking.camera_motion
        if measures_motion:
            motion = self._meter.measure(pyramid)
        if motion is not None:
            middle = np.array(grey.shape[::-1]) / 2
            self._scan.hurry(math.dist(moved(motion, middle), middle) / grey.shape[1])
        self._horizon.carry(grey, motion, elapsed_s)
        step = Step(grey, elapsed_s, motion, self._horizon.line)
        expected, sure = tracker.predict(step)
        if boxes is None:
            boxes = self._search(pyramid, colour, elapsed_s, expected, sure)
        found = boxes[self._mask.admits(boxes.xywh, grey.shape)]
        keypoints, matches = tracker.update(step, found, partial(self._detector.appearances, grey))
        if measures_motion:
            targets = found.xywh[found.scores > self.settings.guided.min_score]
            self._meter.renew(self._horizon.line, targets, self._mask.allowed(grey.shape))
        self._last = Result(
            grey,
            tracker.boxes(grey.shape, measured=True),
            tracker.boxes(grey.shape, measured=False),
            self._horizon.line,
            keypoints,
            matches,
            {track.identity: track.trail for track in tracker.tracks if len(track.trail)},
        )
        return self._last

    def _search(
        self, pyramid: Pyramid, colour: Array | None, elapsed_s: float, expected: Array, sure: Array
    ) -> Boxes:
        search = Search(self._detector.scout, pyramid, colour)
        if not self.settings.guided.scan_in_turn:
            self._scan = Scan()
        if self._scan.look(search, elapsed_s, self._horizon.line, expected, sure):
            self._horizon.correct(self._scan.waters.horizon, search.shape[1])
        return search.candidates(replace(self._scan.waters, horizon=self._horizon.line))


METHODS: dict[str, type[Method]] = {"guided": GuidedMethod, "paper": PaperMethod, "follow": Method}


def _same(a: Array, b: Array) -> bool:
    return np.array_equal(a[::16], b[::16]) and np.array_equal(a, b)
