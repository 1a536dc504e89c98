"""Boxes by frame number: ground truth, or a method's output."""

from dataclasses import dataclass, field

from seatrack_ros.core.boxes import Boxes

NO_BOXES = Boxes.of()


@dataclass
class Labels:
    targets: dict[int, Boxes] = field(default_factory=dict)
    ignored: dict[int, Boxes] = field(default_factory=dict)  # count neither for nor against
    horizons: dict[int, tuple[float, float]] = field(default_factory=dict)  # left and right rows
    labelled: set[int] | None = None  # None: every frame, so a frame with no box is empty sea

    def at(self, number: int) -> Boxes:
        return self.targets.get(number, NO_BOXES)

    def ignored_at(self, number: int) -> Boxes:
        return self.ignored.get(number, NO_BOXES)

    def covers(self, number: int) -> bool:
        return self.labelled is None or number in self.labelled

    @property
    def last_frame(self) -> int:
        return max([0, *self.targets, *self.ignored, *(self.labelled or ())])
