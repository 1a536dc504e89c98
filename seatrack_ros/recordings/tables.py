"""Tables of numbers as people and spreadsheets save them."""

import array
import csv
import math
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_text

_SEPARATORS = ";\t, "
_LEAST_NUMBERS = 3  # A line with fewer, above the rows, is a title or a header.
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")  # A spreadsheet's #N/A or #REF! is a broken cell.
_TRAILING_COMMENT = re.compile(r'\s#[^"]*$')
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_THOUSANDS_POINT = re.compile(r"(?<![\w.,])[1-9]\d{0,2}\.\d{3}(?![\w.,])")
_IN_DOUBT = "may be a decimal or thousands; save numbers without separators"


@dataclass(frozen=True)
class Table:
    path: Path
    comments: list[str]  # the lines that start with #
    titles: list[str]  # the other lines of words above the rows
    headers: list[list[str]]  # the cells of both kinds above the rows, as lower-case words
    lines: Array  # where each row stands, from 1
    widths: Array  # each row's number of cells
    _starts: Array  # each row's first cell
    _cells: Array  # of all rows, end to end; NaN for a word
    _words: dict[int, str]  # the cells that are no numbers

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, row: int) -> str:
        return f"{self.path}, line {self.lines[row]}"

    def require(self, sound: Array, problem: str) -> None:
        """Refuse the file at its first row that is not sound."""
        if not sound.all():
            raise InputError(f"{self.where(int(sound.argmin()))}: {problem}")

    def row(self, row: int, start: int = 0) -> Array:
        cells = np.arange(start, self.widths[row]) + self._starts[row]
        return self._numbers(cells)

    def column(self, index: int, default: float = math.nan) -> Array:
        """With `default` for the rows that end before it."""
        values = np.full(len(self), default)
        reaching = self.widths > index
        values[reaching] = self._numbers(self._starts[reaching] + index)
        return values

    def words(self, index: int) -> Array:
        """A column's text, with "" for a number."""
        words = np.full(len(self), "", object)
        if self._words:
            reaching = self.widths > index
            cells = (self._starts[reaching] + index).tolist()
            words[reaching] = [self._words.get(cell, "") for cell in cells]
        return words

    def _numbers(self, cells: Array) -> Array:
        values = self._cells[cells]
        for cell in cells[np.isnan(values)].tolist():
            if cell in self._words:
                where = self.where(int(np.searchsorted(self._starts, cell, "right")) - 1)
                raise InputError(f"{where}: {self._words[cell][:40]!r} is not a number")
        return values


def read_table(path: Path) -> Table:
    """Split on semicolons, tabs, commas or spaces. Lines of words above the numbers are headers."""
    reader = _Reader(path)
    text = read_text(path)
    for number, line in enumerate(re.finditer("(?m)^.*$", text), 1):  # one at a time
        reader.read(number, line[0].strip())
    if reader.decimal_comma and (grouped := _THOUSANDS_POINT.search(text)):
        line_number = text.count("\n", 0, grouped.start()) + 1
        raise InputError(f"{path}, line {line_number}: {grouped[0]} {_IN_DOUBT}")
    return reader.table()


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._comments: list[str] = []
        self._titles: list[str] = []
        self._headers: list[list[str]] = []
        self._lines = array.array("q")
        self._widths = array.array("q")
        self._cells = array.array("d")
        self._words: dict[int, str] = {}
        self._separator = ","  # the last row's
        self._doubtful = ""  # where a comma may group thousands
        self.decimal_comma = False  # Some comma cannot be doing that.

    def read(self, number: int, line: str) -> None:
        try:
            self._add(number, list(map(float, line.split(self._separator))))
        except ValueError:
            self._read_slowly(number, line)

    def table(self) -> Table:
        if self._doubtful and not self.decimal_comma:
            raise InputError(f"{self._doubtful} {_IN_DOUBT}")
        widths = np.asarray(self._widths, int)
        return Table(
            self._path,
            self._comments,
            self._titles,
            self._headers,
            np.asarray(self._lines, int),
            widths,
            np.cumsum(widths) - widths,
            np.asarray(self._cells, float),
            self._words,
        )

    def _add(self, number: int, values: list[float]) -> None:
        self._lines.append(number)
        self._widths.append(len(values))
        self._cells.extend(values)

    def _read_slowly(self, number: int, line: str) -> None:
        if _COMMENT.match(line.lstrip('"')):
            self._comments.append(line)
            if not self._lines:
                self._add_header(self._split(number, line.lstrip("# "))[1])
            return
        separator, cells = self._split(number, _TRAILING_COMMENT.sub("", line))
        if not any(cell.strip(_SEPARATORS) for cell in cells):
            return
        values = [_number(cell) for cell in cells]
        numbers = len(values) - values.count(None)
        if not self._lines and values[0] is None and numbers < _LEAST_NUMBERS:
            self._titles.append(line)
            self._add_header(cells)
            return
        for index, (cell, value) in enumerate(zip(cells, values, strict=True)):
            if value is None:
                self._words[len(self._cells) + index] = sys.intern(cell)
            elif _THOUSANDS.fullmatch(cell):
                self._doubtful = self._doubtful or f"{self._path}, line {number}: {cell}"
            elif "," in cell:
                self.decimal_comma = True
        self._separator = separator
        self._add(number, [math.nan if value is None else value for value in values])

    def _add_header(self, cells: list[str]) -> None:
        self._headers.append([re.sub(r"[(\[].*|[^a-z0-9]", "", cell.lower()) for cell in cells])

    def _split(self, number: int, line: str) -> tuple[str, list[str]]:
        """By the separator that yields the most numbers, or else by the first that is there."""
        line = line.replace("\0", "?")
        try:
            splits = [(mark, _cells(line, mark)) for mark in _SEPARATORS if mark in line]
        except csv.Error as error:
            raise InputError(f"{self._path}, line {number}: {error}") from error
        if len(splits) > 1:
            return max(splits, key=lambda split: sum(_number(c) is not None for c in split[1]))
        return splits[0] if splits else (self._separator, [line.strip('"')])


def _cells(line: str, separator: str) -> list[str]:
    cells = [
        cell.strip()
        for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    ]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))  # A comma left in a cell is a decimal comma.
    except ValueError:
        return None


def is_whole(values: Array) -> Array:
    """Whether each is a whole number that a float holds exactly."""
    return (np.abs(values) < 2**53) & (values == np.round(values))
