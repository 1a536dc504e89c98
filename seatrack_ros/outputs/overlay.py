"""The debug picture."""

import colorsys

import cv2
import numpy as np

from seatrack_ros.core.boxes import NO_ID, Array, Boxes, padded
from seatrack_ros.result import Result

Colour = tuple[int, ...]
TARGET_KEYPOINT, BACKGROUND_KEYPOINT = (80, 255, 80), (255, 160, 60)
MATCH, HORIZON, COASTING = (0, 255, 255), (255, 255, 0), (170, 170, 170)
ALARM = (0, 0, 190)
_MOST_KEYPOINTS = 3000
_BANNER_WIDTH_PX = 220  # of the longest banner, in lettering of scale 1


def canvas(image: Array, grey: Array) -> Array:
    """A BGR copy to draw on: the frame if it has colour, or else its tone-mapped grey."""
    return image.copy() if image.ndim == 3 else cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def annotated(image: Array, result: Result) -> Array:
    """A BGR picture of the frame with its horizon, keypoints, matches, trails and boxes."""
    picture = canvas(image, result.grey)
    if horizon := result.horizon:
        _line(picture, horizon.ends(picture.shape), HORIZON)
    keypoints = result.keypoints[:_MOST_KEYPOINTS]
    for point, on_target in zip(
        keypoints.points.astype(int).tolist(), keypoints.is_target, strict=True
    ):
        if on_target:
            cv2.circle(picture, point, 3, TARGET_KEYPOINT)
        else:
            cv2.drawMarker(picture, point, BACKGROUND_KEYPOINT, cv2.MARKER_CROSS, 5)
    for match in result.matches:
        _line(picture, match, MATCH)
    for identity, trail in result.trails.items():
        _line(picture, trail, colour_of(identity))
    draw_boxes(picture, result.predictions, COASTING)
    draw_boxes(picture, result.tracks, bold=result.designated)
    if not result.health.watching:
        _banner(picture, f"NOT WATCHING: {result.health.state.value}")
    return picture


def draw_boxes(
    picture: Array,
    boxes: Boxes,
    colour: Colour | None = None,
    bold: int | None = None,
    line: int = 1,
) -> None:
    """Just outside each box, so that the line does not hide a small target."""
    scale = max(1.0, picture.shape[1] / 1000)
    for (x, y, width, height), identity in zip(
        padded(boxes.xywh, 2).round().astype(int).tolist(), boxes.ids.tolist(), strict=True
    ):
        ink = colour or colour_of(identity)
        thickness = round(scale) * (2 if identity == bold else line)
        cv2.rectangle(picture, (x, y), (x + width - 1, y + height - 1), ink, thickness)
        if identity != NO_ID:
            # Ids can be long, and their last digits tell them apart.
            write(picture, str(identity % 1000), (x, max(y - 4, 12)), ink, scale)


def write(
    picture: Array, text: str, origin: tuple[int, int], ink: Colour, scale: float = 1
) -> None:
    for colour, shift in (((0, 0, 0), 1), (ink, 0)):
        place = origin[0] + shift, origin[1] + shift
        cv2.putText(
            picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.45 * scale, colour, 1, cv2.LINE_AA
        )


def colour_of(identity: int) -> Colour:
    """BGR. Steps of the golden angle keep the hues of near ids far apart."""
    red, green, blue = colorsys.hsv_to_rgb((identity + 1) * 0.618 % 1, 0.85, 255)
    return round(blue), round(green), round(red)


def _banner(picture: Array, text: str) -> None:
    """Across the middle, so that a still or blank picture is not taken for a calm sea."""
    rows, columns = picture.shape[:2]
    scale = columns / _BANNER_WIDTH_PX
    picture[max(0, round(rows / 2 - 14 * scale)) : round(rows / 2 + 6 * scale)] = ALARM
    write(picture, text, (round(8 * scale), rows // 2), (255, 255, 255), scale)


def _line(picture: Array, points: Array, colour: Colour) -> None:
    fixed_point = (np.clip(points - 0.5, -1e5, 1e5) * 16).astype(np.int32)
    cv2.polylines(picture, [fixed_point], False, colour, 1, cv2.LINE_AA, shift=4)
