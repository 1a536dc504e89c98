"""Reading users' files, and writing results so that a failure never costs an older file."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from seatrack_ros.core.errors import InputError

_HEAD_BYTES = 4096  # room for any format's first lines


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def read_xml(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(path.read_bytes().lstrip())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not valid XML: {error}") from error


def read_head(path: Path) -> bytes:
    """Enough of a file to tell what it is."""
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block ends well."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # A pipe or a device such as /dev/stdout must not be replaced.
        return
    path = Path(os.path.realpath(path))
    if path.is_dir() and any(path.iterdir()):
        raise InputError(f"{path} is a folder that already holds files; name another")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".seatrack-", dir=path.parent) as folder:
        scratch = Path(folder) / path.name
        yield scratch
        os.replace(scratch, path)
