"""The all-years metrics that follow from those of the years, with no second aggregation in the warehouse."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from year_profiler.measure.tally import Cell
from year_profiler.measure.values import in_order, settled
from year_profiler.records.base import Value
from year_profiler.records.profile import ValueCount

ADDITIVE = (
    "values_count",
    "null_count",
    "zero_count",
    "non_finite_count",
    "copy_count",
    "implausible_count",
    "blank_count",
    "spaced_count",
)
TOP_VALUES = 12
"""Listed for a column with many values."""


def finite_count(cell: Cell) -> int:
    return int(cell["values_count"] - (cell.get("non_finite_count") or 0))


def merge(cells: Sequence[Cell]) -> Cell:
    """A metric is left out unless every year with values has it."""
    filled = [cell for cell in cells if finite_count(cell)]

    def present(metric: str, among: Sequence[Cell] = filled) -> bool:
        return bool(among) and all(cell.get(metric) is not None for cell in among)

    merged: Cell = {"values_count": 0, "null_count": 0}
    merged |= {metric: sum(cell[metric] for cell in cells) for metric in ADDITIVE if present(metric, cells)}
    for metric, pick in (("min", min), ("max", max), ("min_length", min), ("max_length", max)):
        if present(metric):
            merged[metric] = pick((cell[metric] for cell in filled), key=in_order)
    count = finite_count(merged)
    for metric in filter(present, ("mean", "mean_length")):
        merged[metric] = settled(sum(cell[metric] * (finite_count(cell) / count) for cell in filled))
    if present("sum"):
        total = sum(cell["sum"] for cell in filled)
        merged["sum"] = total if isinstance(total, int) else settled(total)
        merged["mean"] = settled(total / count)
    varied = [cell for cell in filled if finite_count(cell) > 1]
    if count > 1 and present("sum") and merged["mean"] is not None and (not varied or present("stddev", varied)):
        within = (cell["stddev"] * math.sqrt(finite_count(cell) - 1) for cell in varied)
        between = ((cell["mean"] - merged["mean"]) * math.sqrt(finite_count(cell)) for cell in filled)
        merged["stddev"] = settled(math.hypot(*within, *between) / math.sqrt(count - 1))
    return merged


def merge_counts(lists: Iterable[Iterable[ValueCount]], most: int | None = None) -> tuple[ValueCount, ...]:
    """The most frequent over all the lists. A value that is missing from one counts as absent there."""
    totals: Counter[Value] = Counter()
    for entry in (entry for entries in lists for entry in entries):
        totals[entry.value] += entry.count
    return tuple(ValueCount(value=value, count=count) for value, count in totals.most_common(most))
