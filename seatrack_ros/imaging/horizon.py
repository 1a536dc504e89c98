"""The horizon as a line, and the 2011 paper's rule for finding it."""

from dataclasses import dataclass

import numpy as np

from seatrack_ros.boxes import Array


@dataclass(frozen=True)
class Horizon:
    left: float  # its row at the picture's left edge
    right: float
    confidence: float = 1.0

    def row_at(self, x: Array | float, width: int) -> Array:
        return self.left + (self.right - self.left) * np.asarray(x) / width


def paper_horizon(grey: Array, least_share: float = 0.8) -> Horizon | None:
    """Eq. 4: the row that is brighter than the next in the most columns, if in enough of them."""
    shares = (grey[:-1] > grey[1:]).mean(axis=1)
    if not len(shares) or shares.max() < least_share:
        return None
    edge = float(shares.argmax() + 1)
    return Horizon(edge, edge, float(shares.max()))
