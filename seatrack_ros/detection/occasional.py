"""Detectors whose boxes come for only some frames, perhaps late, and are carried to the rest."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from seatrack_ros.core.boxes import Array, Boxes, visible
from seatrack_ros.core.detections import Detections, Expected
from seatrack_ros.detection.carrying import CarriedBoxes
from seatrack_ros.detection.outside import OutsideDetector
from seatrack_ros.detection.own_model import OwnModel
from seatrack_ros.imaging.step import Step
from seatrack_ros.settings import OwnSettings

LONGEST_CARRY_S = 2.5  # A patch is no proof of a target for longer, should the detector stop.
_MOST_LATE_FRAMES = 60  # Each one that is kept holds its grey picture.


class _Relay:
    def __init__(self) -> None:
        self._carried: CarriedBoxes | None = None
        self._age_s = 0.0
        self.unanswered: deque[Step] = deque(maxlen=_MOST_LATE_FRAMES)

    def advance(self, step: Step) -> None:
        self.unanswered.append(replace(step, image=step.own_grey, colour=None))
        self._carry(step)

    def answer(self, asked: Step, boxes: Boxes) -> None:
        """Take the boxes of a recent step, and bring them up to the newest."""
        while self.unanswered:
            if self.unanswered.popleft().pyramid is asked.pyramid:
                self._carried = CarriedBoxes(boxes, asked)
                self._age_s = 0.0
                break
        for step in self.unanswered:
            self._carry(step)

    def detections(self, step: Step) -> Detections:
        return Detections(
            visible(self._carried.boxes, step.grey.shape) if self._carried else Boxes.of()
        )

    def _carry(self, step: Step) -> None:
        self._age_s += step.elapsed_s
        if self._age_s > LONGEST_CARRY_S:
            self._carried = None
        if self._carried:
            self._carried.advance(step)


class LateBoxesDetector:
    """For another program that skips frames, or answers after they have been tracked."""

    def __init__(self, outside: OutsideDetector) -> None:
        self._outside = outside
        self.reset()

    def reset(self) -> None:
        self._relay = _Relay()

    def detect(self, step: Step, expected: Expected) -> Detections:
        self._relay.advance(step)
        answered = [old for old in self._relay.unanswered if self._outside.has(old.stamp_ns)]
        if answered:
            self._relay.answer(answered[-1], self._outside.detect_still(answered[-1]).boxes)
        return self._relay.detections(step)

    def detect_still(self, step: Step) -> Detections:
        return self._outside.detect_still(step)


class OwnModelDetector:
    def __init__(self, model: OwnModel, settings: OwnSettings) -> None:
        self._model = model
        self._period_s = 1 / settings.rate_hz
        self._thread = ThreadPoolExecutor(1) if settings.in_background else None
        self.reset()

    def reset(self) -> None:
        self._relay = _Relay()
        self._since_s = self._period_s
        self._running: tuple[Step, Future[Boxes]] | None = None

    def detect(self, step: Step, expected: Expected) -> Detections:
        self._relay.advance(step)
        self._since_s += step.elapsed_s
        if self._running and self._running[1].done():
            asked, answer = self._running
            self._running = None
            self._relay.answer(asked, answer.result())
        if not self._running and self._since_s + step.elapsed_s / 2 >= self._period_s:
            self._since_s = 0.0
            if self._thread:  # The caller may reuse its buffer.
                self._running = step, self._thread.submit(self._model.find, _picture(step).copy())
            else:
                self._relay.answer(step, self._model.find(_picture(step)))
        return self._relay.detections(step)

    def detect_still(self, step: Step) -> Detections:
        return Detections(self._model.find(_picture(step)))


def _picture(step: Step) -> Array:
    return step.grey if step.colour is None else step.colour
