"""An MCAP file of any profile, with or without its index."""

import struct
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.stream_reader import breakup_chunk

from seatrack_ros.recordings.storage.blocks import Block, BlockFile
from seatrack_ros.recordings.storage.part import Channel, Stored, ros2_name

_MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # opcode and length
_UNWRITTEN = 0  # A power loss may leave zeros where the data should be.


class McapFile(BlockFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._schemas: dict[int, Any] = {}
        self._channels: dict[int, Channel] = {}
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise ValueError("it is not an MCAP file")
            if not self._read_index(file):
                self._scan(file, path.stat().st_size)

    def _read_index(self, file: IO[bytes]) -> bool:
        summary = None
        with suppress(Exception):  # A file that was cut off ends in anything.
            file.seek(0)
            summary = SeekingReader(file).get_summary()
        if not (summary and summary.statistics and summary.chunk_indexes):
            return False
        counts = summary.statistics.channel_message_counts
        schemas = {channel.schema_id for channel in summary.channels.values()} - {0}
        if not counts or counts.keys() - summary.channels.keys() or schemas - {*summary.schemas}:
            return False  # The format lets a writer leave these out.
        self._take([*summary.schemas.values(), *summary.channels.values()])
        for number, count in counts.items():
            self.counts[self._channels[number]] += count
        self.start_ns = summary.statistics.message_start_time
        self.end_ns = summary.statistics.message_end_time
        for chunk in summary.chunk_indexes:
            numbers = chunk.message_index_offsets or self._channels
            channels = [self._channels[number] for number in numbers if number in self._channels]
            self._blocks.append(Block(chunk.message_start_time, chunk.chunk_start_offset, channels))
        return True

    def _scan(self, file: IO[bytes], size: int) -> None:
        offset = len(_MAGIC)
        while offset + _RECORD.size <= size:
            file.seek(offset)
            opcode, length = _RECORD.unpack(file.read(_RECORD.size))
            if opcode in (Opcode.DATA_END, Opcode.FOOTER):
                return
            if opcode == _UNWRITTEN:
                break
            file.seek(offset)
            try:
                self._add_block(offset, self._read_block(file))
            except Exception:  # Each codec raises its own kind.
                if offset + _RECORD.size + length < size:
                    self._add_damaged_block(offset)
            offset += _RECORD.size + length
        self.is_whole = False

    def _read_block(self, file: IO[bytes]) -> list[Stored]:
        opcode, length = _RECORD.unpack(file.read(_RECORD.size))
        stream = ReadDataStream(file)
        if opcode == Opcode.CHUNK:
            chunk = records.Chunk.read(stream)
            if stream.count < length and not chunk.compression:
                chunk.data = _whole_records(chunk.data)
                return self._take(breakup_chunk(chunk))
            return self._take(breakup_chunk(chunk, validate_crc=True))
        if opcode == Opcode.MESSAGE:
            message = records.Message.read(stream, length)
            return self._take([message]) if stream.count == length else []
        if opcode == Opcode.SCHEMA:
            return self._take([records.Schema.read(stream)])
        if opcode == Opcode.CHANNEL:
            return self._take([records.Channel.read(stream)])
        return []

    def _take(self, found: list[Any]) -> list[Stored]:
        """Note the schemas and channels among some records, and give their messages."""
        messages = []
        for record in found:
            if isinstance(record, records.Message):
                channel = self._channels.get(record.channel_id)
                messages.append(Stored(record.log_time, channel, record.data))
            elif isinstance(record, records.Schema):
                self._schemas[record.id] = record
            elif record.id not in self._channels:
                schema = self._schemas.get(record.schema_id)
                self._channels[record.id] = Channel(
                    record.topic,
                    ros2_name(schema.name) if schema else "",
                    record.message_encoding,
                    schema.data if schema else b"",
                )
        return messages


def _whole_records(data: bytes) -> bytes:
    """Of a chunk that was cut off."""
    end = 0
    while end + _RECORD.size <= len(data):
        _, length = _RECORD.unpack_from(data, end)
        if end + _RECORD.size + length > len(data):
            break
        end += _RECORD.size + length
    return data[:end]
