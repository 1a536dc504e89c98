"""Horizon rows: frame,y_left,y_right. A frame with no horizon has no row."""

from pathlib import Path

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.recordings.tables import read_table


def horizon_row(frame: int, horizon: Horizon | None) -> str:
    return f"{frame},{horizon.left:.2f},{horizon.right:.2f}\n" if horizon else ""


def read_horizons(path: Path) -> dict[int, tuple[float, float]]:
    horizons = {}
    for where, cells in read_table(path).rows:
        if len(cells) != 3 or not cells[0].is_integer():
            raise InputError(f"{where}: expected frame,y_left,y_right")
        horizons[int(cells[0])] = cells[1], cells[2]
    return horizons
