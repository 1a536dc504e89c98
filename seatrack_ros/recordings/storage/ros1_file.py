"""A ROS 1 bag. The library needs the index at its end, so one that was cut off is scanned."""

import bz2
import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import IO

import lz4.frame
from rosbags.rosbag1 import Reader

from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.recordings.storage.blocks import BlockFile
from seatrack_ros.recordings.storage.part import Channel, Part, Stored, ros2_name

_MAGIC = b"#ROSBAG V2.0\n"
_LENGTH = struct.Struct("<I")
_TIME = struct.Struct("<II")
_MESSAGE, _CHUNK, _CONNECTION = b"\x02", b"\x05", b"\x07"
_DECOMPRESSORS = {b"bz2": bz2.decompress, b"lz4": lz4.frame.decompress}


def open_ros1(path: Path) -> Part:
    with suppress(Exception):  # The library raises many kinds at a damaged index.
        return _Indexed(path)
    return _Unindexed(path)


class _Indexed(Part):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._channels: dict[int, Channel] = {}
        with Reader(path) as reader:
            for found in reader.connections:
                channel = Channel(found.topic, found.msgtype, "ros1", found.msgdef.data.encode())
                self._channels[found.id] = channel
                self.counts[channel] += found.msgcount
            self.start_ns = reader.start_time
            self.end_ns = reader.end_time - 1

    def messages(self, channels: Collection[Channel]) -> Iterator[Stored]:
        with Reader(self._path) as reader:
            chosen = [c for c in reader.connections if self._channels[c.id] in channels]
            times = sorted({entry.time for c in chosen for entry in reader.indexes[c.id]})
            reached = 0  # Past a damaged chunk, reading starts again at the next time.
            while reached < len(times):
                last_ns = None
                try:
                    for connection, time_ns, data in reader.messages(chosen, times[reached]):
                        reached += time_ns != last_ns
                        last_ns = time_ns
                        yield Stored(time_ns, self._channels[connection.id], data)
                except Exception:  # Each codec raises its own kind.
                    yield Stored(times[min(reached, len(times) - 1)], None)
                    reader.current_chunk = (-1, BytesIO())
                    reached += 1


class _Unindexed(BlockFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.is_whole = False
        self._channels: dict[bytes, Channel] = {}
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise ValueError("it is not a ROS 1 bag")
            with suppress(Exception):  # at the cut, of any codec's kind
                while True:
                    offset = file.tell()
                    self._add_block(offset, self._read_block(file))

    def _read_block(self, file: IO[bytes]) -> list[Stored]:
        fields = _fields(_sized(file))
        if fields[b"op"] == _CHUNK and fields[b"compression"] == b"none":
            file.read(_LENGTH.size)  # Its records follow, even if its length was never filled in.
            return []
        data = _sized(file)
        if fields[b"op"] == _CHUNK:
            inside = BytesIO(plain := _DECOMPRESSORS[fields[b"compression"]](data))
            found = []
            while inside.tell() < len(plain):
                found += self._read_block(inside)
            return found
        if fields[b"op"] == _MESSAGE:
            seconds, nanoseconds = _TIME.unpack(fields[b"time"])
            return [
                Stored(seconds * NANOSECONDS + nanoseconds, self._channels[fields[b"conn"]], data)
            ]
        if fields[b"op"] == _CONNECTION:
            about = _fields(data)
            self._channels[fields[b"conn"]] = Channel(
                fields[b"topic"].decode(),
                ros2_name(about[b"type"].decode()),
                "ros1",
                about[b"message_definition"],
            )
        return []


def _sized(file: IO[bytes]) -> bytes:
    (length,) = _LENGTH.unpack(file.read(_LENGTH.size))
    if len(data := file.read(length)) < length:
        raise EOFError
    return data


def _fields(header: bytes) -> dict[bytes, bytes]:
    stream = BytesIO(header)
    fields = {}
    while stream.tell() < len(header):
        name, _, value = _sized(stream).partition(b"=")
        fields[name] = value
    return fields
