"""Tables of numbers as people and spreadsheets save them."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_text


@dataclass(frozen=True)
class Table:
    header: list[str]  # lower case, letters and digits only; empty if the file has none
    rows: list[tuple[str, list[float]]]  # where the row stands, for messages, and its numbers


def read_table(path: Path) -> Table:
    """Split on semicolons, tabs, commas or spaces. Lines of words above the numbers are headers."""
    header: list[str] = []
    rows: list[tuple[str, list[float]]] = []
    for index, line in enumerate(read_text(path).splitlines(), 1):
        cells = _cells(line.strip().removeprefix("#") if not rows else line.partition("#")[0])
        numbers = [_number(cell) for cell in cells]
        if not cells:
            continue
        mostly_words = numbers[0] is None and len(cells) - numbers.count(None) < 3
        if not rows and (mostly_words or line.lstrip().startswith("#")):
            if len(cells) >= 4 and ":" not in line:
                header = [re.sub(r"\(.*\)|[^a-z0-9]", "", cell.lower()) for cell in cells]
            continue
        if None in numbers:
            cell = cells[numbers.index(None)]
            raise InputError(f"{path}, line {index}: {cell[:40]!r} is not a number")
        rows.append((f"{path}, line {index}", [n for n in numbers if n is not None]))
    return Table(header, rows)


def _cells(line: str) -> list[str]:
    separator = next((mark for mark in ";\t," if mark in line.strip()), " ")
    text = line.strip().replace("\0", "?")[:10_000]
    row = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))  # A comma left in a cell is a decimal comma.
    except ValueError:
        return None


def check_box(where: str, box: list[float]) -> None:
    if not all(abs(value) < 1e7 for value in box) or min(box[2:4]) <= 0:
        raise InputError(f"{where}: a box needs finite numbers and a positive size, not {box[:4]}")
