"""The record over HTTP: its pages, its pictures and its exports."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from aiohttp import web

from seatrack_ros.core.errors import InputError
from seatrack_ros.outputs.captions import bearing_text, css_colour, distance_text
from seatrack_ros.outputs.lookout.entries import ALARM, SavedEntry
from seatrack_ros.outputs.lookout.exports import FIELDS, FORMATS, Layout
from seatrack_ros.outputs.lookout.record_file import RecordFile
from seatrack_ros.world.ais_sentences import KNOT_M_S

T = TypeVar("T")
_PAGE_ENTRIES = 50
_EXPORT_ENTRIES = 500  # read at a time, so that a slow download never holds up the writer
_NUMBER = r"{number:[0-9]{1,18}}"  # fits SQLite's integers


def history_routes(folder: str) -> list[web.RouteDef]:
    history = _History(folder)
    return [
        web.get("/history", history.page),
        web.get(f"/history/before/{_NUMBER}", history.page),
        web.get(f"/history/{_NUMBER}.jpg", history.picture),
        *(web.get(f"/record.{name}", partial(history.export, name)) for name in FORMATS),
    ]


class _History:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._one_at_a_time = asyncio.Lock()  # Readers leave the processor to the trackers.

    async def page(self, request: web.Request) -> web.Response:
        before = int(request.match_info["number"]) if request.match_info else None
        only = ALARM if "alarms" in request.query else None
        found = await self._read(lambda file: file.before(before, _PAGE_ENTRIES + 1, only))
        entries = [_as_shown(entry) for entry in found[:_PAGE_ENTRIES]]
        return web.json_response({"entries": entries, "has_more": len(found) > _PAGE_ENTRIES})

    async def picture(self, request: web.Request) -> web.Response:
        number = int(request.match_info["number"])
        if (jpeg := await self._read(lambda file: file.picture(number))) is None:
            raise web.HTTPNotFound()
        return web.Response(body=jpeg, content_type="image/jpeg")

    async def export(self, name: str, request: web.Request) -> web.StreamResponse:
        layout = FORMATS[name]
        lines, last = await self._read(partial(_lines_after, layout, 0))
        response = web.StreamResponse()
        response.content_type = layout.content_type
        response.headers["Content-Disposition"] = f'attachment; filename="seatrack-record.{name}"'
        await response.prepare(request)
        await response.write(layout.head.encode())
        joint = ""
        while lines:
            await response.write((joint + lines).encode())
            joint = layout.joint
            try:
                lines, last = await self._read(partial(_lines_after, layout, last))
            except InputError as error:  # Half an export must not pass for a whole one.
                if request.transport:
                    request.transport.abort()
                raise ConnectionAbortedError from error
        await response.write_eof(layout.tail.encode())
        return response

    async def _read(self, query: Callable[[RecordFile], T]) -> T:
        def read() -> T:
            with closing(RecordFile.to_read(self._folder)) as file:
                return query(file)

        async with self._one_at_a_time:
            return await asyncio.to_thread(read)


def _lines_after(layout: Layout, number: int, file: RecordFile) -> tuple[str, int]:
    """Some of an export, and its last entry. On the server's thread it would hold up the page."""
    rows = file.after(number, _EXPORT_ENTRIES, FIELDS)
    return (layout.lines(rows), rows[-1][0]) if rows else ("", number)


def _as_shown(entry: SavedEntry) -> dict[str, Any]:
    contact = _joined(" ", entry.number, entry.kind, entry.name)
    is_alarm = entry.type == ALARM
    title = f"{entry.alarm.upper()}: {entry.text}" if is_alarm else contact or entry.text
    lines = [
        contact if is_alarm else "",
        _figures(entry),
        _joined(
            ", ", entry.mmsi and f"MMSI {entry.mmsi}", entry.cameras and f"camera {entry.cameras}"
        ),
    ]
    colour = None if entry.contact is None else css_colour(entry.contact)
    return vars(entry) | {"title": title, "lines": list(filter(None, lines)), "colour": colour}


def _figures(entry: SavedEntry) -> str:
    if entry.bearing_deg is None:
        return ""
    bearing = bearing_text(entry.bearing_deg, entry.bearing_reference == "true")
    if entry.range_m is None:
        return f"Last at {bearing}, with no range"
    distance = f"{'within ' if entry.range_at_most else ''}{distance_text(entry.range_m)}"
    speed = "" if entry.speed_m_s is None else f"{entry.speed_m_s / KNOT_M_S:.0f} kn"
    return _joined(", ", f"Nearest {distance} at {bearing}", speed)


def _joined(joint: str, *parts: str) -> str:
    return joint.join(filter(None, parts))
