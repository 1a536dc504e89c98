"""What the files of our two networks have in common: a versioned note, and an 8-bit copy."""

import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from seatrack_ros.core.errors import InputError
from seatrack_ros.detection.runtime import CPU

Parsed = TypeVar("Parsed")
COPY_KEY = "seatrack-copy-of"  # in a copy's metadata: the checksum of its source


def stored_note(
    session: Any, path: Path, name: str, version: int, parse: Callable[[dict], Parsed]
) -> Parsed:
    """`name` is the format's, under which the metadata holds JSON."""
    try:
        note = json.loads(session.get_modelmeta().custom_metadata_map[name])
        if (found := note.pop("version")) == version:
            return parse(note)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a {name.replace('-', ' ')}, or is damaged") from error
    raise InputError(f"{path} has format version {found}; this release reads {version}")


def integer_copy(path: Path) -> Path:
    return path.with_name(f"{path.stem}_int8.onnx")


def checksum(path: Path) -> str:
    return f"crc32 {zlib.crc32(path.read_bytes()):08x}"


def quickest(path: Path, provider: str) -> Path:
    """Its 8-bit copy, which suits only a CPU, unless that is a copy of another network."""
    if provider != CPU:
        return path
    try:
        copy = integer_copy(path).read_bytes()
        is_current = COPY_KEY.encode() not in copy or checksum(path).encode() in copy
    except OSError:
        return path
    return integer_copy(path) if is_current else path
