"""The record's file: one SQLite database, whose transactions keep it whole through a power cut."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from seatrack_ros.core.errors import InputError, describe_os_error
from seatrack_ros.outputs.lookout.entries import TIMES, Entry, SavedEntry

FORMAT = "seatrack-record"
VERSION = 1
FILE_NAME = "record.sqlite3"
MOST_BYTES_A_SAVE = 200_000  # Savers keep to this, give or take one picture.
ENTRY_BYTES = 500  # generous for a row and its indexes
_JOURNAL_BYTES = 1_000_000  # of the budget; the journal holds the old copies of changed pages
_SLACK_BYTES = 32_768  # for pages that are part empty
_MOST_DROPPED = 50  # entries in one transaction, each of which may change several pages
_BUSY_S = 2.0  # how long to wait for another reader or writer
_LAST_NUMBER = 2**63 - 1

_COLUMNS = [field.name for field in fields(Entry)]
_SCHEMA = f"""
    PRAGMA auto_vacuum = FULL;
    BEGIN;
    CREATE TABLE about AS SELECT '{FORMAT}' AS format, {VERSION} AS version;
    CREATE TABLE entries (
        entry INTEGER PRIMARY KEY AUTOINCREMENT, saved INTEGER, {", ".join(_COLUMNS)}, UNIQUE (key)
    );
    CREATE INDEX by_saving ON entries (saved);
    CREATE INDEX by_type ON entries (type);
    CREATE TABLE pictures (entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE, jpeg);
    COMMIT;
"""
# `saved` counts up, so the oldest can be told even if the clock has jumped.
_NEXT_SAVED = "(SELECT coalesce(max(saved), 0) + 1 FROM entries)"
_MARKS = ", ".join(f":{column}" for column in _COLUMNS)
_UPDATE = f"""
    UPDATE entries SET (saved, {", ".join(_COLUMNS)}) = ({_NEXT_SAVED}, {_MARKS}) WHERE key = :key
"""
_INSERT = f"INSERT INTO entries (saved, {', '.join(_COLUMNS)}) VALUES ({_NEXT_SAVED}, {_MARKS})"
_SELECT = f"""
    SELECT {", ".join(_COLUMNS)}, entry, jpeg IS NOT NULL
    FROM entries LEFT JOIN pictures USING (entry)
"""
_AS_UTC = "strftime('%Y-%m-%dT%H:%M:%SZ', {}, 'unixepoch')"

Saving = tuple[Entry, bytes | None]


class RecordFile:
    """Whatever goes wrong is an InputError. A file that is not a record is never changed."""

    def __init__(self, folder: str, mode: str) -> None:
        self._path = Path(folder).expanduser().absolute() / FILE_NAME
        with self._explained():
            if mode == "rwc":
                self._path.parent.mkdir(parents=True, exist_ok=True)
            # Even a reader may have to roll back what a power cut left half written.
            self._db = sqlite3.connect(f"{self._path.as_uri()}?mode={mode}", _BUSY_S, uri=True)
            try:
                self._prepare(may_create=mode == "rwc")
            except Exception:
                self._db.close()
                raise

    @classmethod
    def to_read(cls, folder: str) -> RecordFile:
        return cls(folder, "rw")

    @classmethod
    def to_write(cls, folder: str) -> RecordFile:
        return cls(folder, "rwc")

    def close(self) -> None:
        self._db.close()

    def save(self, savings: list[Saving], budget_bytes: int) -> None:
        """All or none. Without a picture, an entry keeps the one that it has."""
        coming = sum(ENTRY_BYTES + len(jpeg or b"") for _, jpeg in savings) + _SLACK_BYTES
        with self._explained():
            self._shrink_to(budget_bytes - _JOURNAL_BYTES - coming)
            with self._db:
                for entry, jpeg in savings:
                    if not self._db.execute(_UPDATE, vars(entry)).rowcount:
                        self._db.execute(_INSERT, vars(entry))
                    if jpeg:
                        self._db.execute(
                            "REPLACE INTO pictures SELECT entry, ? FROM entries WHERE key = ?",
                            (jpeg, entry.key),
                        )

    def before(self, number: int | None, count: int, only: str | None = None) -> list[SavedEntry]:
        """The newest first, and with `only`, of that type."""
        below = _LAST_NUMBER if number is None else number
        if only:
            return self._entries("type = ? AND entry < ? ORDER BY entry DESC", only, below, count)
        return self._entries("entry < ? ORDER BY entry DESC", below, count)

    def after(self, number: int, count: int, columns: Sequence[str]) -> list[tuple[Any, ...]]:
        """The oldest first, as bare rows: an export may have a million. Times come as UTC text."""
        texts = (_AS_UTC.format(name) if name in TIMES else name for name in columns)
        query = f"SELECT {', '.join(texts)} FROM entries WHERE entry > ? ORDER BY entry LIMIT ?"
        with self._explained():
            return self._db.execute(query, (number, count)).fetchall()

    def picture(self, number: int) -> bytes | None:
        with self._explained():
            return self._value("SELECT (SELECT jpeg FROM pictures WHERE entry = ?)", number)

    def _entries(self, condition: str, *values: Any) -> list[SavedEntry]:
        with self._explained():
            rows = self._db.execute(f"{_SELECT} WHERE {condition} LIMIT ?", values).fetchall()
        return [SavedEntry(*row) for row in rows]

    def _prepare(self, may_create: bool) -> None:
        self._db.execute("PRAGMA synchronous = EXTRA")  # syncs the journal's removal too
        self._db.execute("PRAGMA foreign_keys = ON")
        if may_create and not self._value("SELECT count(*) FROM sqlite_master"):
            self._db.executescript(_SCHEMA)
        is_ours = self._value("SELECT count(*) FROM sqlite_master WHERE name = 'about'")
        if not is_ours or self._value("SELECT format FROM about") != FORMAT:
            raise InputError(f"{self._path} is not a seatrack record")
        if (version := self._value("SELECT version FROM about")) != VERSION:
            raise InputError(f"{self._path} is of version {version}; this seatrack reads {VERSION}")

    def _shrink_to(self, most_bytes: int) -> None:
        """In small steps, so that the journal stays small."""
        while (excess := self._path.stat().st_size - most_bytes) > 0:
            oldest = self._db.execute(
                "SELECT entry, coalesce(length(jpeg), 0) FROM entries "
                "LEFT JOIN pictures USING (entry) ORDER BY saved LIMIT ?",
                [_MOST_DROPPED],
            ).fetchall()
            if not oldest:
                return
            to_free = min(excess, MOST_BYTES_A_SAVE)
            with self._db:
                for number, picture_bytes in oldest:
                    self._db.execute("DELETE FROM entries WHERE entry = ?", [number])
                    if (to_free := to_free - picture_bytes - ENTRY_BYTES) <= 0:
                        break

    def _value(self, query: str, *values: Any) -> Any:
        return (self._db.execute(query, values).fetchone() or [None])[0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except FileExistsError as error:
            raise InputError(f"{error.filename} is not a folder") from error
        except OSError as error:
            raise InputError(describe_os_error(error)) from error
        except sqlite3.Error as error:
            raise InputError(f"{self._path}: {error}") from error
