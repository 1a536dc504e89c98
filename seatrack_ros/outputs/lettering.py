"""Text that takes the same room in a picture and in RViz, and places where it hides nothing."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, centres, intersections, padded, share_inside
from seatrack_ros.outputs.captions import Colour

# In heights of a line. None is narrower than in RViz's Liberation Sans.
_WIDTHS = dict.fromkeys(" .,:;!|'/()-ijlftrI", 0.34) | dict.fromkeys("MWmw@%", 0.96)
_CAPITAL_WIDTH = 0.76
_OTHER_WIDTH = 0.58
_DIGIT_SHAPE = 1.1  # height over width, in the fonts of both OpenCV 4 and 5
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_THIN_BELOW_PX = 22  # A stroke of two pixels would fill smaller letters.
_GAP_PX = 3  # around a label
_STEPS = 7  # that a label may stand off from its subject, each of its own height
# Above first, then below, then the corners, then beside: boats lie in a row on the horizon.
_SIDES = np.array([(0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1), (1, 0), (-1, 0)])
_MISLEADING_COST = (
    1.5  # in steps, for a label so near another subject that it passes for that one's
)
_HIDING_COST = 50  # in steps, for a label that hides the whole of a subject


def text_size(text: str, height: float) -> Array:
    widths = (_WIDTHS.get(c, _CAPITAL_WIDTH if c.isupper() else _OTHER_WIDTH) for c in text)
    return np.array([sum(widths), 1]) * height


def fitted(text: str, height: float, width: float) -> str:
    """In letters that every font has, and cut to that width."""
    text = " ".join(text.encode("ascii", "replace").decode().split())
    if (needed := text_size(text, height)[0]) <= width:
        return text
    text = text[: int(len(text) * width / needed)]
    while text and text_size(f"{text}..", height)[0] > width:
        text = text[:-1]
    return f"{text}.."


def write(picture: Array, text: str, centre: Array, height: float, ink: Colour) -> None:
    stroke = 1 if height < _THIN_BELOW_PX else round(height / _THIN_BELOW_PX) + 1
    unit_width = cv2.getTextSize(text, _FONT, 1, stroke)[0][0]
    digit_width = cv2.getTextSize("0" * 10, _FONT, 1, stroke)[0][0] / 10
    room = text_size(text, height)[0]
    scale = min(height * _OTHER_WIDTH / digit_width, room / max(unit_width, 1))
    origin = centre + np.array([-unit_width, digit_width * _DIGIT_SHAPE]) * scale / 2
    cv2.putText(picture, text, pixel(origin), _FONT, scale, ink, stroke, cv2.LINE_AA)


def pixel(point: Array) -> tuple[int, int]:
    return round(float(point[0])), round(float(point[1]))


def leader(subject: Array, label: Array) -> Array:
    """The ends of the shortest line from one box to the other."""
    start = centres(label).clip(subject[:2], subject[:2] + subject[2:])
    return np.array([start, start.clip(label[:2], label[:2] + label[2:])])


class LabelPlaces:
    """Gives each label a box that no other has any part of. The first to ask get the best."""

    def __init__(self, area: Array, subjects: Array) -> None:
        """Labels stay inside the box `area`, and off `subjects` where they can."""
        self._area = area
        self._subjects = subjects.reshape(-1, 4)
        self._taken = np.zeros((0, 4))

    def take(self, box: Array) -> None:
        self._taken = np.vstack([self._taken, padded(box[None], _GAP_PX)])

    def beside(self, subject: Array, size: Array) -> Array | None:
        """None where there is no room."""
        if np.any(size > self._area[2:]):
            return None
        steps = np.repeat(np.arange(_STEPS), len(_SIDES))
        sides = np.tile(_SIDES, (_STEPS, 1))
        stand_off = _GAP_PX + steps[:, None] * (size[1] + 2 * _GAP_PX)
        corners = centres(subject) + sides * ((subject[2:] + size) / 2 + stand_off) - size / 2
        corners = corners.clip(self._area[:2], self._area[:2] + self._area[2:] - size)
        boxes = np.hstack([corners, np.broadcast_to(size, corners.shape)])
        costs = steps + _HIDING_COST * share_inside(self._subjects, boxes).sum(axis=0)
        others = self._subjects[np.any(self._subjects != subject, axis=1)]
        costs += _MISLEADING_COST * intersections(boxes, padded(others, size[1] / 3)).any(axis=1)
        costs[intersections(boxes, self._taken).any(axis=1)] = np.inf
        if np.isinf(costs[best := costs.argmin()]):
            return None
        self.take(boxes[best])
        return boxes[best]
