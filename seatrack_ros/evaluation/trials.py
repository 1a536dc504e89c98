"""Running methods over a labelled recording in order to score them."""

from dataclasses import replace

from seatrack_ros.core.boxes import Array, Boxes, clipped
from seatrack_ros.core.errors import InputError
from seatrack_ros.evaluation.following import Restarts
from seatrack_ros.evaluation.scoring import Scores, score
from seatrack_ros.following.followers import new_follower
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.recording import Frame
from seatrack_ros.settings import Settings


class Trial:
    """Given boxes, such as a result file's."""

    def __init__(self, name: str, found: dict[int, Boxes], truth: Labels) -> None:
        self.name, self.found, self.truth = name, found, truth

    def see(self, frame: Frame, image: Array) -> None:
        """Take the next frame."""

    def scores(self, stamps_ns: dict[int, int]) -> Scores:
        return score(self.name, self.found, self.truth, stamps_ns)


class MethodTrial(Trial):
    def __init__(self, settings: Settings, truth: Labels, stills: bool) -> None:
        super().__init__(settings.method, {}, truth)
        self._pipeline, self._stills = Pipeline(settings), stills

    def see(self, frame: Frame, image: Array) -> None:
        pipeline = self._pipeline
        result = pipeline.detect(image) if self._stills else pipeline.track(image, frame.stamp_ns)
        self.found[frame.number] = result.tracks


class FollowerTrial(Trial):
    """Follows the first labelled target: once straight through, and once with restarts."""

    def __init__(self, settings: Settings, truth: Labels, attributes: dict[str, set[int]]) -> None:
        super().__init__(settings.follower.kind, {}, truth)
        self._pipeline, self._attributes = Pipeline(settings), attributes
        self._restarts, self._started = Restarts(lambda: new_follower(settings)), False
        self._identity: int | None = None

    def see(self, frame: Frame, image: Array) -> None:
        self.follow(frame.number, frame.stamp_ns, image, self.truth.at(frame.number))

    def follow(self, number: int, stamp_ns: int, image: Array, targets: Boxes) -> None:
        if self._identity is None and len(targets):
            self._identity = int(targets.ids[0])
        boxes = clipped(self._own(targets).xywh, image.shape)
        box = boxes[0] if len(boxes) and boxes[0, 2:].min() >= 1 else None
        if box is not None and not self._started:
            self._pipeline.reset()  # With no frame behind it, the box applies to this one.
            self._pipeline.designate(box)
            self._started = True
        result = self._pipeline.track(image, stamp_ns)
        self.found[number] = result.tracks
        self._restarts.step(number, result.grey, box)

    def scores(self, stamps_ns: dict[int, int]) -> Scores:
        if self._identity is None:
            raise InputError("the labels have no target to follow")
        own = {number: self._own(boxes) for number, boxes in self.truth.targets.items()}
        scores = score(self.name, self.found, replace(self.truth, targets=own), stamps_ns)
        scores.accuracy_robustness = self._restarts.accuracy_robustness(self._attributes)
        scores.figures["accuracy"] = scores.accuracy_robustness.get("all", [None])[0]
        scores.figures["failures"] = len(self._restarts.failures)
        return scores

    def _own(self, targets: Boxes) -> Boxes:
        return targets[targets.ids == self._identity][:1]
