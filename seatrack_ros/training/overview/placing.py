"""Choosing what a view shows of a picture, as a 2x3 matrix from the picture to the view."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, areas, contains, padded
from seatrack_ros.detection.overview_layout import WATER
from seatrack_ros.simulation.textures import log_uniform
from seatrack_ros.training.overview.pictures import TrainingPicture

LEAST_SIDE_PX = 4.5  # root of the area; smaller targets are the scout's
_ZOOMED_TARGET_PX = 64  # A zoom goes no further than makes its target this large,
_ZOOMED_PICTURE_PX = 1000  # or the whole picture this long.
_BACKGROUND_SHARE = 0.1  # of views that zoom in anywhere, which mostly shows shores and water
_TILT_DEG = 2.0  # a standard deviation; more would loosen the boxes
_WATERLINE_ZOOMS = 0.4, 1.5
_WATERLINE_ROWS = 0.35, 0.75  # where it lies, in shares of the view's height


def on_a_target(
    picture: TrainingPicture, view: Array, stretch: float, rng: np.random.Generator
) -> Array:
    """Large ships stay whole; small ones are zoomed."""
    shape = np.array([stretch**0.5, stretch**-0.5])
    size = np.array(picture.image.shape[1::-1]) * shape
    fits, fills = (view / size).min(), (view / size).max()
    least, most = 0.75 * (fits * fills) ** 0.5, min(_ZOOMED_PICTURE_PX / size.max(), 2.0)
    target = None
    if len(picture.targets) and rng.random() > _BACKGROUND_SHARE:
        target = picture.targets[rng.integers(len(picture.targets))] * np.tile(shape, 2)
        side = max(float(areas(target)), 1.0) ** 0.5
        most = min(most, max(_ZOOMED_TARGET_PX / side, 1.25 * fills))
        least = max(least, min(2 * LEAST_SIDE_PX / side, 0.7 * most), 0.35 * most)
    else:
        least = fills
    scale = log_uniform(rng, least, max(most, 1.01 * least))
    spare = view - scale * size
    low, high = np.minimum(spare, 0), np.maximum(spare, 0)
    if target is not None:
        near, far = -scale * target[:2], view - scale * (target[:2] + target[2:])
        slack = 0.1 * scale * target[2:]  # A ship may be entering the picture.
        low, high = np.clip([np.minimum(near, far) - slack, np.maximum(near, far)], low, high)
    return _unlevelled(scale * shape, low + rng.random(2) * (high - low), view, rng)


def on_the_waterline(
    picture: TrainingPicture, view: Array, stretch: float, rng: np.random.Generator
) -> Array | None:
    """Where the water ends at a shore or the sky, clear of the targets. None if it nowhere does."""
    if picture.surfaces is None:
        return None
    size, water = np.array(picture.image.shape[1::-1]), picture.surfaces[..., WATER]
    rows, columns = np.nonzero((water[1:] > 0.5) & (water[:-1] <= 0.5))
    cell = size / water.shape[::-1]
    places = np.column_stack([columns + 0.5, rows + 1]) * cell
    places = places[~contains(padded(picture.targets, cell), places).any(axis=0)]
    if not len(places):
        return None
    shape = np.array([stretch**0.5, stretch**-0.5])
    scales = shape * max(log_uniform(rng, *_WATERLINE_ZOOMS), (view / size / shape).max())
    shown_at = view * (rng.random(), rng.uniform(*_WATERLINE_ROWS))
    corner = np.clip(shown_at - scales * rng.choice(places), view - scales * size, 0)
    return _unlevelled(scales, corner, view, rng)


def filling(picture: TrainingPicture, view: Array, rng: np.random.Generator) -> Array:
    """Enlarged no more than fills the view."""
    size = np.array(picture.image.shape[1::-1])
    scale = max((view / size).max(), 1)
    return np.column_stack([scale * np.eye(2), rng.random(2) * (view - scale * size)])


def _unlevelled(scales: Array, corner: Array, view: Array, rng: np.random.Generator) -> Array:
    """Sometimes mirrored, and sometimes tilted."""
    warp = np.column_stack([np.diag(scales), corner])
    if rng.random() < 0.5:
        warp[0] = (0, 0, view[0]) - warp[0]
    tilt = rng.normal(0, _TILT_DEG) * (rng.random() < 0.4)
    return cv2.getRotationMatrix2D((view / 2).tolist(), tilt, 1) @ np.vstack([warp, (0, 0, 1)])
