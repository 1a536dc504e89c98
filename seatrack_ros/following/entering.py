"""Growing the box of a subject that the frame's edge cuts, as more of it comes into view."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, clipped, window

_TOUCHING_PX, _TOUCHING_SHARE = 2.0, 0.03  # of the box's side: a drawn box often stops short
_LEAST_GAP_PX = 1.0  # between the box and the edge, for there to be anything new to judge
_CLEAR_PX, _CLEAR_SHARE = 8.0, 0.2  # of the box's length: a gap this wide shows that all is in

# The subject is judged on a coarse copy, in which it enters from the left.
_HEIGHT_CELLS = 24  # of the box
_MOST_COLUMNS = 96
_ABOVE = 1.5  # box heights in which to look for a superstructure, as a bow is low
_LEAST_AHEAD_PX = 8  # of background
_NOISES = 3.5  # median deviations by which a cell must differ from its row's background
_FILL_PERCENTILE = 75  # of its columns, so that a wake, once taken in, does not lower the bar
_OWN_PERCENTILE = 80  # of the contrast in the box, much of which is background
_HULL_CONTRAST = 0.3  # of the subject's own; most wakes are fainter
_TOP_CONTRAST = 0.6  # stricter, as a shore may lie behind
_HULL_SHARE = 0.75  # of the box, from its foot; a shore shows above that, and a wake is lower
_TALLEST = 0.6  # of its length, for a subject that has grown upwards
_LEAST_FILL = 0.1  # Where less of the box stands out, the subject's end cannot be told.
_HULL_FILL = 0.38  # of the box's fill, for a column to be the subject's
_TOP_FILL = 0.12  # of the subject's length, for a row to be
_BOW_SHARE = 0.25  # of the box; what stands above this part was not in the given box
_SHORE_WEIGHT = 3  # so that a row of buildings, with gaps, is no superstructure


def cut_sides(box: Array, shape: tuple[int, ...]) -> Array:
    """Whether its left, top, right and bottom lie on the frame's edge."""
    return _gaps(box, shape) <= np.maximum(_TOUCHING_SHARE * box[[2, 3, 2, 3]], _TOUCHING_PX)


class Entering:
    def __init__(self, box: Array, shape: tuple[int, ...]) -> None:
        self._open = cut_sides(box, shape)

    @property
    def goes_on(self) -> bool:
        return bool(self._open.any())

    def end(self, sides: Array) -> None:
        """The subject is known to end on these sides."""
        self._open &= ~sides

    def grown(self, grey: Array, box: Array) -> Array:
        """The box, with what belongs to its subject between it and the edge that cut it."""
        for side in np.flatnonzero(self._open).tolist():
            if _gaps(box, grey.shape)[side] >= _LEAST_GAP_PX:
                box = _grown_towards(grey, clipped(box, grey.shape), side)
                clear = max(_CLEAR_SHARE * box[2:].max(), _CLEAR_PX)
                self._open[side] = _gaps(box, grey.shape)[side] < clear
        return box


def _gaps(box: Array, shape: tuple[int, ...]) -> Array:
    return np.concatenate([box[:2], shape[1::-1] - box[:2] - box[2:]])


def _grown_towards(grey: Array, box: Array, side: int) -> Array:
    upright = side % 2 == 0
    order = [0, 1, 2, 3] if upright else [1, 0, 3, 2]
    grey = grey if upright else grey.T
    if side < 2:
        return _grown_leftwards(grey, box[order], upright)[order]
    box = _grown_leftwards(grey[:, ::-1], _mirrored(box[order], grey.shape[1]), upright)
    return _mirrored(box, grey.shape[1])[order]


def _mirrored(box: Array, columns: int) -> Array:
    return np.array([columns - box[0] - box[2], *box[1:]])


def _grown_leftwards(grey: Array, box: Array, upright: bool) -> Array:
    """Sea, shore and sky lie in rows, or in columns if not `upright`: each shows what is hidden."""
    x, y, width, height = box
    if min(width, height) < 1:
        return box
    ahead = max(width, 2 * height, _LEAST_AHEAD_PX)
    region = np.array([0, y - _ABOVE * height, x + width + ahead, (1 + _ABOVE) * height])
    rows, columns = window(region, grey.shape)
    patch = grey[rows, columns]
    cells = np.minimum(patch.shape[::-1], (_MOST_COLUMNS, round((1 + _ABOVE) * _HEIGHT_CELLS)))
    cell_px = patch.shape[::-1] / cells
    coarse = _shrunk(patch, cells)
    left, top = ((box[:2] - (0, rows.start)) / cell_px).astype(int)
    right = int(np.ceil((x + width) / cell_px[0]))
    if (cells[0] - right) * cell_px[0] < _LEAST_AHEAD_PX or not (upright or top):
        return box

    background, along = (np.s_[:, right:], 1) if upright else (np.s_[:top, :], 0)
    contrast = np.abs(coarse - _medians(coarse[background], along))
    noise = _NOISES * _medians(contrast[background], along)
    own = _upper(contrast[top:, left:right], _OWN_PERCENTILE)
    hull = top + int((1 - _HULL_SHARE) * (len(coarse) - top))
    fills = (contrast > np.maximum(noise, _HULL_CONTRAST * own + 1))[hull:].mean(axis=0)
    fills -= fills[right:].mean()
    fill = _upper(fills[left:right], _FILL_PERCENTILE)
    behind = _best_run(fills[:left][::-1] - _HULL_FILL * fill)
    if fill < _LEAST_FILL or not behind:
        return box
    strong = contrast > np.maximum(noise, _TOP_CONTRAST * own + 1)
    bow = right - int(np.ceil(_BOW_SHARE * (right - left)))
    above = _superstructure(strong[:top, left - behind : bow], strong[:top, bow:])
    length = x + width - (left - behind) * cell_px[0]
    raised = (len(coarse) - top + above) * cell_px[1]
    size = np.array([length, raised if above and raised < _TALLEST * length else height])
    return np.concatenate([box[:2] + box[2:] - size, size])


def _shrunk(patch: Array, cells: Array) -> Array:
    """Only twice as many pixels as cells are read each way, so a large subject costs no more."""
    rows, columns = np.maximum(patch.shape // (2 * cells[::-1]), 1)
    patch = patch[::rows, ::columns].astype(np.float32)
    return cv2.resize(patch, cells.tolist(), interpolation=cv2.INTER_AREA)


def _upper(values: Array, percentile: int) -> float:
    return float(np.sort(values, axis=None)[values.size * percentile // 100])


def _medians(cells: Array, axis: int) -> Array:
    return np.sort(cells, axis).take([cells.shape[axis] // 2], axis)


def _superstructure(over_hull: Array, ahead: Array) -> int:
    """How many rows high. It rises over the hull only, and it ends; a shore does neither."""
    rises = over_hull.mean(axis=1) - _SHORE_WEIGHT * ahead.mean(axis=1)
    rows = _best_run(rises[::-1] - _TOP_FILL)
    return rows if rows < len(rises) else 0


def _best_run(gains: Array) -> int:
    """How many from the first give the largest sum."""
    return int(np.append(0, gains.cumsum()).argmax())
