"""Writing the record on a thread of its own, so that a slow or full disk holds up nothing else."""

import itertools
import threading
import time
from collections.abc import Callable

from seatrack_ros.core.errors import InputError
from seatrack_ros.outputs.lookout.entries import CONTACT, Entry
from seatrack_ros.outputs.lookout.record_file import (
    ENTRY_BYTES,
    MOST_BYTES_A_SAVE,
    RecordFile,
    Saving,
)
from seatrack_ros.settings import RecordSettings

_MEGABYTE = 1_000_000
_MOST_WAITING = 5000  # entries: all of fusion's contacts, and an alarm for each
_MOST_WAITING_PICTURES = 500  # about 10 MB
_MOST_A_SAVE = 50  # entries; an update changes up to four pages, and the journal holds each
_RETRY_S = 2.0
_STUCK_S = 10.0  # A save that takes this long is a disk that has stopped answering.
_CLOSING_S = 3.0  # `ros2 launch` waits five.


class Recorder:
    """While the disk fails, entries wait in memory, and are saved once it works again."""

    def __init__(self, settings: RecordSettings) -> None:
        self._settings = settings
        self._waiting: dict[str, Entry] = {}
        self._pictures: dict[str, bytes] = {}
        self._file: RecordFile | None = None
        self._failure = ""
        self._lost = 0
        self._saving_since_s: float | None = None
        self._is_open = True
        self._change = threading.Condition()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def problem(self) -> str:
        since_s = self._saving_since_s
        is_stuck = since_s is not None and time.monotonic() - since_s > _STUCK_S
        if failure := "the disk does not answer" if is_stuck else self._failure:
            return f"The record is not being kept: {failure}"
        return f"The record has a gap: {self._lost} changes were not saved" if self._lost else ""

    def keep(self, entry: Entry, jpeg: bytes | None = None) -> None:
        with self._change:
            if len(self._waiting) >= _MOST_WAITING and entry.key not in self._waiting:
                contacts = (key for key, old in self._waiting.items() if old.type == CONTACT)
                self._forget(next(contacts, next(iter(self._waiting))))  # Alarms go last.
                self._lost += 1
            self._waiting[entry.key] = entry
            if jpeg and len(self._pictures) < _MOST_WAITING_PICTURES:
                self._pictures[entry.key] = jpeg
            self._change.notify()

    def close(self) -> None:
        with self._change:
            self._is_open = False
            self._change.notify()
        self._thread.join(_CLOSING_S)

    def _work(self) -> None:
        while self._wait_for(lambda: bool(self._waiting)):
            if not self._save_some():
                self._wait_for(lambda: False, _RETRY_S)
        while self._waiting and self._save_some():
            pass
        self._close_file()

    def _wait_for(self, condition: Callable[[], bool], timeout_s: float | None = None) -> bool:
        """False once it is closing."""
        with self._change:
            self._change.wait_for(lambda: condition() or not self._is_open, timeout_s)
            return self._is_open

    def _save_some(self) -> bool:
        savings = self._next_savings()
        self._saving_since_s = time.monotonic()
        try:
            self._file = self._file or RecordFile.to_write(self._settings.folder)
            self._file.save(savings, round(self._settings.budget_mb * _MEGABYTE))
        except Exception as error:  # A writer that died unseen would pass for an empty sea.
            self._failure = str(error) if isinstance(error, InputError) else repr(error)
            self._close_file()  # It may have been moved, or its disk changed.
            return False
        finally:
            self._saving_since_s = None
        self._failure = ""
        with self._change:
            for entry, jpeg in savings:
                if self._waiting.get(entry.key) is entry and self._pictures.get(entry.key) is jpeg:
                    self._forget(entry.key)
        return True

    def _next_savings(self) -> list[Saving]:
        savings = []
        room = MOST_BYTES_A_SAVE
        with self._change:
            for key, entry in itertools.islice(self._waiting.items(), _MOST_A_SAVE):
                savings.append((entry, jpeg := self._pictures.get(key)))
                if (room := room - ENTRY_BYTES - len(jpeg or b"")) < 0:
                    break
        return savings

    def _forget(self, key: str) -> None:
        del self._waiting[key]
        self._pictures.pop(key, None)

    def _close_file(self) -> None:
        if self._file:
            self._file.close()
        self._file = None
