"""A column's metrics over some rows: reading them from aggregates, merging them, and marking estimates."""

from collections.abc import Sequence
from typing import Any

from year_profiler import metrics
from year_profiler.metrics import daily
from year_profiler.metrics.merges import Cell, finite_count
from year_profiler.metrics.metric import Metric
from year_profiler.metrics.values import settled
from year_profiler.plan.plan import Target
from year_profiler.records.source import Column


def is_taken(metric: Metric, target: Target) -> bool:
    """A column with no group of metrics at all gets only its count of values."""
    if target.outcome is not None:
        return (
            metric is metrics.VALUES_COUNT
            or metric is metrics.ZERO_COUNT
            or (metric is metrics.SUM and target.column.kind == "float")
        )
    is_wanted = metric.group in target.metrics if metric.group else target.metrics or metric is metrics.VALUES_COUNT
    if target.sensitive and metric is daily.STAND_IN_COUNT:  # it names no value, though its group does
        is_wanted = not target.metrics.isdisjoint({"moments", "lengths"})
    return bool(is_wanted) and metric.applies_to(target.column)


def read_cell(column: Column, rows: int, aggregates: Sequence[tuple[Metric, Any]]) -> Cell:
    """Turn what the warehouse gave for some rows into their metrics."""
    cell: Cell = {}
    for metric, raw in aggregates:
        if raw is not None:
            value = metric.read(raw, column.kind)
            cell[metric.name] = value / cell["values_count"] if metric.is_averaged else value
    cell["null_count"] = rows - cell["values_count"]
    if cell.get("sum") is not None and finite_count(cell):
        cell["mean"] = cell["sum"] / finite_count(cell)
    return cell | {name: settled(cell[name]) for name in ("mean", "mean_length") if name in cell}


def merge(parts: Sequence[Cell]) -> Cell:
    """Give the metrics of a whole that follow from those of its parts."""
    by_name = {name: [part.get(name) for part in parts] for name in set().union(*parts)}
    taken = (each for each in metrics.METRICS if each.name in by_name or (each is metrics.STDDEV and parts))
    whole = {metric.name: metric.merge.of(metric.name, by_name) for metric in taken if metric.merge}
    return {"values_count": 0, "null_count": 0} | {name: value for name, value in whole.items() if value is not None}


def mark_estimated(cell: Cell, *names: str) -> None:
    cell["estimated"] = (*cell.get("estimated", ()), *names)


def record_estimate(cell: Cell, distinct: float, error: float) -> None:
    cell.update(distinct_count=min(max(round(distinct), 1), cell["values_count"]), distinct_error=round(error, 4))
    mark_estimated(cell, "distinct_count", "distinct_proportion")


def record_exact(cell: Cell, distinct: int, count: int, *, is_sample: bool = False) -> None:
    """Put an exact count of distinct values among `count` in the place of any estimate."""
    cell.update(distinct_count=distinct, distinct_error=None, distinct_proportion=distinct / count if count else None)
    cell["duplicate_count"] = None if is_sample else count - distinct
    cell["estimated"] = tuple(name for name in cell.get("estimated", ()) if not name.startswith("distinct_"))
