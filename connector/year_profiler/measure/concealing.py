"""Taking out of a sensitive column's numbers all that tells a value, before any rule or output sees them.

Counts, lengths and shapes stay. A number's size stays only as each year's ratio to the whole. Its sums by day stay in
memory, for the rules to compare with each other, and are never stored.
"""

from typing import TypeVar

from year_profiler import metrics
from year_profiler.measure.rare_texts import without_rare_shapes
from year_profiler.metrics import daily
from year_profiler.metrics.merges import finite_count
from year_profiler.metrics.values import settled
from year_profiler.records.days import ColumnDays
from year_profiler.records.profile import FEW_NUMBERS, LEAST_HOLDERS, ColumnProfile, Metrics
from year_profiler.records.source import NUMBERS

_Metrics = TypeVar("_Metrics", bound=Metrics)

_VALUES = frozenset(metric.name for metric in metrics.METRICS if metric.reveals_value) - {metrics.SHAPES.name}
_OF_SIZES = frozenset(metric.name for metric in metrics.METRICS if metric.kinds == NUMBERS) - {"non_finite_count"}
"""Among a few numbers, even the count of zeros tells who has which."""
_BY_DAY = frozenset(metric.name for metric in (*daily.ALSO_BY_DAY, daily.STAND_IN_COUNT) if not metric.reveals_value)
_SIZES_BY_DAY = frozenset({daily.LOG_SUM.name, daily.SQUARED_LOGS.name})


def concealed(column: ColumnProfile) -> ColumnProfile:
    if column.all_years is None:
        return column
    hidden, unit = _VALUES | _OF_SIZES if _has_few_numbers(column) else _VALUES, _unit(column)

    def counts(part: _Metrics) -> _Metrics:
        if unit and part.mean and finite_count(dict(part)) >= LEAST_HOLDERS:
            spread = None if part.stddev is None else _rounded(part.stddev / abs(part.mean))
            part = part.replace(relative_size=_rounded(abs(part.mean) / unit), relative_spread=spread)
        gone = {metric.key for metric in metrics.METRICS if metric.name in hidden}
        return part.replace(**dict.fromkeys(hidden), estimated=tuple(key for key in part.estimated if key not in gone))

    whole = counts(column.all_years.replace(mean=None))
    undated = column.undated and counts(column.undated.replace(mean=None))
    return without_rare_shapes(column.replace(all_years=whole, years=tuple(map(counts, column.years)), undated=undated))


def concealed_days(days: ColumnDays, column: ColumnProfile) -> ColumnDays:
    """For a column that `concealed` gave. Its texts become the shapes that it lists."""
    kept = (_BY_DAY | _SIZES_BY_DAY) - (_OF_SIZES | _SIZES_BY_DAY if _has_few_numbers(column) else frozenset())
    shown = {entry.value for year in column.years for entry in year.shapes or ()}
    shapes = days.by_shape().listed if column.kind == "text" else {}
    rows = {shape: sum(part.numbers.sum() for part in parts) for shape, parts in shapes.items()}
    listed = {shape: parts for shape, parts in shapes.items() if shape in shown or rows[shape] >= LEAST_HOLDERS}
    return ColumnDays({name: each for name, each in days.metrics.items() if name in kept}, listed, bool(listed))


def _has_few_numbers(column: ColumnProfile) -> bool:
    return column.kind in NUMBERS and 0 < max((y.distinct_count or 0 for y in column.years), default=0) <= FEW_NUMBERS


def _unit(column: ColumnProfile) -> float | None:
    """The size that the years' own are given as multiples of. It is never stored."""
    read = [year for year in column.years if year.mean]
    rows = sum(year.values_count for year in read)
    return sum(abs(year.mean or 0) * (year.values_count / rows) for year in read) or None


def _rounded(ratio: float) -> float | None:
    """With more digits, the ratio of two means would betray the means."""
    return settled(float(f"{ratio:.3g}"))
