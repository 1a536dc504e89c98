"""Boxes and their labels on a camera's frame: the crew's picture, and the debug picture."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from seatrack_ros.core.boxes import NO_ID, Array, Boxes, centres, padded
from seatrack_ros.core.health import Health
from seatrack_ros.core.ids import shown_number
from seatrack_ros.imaging.pyramid import halved
from seatrack_ros.imaging.turning import Turn
from seatrack_ros.outputs.captions import CHOSEN, DANGER, Caption, Colour, colour_of
from seatrack_ros.outputs.lettering import LabelPlaces, leader, pixel, text_size, write
from seatrack_ros.result import Result

TARGET_KEYPOINT = (80, 255, 80)
BACKGROUND_KEYPOINT = (255, 160, 60)
MATCH = (0, 255, 255)
HORIZON = (255, 255, 0)
UNNUMBERED = (170, 170, 170)
ALARM = (0, 0, 190)  # the banner
_UNFUSED = (150, 240, 255)  # for all tracks: like colours in two panes would pass for one boat
_BLACK = (0, 0, 0)
_WHITE = (255, 255, 255)
_MOST_KEYPOINTS = 3000
_CREW_SIDES_PX = (640, 960)  # the longer side: enough for crisp letters, and no more than a pane
_CREW_LETTERS = 1 / 30  # of the width; 12 px on a phone
_DEBUG_LETTERS = 1 / 45
_LEAST_LETTERS_PX = 12
_LINE = 1 / 14  # of the letters' height
_PLATE_MARGINS = np.array([0.3, 0.1])  # likewise
_WORDED = 6  # The less dangerous get only a number, or the labels would hide the sea.
_MOST_LABELS = 40  # More find no room, and each try takes time.
_BANNER_LETTERS = 1 / 14  # of the width; the longest banner just fits
_BOX_MARGIN_PX = 2  # so that the line does not hide a small target

# By track id, the most dangerous first. None where no fusion runs, and tracks stand for themselves.
Captions = Mapping[int, Caption] | None


@dataclass(frozen=True)
class _Mark:
    box: Array
    colour: Colour
    texts: tuple[str, ...] = ()  # The first that finds room is written.
    frames: tuple[Colour, ...] = ()  # around the box, from the inside
    is_coasting: bool = False


def canvas(image: Array, grey: Array) -> Array:
    """A BGR copy to draw on: the frame if it has colour, or else its tone-mapped grey."""
    return image.copy() if image.ndim == 3 else cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def crew_picture(
    image: Array, result: Result, camera: str, captions: Captions = None, quarter_turns: int = 0
) -> Array:
    """Upright and of a handy size, with each contact's number, kind, bearing and range."""
    longer_px = max(image.shape[:2])
    scale = float(np.clip(longer_px, *_CREW_SIDES_PX)) / longer_px
    size = np.maximum(np.multiply(image.shape[1::-1], scale), 1)
    # Halving is many times quicker than averaging by any other ratio.
    halvings = max(0, int(-np.log2(scale)))
    small = cv2.resize(halved(image if image.ndim == 3 else result.grey, halvings), pixel(size))
    turn = Turn(quarter_turns, small.shape)
    upright = turn.image(small)
    picture = canvas(upright, upright)
    measured, coasting = (
        turn.boxes(replace(boxes, xywh=boxes.xywh * scale))
        for boxes in (result.tracks, result.predictions)
    )
    shown = replace(result, tracks=measured, predictions=coasting)
    _draw(picture, _marks(shown, captions, camera), _CREW_LETTERS, title=camera)
    show_health(picture, result.health)
    return picture


def annotated(image: Array, result: Result, captions: Captions = None) -> Array:
    """The frame in its own pixels, with its horizon, keypoints, matches, trails and boxes."""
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
    for track, trail in result.trails.items():
        _line(picture, trail, _track_colour(track, captions))
    _draw(picture, _marks(result, captions, camera=None), _DEBUG_LETTERS)
    show_health(picture, result.health)
    return picture


def draw_boxes(picture: Array, boxes: Boxes, colour: Colour | None = None, line: int = 1) -> None:
    marks = [
        _Mark(
            box, colour or colour_of(track), () if track == NO_ID else (f"{shown_number(track)}",)
        )
        for box, track in zip(boxes.xywh, boxes.ids.tolist(), strict=True)
    ]
    _draw(picture, marks, _DEBUG_LETTERS, boldness=line)


def show_health(picture: Array, health: Health) -> None:
    """A banner across the middle, so that a still or blank picture is not taken for a calm sea."""
    if health.watching:
        return
    rows, columns = picture.shape[:2]
    height = columns * _BANNER_LETTERS
    picture[max(0, round(rows / 2 - height * 0.75)) : round(rows / 2 + height * 0.75)] = ALARM
    middle = np.array([columns, rows]) / 2
    write(picture, f"NOT WATCHING: {health.state.value}", middle, height * 0.9, _WHITE)


def _track_colour(track: int, captions: Captions) -> Colour:
    if captions is None:
        return colour_of(track)
    return colour_of(captions[track].identity) if track in captions else UNNUMBERED


def _marks(result: Result, captions: Captions, camera: str | None) -> list[_Mark]:
    """For the crew's picture of `camera`, or with None for the debug picture."""
    boxes = Boxes.join([result.tracks, result.predictions])
    tracks = boxes.ids.tolist()
    ranks = {track: rank for rank, track in enumerate(captions or ())}
    marks: list[_Mark] = []
    for row in sorted(range(len(boxes)), key=lambda row: ranks.get(tracks[row], len(ranks))):
        track = tracks[row]
        caption = (captions or {}).get(track)
        texts = _texts(track, str(boxes.kinds[row]), captions, camera)
        frames = [DANGER] if caption and caption.is_alarmed else []
        if track == result.designated or (caption and caption.is_chosen):
            frames.append(CHOSEN)
        marks.append(
            _Mark(
                boxes.xywh[row],
                _UNFUSED if camera and captions is None else _track_colour(track, captions),
                texts if frames or len(marks) < _WORDED else texts[-1:],
                tuple(frames),
                is_coasting=row >= len(result.tracks),
            )
        )
    return marks


def _texts(track: int, kind: str, captions: Captions, camera: str | None) -> tuple[str, ...]:
    """A bare number is a contact's. A track's own says so, unless there are no contacts."""
    own = shown_number(track)
    if track == NO_ID:
        return ()
    if captions is None:
        name = f"{camera or ''} {own}".lstrip()
        return (f"{name} {kind}".rstrip(), name) if camera else (name,)
    if (caption := captions.get(track)) is None:
        return () if camera else (f"t{own}",)
    number = shown_number(caption.identity)
    return (caption.text, f"{number}") if camera else (f"{number} t{own}",)


def _draw(
    picture: Array, marks: list[_Mark], letters: float, title: str = "", boldness: int = 1
) -> None:
    rows, columns = picture.shape[:2]
    height = max(columns * letters, _LEAST_LETTERS_PX)
    line = boldness * round(height * _LINE)
    outlines = np.array([_outline(picture, mark, line) for mark in marks]).reshape(-1, 4)
    places = LabelPlaces(np.array([0, 0, columns, rows]), outlines[:_MOST_LABELS])
    plates: list[tuple[Array, str, Colour]] = []
    if title:
        corner = np.array([0, 0, *_plate_size(title, height)])
        places.take(corner)
        plates.append((corner, title, _WHITE))
    for mark, outline in zip(marks[:_MOST_LABELS], outlines, strict=False):
        for text in mark.texts:
            if (plate := places.beside(outline, _plate_size(text, height))) is not None:
                _line(picture, leader(outline, plate), mark.colour, line)
                plates.append((plate, text, mark.colour))
                break
    for plate, text, colour in plates:  # last, so that no line crosses a letter
        _rectangle(picture, plate, colour, cv2.FILLED)
        write(picture, text, centres(plate), height, _BLACK)


def _outline(picture: Array, mark: _Mark, line: int) -> Array:
    """Draws the box and its frames, and gives the outermost."""
    box = padded(mark.box[None], _BOX_MARGIN_PX + line // 2)[0]
    _rectangle(picture, box, mark.colour, 1 if mark.is_coasting else line)
    for colour in mark.frames:
        box = padded(box[None], 2 * line + 1)[0]
        _rectangle(picture, box, colour, 2 * line if colour == DANGER else line)
    return box


def _plate_size(text: str, height: float) -> Array:
    return text_size(text, height) + _PLATE_MARGINS * height


def _rectangle(picture: Array, box: Array, colour: Colour, line: int) -> None:
    cv2.rectangle(picture, pixel(box[:2]), pixel(box[:2] + box[2:] - 1), colour, line)


def _line(picture: Array, points: Array, colour: Colour, line: int = 1) -> None:
    fixed_point = (np.clip(points - 0.5, -1e5, 1e5) * 16).astype(np.int32)
    cv2.polylines(picture, [fixed_point], False, colour, line, cv2.LINE_AA, shift=4)
