"""All the files of one bag as one run of messages, with a word on whatever is lost."""

import heapq
import re
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO

import yaml
import zstandard

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.recordings.folders import natural_order
from seatrack_ros.recordings.recording import log
from seatrack_ros.recordings.storage.mcap_file import McapFile
from seatrack_ros.recordings.storage.part import Channel, Part, Stored
from seatrack_ros.recordings.storage.ros1_file import open_ros1
from seatrack_ros.recordings.storage.sqlite_file import SqliteFile

_BAG_FILE = re.compile(r"(?i)[^.].*\.((mcap|db3)(\.zstd?)?|bag(\.active)?)")
_WRAPPING = re.compile(r"(?i)\.(zstd?|active)$")
_NUMBERED = re.compile(r"(.*_)([0-9]{1,5})(\.\w+)")  # as a recorder names the parts of a bag
_MOST_NAMED = 3  # files in one message


def is_bag_file(path: Path) -> bool:
    return bool(_BAG_FILE.fullmatch(path.name))


class Parts:
    def __init__(self, bag: Path) -> None:
        self._bag = bag
        self._runs: list[list[Part] | None] = []  # of parts that overlap; None for a gap
        self._warned_of_damage = False
        self.counts: Counter[Channel] = Counter()
        self.duration_ns = 0
        files = _files_of(bag) if bag.is_dir() else {bag.name: bag}
        lost: dict[str, list[str]] = {}
        for name, file in files.items():
            if fault := self._add(file) if file else "is missing":
                lost.setdefault(fault, []).append(name)
                self._runs.append(None)
        words = "; ".join(f"{_few(names)} {fault}" for fault, names in lost.items())
        if not any(self._runs):
            raise InputError(f"cannot open the bag {bag}: {words or 'it has no .mcap or .db3'}")
        if words:
            log.warning("%s: %s; all that is whole is read, and numbered on", bag, words)

    def messages(self, channels: Collection[Channel]) -> Iterator[Stored]:
        time_ns = 0
        for run in self._runs:
            if run is None:
                yield Stored(time_ns, None)
                continue
            streams = [part.messages(channels) for part in run]
            for stored in heapq.merge(*streams, key=lambda stored: stored.time_ns):
                time_ns = stored.time_ns
                if stored.channel is None and not self._warned_of_damage:
                    self._warn_of_damage(time_ns)
                yield _decompressed(stored)

    def _warn_of_damage(self, time_ns: int) -> None:
        self._warned_of_damage = True
        start_ns = min(p.start_ns for run in self._runs for p in run or () if p.counts.total())
        log.warning(
            "%s is damaged, first at %.1f s; all that is whole is read, and numbered on",
            self._bag,
            (time_ns - start_ns) / NANOSECONDS,
        )

    def _add(self, file: Path) -> str:
        """Take what the file holds, and say what is wrong with it."""
        try:
            part = self._open(file)
        except ValueError as error:
            return f"cannot be read ({error})"
        if part.counts.total():
            self.counts += part.counts
            last = self._runs[-1] if self._runs else None
            if last and last[-1].start_ns < part.end_ns and part.start_ns < last[-1].end_ns:
                self.duration_ns += max(0, part.end_ns - last[-1].end_ns)
                last.append(part)
            else:
                step_ns = max(0, part.start_ns - last[-1].end_ns) if last else 0
                self.duration_ns += step_ns + part.end_ns - part.start_ns
                self._runs.append([part])
        elif part.is_whole:
            self._runs.append([part])
        return "" if part.is_whole else "was cut off or damaged"

    def _open(self, file: Path) -> Part:
        plain = Path(_plain_name(file.name))
        if file.suffix.lower().startswith(".zst"):
            with (
                file.open("rb") as packed,
                (self._scratch / plain).open("wb") as copy,
                suppress(zstandard.ZstdError),  # The copy is then read as one that was cut off.
            ):
                shutil.copyfileobj(_reader(packed), copy)
            file = self._scratch / plain
        if plain.suffix.lower() == ".db3":
            return SqliteFile(file, self._scratch)
        return McapFile(file) if plain.suffix.lower() == ".mcap" else open_ros1(file)

    @cached_property
    def _scratch(self) -> Path:
        folder = tempfile.mkdtemp(prefix="seatrack-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)


def _files_of(bag: Path) -> dict[str, Path | None]:
    """By name and in order; None for one that should be there."""
    present: dict[str, Path] = {}
    # A part that lies there twice was being compressed, so the plain one is the whole one.
    for file in sorted(filter(is_bag_file, bag.iterdir()), reverse=True):
        present[_plain_name(file.name)] = file
    listed = _listed(bag / "metadata.yaml")
    names = list(present)
    if present.keys() & listed:
        series = {_series(name) for name in listed}
        names = [*listed, *(name for name in present if _series(name) in series)]
        if others := sorted(present.keys() - names):
            log.warning("%s: left out %s, which metadata.yaml does not list", bag, _few(others))
    numbers: dict[tuple[str, str], list[int]] = {}
    for match in filter(None, map(_NUMBERED.fullmatch, names)):
        if match[2] == str(int(match[2])):
            numbers.setdefault((match[1], match[3]), []).append(int(match[2]))
    for (stem, suffix), found in numbers.items():
        names += [f"{stem}{number}{suffix}" for number in range(min(found), max(found))]
    ordered = sorted(set(names or listed), key=lambda name: natural_order(Path(name)))
    if set(ordered) == set(listed):
        ordered = listed
    return {name: present.get(name) for name in ordered}


def _listed(metadata: Path) -> list[str]:
    """A power loss leaves this file absent or empty."""
    try:
        about = yaml.safe_load(metadata.read_bytes())["rosbag2_bagfile_information"]
        return [_plain_name(Path(path).name) for path in about["relative_file_paths"]]
    except (FileNotFoundError, KeyError, TypeError, ValueError, yaml.YAMLError):
        return []


def _plain_name(name: str) -> str:
    return _WRAPPING.sub("", name)


def _series(name: str) -> str:
    return _NUMBERED.sub(r"\1\3", name)


def _few(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _reader(packed: IO[bytes] | bytes) -> zstandard.ZstdDecompressionReader:
    return zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)


def _decompressed(stored: Stored) -> Stored:
    """rosbag2 can compress each message, and says so only in metadata.yaml. No CDR starts so."""
    is_cdr = stored.channel and stored.channel.serialisation == "cdr"
    if not (is_cdr and stored.data[:4] == zstandard.FRAME_HEADER):
        return stored
    try:
        return stored._replace(data=_reader(stored.data).read())
    except zstandard.ZstdError:
        return stored._replace(data=b"")
