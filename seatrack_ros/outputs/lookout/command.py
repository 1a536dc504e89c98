"""A command from the page. Each part is checked as it is read."""

from collections.abc import Container, Mapping
from typing import Any

import numpy as np

from seatrack_ros.core.boxes import MAX_COORDINATE, Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.outputs.lookout.cameras import Camera

_LARGEST_ID = 2**63 - 1


class Command:
    def __init__(self, asked: dict[str, Any], cameras: Mapping[str, Camera]) -> None:
        self._asked = asked
        self._cameras = cameras

    def action(self, known: Container[str]) -> str:
        return self._one_of("do", known)

    def camera(self) -> Camera:
        return self._cameras[self._one_of("camera", self._cameras)]

    def alarm_names(self) -> set[str]:
        return set(map(str, self._of_type("names", list)))

    def contact(self) -> int | None:
        contact = self._asked.get("contact")
        return None if contact is None else _identity(contact)

    def tracks(self) -> dict[str, int]:
        """A contact may be seen by cameras that the page was told to leave out."""
        tracks = self._of_type("tracks", dict)
        return {name: _identity(track) for name, track in tracks.items() if name in self._cameras}

    def stamp_ns(self) -> int:
        """As text, since JavaScript's numbers are too short for it."""
        try:
            return int(self._of_type("stamp_ns", str))
        except ValueError as error:
            raise _wrong("stamp_ns") from error

    def place(self) -> Array:
        return np.array([self._number("x", 1), self._number("y", 1)])

    def pixel(self) -> tuple[float, float]:
        return self._number("x", MAX_COORDINATE), self._number("y", MAX_COORDINATE)

    def reach(self) -> float:
        return self._number("reach", 1)

    def _number(self, key: str, most: float) -> float:
        if not 0 <= (number := self._of_type(key, int | float)) <= most:
            raise _wrong(key)
        return float(number)

    def _one_of(self, key: str, known: Container[str]) -> str:
        if (name := self._of_type(key, str)) not in known:
            raise _wrong(key)
        return name

    def _of_type(self, key: str, kind: Any) -> Any:
        if not isinstance(value := self._asked.get(key), kind):
            raise _wrong(key)
        return value


def _identity(value: Any) -> int:
    if type(value) is not int or not 0 <= value <= _LARGEST_ID:
        raise _wrong("id")
    return value


def _wrong(key: str) -> InputError:
    return InputError(f"the command's `{key}` is not valid")
