"""One thing that a user called a target or not a target, and knowing it again."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from seatrack_ros.bof.grid import GRID, TILE, describe, grid_keypoints, resampled, window_sizes
from seatrack_ros.core.boxes import Array, centres, contains, padded, window
from seatrack_ros.core.keypoints import Keypoints

SCENE_PX = np.array([32, 24])
_SCENE_SAMPLES = 4  # a side, for each of its pixels; averaging a whole frame takes too long
_SAME_SCENE = 0.7  # correlation
_SAME_TONE = 30  # mean difference in grey levels
_AROUND_BOXES = 1.5  # how much is kept on each side of the box, in its own sizes
_AROUND_PX = 48, 160  # but within these
_SAME_SIZE = 2.0  # the ratio by which a side may have changed
_RESIZED = 1.1  # Below this ratio, a box's change of size is the detector's jitter.
_PLACE_REACH, _SEARCH_REACH = 0.1, 0.25  # how far to look for the best fit, as shares of a window
_WORTH_WORDS = 0.5  # the correlation below which no words would match
_SAME_WORD = 0.55  # the distance between two descriptors of length 1
_EDGE_BLUR_PX = 4  # half the grid's step
# The share of a window's edges that must be as taught. A boat that overlaps a pier adds its own.
_AS_TAUGHT = {False: 0.85, True: 0.6}
_SAME_CONTRAST = 2.0  # the ratio by which it may have changed, which SIFT does not see
_SAME_SURROUNDINGS = 0.45  # correlation; open water gives about 0
_SURROUNDINGS_PX = 96  # the longer side at which they are compared
_OWN_MARGIN = 0.3  # of the box's size, each side: its halo and bow wave are not surroundings


@dataclass(frozen=True, eq=False)
class Lesson:
    """Pixels are kept, and not words, so that a box can be compared with just what lay under it."""

    is_target: bool
    box: Array  # in the frame
    corner: Array  # of the patch, in the frame
    patch: Array  # the box and its surroundings
    scene: Array  # the whole frame, tiny

    @classmethod
    def of(cls, grey: Array, box: Array, is_target: bool) -> Lesson:
        margin = np.clip(_AROUND_BOXES * box[2:], *_AROUND_PX)
        rows, columns = window(padded(box, margin), grey.shape)
        corner = np.array([columns.start, rows.start], float)
        return cls(is_target, box, corner, grey[rows, columns].copy(), scene_of(grey))

    def is_in(self, scene: Array) -> bool:
        is_as_bright = cv2.absdiff(scene, self.scene).mean() < _SAME_TONE
        return bool(is_as_bright) and _correlation(scene, self.scene) > _SAME_SCENE

    def recognise(self, grey: Array, scene: Array, box: Array) -> Keypoints | None:
        """The box's keypoints, classified, if this lesson is about it.

        A target is known by its looks in a like scene. To be hidden, a box must look as taught and
        be the very thing: at the same place in a like scene, or among the same landmarks.
        """
        size = window_sizes(box)
        tile = resampled(grey, centres(box), size)
        for start, zoom, reach, needs_landmarks in self._guesses(scene, box):
            taught, centre, fit = self._best_fit(tile, start, size / zoom, reach)
            if fit < _WORTH_WORDS:
                continue
            if needs_landmarks and not self._has_surroundings(grey, box, centre, zoom):
                continue
            if keypoints := self._same_words(tile, taught, box):
                return keypoints
        return None

    def _guesses(self, scene: Array, box: Array) -> Iterator[tuple[Array, float, float, bool]]:
        """Where the box's centre may have been, the zoom since, how far to search, and whether
        the surroundings must prove it."""
        in_scene = self.is_in(scene)
        ratios = window_sizes(box) / window_sizes(self.box)
        is_no_larger = ratios.max() < _SAME_SIZE
        if in_scene and is_no_larger and contains(self.box[None], centres(box)[None]).item():
            yield centres(box), 1.0, _PLACE_REACH, False
        if is_no_larger and ratios.min() > 1 / _SAME_SIZE and (in_scene or not self.is_target):
            yield centres(self.box), 1.0, _SEARCH_REACH, not self.is_target
            if not 1 / _RESIZED < (zoom := float(np.sqrt(ratios.prod()))) < _RESIZED:
                yield centres(self.box), zoom, _SEARCH_REACH, not self.is_target

    def _best_fit(
        self, tile: Array, start: Array, size: Array, reach: float
    ) -> tuple[Array, Array, float]:
        """The taught window near `start` that is most like the tile, its centre, and how like."""
        slack = (reach * TILE).round().astype(int)
        sides = TILE + 2 * slack
        area = resampled(self.patch, start - self.corner, size * sides / TILE, sides)
        _, fit, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(area, tile, cv2.TM_CCOEFF_NORMED))
        centre = start + ((x, y) - slack) * size / TILE
        return area[y : y + TILE[1], x : x + TILE[0]], centre, fit

    def _same_words(self, tile: Array, taught: Array, box: Array) -> Keypoints | None:
        """Keypoints count by their edges, as those on water never match."""
        edges, taught_edges = _edge_energy(tile), _edge_energy(taught)
        contrast = np.sqrt(edges.sum() / taught_edges.sum())
        descriptors, words = describe(np.array([tile, taught]))
        matched = np.linalg.norm(descriptors - words, axis=1) < _SAME_WORD
        as_taught = np.average(matched, weights=np.maximum(edges, contrast**2 * taught_edges))
        if as_taught < _AS_TAUGHT[self.is_target] or max(contrast, 1 / contrast) > _SAME_CONTRAST:
            return None
        return grid_keypoints(box, descriptors, np.full(len(GRID), self.is_target))[matched]

    def _has_surroundings(self, grey: Array, box: Array, centre: Array, zoom: float) -> bool:
        size = self.box[2:] + 2 * np.clip(_AROUND_BOXES * self.box[2:], *_AROUND_PX)
        sides = np.maximum(size * _SURROUNDINGS_PX / size.max(), TILE[1]).astype(int)
        own = np.maximum(box[2:] / zoom, self.box[2:]) * (1 + 2 * _OWN_MARGIN) / size * sides
        outside = np.ones(sides[::-1], bool)
        outside[window(padded(np.append(sides / 2, (0, 0)), own / 2 + 2), outside.shape)] = False
        if not outside.any():
            return False
        now = _landmarks(resampled(grey, centres(box), size * zoom, sides), outside)
        then = _landmarks(resampled(self.patch, centre - self.corner, size, sides), outside)
        return _correlation(now, then) > _SAME_SURROUNDINGS


def scene_of(grey: Array) -> Array:
    samples = cv2.resize(grey, (_SCENE_SAMPLES * SCENE_PX).tolist())
    return cv2.resize(samples, SCENE_PX.tolist(), interpolation=cv2.INTER_AREA)


def _gradients(picture: Array) -> tuple[Array, Array]:
    smooth = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), 1)
    return cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)


def _edge_energy(tile: Array) -> Array:
    """At each keypoint of the grid."""
    across, down = _gradients(tile)
    return cv2.GaussianBlur(across**2 + down**2, (0, 0), _EDGE_BLUR_PX)[GRID[:, 1], GRID[:, 0]] + 1


def _landmarks(picture: Array, where: Array) -> Array:
    """Upright edges, less a tilted horizon's share of them: that is the same everywhere."""
    across, down = (gradient[where] for gradient in _gradients(picture))
    return across - down * (across @ down) / (down @ down + 1)


def _correlation(first: Array, second: Array) -> float:
    a, b = (values.ravel() - values.mean() for values in (first, second))
    return float(a @ b / np.sqrt((a @ a) * (b @ b) + 1))
