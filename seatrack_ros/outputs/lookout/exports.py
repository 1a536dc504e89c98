"""The record as CSV and as GeoJSON, an entry at a time."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from datetime import datetime, timezone
from typing import Any

from seatrack_ros.outputs.lookout.entries import Entry, SavedEntry
from seatrack_ros.outputs.lookout.record_file import FORMAT, VERSION

_TIMES = {f"{name}_s": f"{name}_utc" for name in ("began", "ended", "acknowledged", "figures")}
_FIELDS = ["entry", *(field.name for field in fields(Entry) if field.name != "key")]
_COLUMNS = [_TIMES.get(name, name) for name in _FIELDS]
_FORMULA_MARKS = tuple("=+-@")  # A spreadsheet would run a cell that starts with one.


@dataclass(frozen=True)
class Layout:
    content_type: str
    head: str
    line: Callable[[SavedEntry], str]
    joint: str = ""
    tail: str = ""


def _values(entry: SavedEntry) -> list[Any]:
    return [
        _utc(getattr(entry, name)) if name in _TIMES else getattr(entry, name) for name in _FIELDS
    ]


def _utc(time_s: float | None) -> str | None:
    if time_s is None:
        return None
    return datetime.fromtimestamp(time_s, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def _csv_line(values: Iterable[Any]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(_inert(cell) if isinstance(cell, str) else cell for cell in values)
    return text.getvalue()


def _inert(text: str) -> str:
    """Some spreadsheets split cells at a semicolon too, so each such part is made safe."""
    parts = "".join(letter if letter.isprintable() else " " for letter in text).split(";")
    return ";".join(
        f"'{part}" if part.lstrip(' "').startswith(_FORMULA_MARKS) else part for part in parts
    )


def _feature(entry: SavedEntry) -> str:
    place = [entry.longitude_deg, entry.latitude_deg]
    feature = {
        "type": "Feature",
        "id": entry.entry,
        "geometry": None if None in place else {"type": "Point", "coordinates": place},
        "properties": dict(zip(_COLUMNS, _values(entry), strict=True)),
    }
    return json.dumps(feature, allow_nan=False)


_COLLECTION = f'"type": "FeatureCollection", "format": "{FORMAT}", "version": {VERSION}'
FORMATS = {
    "csv": Layout("text/csv", _csv_line(_COLUMNS), lambda entry: _csv_line(_values(entry))),
    "geojson": Layout(
        "application/geo+json", f'{{{_COLLECTION}, "features": [\n', _feature, ",\n", "\n]}\n"
    ),
}
