"""The checks and the kinds that all label formats share."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from seatrack_ros.core.boxes import (
    KINDS,
    MAX_COORDINATE,
    NO_ID,
    NO_KIND,
    Array,
    Boxes,
    around,
    centres,
)
from seatrack_ros.core.errors import InputError
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.recording import log

LARGEST_SHARE = 1.5  # A share of the picture may overshoot 1, as a box may leave the picture.
_IGNORE = "ignore"
_IGNORE_NAMES = re.compile(r"ignored?([ _-]?(region|area)s?)?|don'?t[ _-]?care")
_GENERIC_NAMES = re.compile(
    r"(vessel|target|object|obstacle|item|thing|unknown|other|default|none|null|nan|n/a|undefined)s?"
)


@lru_cache(maxsize=1024)
def kind_of(name: str) -> str:
    """A class's name as a kind. One that says only "a target", or is a number, is none."""
    name = "".join(filter(str.isprintable, " ".join(name.split())))
    if _GENERIC_NAMES.fullmatch(name.lower()) or not any(map(str.isalpha, name)):
        return NO_KIND
    if _IGNORE_NAMES.fullmatch(name.lower()):
        return _IGNORE
    return name.lower() if name.lower() in KINDS else name


def sound_boxes(xywh: Array, where: Callable[[int], str]) -> Array:
    """Which boxes have an area. A stray click leaves one that has none; a broken one is refused."""
    broken = ~np.all(np.abs(xywh) < MAX_COORDINATE, axis=1) | np.any(xywh[:, 2:] < 0, axis=1)
    if broken.any():
        row = int(broken.argmax())
        box = xywh[row].tolist()
        raise InputError(f"{where(row)}: a box needs finite numbers and a positive size, not {box}")
    sound = np.all(xywh[:, 2:] > 0, axis=1)
    if len(xywh) and not sound.any():
        raise InputError(f"{where(0)}: no box has a positive size")
    if len(xywh) and np.abs(xywh).max() <= LARGEST_SHARE and xywh[sound, 2:].min() < 1:
        raise InputError(f"{where(0)}: the boxes are shares of the picture, but must be in pixels")
    if not sound.all():
        log.warning("%s: left out %d empty box(es)", where(int(sound.argmin())), (~sound).sum())
    return sound


def by_frame(frames: Array, boxes: Boxes) -> dict[int, Boxes]:
    order = np.argsort(frames, kind="stable")
    numbers, starts = np.unique(frames[order], return_index=True)
    boxes = boxes[order]
    runs = pairwise([*starts.tolist(), len(order)])
    return {number: boxes[slice(*run)] for number, run in zip(numbers.tolist(), runs, strict=True)}


def labels_of(frames: Array, boxes: Boxes) -> Labels:
    """A box with a score of 0, or whose kind says so, is an ignore region."""
    named = boxes.kinds == _IGNORE
    ignored = named | (boxes.scores == 0)
    regions = boxes[ignored]
    kinds = np.where(named[ignored], NO_KIND, regions.kinds)
    regions = replace(regions, scores=np.zeros(len(regions)), kinds=kinds)
    return Labels(by_frame(frames[~ignored], boxes[~ignored]), by_frame(frames[ignored], regions))


def turned(box: ArrayLike, degrees: float) -> Array:
    """The upright box around one that is turned about its centre."""
    xywh = np.array(box, float)
    if not degrees:
        return xywh
    cosine, sine = np.abs([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    return around(centres(xywh), xywh[2:] * cosine + xywh[:1:-1] * sine)


@dataclass(frozen=True)
class Annotation:
    """One box, of a format that lists them one by one."""

    where: str
    box: Array
    name: str = ""  # of its class
    identity: int = NO_ID
    ignored: bool = False


def collected(frames: dict[int, list[Annotation]]) -> Labels:
    """The labels of just these frames."""
    rows = [row for own in frames.values() for row in own]
    boxes = Boxes.of(
        [row.box for row in rows],
        ids=[row.identity for row in rows],
        scores=[not row.ignored for row in rows],
        kinds=[kind_of(row.name) for row in rows],
    )
    numbers = np.array([number for number, own in frames.items() for _ in own], int)
    sound = sound_boxes(boxes.xywh, lambda index: rows[index].where)
    return replace(labels_of(numbers[sound], boxes[sound]), labelled=set(frames))
