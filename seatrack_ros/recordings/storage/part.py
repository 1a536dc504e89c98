"""What one file of a bag looks like, whatever its format."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Channel:
    topic: str
    message_type: str  # package/msg/Name
    serialisation: str  # cdr or ros1, if it is to be read
    definition: bytes = b""  # .msg or .idl text, if the recorder found it


class Stored(NamedTuple):
    time_ns: int
    channel: Channel | None  # None marks a place at which unknown messages were lost.
    data: bytes = b""  # empty if it cannot be read


class Part(ABC):
    """Opening one raises ValueError if it holds nothing that can be read."""

    def __init__(self) -> None:
        self.counts: Counter[Channel] = Counter()
        self.start_ns = 0
        self.end_ns = 0
        self.is_whole = True  # False if it was cut off or never closed

    @abstractmethod
    def messages(self, channels: Collection[Channel]) -> Iterator[Stored]:
        """In the order of their recording."""


def ros2_name(message_type: str) -> str:
    """ROS 1 leaves out the `msg` in the middle."""
    return message_type.replace("/", "/msg/") if message_type.count("/") == 1 else message_type
