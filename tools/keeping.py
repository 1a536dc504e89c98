"""Keeping what is slow to make, so that a stopped run goes on."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Made = TypeVar("Made")


def kept(file: Path, make: Callable[[], Made]) -> Made:
    """Only this command writes these files, so they are safe to unpickle."""
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        with (partial := file.with_suffix(".partial")).open("wb") as stream:
            pickle.dump(make(), stream, protocol=5)
        partial.rename(file)
    with file.open("rb") as stream:
        return pickle.load(stream)
