"""From footage to the cleaned, labelled sets that training draws from."""

from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA

from seatrack_ros.training.overview.canvases import FEATURES, CanvasSampler
from seatrack_ros.training.overview.far_boats import cut_outs
from seatrack_ros.training.overview.pictures import PictureSet, picture_of
from tools.crop_material import CropMaterial
from tools.keeping import kept
from tools.overview import cleaning
from tools.overview.describing import Described, described
from tools.overview.sets import UNLABELLED, USES, WITH_KINDS, part_of
from tools.overview.surfaces import label_surfaces

# Sets that no teacher describes, and how often training draws from each
_FROM_THE_CROPS = {
    "synthetic": 3.0,
    "wide": 8.0,
    "ir/mardct_ir3": 2.5,
    "vis/coral_ptz": 3.0,
    "vis/rough_sea_1": 1.0,
    "vis/seagull": 1.5,
    "vis/usv_inland03": 3.0,
    "vis/usv_marine16": 3.0,
}
_CUT_OUTS = {
    "vis/web_boats": 500,
    "vis/small_craft": 300,
    "vis/split_harbour": 40,
    "vis/ship_types": 200,
    "vis/ships_close": 300,
}
_FIXED_CAMERA_SET = "vis/split_harbour"  # Its pictures all match each other, by their shore.


def canvas_sampler(
    data: Path, work: Path, crops: CropMaterial, left_out: list[str], seed: int
) -> CanvasSampler:
    real = dict(zip(USES, kept(work / "real.sets", lambda: _real_sets(data, work)), strict=True))
    boats = [boat for name, most in _CUT_OUTS.items() for boat in cut_outs(real[name], most)]
    more = [
        PictureSet([picture_of(example) for example in crops.pool(name).examples], weight)
        for name, weight in _FROM_THE_CROPS.items()
        if name not in left_out
    ]
    return CanvasSampler([*real.values(), *more], seed, boats, crops.sampler(left_out, seed))


def _real_sets(data: Path, work: Path) -> list[PictureSet]:
    sets, kept_back = {}, []
    for name in USES:
        items = described(data, name, work)
        sets[name] = [item for item in items if part_of(name, item.index) == "training"]
        if name != _FIXED_CAMERA_SET:
            kept_back += [item for item in items if part_of(name, item.index) != "training"]
    label_surfaces(data, sets)
    _drop_unfit(sets, kept_back)
    for name, items in sets.items():
        for item in items:
            (cleaning.take_teachers_boats if name in UNLABELLED else cleaning.ignore_unboxed_boats)(
                item
            )
    _add_features([item for items in sets.values() for item in items])
    return [
        PictureSet([item.picture for item in items], USES[name].weight, USES[name].stretch)
        for name, items in sets.items()
    ]


def _drop_unfit(sets: dict[str, list[Described]], kept_back: list[Described]) -> None:
    from_the_web = [item for name in (*WITH_KINDS, "vis/ship_portraits") for item in sets[name]]
    copies = cleaning.copies_of(kept_back, from_the_web)
    unfit = {
        "copies of kept-back pictures": [from_the_web[index] for index in copies],
        "drawings": list(filter(cleaning.is_drawing, sets["vis/web_boats"])),
        "upside down": list(filter(cleaning.is_upside_down, sets["vis/ships_close"])),
    }
    dropped = {id(item) for items in unfit.values() for item in items}
    print("left out:", ", ".join(f"{len(items)} {why}" for why, items in unfit.items()))
    for name, items in sets.items():
        sets[name] = [item for item in items if id(item) not in dropped]
        print(f"{name}: {len(sets[name])} pictures", flush=True)


def _add_features(items: list[Described]) -> None:
    """The teacher's patches along their main axes, half whitened so that the first do not rule."""
    rng = np.random.default_rng(0)
    rows = [item.patches.reshape(-1, item.patches.shape[2]) for item in items]
    axes = PCA(FEATURES).fit(np.vstack([rng.choice(own, 12) for own in rows]).astype(np.float32))
    for item, own in zip(items, rows, strict=True):
        features = axes.transform(own.astype(np.float32)) / axes.explained_variance_**0.25
        item.picture.features = features.reshape(*item.patches.shape[:2], -1).astype(np.float16)
