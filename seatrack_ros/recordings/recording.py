"""What every kind of source looks like once it is open."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import BadFrame, InputError
from seatrack_ros.core.stream_time import NANOSECONDS

log = logging.getLogger("seatrack")


@dataclass(frozen=True)
class Frame:
    number: int  # from 1
    stamp_ns: int
    load: Callable[[], Array]  # Raises BadFrame. Call it before taking the next frame.
    recorded_ns: int | None = None  # when a bag received it
    message: Any = None  # from a bag; it has the header
    camera_info: Any = None


class Recording(ABC):
    path: Path
    count: int
    fps: float

    @abstractmethod
    def frames(self) -> Iterator[Frame]: ...

    def stamp_of(self, number: int) -> int:
        """For sources with no stamps. From 1 s, since a zero stamp means "unset" in ROS."""
        return NANOSECONDS + round((number - 1) * NANOSECONDS / self.fps)

    def images(
        self, task: str, wanted: Callable[[int], bool] = lambda _: True
    ) -> Iterator[tuple[Frame, Array]]:
        """The wanted frames that decode, behind a progress bar. Bad ones are counted."""
        good, bad, cause = 0, 0, ""
        for frame in tqdm(self.frames(), task, self.count, leave=False, unit="frame", disable=None):
            if not wanted(frame.number):
                continue
            try:
                image = frame.load()
            except BadFrame as error:
                bad, cause = bad + 1, cause or f"frame {frame.number}: {error}"
                continue
            good += 1
            yield frame, image
        if bad and not good:
            raise InputError(f"{self.path} has no frame that can be read; {cause}")
        if bad:
            log.warning("%s: skipped %d bad frame(s); %s", self.path, bad, cause)
