"""Scoring frames, answers and truth that arrive as separate streams."""

from collections import deque

from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.evaluation.paper_metrics import PaperTotals, frame_metrics
from seatrack_ros.evaluation.scoring import Scores, counted
from seatrack_ros.evaluation.trials import FollowerTrial, Trial
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.stamps import frame_numbers
from seatrack_ros.recordings.truth import labels_from_messages

_AWAITING_TRUTH = 15  # frames, as it comes on another topic


class LiveScores:
    def __init__(self, labels: Labels | None, follower: FollowerTrial | None = None) -> None:
        """With labels from a file, frames are numbered in the order in which they arrive."""
        self.frames: list[int] = []
        self.answers: list[tuple[int, Boxes]] = []
        self._labels = labels
        self._heard: list[tuple[int, Boxes, Boxes]] = []
        self._truth_at: dict[int, tuple[Boxes, Boxes]] = {}
        self._answer_at: dict[int, Boxes] = {}
        self._totals, self._tallied = PaperTotals(), 0
        self._follower = follower
        self._unfollowed: deque[tuple[int, int, Array]] = deque()

    def add_frame(self, stamp: int) -> None:
        self.frames.append(stamp)
        if self._labels:
            number = len(self.frames)
            self._truth_at[stamp] = self._labels.at(number), self._labels.ignored_at(number)

    def add_image(self, image: Array) -> None:
        """The picture of the frame just added, for the follower."""
        self._unfollowed.append((len(self.frames), self.frames[-1], image))
        self._follow(keep=_AWAITING_TRUTH)

    def _follow(self, keep: int) -> None:
        while self._follower and len(self._unfollowed) > keep:
            number, stamp, image = self._unfollowed.popleft()
            targets = (
                self._labels.at(number)
                if self._labels
                else self._truth_at.get(stamp, (Boxes.of(),))[0]
            )
            self._follower.follow(number, stamp, image, targets)

    def add_answer(self, stamp: int, boxes: Boxes) -> None:
        self.answers.append((stamp, boxes))
        self._answer_at[stamp] = boxes

    def add_truth(self, stamp: int, targets: Boxes, ignored: Boxes) -> None:
        self._heard.append((stamp, targets, ignored))
        self._truth_at[stamp] = targets, ignored

    def running(self) -> dict[str, float | None]:
        """The paper's figures so far, less the newest frames, whose answers may yet come."""
        none = Boxes.of()
        newest = self.answers[-1][0] if self.answers else None
        waiting = self.frames[self._tallied :]
        for stamp in waiting[: waiting.index(newest) if newest in waiting else 0]:
            targets, ignored = self._truth_at.get(stamp, (none, none))
            if len(targets):
                found = counted(self._answer_at.get(stamp, none), targets, ignored)
                self._totals.add(frame_metrics(found.xywh, targets.xywh))
            self._tallied += 1
        return {"frames": self._tallied, **self._totals.figures()}

    def finish(self, name: str) -> tuple[list[Scores], Labels]:
        if not self.frames or not self.answers:
            raise InputError(
                f"nothing to score: no {'detections' if self.frames else 'frames'} arrived"
            )
        if not (self._labels or self._heard):
            raise InputError("nothing to score: no ground_truth arrived, and `labels` is not set")
        if self._labels and self._labels.last_frame > len(self.frames):
            raise InputError(
                f"the labels reach frame {self._labels.last_frame}, but {len(self.frames)} frames "
                "arrived, so their numbers cannot be trusted; give the labels to the player instead"
            )
        truth = self._labels or labels_from_messages(self.frames, self._heard)
        numbers = frame_numbers(self.frames, [stamp for stamp, _ in self.answers], "the detections")
        found = {n: boxes for n, (_, boxes) in zip(numbers, self.answers, strict=True) if n}
        trials, stamps = [Trial(name, found, truth)], dict(enumerate(self.frames, 1))
        if self._follower:
            if not self._labels and len(set(self.frames)) < len(self.frames):
                raise InputError("stamps repeat, so `follower` needs `labels` from a file")
            self._follow(keep=0)
            self._follower.truth = truth
            trials.append(self._follower)
        return [trial.scores(stamps) for trial in trials], truth
