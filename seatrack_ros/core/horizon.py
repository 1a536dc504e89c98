"""The horizon as a line across the picture."""

from dataclasses import dataclass

import numpy as np

from seatrack_ros.core.boxes import Array


@dataclass(frozen=True)
class Horizon:
    left: float  # its row at the picture's left edge
    right: float
    confidence: float = 1.0
    sideways: bool = False  # In a portrait camera's own pixels: its columns at the top and foot.

    def row_at(self, x: Array | float, width: int) -> Array:
        return self.left + (self.right - self.left) * np.asarray(x) / width

    def ends(self, shape: tuple[int, ...]) -> Array:
        """The two points at which it leaves a picture of that shape."""
        if self.sideways:
            return np.array([[self.left, 0], [self.right, shape[0]]], float)
        return np.array([[0, self.left], [shape[1], self.right]], float)
