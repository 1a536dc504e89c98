"""The record as CSV and as GeoJSON, some rows at a time."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from seatrack_ros.outputs.lookout.entries import TIMES, Entry
from seatrack_ros.outputs.lookout.record_file import FORMAT, VERSION

FIELDS = ["entry", *(field.name for field in fields(Entry) if field.name != "key")]
_COLUMNS = [f"{name.removesuffix('_s')}_utc" if name in TIMES else name for name in FIELDS]
_TEXTS = [FIELDS.index(f.name) for f in fields(Entry) if f.type is str and f.name in FIELDS]
_FORMULA_MARKS = tuple("=+-@")  # A spreadsheet would run a cell that starts with one.

Rows = Sequence[Sequence[Any]]  # each with a value for each of FIELDS


@dataclass(frozen=True)
class Layout:
    content_type: str
    head: str
    lines: Callable[[Rows], str]
    joint: str = ""  # between the lines of one call and those of the next
    tail: str = ""


def _csv_lines(rows: Rows) -> str:
    columns: list[Any] = list(zip(*rows, strict=True))
    for index in _TEXTS:
        safe = {text: _inert(text) for text in set(columns[index])}  # Most texts repeat.
        columns[index] = map(safe.get, columns[index])
    text = io.StringIO()
    csv.writer(text).writerows(zip(*columns, strict=True))
    return text.getvalue()


def _inert(text: str) -> str:
    """Some spreadsheets split cells at a semicolon too, so each such part is made safe."""
    parts = "".join(letter if letter.isprintable() else " " for letter in text).split(";")
    return ";".join(
        f"'{part}" if part.lstrip(' "').startswith(_FORMULA_MARKS) else part for part in parts
    )


def _features(rows: Rows) -> str:
    return ",\n".join(_feature(dict(zip(_COLUMNS, row, strict=True))) for row in rows)


def _feature(properties: dict[str, Any]) -> str:
    place = [properties["longitude_deg"], properties["latitude_deg"]]
    point = None if None in place else {"type": "Point", "coordinates": place}
    return json.dumps(
        {"type": "Feature", "id": properties["entry"], "geometry": point, "properties": properties}
    )


_COLLECTION = f'"type": "FeatureCollection", "format": "{FORMAT}", "version": {VERSION}'
FORMATS = {
    "csv": Layout("text/csv", _csv_lines([_COLUMNS]), _csv_lines),
    "geojson": Layout(
        "application/geo+json", f'{{{_COLLECTION}, "features": [\n', _features, ",\n", "\n]}\n"
    ),
}
