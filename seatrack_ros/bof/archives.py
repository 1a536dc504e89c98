"""The files that words are kept in: NumPy arrays with a format and a version, and no pickle."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import staged


def write_archive(path: Path, kind: str, version: int, arrays: Mapping[str, Any]) -> None:
    with staged(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, format=_format(kind), version=version, **arrays)
        file.flush()
        os.fsync(file.fileno())  # Power fails at sea, and must not leave half a file in its place.


@contextmanager
def read_archive(path: Path, kind: str, version: int) -> Iterator[Mapping[str, Array]]:
    """Any error in the block, too, means that the file is damaged."""
    if not path.is_file():
        raise InputError(f"the {kind} {path} is not a file")
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            if stored["format"] != _format(kind):
                raise ValueError
            if (found := int(stored["version"])) != version:
                raise InputError(f"{path} has format version {found}; this release reads {version}")
            yield stored
    except (InputError, PermissionError):
        raise
    except Exception as error:  # zip, zlib and NumPy each have their own
        raise InputError(f"{path} is not a seatrack {kind}, or is damaged") from error


def _format(kind: str) -> str:
    return f"seatrack {kind}".replace(" ", "-")
