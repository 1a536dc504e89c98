"""Training canvases: whole pictures or zooms into them, side by side, as other cameras see them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, areas, clipped
from seatrack_ros.detection.overview_layout import STRIDES
from seatrack_ros.simulation.textures import log_uniform
from seatrack_ros.training.cameras import as_another_camera
from seatrack_ros.training.clutter import add_own_ship
from seatrack_ros.training.crops import CropSampler
from seatrack_ros.training.examples import Example
from seatrack_ros.training.overview import placing
from seatrack_ros.training.overview.far_boats import CutOut, paste_far_boats
from seatrack_ros.training.overview.pictures import PictureSet, TrainingPicture, picture_of
from seatrack_ros.training.overview.warping import warped_boxes, warped_image, warped_map

FEATURES = 64  # numbers in a teacher's description of a patch
_LEAST_VISIBLE = 0.3  # Less of a ship than this is a part, and must not be taught as a ship.
_GREY_SHARE = 0.27  # of colour pictures, which then stand in for thermal ones
_OWN_SHIP_SHARE = 0.1
_FAR_BOATS_SHARE, _WATERLINE_BOATS_SHARE = 0.45, 0.7  # of views that get pasted boats
# A canvas of far things is in strips, as the waterline is shown in use, each of a few views.
_FAR_SHARE = 0.3
_STRIP_ROWS, _FAR_VIEW_COLUMNS = 160, (160, 224, 224, 320)
_WIDEST_CROP = 256  # More would enlarge a crop of the scout's to a blur.
_CROP_SHARE, _WATERLINE_SHARE = 0.45, 0.65  # each of the far views that are left
_HUGE = 2.0  # views in a ship's area. No part of such a one is a boat.


@dataclass(frozen=True)
class Canvas:
    image: Array  # BGR
    targets: Array
    kinds: Array
    ignored: Array
    surfaces: Array  # at the finest stride; NaN if unknown
    features: Array  # at the middle stride; 0 if unknown


class CanvasSampler:
    def __init__(
        self,
        sets: list[PictureSet],
        seed: int,
        boats: Sequence[CutOut] = (),
        crops: CropSampler | None = None,
    ) -> None:
        """The scout's `crops` bring specks, glitter, foam and thermal coasts."""
        self._boats, self._crops = list(boats), crops
        self._sets, self._rng = sets, np.random.default_rng(seed)
        weights = np.array([pictures.weight for pictures in sets])
        self._shares = weights / weights.sum()

    def draw(self, rows: int, columns: int) -> Canvas:
        if rows > _STRIP_ROWS and self._rng.random() > _FAR_SHARE:
            return self._near(rows, columns)
        strips = [self._strip(part, columns) for part in _parts(rows, _STRIP_ROWS)]
        return reduce(partial(_joined, axis=0), strips)

    def _near(self, rows: int, columns: int) -> Canvas:
        """One view or, as more boxes in a step teach faster, two or more."""
        may_split = self._rng.random() < (0.3 if rows * columns < 100_000 else 0.6)
        if not may_split or max(rows, columns) < 288:
            return self._view(rows, columns)
        axis = int(columns > 1.5 * rows or (columns >= rows and self._rng.random() < 0.5))
        cells = (rows, columns)[axis] // STRIDES[1]
        cut = STRIDES[1] * round(cells * self._rng.uniform(0.4, 0.6))
        if axis:
            return _joined(self._near(rows, cut), self._near(rows, columns - cut), axis)
        return _joined(self._near(cut, columns), self._near(rows - cut, columns), axis)

    def _strip(self, rows: int, columns: int) -> Canvas:
        widths = _parts(columns, int(self._rng.choice(_FAR_VIEW_COLUMNS)))
        return reduce(partial(_joined, axis=1), [self._far_view(rows, width) for width in widths])

    def _far_view(self, rows: int, columns: int) -> Canvas:
        rng, view = self._rng, np.array([columns, rows])
        if self._crops and columns <= _WIDEST_CROP and rng.random() < _CROP_SHARE:
            picture = picture_of(self._crops.draw().example)
            return _in_colour(_warped(picture, placing.filling(picture, view, rng), view, rng))
        if rng.random() < _WATERLINE_SHARE:
            picture, stretch = self._picture()
            if (warp := placing.on_the_waterline(picture, view, stretch, rng)) is not None:
                small = areas(warped_boxes(picture.targets, warp)) < _HUGE * view.prod()
                rest = replace(picture, targets=picture.targets[small], kinds=picture.kinds[small])
                return self._as_seen(_warped(rest, warp, view, rng), _WATERLINE_BOATS_SHARE)
        return self._view(rows, columns)

    def _view(self, rows: int, columns: int) -> Canvas:
        view, (picture, stretch) = np.array([columns, rows]), self._picture()
        warp = placing.on_a_target(picture, view, stretch, self._rng)
        return self._as_seen(_warped(picture, warp, view, self._rng), _FAR_BOATS_SHARE)

    def _picture(self) -> tuple[TrainingPicture, float]:
        """And by how much to stretch it sideways."""
        rng = self._rng
        chosen = self._sets[rng.choice(len(self._sets), p=self._shares)]
        stretch = chosen.stretch ** rng.uniform(0.3, 1.15) * log_uniform(rng, 0.85, 1.18)
        return chosen.pictures[rng.integers(len(chosen.pictures))], stretch

    def _as_seen(self, canvas: Canvas, boats_share: float) -> Canvas:
        rng, image, targets, kinds = self._rng, canvas.image, canvas.targets, canvas.kinds
        if self._boats and image.ndim == 3 and rng.random() < boats_share:
            pasted, pasted_kinds = paste_far_boats(
                image, canvas.surfaces, targets, self._boats, rng
            )
            targets, kinds = np.vstack([targets, pasted]), np.concatenate([kinds, pasted_kinds])
        if image.ndim == 3 and rng.random() < _GREY_SHARE:
            image = cv2.transform(image, rng.dirichlet([1.5, 1.5, 1.5])[None])
        if rng.random() < _OWN_SHIP_SHARE:
            example = Example(image, targets, targets[:0])
            add_own_ship(example, rng)
            image = example.image
        if image.ndim == 2 or rng.random() < 0.6:
            image = as_another_camera(image, rng)
        return _in_colour(replace(canvas, image=image, targets=targets, kinds=kinds))


def _parts(length: int, longest: int) -> list[int]:
    """As even as whole cells allow."""
    ends = np.linspace(0, length // STRIDES[1], -(-length // longest) + 1).round()
    return (np.diff(ends).astype(int) * STRIDES[1]).tolist()


def _warped(picture: TrainingPicture, warp: Array, view: Array, rng: np.random.Generator) -> Canvas:
    columns, rows = view.tolist()
    size = np.array(picture.image.shape[1::-1])
    whole = warped_boxes(picture.targets, warp)
    boxes = clipped(whole, (rows, columns))
    clear = areas(boxes) > np.maximum(_LEAST_VISIBLE * areas(whole), placing.LEAST_SIDE_PX**2)
    return Canvas(
        warped_image(picture.image, warp, rows, columns, rng),
        boxes[clear],
        picture.kinds[clear],
        np.vstack([boxes[~clear], warped_boxes(picture.ignored, warp)]),
        warped_map(picture.surfaces, size, warp, (rows, columns, 2), 0, np.nan),
        warped_map(picture.features, size, warp, (rows, columns, FEATURES), 1, 0),
    )


def _in_colour(canvas: Canvas) -> Canvas:
    if canvas.image.ndim == 3:
        return canvas
    return replace(canvas, image=cv2.cvtColor(canvas.image, cv2.COLOR_GRAY2BGR))


def _joined(first: Canvas, second: Canvas, axis: int) -> Canvas:
    shift = np.zeros(4)
    shift[1 - axis] = first.image.shape[axis]
    ignored = clipped(first.ignored, first.image.shape), clipped(second.ignored, second.image.shape)
    return Canvas(
        np.concatenate([first.image, second.image], axis),
        np.vstack([first.targets, second.targets + shift]),
        np.concatenate([first.kinds, second.kinds]),
        np.vstack([ignored[0], ignored[1] + shift]),
        np.concatenate([first.surfaces, second.surfaces], axis),
        np.concatenate([first.features, second.features], axis),
    )
