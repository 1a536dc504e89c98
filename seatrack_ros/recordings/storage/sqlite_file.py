"""A .db3 file. Rows are read one by one, so that a damaged page costs only its own."""

import shutil
import sqlite3
from array import array
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from seatrack_ros.recordings.storage.part import Channel, Part, Stored

_ROWS = "SELECT id, topic_id, timestamp FROM messages WHERE id "
_MOST_LOST_ROWS = 2000  # looked past for a whole one; a page holds 200 at most


class SqliteFile(Part):
    def __init__(self, path: Path, scratch: Path) -> None:
        super().__init__()
        self._path = _with_its_journal(path, scratch)
        try:
            with closing(self._connect()) as database:
                self._channels = _channels(database)
                rows = np.array(self._index(database), np.int64).reshape(-1, 3)
        except sqlite3.Error as error:
            raise ValueError(str(error)) from error
        self._rows = rows[np.argsort(rows[:, 2], kind="stable")]
        for number, channel in self._channels.items():
            self.counts[channel] += int(np.count_nonzero(rows[:, 1] == number))
        if len(rows):
            self.start_ns, self.end_ns = self._rows[[0, -1], 2].tolist()

    def messages(self, channels: Collection[Channel]) -> Iterator[Stored]:
        numbers = [number for number, channel in self._channels.items() if channel in channels]
        with closing(self._connect()) as database:
            for row in self._rows[np.isin(self._rows[:, 1], numbers)]:
                identity, number, time_ns = row.tolist()
                data = b""
                with suppress(sqlite3.DatabaseError, TypeError):
                    query = "SELECT data FROM messages WHERE id = ?"
                    (data,) = database.execute(query, [identity]).fetchone()
                yield Stored(time_ns, self._channels[number], data)

    def _connect(self) -> sqlite3.Connection:
        address = f"{self._path.resolve().as_uri()}?immutable=1"
        database = sqlite3.connect(address, uri=True, check_same_thread=False)
        database.execute("PRAGMA writable_schema = ON")  # accepts a file that is too short
        return database

    def _index(self, database: sqlite3.Connection) -> "array[int]":
        """The id, topic and time of each message, one after another."""
        pages, page_bytes = (
            database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size")
        )
        self.is_whole = pages * page_bytes <= self._path.stat().st_size
        rows = array("q")
        last = -1
        while True:
            with suppress(sqlite3.DatabaseError, TypeError):
                for row in database.execute(_ROWS + "> ? ORDER BY id", [last]):
                    rows += array("q", row)
                    last = row[0]
                return rows
            self.is_whole = False
            for identity in range(last + 1, last + _MOST_LOST_ROWS):
                with suppress(sqlite3.DatabaseError, TypeError):
                    rows += array("q", database.execute(_ROWS + "= ?", [identity]).fetchone())
                    last = identity
                    break
            else:
                return rows


def _channels(database: sqlite3.Connection) -> dict[int, Channel]:
    definitions = {}
    with suppress(sqlite3.DatabaseError):  # Humble stores none.
        columns = "topic_type, CAST(encoded_message_definition AS BLOB)"
        definitions = dict(database.execute(f"SELECT {columns} FROM message_definitions"))
    topics = database.execute("SELECT id, name, type, serialization_format FROM topics")
    return {
        number: Channel(topic, kind, serialisation, definitions.get(kind) or b"")
        for number, topic, kind, serialisation in topics
    }


def _with_its_journal(path: Path, scratch: Path) -> Path:
    """A recorder that died leaves its last messages in a journal, which is applied to a copy."""
    journals = [path.with_name(path.name + suffix) for suffix in ("-wal", "-journal")]
    journals = [journal for journal in journals if journal.exists() and journal.stat().st_size]
    if not journals:
        return path
    for file in (path, *journals):
        shutil.copyfile(file, scratch / file.name)
    with closing(sqlite3.connect(scratch / path.name)) as copy, suppress(sqlite3.DatabaseError):
        copy.execute("PRAGMA writable_schema = ON")
        copy.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return scratch / path.name
