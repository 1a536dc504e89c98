"""Moving a picture, its boxes and its maps into a view, by a 2x3 matrix on pixel edges."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, centres
from seatrack_ros.detection.overview_layout import STRIDES
from seatrack_ros.imaging.pyramid import halved


def warped_boxes(xywh: Array, warp: Array) -> Array:
    """Sized as an ellipse would be, since a hull does not reach its box's corners."""
    sizes = np.sqrt(xywh[:, 2:] ** 2 @ warp[:, :2].T ** 2)
    return np.hstack([centres(xywh) @ warp[:, :2].T + warp[:, 2] - sizes / 2, sizes])


def _between_centres(warp: Array, source_px: Array | float, result_px: float) -> Array:
    """For OpenCV, whose whole numbers are pixels' centres, between grids of those pixel sizes."""
    linear = warp[:, :2] * source_px / result_px
    return np.column_stack([linear, warp[:, 2] / result_px + linear.sum(axis=1) / 2 - 0.5])


def warped_image(
    image: Array, warp: Array, rows: int, columns: int, rng: np.random.Generator
) -> Array:
    halvings = max(0, int(-np.log2(abs(np.linalg.det(warp[:, :2]))) / 2 + 0.15))
    matrix, border = _between_centres(warp, 2**halvings, 1), float(rng.choice([0, 114, 114]))
    return cv2.warpAffine(
        halved(image, halvings), matrix, (columns, rows), borderValue=(border,) * 3
    )


def warped_map(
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
