"""What a calibration must be checked against."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PictureFormat:
    size: tuple[int, int]  # width and height
    rectified: bool = False  # Its lens distortion has been taken out already.
    quarter_turns: int | None = None  # by which its tracker stood it upright, if it says
