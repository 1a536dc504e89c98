"""Copying what is still whole out of a ROS 2 bag that was cut off. The bag is never changed."""

import shutil
import sqlite3
import struct
from contextlib import closing, suppress
from pathlib import Path

_MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # kind and length
_FOOTER, _DATA_END = 0x02, 0x0F


def salvage(bag: Path, scratch: Path) -> list[Path]:
    """Readable copies of the bag's storage files. A reader merges them by time."""
    copies = []
    for file in sorted(bag.iterdir()) if bag.is_dir() else [bag]:
        if mend := {".mcap": _mend_mcap, ".db3": _mend_sqlite}.get(file.suffix):
            with suppress(sqlite3.Error, ValueError):
                mend(file, scratch / file.name)
                copies.append(scratch / file.name)
    return copies


def _mend_mcap(source: Path, copy: Path) -> None:
    """Keep the whole records, and end them with a footer that says there is no index."""
    shutil.copyfile(source, copy)
    size, end = copy.stat().st_size, len(_MAGIC)
    with copy.open("r+b") as file:
        if file.read(end) != _MAGIC:
            raise ValueError
        while len(head := file.read(_RECORD.size)) == _RECORD.size:
            kind, length = _RECORD.unpack(head)
            if kind in (0, _FOOTER, _DATA_END) or file.tell() + length > size:
                break
            end = file.seek(length, 1)
        if end == len(_MAGIC):
            raise ValueError
        file.seek(end)
        file.write(
            _RECORD.pack(_DATA_END, 4) + bytes(4) + _RECORD.pack(_FOOTER, 20) + bytes(20) + _MAGIC
        )
        file.truncate()


def _mend_sqlite(source: Path, copy: Path) -> None:
    torn = copy.with_name("torn")
    for suffix in ("", "-wal", "-journal"):
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{source}{suffix}", f"{torn}{suffix}")
    with closing(sqlite3.connect(torn)) as old, closing(sqlite3.connect(copy)) as new:
        old.execute("PRAGMA writable_schema = ON")  # Accepts a file shorter than its header says.
        tables = dict(old.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'"))
        for name in tables.keys() & {"schema", "topics", "message_definitions", "messages"}:
            new.execute(tables[name])
            with suppress(sqlite3.DatabaseError):
                for row in old.execute(f"SELECT * FROM {name}"):
                    new.execute(f"INSERT INTO {name} VALUES ({','.join('?' * len(row))})", row)
        new.execute("CREATE INDEX timestamp_idx ON messages (timestamp)")
        new.commit()
    torn.unlink()
