"""What a calibration must be checked against."""

from dataclasses import dataclass

MOST_ZOOM = 100.0  # either way; more than any lens has


@dataclass(frozen=True)
class PictureFormat:
    size: tuple[int, int]  # width and height
    rectified: bool = False  # Its lens distortion has been taken out already.
    quarter_turns: int | None = None  # by which its tracker stood it upright, if it says
    zoom: float = 1.0  # that its tracker has measured, and its calibration does not tell of
