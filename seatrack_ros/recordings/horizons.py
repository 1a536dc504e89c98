"""Horizon rows: frame,y_left,y_right. A frame with no horizon has no row."""

from pathlib import Path

from seatrack_ros.core.horizon import Horizon
from seatrack_ros.recordings.tables import is_whole, read_table


def horizon_row(frame: int, horizon: Horizon | None) -> str:
    return f"{frame},{horizon.left:.2f},{horizon.right:.2f}\n" if horizon else ""


def read_horizons(path: Path) -> dict[int, tuple[float, float]]:
    table = read_table(path)
    table.require((table.widths == 3) & is_whole(table.column(0)), "expected frame,y_left,y_right")
    rows = (table.row(index).tolist() for index in range(len(table)))
    return {int(frame): (left, right) for frame, left, right in rows}
