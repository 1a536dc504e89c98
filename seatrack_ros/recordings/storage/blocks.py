"""A file that keeps its messages in blocks, which may overlap in time."""

import heapq
import itertools
from abc import abstractmethod
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from seatrack_ros.recordings.storage.part import Channel, Part, Stored


class Block(NamedTuple):
    start_ns: int
    offset: int
    channels: Collection[Channel]


class BlockFile(Part):
    """Holds only those blocks in memory that overlap. A damaged one costs no other."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._blocks: list[Block] = []

    @abstractmethod
    def _read_block(self, file: IO[bytes]) -> list[Stored]:
        """The messages of the block at the file's position."""

    def messages(self, channels: Collection[Channel]) -> Iterator[Stored]:
        wanted = {*channels, None}
        blocks = [block for block in self._blocks if not wanted.isdisjoint(block.channels)]
        waiting: list[tuple[int, int, Stored]] = []
        order = itertools.count()
        with self._path.open("rb") as file:
            for block in sorted(blocks, key=lambda block: (block.start_ns, block.offset)):
                while waiting and waiting[0][0] <= block.start_ns:
                    yield heapq.heappop(waiting)[-1]
                file.seek(block.offset)
                try:
                    found = self._read_block(file)
                except Exception:  # Each codec raises its own kind.
                    found = [Stored(block.start_ns, None)]
                for stored in found:
                    if stored.channel in wanted:
                        heapq.heappush(waiting, (stored.time_ns, next(order), stored))
        yield from (entry[-1] for entry in sorted(waiting))

    def _add_block(self, offset: int, found: list[Stored]) -> None:
        """For a file with no index."""
        if not found:
            return
        channels = [stored.channel for stored in found if stored.channel]
        start_ns = min(stored.time_ns for stored in found)
        self.start_ns = min(self.start_ns, start_ns) if self._blocks else start_ns
        self.end_ns = max(self.end_ns, *(stored.time_ns for stored in found))
        self.counts.update(channels)
        self._blocks.append(Block(start_ns, offset, tuple(set(channels))))

    def _add_damaged_block(self, offset: int) -> None:
        self._blocks.append(Block(self.end_ns, offset, tuple(self.counts)))
