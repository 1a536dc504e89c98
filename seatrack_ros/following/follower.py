"""What all followers of one box have in common."""

from typing import Protocol

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.tracks import Sighting


class Follower(Protocol):
    def start(self, grey: Array, box: Array) -> None: ...

    def update(self, grey: Array, expected: Array | None = None) -> Sighting:
        """`expected` is where the caller thinks the centre now is. A follower may ignore it."""
