"""RViz's configuration for any list of cameras: a large pane each, in that order."""

import copy
import struct
from typing import Any

_IMAGE = "rviz_default_plugins/Image"
_MOST_IN_A_COLUMN = 3
_PANES_SHARE = 0.46  # of the window's width; the plan needs the rest
# From Qt's QMainWindow::saveState, the only way in which RViz stores a pane's size and place
_VERSION = struct.pack(">ii", 0xFF, 0)
_DOCKS, _SEQUENCE, _WIDGET, _TOOLBARS = b"\xfd", b"\xfc", b"\xfb", b"\xfc"
_ACROSS, _DOWN = 1, 2
_LEFT, _TOP = 0, 2
_CORNER_OWNERS = struct.pack(">4i", 4, 4, 8, 8)  # the top and the bottom dock, as by default
_ANY_SIZE = (0, 0xFFFFFF)


def with_cameras(config: dict[str, Any], cameras: list[str]) -> dict[str, Any]:
    """A copy in which the first Image display is repeated for each camera."""
    config = copy.deepcopy(config)
    displays = config["Visualization Manager"]["Displays"]
    pattern = next(display for display in displays if display["Class"] == _IMAGE)
    displays[:] = [
        *(
            pattern | {"Name": name, "Topic": pattern["Topic"] | {"Value": f"/{name}/crew_image"}}
            for name in cameras
        ),
        *(display for display in displays if display["Class"] != _IMAGE),
    ]
    window = config["Window Geometry"]
    window["QMainWindow State"] = _window_state(cameras, window["Width"], window["Height"]).hex()
    return config


def _window_state(cameras: list[str], width: int, height: int) -> bytes:
    count = 1 if len(cameras) <= _MOST_IN_A_COLUMN else 2
    panes_px = round(width * _PANES_SHARE)
    columns = [
        [_pane(name, height // len(column)) for name in column]
        for column in (cameras[first::count] for first in range(count))
    ]
    # The Panels menu opens it. Beside the plan it would narrow the view, and cut the plan's sides.
    columns[0].append(_pane("Displays", height // 2, is_shown=False))
    stacks = [_SEQUENCE + _extent(panes_px // count) + _sequence(_DOWN, panes) for panes in columns]
    left = struct.pack(">3i", _LEFT, panes_px, height) + _sequence(_ACROSS, stacks)
    middle = struct.pack(">2i", width - panes_px, height)
    docks = _DOCKS + struct.pack(">i", 1) + left + middle + _CORNER_OWNERS
    # One row of one toolbar, shown at its natural size. Left out, it would cover the menus.
    tools = _TOOLBARS + struct.pack(">3i", 1, _TOP, 1) + _text("Tools")
    return _VERSION + docks + tools + struct.pack(">?4i", True, 0, -1, 0, 0)


def _sequence(way: int, items: list[bytes]) -> bytes:
    return _SEQUENCE + struct.pack(">Bi", way, len(items)) + b"".join(items)


def _pane(name: str, size_px: int, is_shown: bool = True) -> bytes:
    return _WIDGET + _text(name) + bytes([is_shown]) + _extent(size_px)


def _text(text: str) -> bytes:
    encoded = text.encode("utf-16-be")
    return struct.pack(">i", len(encoded)) + encoded


def _extent(size_px: int) -> bytes:
    """Qt works out the position, the first number, by itself."""
    return struct.pack(">4i", 0, size_px, *_ANY_SIZE)
