"""The horizon as a line: sharpening one, and the 2011 paper's rule for finding one."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.horizon import Horizon

_SAMPLES, _PIECES = 320, 16  # columns read along the line, and the pieces that they are averaged in
_REACH_PX = 4  # half a cell of the scout
_ROWS = np.arange(-_REACH_PX - 1, _REACH_PX + 1.1, 0.5)
# Trial shifts of the line's two ends, and where each passes through each piece
_STEPS = np.arange(-_REACH_PX, _REACH_PX + 0.1, 0.25)
_SHIFTS = np.stack(np.meshgrid(_STEPS, _STEPS), -1).reshape(-1, 2)
_ALONG = (np.arange(_PIECES) + 0.5) / _PIECES
_PASSES = ((_SHIFTS @ [1 - _ALONG, _ALONG] - _ROWS[1]) * 2).astype(np.float32)
_COLUMNS = np.zeros_like(_PASSES) + np.arange(_PIECES, dtype=np.float32)
_MEAN = np.full(_PIECES, 1 / _PIECES, np.float32)
_RELUCTANCE = 0.004 * (_SHIFTS**2).sum(axis=1)  # With no clear edge, the line stays where it is.


def sharpened(horizon: Horizon, grey: Array) -> Horizon:
    """Move the line, by a few pixels at most, onto the edge that most of its pieces share."""
    x = (np.arange(_SAMPLES) + 0.5) * grey.shape[1] / _SAMPLES
    maps = np.broadcast_arrays(x - 0.5, horizon.row_at(x, grey.shape[1]) + _ROWS[:, None] - 0.5)
    strip = cv2.remap(
        grey,
        *(m.astype(np.float32) for m in maps),
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    pieces = cv2.resize(
        strip.astype(np.float32), (_PIECES, len(_ROWS)), interpolation=cv2.INTER_AREA
    )
    edges = np.abs(pieces[2:] - pieces[:-2])
    support = cv2.remap(edges / (edges.max(axis=0) + 1), _COLUMNS, _PASSES, cv2.INTER_LINEAR)
    left, right = _SHIFTS[(support @ _MEAN - _RELUCTANCE).argmax()].tolist()
    return Horizon(horizon.left + left, horizon.right + right, horizon.confidence)


def paper_horizon(grey: Array, least_share: float = 0.8) -> Horizon | None:
    """Eq. 4: the row that is brighter than the next in the most columns, if in enough of them."""
    shares = (grey[:-1] > grey[1:]).mean(axis=1)
    if not len(shares) or shares.max() < least_share:
        return None
    edge = float(shares.argmax() + 1)
    return Horizon(edge, edge, float(shares.max()))
