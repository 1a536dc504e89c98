"""Pairing two sets at least cost."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from seatrack_ros.core.boxes import Array


def assign(costs: Array, limit: float) -> list[tuple[int, int]]:
    """The cheapest pairing of rows and columns, where leaving a pair apart costs `limit`."""
    rows, columns = linear_sum_assignment(np.minimum(costs, limit))
    return [(int(r), int(c)) for r, c in zip(rows, columns, strict=True) if costs[r, c] < limit]
