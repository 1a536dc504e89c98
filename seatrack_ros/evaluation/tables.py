"""Which figures a table shows, in what order, and what each means."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.console import Console
from rich.table import Table
from rich.text import Text

Figures = Mapping[str, Mapping[str, float | None]]  # by method, then by name

# What a crew depends on comes first. The paper's figures judge one box a frame, so one easy
# target can carry them while every other is missed.
_LEADING = {
    "targets_held": "share of the labelled boxes that have a box on them",
    "targets_never_found": "had no box in any frame",
    "targets": "in the labels",
    "first_detection_s": "median wait for a target's first box, among those found",
    "false_tracks": "lie on no target in most of their frames",
    "false_tracks_a_minute": "",
    "boxes_on_nothing": "share of the output's boxes that touch no target",
}
_FURTHER = {
    "frames": "labelled frames scored",
    "frames_lost": "never arrived or could not be read, and are not scored",
    "frames_not_watched": "the camera was blind or frozen",
    "right_kind": "share of the boxes on a target that name its kind",
    "AP": "average precision at IoU 0.3",
    "mean_overlap": "a lost frame counts 0",
    "precision_20px": "share of frames with the centre within 20 px",
    "accuracy": "VOT: mean overlap, with restarts",
    "failures": "VOT: times that the overlap fell to 0",
}
_PAPERS = {
    "M1": "distance between centres (px), over frames with output",
    "M2": "city-block distance between centres (px)",
    "M3": "share of the target that the box misses",
    "M4": "share of the box that lies on the target",
    "covered": "share of the frames with a target that have output",
    "detection_rate": "share of the frames where any one target has M3 <= 0.5 and M4 >= 0.5",
}
_MOTION = {
    "range_right": "share of sightings within 15% of the true range",
    "tcpa_right": "within 20%; this and what follows, after 10 s in view",
    "cpa_right": "within 50 m",
    "course_right": "within 15 degrees",
    "speed_right": "within 25% or 1 m/s",
    "dangers_alarmed": "share of the time, of boats that will pass within 50 m",
    "safe_alarmed": "the same, of those that will pass outside 200 m",
}
_MEANINGS = _LEADING | _FURTHER | _PAPERS | _MOTION
_LABELS = {"first_detection_s": "time to first track (s)", "targets": "targets in all"}
_ONLY_IF_ANY = ("frames_lost", "frames_not_watched")
_EVEN_IF_UNDEFINED = ("M1", "M2", "M3", "M4", "first_detection_s")


class Row(NamedTuple):
    label: str
    cells: list[str]
    meaning: str


def sections(figures: Figures) -> dict[str, list[Row]]:
    """Rows by heading. Figures that are not a camera's tracks' stay in one list with none."""
    keys = list(dict.fromkeys(key for method in figures.values() for key in method))
    if "targets_held" not in keys:
        return {"": _rows(figures, keys)}
    further = [key for key in keys if key not in _LEADING and key not in _PAPERS]
    return {
        "": _rows(figures, list(_LEADING)),
        "Boxes and ids": _rows(figures, further),
        "The 2011 paper's figures": _rows(figures, list(_PAPERS)),
    }


def print_table(title: str, figures: Figures, notes: Sequence[str] = ()) -> None:
    table = Table("", title=Text(title))
    for name in figures:
        table.add_column(Text(name), justify="right")
    for heading, rows in sections(figures).items():
        if heading:
            table.add_row(heading, style="bold")
        for row in rows:
            table.add_row(
                ("  " if heading else "") + row.label, *row.cells, end_section=row is rows[-1]
            )
    Console().print(table)
    for note in notes:
        print(note)


def _rows(figures: Figures, keys: list[str]) -> list[Row]:
    rows = []
    for key in keys:
        values = [method.get(key) for method in figures.values()]
        if key in _ONLY_IF_ANY and not any(values):
            continue
        if key in _EVEN_IF_UNDEFINED or any(value is not None for value in values):
            label = _LABELS.get(key, key.replace("_", " "))
            rows.append(Row(label, list(map(_cell, values)), _MEANINGS.get(key, "")))
    return rows


def _cell(value: float | None) -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:.3f}"
