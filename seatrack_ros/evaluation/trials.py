"""Running methods over a labelled recording in order to score them."""

from dataclasses import replace

from seatrack_ros.boxes import Array, Boxes, clipped
from seatrack_ros.errors import InputError
from seatrack_ros.evaluation.following import Restarts
from seatrack_ros.evaluation.scoring import Scores, score
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.recording import Frame
from seatrack_ros.settings import Settings
from seatrack_ros.tracking.followers import new_follower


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
        super().__init__(settings.follower.kind, {}, _first_target(truth))
        self._pipeline, self._attributes = Pipeline(settings), attributes
        self._restarts, self._started = Restarts(lambda: new_follower(settings)), False

    def see(self, frame: Frame, image: Array) -> None:
        boxes = clipped(self.truth.at(frame.number).xywh, image.shape)
        box = boxes[0] if len(boxes) and boxes[0, 2:].min() >= 1 else None
        if box is not None and not self._started:
            self._pipeline.reset()  # With no frame behind it, the box applies to this one.
            self._pipeline.designate(box)
            self._started = True
        result = self._pipeline.track(image, frame.stamp_ns)
        self.found[frame.number] = result.tracks
        self._restarts.step(frame.number, result.grey, box)

    def scores(self, stamps_ns: dict[int, int]) -> Scores:
        scores = super().scores(stamps_ns)
        scores.accuracy_robustness = self._restarts.accuracy_robustness(self._attributes)
        scores.figures["accuracy"] = scores.accuracy_robustness.get("all", [None])[0]
        scores.figures["failures"] = len(self._restarts.failures)
        return scores


def _first_target(truth: Labels) -> Labels:
    first = min((number for number, boxes in truth.targets.items() if len(boxes)), default=None)
    if first is None:
        raise InputError("the labels have no target to follow")
    identity = truth.at(first).ids[0]
    return replace(truth, targets={n: b[b.ids == identity][:1] for n, b in truth.targets.items()})
