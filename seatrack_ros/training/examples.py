"""Labelled pictures held in memory for training."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.imaging.pyramid import halved
from seatrack_ros.imaging.tone import ToneMapper
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.recording import Recording


@dataclass(eq=False)
class Example:
    image: Array  # 8-bit grey or BGR
    targets: Array
    ignored: Array
    horizon: tuple[float, float] | None = None  # None: unknown. It may lie outside the picture.
    water: Array | None = None  # 0 or 255
    _halvings: dict[int, Array] = field(default_factory=dict)

    @property
    def grey(self) -> Array:
        return ToneMapper().grey(self.image)

    @property
    def colour(self) -> Array | None:
        return self.image if self.image.ndim == 3 else None

    def halved(self, times: int) -> Array:
        if times and times not in self._halvings:
            self._halvings[times] = halved(self.halved(times - 1))
        return self._halvings[times] if times else self.image


def example_of(image: Array, targets: Array, ignored: Array, band: str) -> Example:
    keeps_colour = band == "vis" and image.ndim == 3
    return Example(image if keeps_colour else ToneMapper().grey(image), targets, ignored)


def spread_over(numbers: Iterable[int], most: int) -> list[int]:
    """At most that many of the numbers, evenly spaced."""
    ordered = sorted(numbers)
    picks = np.linspace(0, len(ordered) - 1, min(most, len(ordered))).round().astype(int)
    return [ordered[pick] for pick in picks]


def load_examples(
    recording: Recording, labels: Labels, most: int, band: str = "vis"
) -> dict[int, Example]:
    """Up to `most` labelled frames, by number."""
    numbers = labels.labelled or range(1, max(recording.count, labels.last_frame) + 1)
    examples = {}
    wanted = set(spread_over(numbers, most))
    for frame, image in islice(
        recording.images("loading", wanted.__contains__), len(wanted) or None
    ):
        boxes = labels.at(frame.number).xywh, labels.ignored_at(frame.number).xywh
        examples[frame.number] = example_of(image, *boxes, band)
        examples[frame.number].horizon = labels.horizons.get(frame.number)
    return examples
