"""Training canvases: whole pictures or zooms into them, side by side, as other cameras see them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, areas, centres, clipped
from seatrack_ros.detection.overview_layout import STRIDES
from seatrack_ros.imaging.pyramid import halved
from seatrack_ros.simulation.textures import log_uniform
from seatrack_ros.training.cameras import as_another_camera
from seatrack_ros.training.clutter import add_own_ship
from seatrack_ros.training.examples import Example
from seatrack_ros.training.overview.far_boats import CutOut, paste_far_boats
from seatrack_ros.training.overview.pictures import PictureSet, TrainingPicture

FEATURES = 64  # numbers in a teacher's description of a patch
_LEAST_SIDE_PX = 4.5  # root of the area; smaller targets are the scout's
_LEAST_VISIBLE = 0.3  # Less of a ship than this is a part, and must not be taught as a ship.
_ZOOMED_TARGET_PX = 64  # A zoom goes no further than makes its target this large,
_ZOOMED_PICTURE_PX = 1000  # or the whole picture this long.
_GREY_SHARE = 0.27  # of colour pictures, which then stand in for thermal ones
_BACKGROUND_SHARE = 0.1  # of views that zoom in anywhere, which mostly shows shores and water
_OWN_SHIP_SHARE = 0.1
_FAR_BOATS_SHARE = 0.45
_TILT_DEG = 2.0  # a standard deviation; more would loosen the boxes


@dataclass(frozen=True)
class Canvas:
    image: Array  # BGR
    targets: Array
    kinds: Array
    ignored: Array
    surfaces: Array  # at the finest stride; NaN if unknown
    features: Array  # at the middle stride; 0 if unknown


class CanvasSampler:
    def __init__(self, sets: list[PictureSet], seed: int, boats: Sequence[CutOut] = ()) -> None:
        self._boats = list(boats)
        self._sets, self._rng = sets, np.random.default_rng(seed)
        weights = np.array([pictures.weight for pictures in sets])
        self._shares = weights / weights.sum()

    def draw(self, rows: int, columns: int) -> Canvas:
        """One view or, as more boxes in a step teach faster, two or more."""
        may_split = self._rng.random() < (0.3 if rows * columns < 100_000 else 0.6)
        if not may_split or max(rows, columns) < 288:
            return self._view(rows, columns)
        axis = int(columns > 1.5 * rows or (columns >= rows and self._rng.random() < 0.5))
        cells = (rows, columns)[axis] // STRIDES[1]
        cut = STRIDES[1] * round(cells * self._rng.uniform(0.4, 0.6))
        if axis:
            return _joined(self.draw(rows, cut), self.draw(rows, columns - cut), axis)
        return _joined(self.draw(cut, columns), self.draw(rows - cut, columns), axis)

    def _view(self, rows: int, columns: int) -> Canvas:
        rng = self._rng
        chosen = self._sets[rng.choice(len(self._sets), p=self._shares)]
        picture = chosen.pictures[rng.integers(len(chosen.pictures))]
        stretch = chosen.stretch ** rng.uniform(0.3, 1.15) * log_uniform(rng, 0.85, 1.18)
        warp = _placement(picture, np.array([columns, rows]), stretch, rng)
        whole = _warped_boxes(picture.targets, warp)
        boxes = clipped(whole, (rows, columns))
        clear = (areas(boxes) > _LEAST_VISIBLE * areas(whole)) & (areas(boxes) > _LEAST_SIDE_PX**2)
        ignored = np.vstack([boxes[~clear], _warped_boxes(picture.ignored, warp)])
        size = np.array(picture.image.shape[1::-1])
        surfaces = _warped_map(picture.surfaces, size, warp, (rows, columns, 2), 0, np.nan)
        features = _warped_map(picture.features, size, warp, (rows, columns, FEATURES), 1, 0)
        image = _warped_image(picture.image, warp, rows, columns, rng)
        targets, kinds = boxes[clear], picture.kinds[clear]
        if self._boats and image.ndim == 3 and rng.random() < _FAR_BOATS_SHARE:
            pasted, pasted_kinds = paste_far_boats(image, surfaces, boxes, self._boats, rng)
            targets, kinds = np.vstack([targets, pasted]), np.concatenate([kinds, pasted_kinds])
        return Canvas(self._as_seen(image, targets), targets, kinds, ignored, surfaces, features)

    def _as_seen(self, image: Array, targets: Array) -> Array:
        rng = self._rng
        if image.ndim == 3 and rng.random() < _GREY_SHARE:
            image = cv2.transform(image, rng.dirichlet([1.5, 1.5, 1.5])[None])
        if rng.random() < _OWN_SHIP_SHARE:
            example = Example(image, targets, targets[:0])
            add_own_ship(example, rng)
            image = example.image
        if image.ndim == 2 or rng.random() < 0.6:
            image = as_another_camera(image, rng)
        return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)


def _placement(
    picture: TrainingPicture, view: Array, stretch: float, rng: np.random.Generator
) -> Array:
    """A 2x3 matrix from the picture to the view. Large ships stay whole; small ones are zoomed."""
    shape = np.array([stretch**0.5, stretch**-0.5])
    size = np.array(picture.image.shape[1::-1]) * shape
    fits, fills = (view / size).min(), (view / size).max()
    least, most = 0.75 * (fits * fills) ** 0.5, min(_ZOOMED_PICTURE_PX / size.max(), 2.0)
    target = None
    if len(picture.targets) and rng.random() > _BACKGROUND_SHARE:
        target = picture.targets[rng.integers(len(picture.targets))] * np.tile(shape, 2)
        side = max(float(areas(target)), 1.0) ** 0.5
        most = min(most, max(_ZOOMED_TARGET_PX / side, 1.25 * fills))
        least = max(least, min(2 * _LEAST_SIDE_PX / side, 0.7 * most), 0.35 * most)
    else:
        least = fills
    scale = log_uniform(rng, least, max(most, 1.01 * least))
    spare = view - scale * size
    low, high = np.minimum(spare, 0), np.maximum(spare, 0)
    if target is not None:
        near, far = -scale * target[:2], view - scale * (target[:2] + target[2:])
        slack = 0.1 * scale * target[2:]  # A ship may be entering the picture.
        low, high = np.clip([np.minimum(near, far) - slack, np.maximum(near, far)], low, high)
    warp = np.column_stack([np.diag(scale * shape), low + rng.random(2) * (high - low)])
    if rng.random() < 0.5:
        warp[0] = (0, 0, view[0]) - warp[0]
    tilt = rng.normal(0, _TILT_DEG) * (rng.random() < 0.4)
    return cv2.getRotationMatrix2D((view / 2).tolist(), tilt, 1) @ np.vstack([warp, (0, 0, 1)])


def _warped_boxes(xywh: Array, warp: Array) -> Array:
    """Sized as an ellipse would be, since a hull does not reach its box's corners."""
    sizes = np.sqrt(xywh[:, 2:] ** 2 @ warp[:, :2].T ** 2)
    return np.hstack([centres(xywh) @ warp[:, :2].T + warp[:, 2] - sizes / 2, sizes])


def _between_centres(warp: Array, source_px: Array | float, result_px: float) -> Array:
    """For OpenCV, whose whole numbers are pixels' centres, between grids of those pixel sizes."""
    linear = warp[:, :2] * source_px / result_px
    return np.column_stack([linear, warp[:, 2] / result_px + linear.sum(axis=1) / 2 - 0.5])


def _warped_image(
    image: Array, warp: Array, rows: int, columns: int, rng: np.random.Generator
) -> Array:
    halvings = max(0, int(-np.log2(abs(np.linalg.det(warp[:, :2]))) / 2 + 0.15))
    matrix, border = _between_centres(warp, 2**halvings, 1), float(rng.choice([0, 114, 114]))
    return cv2.warpAffine(
        halved(image, halvings), matrix, (columns, rows), borderValue=(border,) * 3
    )


def _warped_map(
    values: Array | None, size: Array, warp: Array, shape: tuple[int, ...], level: int, fill: float
) -> Array:
    rows, columns = shape[0] // STRIDES[level], shape[1] // STRIDES[level]
    if values is None:
        return np.full((rows, columns, shape[2]), fill, np.float32)
    grid = np.array(values.shape[1::-1])
    back = cv2.invertAffineTransform(_between_centres(warp, size / grid, STRIDES[level]))
    places = np.indices((rows, columns))[::-1].reshape(2, -1).T @ back[:, :2].T + back[:, 2]
    outside = np.any((places < -0.5) | (places > grid - 0.5), axis=1)
    places = places.clip(0, grid - 1.001)
    (x, y), (across, down) = places.astype(int).T, (places % 1).astype(np.float32).T[..., None]
    upper = values[y, x] * (1 - across) + values[y, x + 1] * across
    lower = values[y + 1, x] * (1 - across) + values[y + 1, x + 1] * across
    warped = upper * (1 - down) + lower * down
    warped[outside] = fill
    return warped.reshape(rows, columns, -1)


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
