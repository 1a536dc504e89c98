"""Scoring frames, answers and truth that arrive as separate streams."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.core.errors import BadFrame, InputError
from seatrack_ros.core.health import Health
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.evaluation.paper_metrics import PaperTotals, frame_metrics
from seatrack_ros.evaluation.report import SampleFrames
from seatrack_ros.evaluation.scoring import Scores, counted, frame_period_s
from seatrack_ros.evaluation.trials import FollowerTrial, Trial
from seatrack_ros.recordings.labels import NO_BOXES, Labels
from seatrack_ros.recordings.recording import Frame
from seatrack_ros.recordings.stamps import frame_numbers
from seatrack_ros.recordings.truth import labels_from_messages
from seatrack_ros.recordings.vot import read_attributes
from seatrack_ros.settings import Settings

_KEPT_FRAMES = 16  # A stream cannot be read again, so its mistakes are pictured from these.
_AWAITING_TRUTH = 15  # frames, as it comes on another topic


class LiveScores:
    def __init__(self, labels: Labels | None, following: Settings | None = None) -> None:
        """With labels from a file, frames are numbered in the order in which they arrive.

        With `following`, that follower runs too.
        """
        self.frames: list[int] = []
        self.answers: list[tuple[int, Boxes]] = []
        self.samples = SampleFrames(_KEPT_FRAMES)
        self.health = Health()  # the tracker's latest
        self._labels = labels
        self._healths: list[Health] = []  # at each answer
        self._heard: list[tuple[int, Boxes, Boxes]] = []
        self._truth_at: dict[int, tuple[Boxes, Boxes]] = {}
        self._answer_at: dict[int, Boxes] = {}
        self._totals = PaperTotals()
        self._tallied = 0
        self._follower = following and FollowerTrial(following, read_attributes(labels or Labels()))
        self._unfollowed: deque[tuple[Frame, Array]] = deque()

    def add_frame(self, stamp: int, load: Callable[[], Array]) -> None:
        self.frames.append(stamp)
        frame = Frame(len(self.frames), stamp, load)
        if self._labels:
            number = frame.number
            self._truth_at[stamp] = self._labels.at(number), self._labels.ignored_at(number)
        if self._follower or self.samples.wants(frame.number):
            with suppress(BadFrame):  # The tracker reports it, and it scores as having no output.
                self.samples.add(frame.number, image := load())
                self._unfollowed.append((frame, image))
        self._follow(keep=_AWAITING_TRUTH if self._follower else 0)

    def add_answer(self, stamp: int, boxes: Boxes) -> None:
        self.answers.append((stamp, boxes))
        self._healths.append(self.health)
        self._answer_at[stamp] = boxes

    def add_truth(self, stamp: int, targets: Boxes, ignored: Boxes) -> None:
        self._heard.append((stamp, targets, ignored))
        self._truth_at[stamp] = targets, ignored

    def running(self) -> dict[str, float | None]:
        """The paper's figures so far, less the newest frames, whose answers may yet come."""
        newest = self.answers[-1][0] if self.answers else None
        waiting = self.frames[self._tallied :]
        for stamp in waiting[: waiting.index(newest) if newest in waiting else 0]:
            targets, ignored = self._truth_at.get(stamp, (NO_BOXES, NO_BOXES))
            if len(targets):
                found = counted(self._answer_at.get(stamp, NO_BOXES), targets, ignored)
                self._totals.add(frame_metrics(found.xywh, targets.xywh))
            self._tallied += 1
        return {"frames": self._tallied, **self._totals.figures()}

    def finish(self, name: str, played: int | None, dropped: int) -> tuple[list[Scores], Labels]:
        """`played` is the player's count of frames, and `dropped` the middleware's of losses."""
        if not self.frames or not self.answers:
            raise InputError(
                f"nothing to score: no {'detections' if self.frames else 'frames'} arrived"
            )
        if not (self._labels or self._heard):
            raise InputError("nothing to score: no ground_truth arrived, and `labels` is not set")
        lost, skipped = self._losses(played, dropped)
        if self._labels:
            self._check_numbering(self._labels, lost, skipped)
        truth = self._labels or labels_from_messages(self.frames, self._heard)
        trials = [self._answered(name)]
        if self._follower:
            if not self._labels and len(set(self.frames)) < len(self.frames):
                raise InputError("stamps repeat, so `follower` needs `labels` from a file")
            self._follow(keep=0)
            trials.append(self._follower)
        runs = [trial.scores(truth, dict(enumerate(self.frames, 1)), lost) for trial in trials]
        runs[0].notes += self._gaps(lost, skipped, trials[0], truth)
        return runs, truth

    def _follow(self, keep: int) -> None:
        while len(self._unfollowed) > keep:
            frame, image = self._unfollowed.popleft()
            heard, _ = self._truth_at.get(frame.stamp_ns, (NO_BOXES, NO_BOXES))
            if self._follower:
                targets = self._labels.at(frame.number) if self._labels else heard
                self._follower.see(frame, image, targets)

    def _answered(self, name: str) -> Trial:
        trial = Trial(name, {})
        numbers = frame_numbers(self.frames, [stamp for stamp, _ in self.answers], "the detections")
        for index, (number, (_, boxes)) in enumerate(zip(numbers, self.answers, strict=True)):
            if number:
                trial.found[number] = boxes
                # Health has its own topic, so the answer that ends a fault may overtake the news.
                if index and not self._healths[index - 1].watching:
                    trial.unwatched.note(number, self._healths[index])
        return trial

    def _losses(self, played: int | None, dropped: int) -> tuple[int, int]:
        """How many frames are known to be lost, and how many more the stamps leave room for."""
        answered = [stamp for stamp, _ in self.answers]
        labelled = [stamp for stamp, *_ in self._heard]
        known = sorted({*self.frames, *answered, *labelled})
        sent = max(played or 0, len(known), len(answered), len(labelled))
        if played is not None:
            return sent - len(self.frames), 0
        lost = max(sent - len(self.frames), dropped)
        periods = np.diff(known) / (frame_period_s(known) * NANOSECONDS)
        room = len(known) + int(np.maximum(periods.round() - 1, 0).sum())
        return lost, max(room - len(self.frames) - lost, 0)

    def _check_numbering(self, labels: Labels, lost: int, skipped: int) -> None:
        arrived = len(self.frames)
        if lost:
            cause = f"{lost} of {arrived + lost} frames never reached the evaluator"
        elif labels.last_frame > arrived:
            cause = f"the labels reach frame {labels.last_frame}, but {arrived} frames arrived"
        elif skipped and labels.last_frame < arrived:
            cause = f"the stamps skip about {skipped} frame(s)"
        else:
            return
        raise InputError(
            f"{cause}, so the labels' frame numbers cannot be trusted; "
            "give the labels to the player instead"
        )

    def _gaps(self, lost: int, skipped: int, trial: Trial, truth: Labels) -> list[str]:
        arrived = len(self.frames)
        unlabelled = sum(not truth.covers(number) for number in range(1, arrived + 1))
        counts = [
            (lost, f"of {arrived + lost} frames never reached the evaluator, and are not scored"),
            (skipped, "frame(s) or so are missing between stamps: lost, or never recorded"),
            (unlabelled, f"of {arrived} frames came with no ground truth, and are not scored"),
            (arrived - len(trial.found), f"of {arrived} frames got no answer, and count as misses"),
        ]
        return [f"{count} {text}" for count, text in counts if count]
