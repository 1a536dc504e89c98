"""One slow pass of the teachers over the footage, kept on disk set by set."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.training.overview.pictures import TrainingPicture
from tools.keeping import kept
from tools.overview.sets import UNLABELLED, USES, part_of, pictures_of

_TURNED_SET = "vis/ships_close"
_PARTLY_BOXED_SET = "vis/web_boats"
_BLACK = 25  # grey level


@dataclass
class Described:
    picture: TrainingPicture
    index: int  # in its set
    summary: Array  # the teacher's vector for the whole picture
    patches: Array
    boats: Boxes | None  # the teacher's boxes, where they are worth their time


def described(data: Path, name: str, work: Path) -> list[Described]:
    return kept(work / f"{name.replace('/', '_')}.described", lambda: _describe(data, name))


def _describe(data: Path, name: str) -> list[Described]:
    from tools.overview.teachers import BoatFinder, PatchDescriber

    describe, results = PatchDescriber(), []
    find_boats = BoatFinder() if name in (_PARTLY_BOXED_SET, *UNLABELLED) else None
    for index, picture in enumerate(tqdm(pictures_of(data, name), name, mininterval=10)):
        if name == _TURNED_SET and _has_black_corner(picture.image):
            continue
        # A picture with one box is a portrait; those with more tend to leave boats unboxed.
        may_lack_boxes = len(picture.targets) != 1 and part_of(name, index) == "training"
        boats = find_boats(picture.image) if find_boats and may_lack_boxes else None
        results.append(
            Described(picture, index, *describe(picture.image, USES[name].patches), boats)
        )
    return results


def _has_black_corner(image: Array) -> bool:
    """As a turned copy has, whose box is then too loose."""
    return bool(np.any(image[[1, 1, -2, -2], [1, -2, 1, -2]].max(axis=-1) < _BLACK))
