"""The words around the plot: notices above it, and the list of contacts below."""

import textwrap
from collections.abc import Iterable, Mapping

import numpy as np

from seatrack_ros.core.boxes import Array, centres
from seatrack_ros.core.health import Health
from seatrack_ros.outputs.captions import CHOSEN, COLUMNS, DANGER, Colour, cells, colour_of
from seatrack_ros.outputs.lettering import fitted, text_size
from seatrack_ros.outputs.sheet import (
    CAUTION,
    LIST,
    NOTICES,
    PLAIN,
    PLOT,
    Layer,
    Shape,
    Sheet,
    outline,
)
from seatrack_ros.world.alarms import BLIND
from seatrack_ros.world.snapshot import ContactReport, Snapshot

Notice = tuple[Colour, str]
_LETTERS_PX = 20
_NOTICE_ROWS = 5
_FAULT_ROWS = 2  # while there are alarms too, so that neither kind crowds out the other
_LISTED = 8
_COLUMN_SHARES = np.array([0.075, 0.115, 0.11, 0.135, 0.095, 0.22, 0.25])  # of the list's width
_ALARMED_ROW = (30, 25, 110)
_HEADINGS = (170, 160, 150)
_CAMERA_ROW_PX = 34  # on the sheet for no rig, as is the next
_LINE_LETTERS = 68


def notice_shapes(snapshot: Snapshot, gaps_deg: list[tuple[float, float]]) -> list[Shape]:
    """`gaps_deg`: the start and the sweep of each sector that is not watched."""
    alarms: list[Notice] = [
        (CAUTION if alarm.acknowledged else DANGER, f"{alarm.kind.upper()} ALARM: {alarm.text}")
        for alarm in sorted(snapshot.alarms, key=lambda alarm: alarm.acknowledged)
        if alarm.kind != BLIND
    ]
    healths = [camera.health for camera in snapshot.cameras.values()]
    faults: list[Notice] = [
        *((DANGER, f"NOT WATCHED: {health.cause}") for health in healths if not health.watching),
        *((CAUTION, health.cause) for health in healths if health.watching and health.cause),
        *([(CAUTION, snapshot.remark)] if snapshot.remark else []),
    ]
    rows = _NOTICE_ROWS - 1
    faults = _at_most(faults, max(_FAULT_ROWS, rows - len(alarms)), "faults")
    notices = [*_at_most(alarms, rows - len(faults), "alarms"), *faults]
    notices.insert(0, _watch_notice(snapshot, gaps_deg))
    return _paragraph("watch", notices, NOTICES[:2], NOTICES[3] / _NOTICE_ROWS)


def list_shapes(
    ranked: list[ContactReport], is_true: bool, chosen: int
) -> tuple[list[Shape], list[tuple[int, Array]]]:
    """Also gives each contact's row. A cell is a text of its own, as RViz can only centre one."""
    listed = ranked[:_LISTED]
    if len(ranked) > _LISTED:
        listed = ranked[: _LISTED - 1]
        listed[-1] = next((c for c in ranked[_LISTED - 1 :] if c.identity == chosen), listed[-1])
    height = LIST[3] / (_LISTED + 1)
    rows = [np.array([LIST[0], LIST[1] + k * height, LIST[2], height]) for k in range(_LISTED + 1)]
    shapes = _row(COLUMNS, rows[0], _HEADINGS) if ranked else []
    spots = []
    for contact, row in zip(listed, rows[1:], strict=False):
        if contact.alarms:
            shapes.append(Shape("list", outline(row), _ALARMED_ROW, fill=Layer.GROUND))
        if contact.identity == chosen:
            shapes.append(Shape("chosen", outline(row), CHOSEN, size_px=2))
        shapes += _row(cells(contact, is_true), row, colour_of(contact.identity))
        spots.append((contact.identity, row))
    if more := len(ranked) - len(listed):
        shapes.append(
            Shape("list", centres(rows[-1])[None], PLAIN, f"and {more} more", _LETTERS_PX)
        )
    return shapes, spots


def rigless_sheet(healths: Mapping[str, Health], tracks: Mapping[str, int]) -> Sheet:
    """What stands in for the plan while there is no rig file."""
    lines: list[Notice] = []
    for name, health in healths.items():
        if health.watching:
            lines.append((PLAIN, f"{name}: watching, {tracks.get(name, 0)} tracked"))
        else:
            lines.append((DANGER, f"{name}: NOT WATCHING"))
        lines += [
            (CAUTION, line) for line in textwrap.wrap(health.cause, _LINE_LETTERS, max_lines=2)
        ]
    lines += [
        (_HEADINGS, "With no rig file, each camera numbers its own tracks."),
        (_HEADINGS, "Launch with rig:=FILE for a plan, bearings, ranges and alarms."),
    ]
    corner = np.array([NOTICES[0], PLOT[1]])
    return Sheet(_paragraph("watch", lines, corner, _CAMERA_ROW_PX))


def _watch_notice(snapshot: Snapshot, gaps_deg: list[tuple[float, float]]) -> Notice:
    if not snapshot.watching:
        return DANGER, "NO WATCH: no camera can see"
    if not gaps_deg:
        return PLAIN, "Watched all round"
    spans = (f"{round(a) % 360:03d} to {round(a + sweep) % 360:03d}" for a, sweep in gaps_deg)
    return PLAIN, f"Not watched, clockwise from the bow: {', '.join(spans)}"


def _at_most(notices: list[Notice], rows: int, plural: str) -> list[Notice]:
    if len(notices) <= rows:
        return notices
    colour, _ = notices[rows - 1]
    return [*notices[: rows - 1], (colour, f"and {len(notices) - rows + 1} more {plural}")]


def _paragraph(group: str, lines: list[Notice], corner: Array, row_px: float) -> list[Shape]:
    shapes = []
    for row, (colour, whole) in enumerate(lines):
        text = fitted(whole, _LETTERS_PX, NOTICES[2])
        middle = corner + (NOTICES[2] / 2, (row + 0.5) * row_px)
        shapes.append(Shape(group, middle[None], colour, text, _LETTERS_PX))
    return shapes


def _row(texts: Iterable[str], row: Array, colour: Colour) -> list[Shape]:
    widths = _COLUMN_SHARES * row[2]
    middles = row[0] + widths.cumsum() - widths / 2
    room = widths - text_size(" ", _LETTERS_PX)[0]
    return [
        Shape("list", np.array([[x, centres(row)[1]]]), colour, text, _LETTERS_PX)
        for whole, x, width in zip(texts, middles, room, strict=True)
        if (text := fitted(whole, _LETTERS_PX, width))
    ]
