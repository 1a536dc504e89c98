"""Tables whose columns are arrays, so that a step costs about the same for one row as for many."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T", bound="Columns")


@dataclass(eq=False)
class Columns:
    """Each field is an array, or another such table, with a row for each item."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self: T, rows: Any) -> T:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def __setitem__(self: T, rows: Any, values: T) -> None:
        for column, new in zip(vars(self).values(), vars(values).values(), strict=True):
            column[rows] = new

    def joined(self: T, more: T) -> T:
        pairs = zip(vars(self).values(), vars(more).values(), strict=True)
        return type(self)(
            *(a.joined(b) if isinstance(a, Columns) else np.concatenate([a, b]) for a, b in pairs)
        )
