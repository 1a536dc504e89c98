"""The sheet that the plan is drawn on: shapes that both RViz and a picture can show.

Places are in the picture's pixels. From the top it holds notices, the plot and the list.
"""

from dataclasses import dataclass, field
from enum import IntEnum

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.outputs.captions import Colour
from seatrack_ros.outputs.lettering import write

WIDTH_PX = 800
HEIGHT_PX = 940
NOTICES = np.array([10, 4, 780, 120])  # left, top, width and height, as are the next
PLOT = np.array([0, 128, 800, 572])
LIST = np.array([10, 702, 780, 234])
BACKGROUND = (38, 28, 20)
PLAIN = (225, 215, 205)
CAUTION = (0, 190, 255)


class Layer(IntEnum):
    """From the bottom."""

    BACKING = 0
    GROUND = 1
    LOST = 2
    HATCHING = 3
    WATCHED = 4
    LINES = 5
    SYMBOLS = 6
    PLATES = 7
    TEXTS = 8


@dataclass(frozen=True)
class Shape:
    group: str
    points: Array  # a line; an area that its first point sees all of; or the middle of `text`
    colour: Colour
    text: str = ""
    size_px: float = 1.5  # a line's width, or a text's height
    fill: Layer | None = None  # makes it an area

    @property
    def layer(self) -> Layer:
        if self.fill is not None:
            return self.fill
        return Layer.TEXTS if self.text else Layer.LINES


@dataclass(frozen=True)
class Sheet:
    shapes: list[Shape]
    origin_px: Array = field(default_factory=lambda: np.zeros(2))  # own ship
    metres_per_px: float = 1.0
    spots: list[tuple[int, Array]] = field(default_factory=list)  # boxes that stand for contacts

    def metres(self, points_px: Array) -> Array:
        """Ahead and to port."""
        return (self.origin_px - points_px)[..., ::-1] * self.metres_per_px

    def pixels(self, points_m: Array) -> Array:
        return self.origin_px - points_m[..., ::-1] / self.metres_per_px

    def picture(self) -> Array:
        picture = np.empty((HEIGHT_PX, WIDTH_PX, 3), np.uint8)
        cv2.rectangle(picture, (0, 0), (WIDTH_PX, HEIGHT_PX), BACKGROUND, cv2.FILLED)
        for shape in sorted(self.shapes, key=lambda shape: shape.layer):
            sixteenths = [(shape.points * 16).round().astype(np.int32)]
            if shape.text:
                write(picture, shape.text, shape.points[0], shape.size_px, shape.colour)
            elif shape.fill is not None:
                cv2.fillPoly(picture, sixteenths, shape.colour, shift=4)
            else:
                line = max(1, int(shape.size_px))
                cv2.polylines(picture, sixteenths, False, shape.colour, line, cv2.LINE_AA, shift=4)
        return picture


def outline(box: Array) -> Array:
    return box[:2] + box[2:] * np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
