"""Which output boxes touch which targets, over a whole sequence. Most pairs do not touch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, iou

Pair = tuple[Boxes, Boxes]  # a frame's output and truth


@dataclass(frozen=True)
class Side:
    """The output or the truth of all frames, end to end."""

    boxes: Boxes
    frames: Array  # the index of each box's frame
    starts: Array  # the index of each frame's first box, and then the number of boxes

    @classmethod
    def of(cls, frames: Sequence[Boxes]) -> "Side":
        counts = np.array([len(boxes) for boxes in frames], int)
        starts = np.concatenate([[0], np.cumsum(counts)])
        return cls(Boxes.join(frames), np.repeat(np.arange(len(frames)), counts), starts)


class Overlaps:
    """One entry for each target and output box that overlap, in frame order."""

    def __init__(self, frames: Sequence[Pair]) -> None:
        self.found = Side.of([found for found, _ in frames])
        self.truth = Side.of([truth for _, truth in frames])
        rows = [np.zeros(0, int)]
        columns = [np.zeros(0, int)]
        values = [np.zeros(0)]
        for index, (found, truth) in enumerate(frames):
            if len(found) and len(truth):
                matrix = iou(truth.xywh, found.xywh)
                row, column = matrix.nonzero()
                rows.append(row + self.truth.starts[index])
                columns.append(column + self.found.starts[index])
                values.append(matrix[row, column])
        self.truth_index = np.concatenate(rows)
        self.found_index = np.concatenate(columns)
        self.iou = np.concatenate(values)

    def by_frame(self) -> Iterator[tuple[slice, Array]]:
        """For each frame with both targets and output: its entries, and where each one stands.

        That is a matrix of targets by boxes, counting from the frame's first entry; -1 for none.
        """
        ends = np.searchsorted(self.truth_index, self.truth.starts)
        frames = self.truth.frames[self.truth_index]
        rows = self.truth_index - self.truth.starts[frames]
        columns = self.found_index - self.found.starts[frames]
        shapes = np.column_stack([np.diff(self.truth.starts), np.diff(self.found.starts)])
        for (start, end), shape in zip(pairwise(ends.tolist()), shapes.tolist(), strict=True):
            if all(shape):
                places = np.full(shape, -1)
                places[rows[start:end], columns[start:end]] = np.arange(end - start)
                yield slice(start, end), places
