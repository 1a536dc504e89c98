"""The worst of a run: the targets that it missed the longest, and the phantoms that lasted."""

from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import NO_ID, Array, areas
from seatrack_ros.evaluation.overlaps import Overlaps, Side
from seatrack_ros.evaluation.track_metrics import on_nothing

_SHOWN = 6  # of each kind: two rows of the report


@dataclass(frozen=True)
class Mistake:
    summary: str
    boxes: dict[int, Array]  # by frame, wherever the mistake was made

    def typical_frame(self, among: set[int] | None = None) -> int | None:
        """The middle one, as at the ends a target is often half out of the picture."""
        frames = [number for number in self.boxes if among is None or number in among]
        return frames[len(frames) // 2] if frames else None


def worst_misses(overlaps: Overlaps, held: Array, numbers: Array) -> list[Mistake]:
    """`held` says which true boxes were found, and `numbers` names the frames."""
    sizes = areas(overlaps.truth.boxes.xywh)
    return _worst(overlaps.truth, ~held, sizes, numbers, "Target", "missed")


def worst_phantoms(overlaps: Overlaps, numbers: Array) -> list[Mistake]:
    scores = overlaps.found.boxes.scores
    return _worst(overlaps.found, on_nothing(overlaps), scores, numbers, "Track", "on nothing")


def _worst(
    side: Side, wrong: Array, gravity: Array, numbers: Array, noun: str, fault: str
) -> list[Mistake]:
    """The ids that are wrong in most frames, then the gravest. A box with no id stands alone."""
    ids = side.boxes.ids
    alone = ids.max(initial=0) + 1 + np.arange(len(ids))
    groups = np.unique(np.where(ids == NO_ID, alone, ids), return_inverse=True)[1]
    counts = np.bincount(groups, wrong)
    order = np.lexsort([-np.bincount(groups, wrong * gravity), -counts])
    mistakes = []
    for group in order[counts[order] > 0][:_SHOWN]:
        own = groups == group
        rows = np.flatnonzero(own & wrong)
        frames = numbers[side.frames[rows]].tolist()
        summary = (
            f"A box {fault} in frame {frames[0]}"
            if ids[rows[0]] == NO_ID
            else f"{noun} {ids[rows[0]]}: {fault} in {len(rows)} of its {own.sum()} frames, "
            f"from {frames[0]} to {frames[-1]}"
        )
        mistakes.append(Mistake(summary, dict(zip(frames, side.boxes.xywh[rows], strict=True))))
    return mistakes
