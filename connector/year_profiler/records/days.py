"""What was measured by day. It is made from the parts in each run, and no result and no catalog holds it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from year_profiler.records.base import Value
from year_profiler.records.shapes import shape_of

Array = NDArray[Any]


@dataclass(frozen=True)
class Sparse:
    """Numbers for some days. The days are ordinals, as `date.toordinal` gives them."""

    days: Array
    numbers: Array


@dataclass
class ColumnDays:
    metrics: dict[str, Sparse] = field(default_factory=dict)
    """By the metric's name."""
    listed: dict[Value, list[Sparse]] = field(default_factory=dict)
    """The rows of each value, for a column with few. For other texts, the rows of each shape."""
    lists_shapes: bool = False
    silent: dict[Value, Sparse] = field(default_factory=dict)
    """The last year's rows of a few values that have stopped, for a column with too many to list. Never stored."""

    def by_shape(self) -> "ColumnDays":
        shapes: dict[Value, list[Sparse]] = {}
        for label, parts in self.listed.items():
            shapes.setdefault(label if self.lists_shapes else shape_of(label), []).extend(parts)
        return replace(self, listed=shapes, lists_shapes=True)


@dataclass
class Days:
    rows: Sparse
    columns: dict[str, ColumnDays] = field(default_factory=dict)
    """By a column's name, or a check's key."""
    copies: list[Sparse] | None = None
    """Rows that repeat an earlier one in all columns but `uncompared`."""
    uncompared: tuple[str, ...] = ()
    read_rows: Sparse | None = None
    """The rows that the columns were measured in, where that isn't all of `rows`."""


_EPOCH = 719_163


def ordinals(day_numbers: Array) -> Array:
    """Turn numbers of the form YYYYMMDD into ordinals. One that is no day gives 0."""
    year, month, day = day_numbers // 10_000, day_numbers // 100 % 100, day_numbers % 100
    first = ((year - 1970) * 12 + month - 1).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
    return np.where((month >= 1) & (month <= 12) & (day <= 31), first + _EPOCH + np.maximum(day, 1) - 1, 0)
