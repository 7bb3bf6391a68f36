"""A year's aggregates from those of its days, where the warehouse grouped by day alone."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from year_profiler import metrics
from year_profiler.metrics import merges
from year_profiler.metrics.metric import Metric
from year_profiler.metrics.values import in_order
from year_profiler.records.days import Array
from year_profiler.records.source import NUMBERS, Column


def folded(metric: Metric, by_day: Mapping[str, Sequence[Any]], column: Column) -> Any:
    """Give what the metric's aggregate would have been over all these days. `by_day` has all of the column's."""
    known = [raw for raw in by_day[metric.name] if raw is not None]
    if metric is metrics.STDDEV:
        return _stddev(by_day)
    if not known:
        return None
    if metric.merge in (merges.least, merges.most):
        is_plain = column.kind in NUMBERS or column.kind == "text"
        return (min if metric.merge is merges.least else max)(known, key=None if is_plain else _as_written)
    if metric is metrics.MEAN:
        counts = _finite_counts(by_day)
        return float(np.nansum(np.array(by_day[metric.name], dtype=float) * (counts / counts.sum())))
    return sum(int(raw) if isinstance(raw, Decimal) and column.kind == "integer" else raw for raw in known)


def _as_written(moment: object) -> tuple[float, Any]:
    """A driver may give most dates as dates, and one that Python can't hold as text."""
    return in_order(str(moment))


def _finite_counts(by_day: Mapping[str, Sequence[Any]]) -> Array:
    counts = np.array(by_day[metrics.VALUES_COUNT.name], dtype=float)
    return np.asarray(counts - np.array(by_day.get(metrics.NON_FINITE_COUNT.name, 0), dtype=float))


def _stddev(by_day: Mapping[str, Sequence[Any]]) -> float | None:
    counts = _finite_counts(by_day)
    if counts.sum() < 2:
        return None
    sums, spreads = (np.array(by_day[metric.name], dtype=float)[counts > 0] for metric in (metrics.SUM, metrics.STDDEV))
    counts = counts[counts > 0]
    with np.errstate(all="ignore"):
        within = np.where(counts > 1, spreads, 0) * np.sqrt(counts - 1)
        between = (sums / counts - sums.sum() / counts.sum()) * np.sqrt(counts)
        return float(np.hypot.reduce(np.concatenate((within, between))) / np.sqrt(counts.sum() - 1))
