"""Model-labelling water and sky, with a linear rule on the teacher's patches."""

from pathlib import Path

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from seatrack_ros.core.boxes import Array, areas, around, centres, window
from seatrack_ros.detection.overview_layout import SKY, WATER
from seatrack_ros.recordings.folders import image_files
from seatrack_ros.training.examples import spread_over
from tools.footage import along_the_waterline, examples_of
from tools.overview.describing import Described
from tools.overview.sets import LAND, USES, WITH_KINDS

_MASKED_SET = "vis/mastr"
_WITH_HORIZONS = "ir/surf_horizon", "ir/ships_unlabelled", "ir/sea_clutter"
_LAND, _WATER, _SKY = 0, 1, 2  # as in that set's masks
_PATCHES_A_SOURCE = 6000


def label_surfaces(data: Path, sets: dict[str, list[Described]]) -> None:
    """Give every picture its map: the authors' own where there is one."""
    masks = _masks(data)
    rule = _fit_rule(sets, masks)
    for item in (item for items in sets.values() for item in items):
        shares = rule.predict_proba(
            item.patches.reshape(-1, item.patches.shape[2]).astype(np.float32)
        )
        item.picture.surfaces = shares[:, [_WATER, _SKY]].reshape(*item.patches.shape[:2], 2)
    for item in sets[_MASKED_SET]:
        both = np.float32(masks[item.index][..., None] == (_WATER, _SKY))
        item.picture.surfaces = cv2.resize(both, (64, 64), interpolation=cv2.INTER_AREA)
        item.picture.ignored = along_the_waterline(item.picture.ignored, both[..., WATER] > 0)
    for item in (item for name in LAND for item in sets[name]):
        item.picture.surfaces[..., WATER] = 0
    for name in _WITH_HORIZONS:  # The teacher is unsure of thermal water; a horizon is not.
        examples = examples_of(data, name, USES[name].most)
        for item in sets[name]:
            if horizon := examples[item.index].horizon:
                _use_horizon(item, np.array(horizon) / len(examples[item.index].image))


def _masks(data: Path) -> list[Array]:
    files = image_files(data / _MASKED_SET / "images")
    chosen = (files[k] for k in spread_over(range(len(files)), USES[_MASKED_SET].most))
    return [cv2.imread(str(data / _MASKED_SET / "masks" / f"{f.stem}.png"), 0) for f in chosen]


def _fit_rule(sets: dict[str, list[Described]], masks: list[Array]) -> LogisticRegression:
    """The masks show one boat's calm waters, so plain cases of other seas and hulls are added."""
    patches = np.vstack(
        [item.patches.reshape(-1, item.patches.shape[2]) for item in sets[_MASKED_SET]]
    )
    classes = np.concatenate(
        [
            cv2.resize(
                masks[item.index], item.patches.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT
            ).ravel()
            for item in sets[_MASKED_SET]
        ]
    )
    sources = [(kind, patches[classes == kind]) for kind in (_LAND, _WATER, _SKY)]
    boxed = [(i, box) for name in WITH_KINDS for i in sets[name] for box in i.picture.targets]
    large = [(i, box) for i, box in boxed if areas(box) > 0.1 * np.prod(i.picture.image.shape[:2])]
    hulls = (
        _patches_in(i, around(centres(box) + (0, 0.2 * box[3]), 0.25 * box[2:])) for i, box in large
    )
    sources.append((_LAND, np.vstack(list(hulls))))
    # Under a picture's only vessel there is water, with few exceptions.
    alone = [(i, box) for i, box in boxed if len(i.picture.targets) == 1]
    under = (
        _patches_in(i, box + (0, box[3] + 0.06 * len(i.picture.image), 0, 8 - box[3]))
        for i, box in alone
    )
    sources.append((_WATER, np.vstack(list(under))))
    for kind, names in ((_WATER, ["vis/rough_sea_spray", "ir/surf_horizon"]), (_LAND, LAND)):
        feet = [item.patches[-len(item.patches) // 4 :] for name in names for item in sets[name]]
        sources.append((kind, np.vstack([part.reshape(-1, part.shape[2]) for part in feet])[::4]))
    rng = np.random.default_rng(0)
    sources = [(kind, rng.permutation(rows)[:_PATCHES_A_SOURCE]) for kind, rows in sources]
    return LogisticRegression(C=0.002, max_iter=400).fit(
        np.vstack([rows for _, rows in sources]).astype(np.float32),
        np.concatenate([np.full(len(rows), kind) for kind, rows in sources]),
    )


def _patches_in(item: Described, box: Array) -> Array:
    scale = np.divide(item.patches.shape[1::-1], item.picture.image.shape[1::-1])
    inside = item.patches[window(box * np.tile(scale, 2), item.patches.shape)]
    return inside.reshape(-1, inside.shape[2])


def _use_horizon(item: Described, ends: Array) -> None:
    """`ends` are the line's rows at the left and right, as shares of the picture's height."""
    side, picture = 64, item.picture
    surfaces = cv2.resize(picture.surfaces, (side, side))
    below = np.arange(side)[:, None] + 0.5 > side * np.linspace(*ends, side)
    surfaces[..., WATER] = below
    surfaces[below, SKY] = 0
    for box in picture.targets * np.tile(side / np.array(picture.image.shape[1::-1]), 2):
        surfaces[window(box, surfaces.shape)] = np.nan
    picture.surfaces = surfaces
