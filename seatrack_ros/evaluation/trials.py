"""Running methods over a labelled recording in order to score them."""

from dataclasses import replace
from functools import partial

from seatrack_ros.core.boxes import NO_ID, Array, Boxes, clipped
from seatrack_ros.core.errors import InputError
from seatrack_ros.evaluation.following import Restarts
from seatrack_ros.evaluation.scoring import Scores, frame_period_s, score
from seatrack_ros.evaluation.unwatched import Unwatched
from seatrack_ros.following.followers import new_follower
from seatrack_ros.methods import vessel_finder
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.recording import Frame
from seatrack_ros.settings import Settings

_SMALLEST_PX = 1  # A follower needs a pixel to start from.


class Trial:
    """Given boxes, such as a result file's."""

    def __init__(self, name: str, found: dict[int, Boxes]) -> None:
        self.name = name
        self.found = found
        self.unwatched = Unwatched()

    def see(self, frame: Frame, image: Array, targets: Boxes) -> None:
        """Take the next frame, and its true targets."""

    def scores(self, truth: Labels, stamps_ns: dict[int, int], lost: int = 0) -> Scores:
        period_s = frame_period_s(list(stamps_ns.values()))
        unwatched = self.unwatched.frames(period_s) & stamps_ns.keys()
        scores = score(self.name, self.found, truth, stamps_ns, unwatched, lost)
        scores.notes = [f"{self.name}: {note}" for note in self.unwatched.notes(period_s)]
        return scores


class MethodTrial(Trial):
    def __init__(self, settings: Settings, stills: bool = False) -> None:
        super().__init__(settings.method, {})
        self.unwatched.shutter_s = settings.input.shutter_s
        self._pipeline = Pipeline(settings)
        self._stills = stills

    def see(self, frame: Frame, image: Array, targets: Boxes) -> None:
        self._run(frame, image)

    def _run(self, frame: Frame, image: Array) -> Array:
        """Gives the grey picture."""
        if self._stills:
            result = self._pipeline.detect(image)
        else:
            result = self._pipeline.track(image, frame.stamp_ns, arrival_ns=frame.recorded_ns)
        self.found[frame.number] = result.tracks
        self.unwatched.note(frame.number, result.health)
        return result.grey


class FollowerTrial(MethodTrial):
    """Follows the first labelled target: once straight through, and once with restarts."""

    def __init__(self, settings: Settings, attributes: dict[str, set[int]]) -> None:
        super().__init__(settings)
        self.name = settings.follower.kind
        self._attributes = attributes
        self._restarts = Restarts(partial(new_follower, settings, vessel_finder(settings)))
        self._started = False
        self._identity: int | None = None

    def see(self, frame: Frame, image: Array, targets: Boxes) -> None:
        if self._identity is None and len(targets):
            self._identity = int(targets.ids[0])
        boxes = clipped(self._own(targets).xywh, image.shape)
        box = boxes[0] if len(boxes) and boxes[0, 2:].min() >= _SMALLEST_PX else None
        if box is not None and not self._started:
            self._pipeline.reset()  # With no frame behind it, the box applies to this one.
            self._pipeline.designate(box)
            self._started = True
        self._restarts.step(frame.number, self._run(frame, image), box)

    def scores(self, truth: Labels, stamps_ns: dict[int, int], lost: int = 0) -> Scores:
        if self._identity is None:
            raise InputError("the labels have no target to follow")
        own = {number: self._own(boxes) for number, boxes in truth.targets.items()}
        scores = super().scores(replace(truth, targets=own), stamps_ns, lost)
        scores.accuracy_robustness = self._restarts.accuracy_robustness(self._attributes)
        scores.figures["accuracy"] = scores.accuracy_robustness.get("all", [None])[0]
        scores.figures["failures"] = len(self._restarts.failures)
        return scores

    def _own(self, targets: Boxes) -> Boxes:
        own = targets[targets.ids == self._identity]
        if self._identity == NO_ID and len(own) > 1:
            raise InputError("a follower needs labels with ids, or with one target a frame")
        return own[:1]
