"""A column's years, from its aggregates by day."""

from itertools import pairwise
from typing import Any

import numpy as np

from year_profiler.measure import rough
from year_profiler.measure.cells import merge, read_cell
from year_profiler.measure.tally import Tally
from year_profiler.metrics import METRICS, SUM
from year_profiler.metrics.merges import Cell
from year_profiler.metrics.metric import Metric
from year_profiler.plan.plan import Target
from year_profiler.records.days import Array
from year_profiler.records.parts import Totals

_MOST_DECIMALS = 13
_WEIGHTS = ("values_count", "non_finite_count", "sum", "mean")
"""All that a merge needs beside its own metric."""


def fold(tally: Tally, target: Target) -> None:
    """Give the tally the column's cells, and its rough counts of distinct values."""
    totals, rows = tally.column(target.name).totals, tally.rows
    years, starts = np.unique(totals.steps // 10_000, return_index=True)
    spans = [slice(*span) for span in pairwise([*starts.tolist(), len(totals.steps)])]
    taken = [metric for metric in METRICS if metric.name in totals.outputs and spans]
    is_decimal = target.column.kind == "decimal"
    by_year = [
        _decimal_sums(totals, starts, spans) if is_decimal and metric is SUM else _folded(metric, totals, starts, spans)
        for metric in taken
    ]
    cells: dict[int | None, Cell] = {}
    for year, span, *raws in zip(years.tolist(), spans, *by_year, strict=True):
        cells[year] = cell = read_cell(target.column, rows.get(year, 0), list(zip(taken, raws, strict=True)))
        if rough.OUTPUTS[0] in totals.outputs:
            distinct = rough.estimate(*(totals.outputs[name][span] for name in rough.OUTPUTS))
            tally.rough_distinct[target.name][year] = min(distinct, rough.most_possible(target.column, cell))
        elif tally.is_day_key(target.column) and tally.plan.dialect.max_grouping_sets:
            tally.rough_distinct[target.name][year] = min(span.stop - span.start, cell["values_count"])
    tally.cells[target.name] = cells | {None: merge(list(cells.values()))}


@np.errstate(all="ignore")
def _decimal_sums(totals: Totals, starts: Array, spans: list[slice]) -> list[Any]:
    """They are added as whole numbers of their last digit, so that debits and credits leave no dust."""
    sums = totals.outputs[SUM.name]
    fitting = (10**n for n in range(_MOST_DECIMALS) if np.array_equal(np.rint(sums * 10**n) / 10**n, sums, True))
    unit = next(fitting, None)
    whole = Totals(totals.steps, {**totals.outputs, SUM.name: np.rint(sums * unit)}) if unit else totals
    return [each and each / (unit or 1) for each in _folded(SUM, whole, starts, spans)]


@np.errstate(all="ignore")
def _folded(metric: Metric, totals: Totals, starts: Array, spans: list[slice]) -> list[Any]:
    """Give None for a year in which a day with values lacks it."""
    assert metric.fold is not None
    outputs, step = totals.outputs, metric.fold.step
    numbers = outputs[metric.name]
    if step is None or numbers.dtype == object:
        needed = {name: outputs[name] for name in (metric.name, *_WEIGHTS) if name in outputs}
        return [metric.fold.of(metric.name, {name: each[span] for name, each in needed.items()}) for span in spans]
    is_absent = np.isnan(numbers)
    if not is_absent.any():
        return list(step.reduceat(numbers, starts).tolist())
    has_values = outputs["values_count"] > np.fmax(outputs.get("non_finite_count", 0), 0)
    is_lost = np.logical_or.reduceat(is_absent & has_values, starts) | np.logical_and.reduceat(is_absent, starts)
    whole = step.reduceat(np.where(is_absent, 0, numbers) if step is np.add else numbers, starts)
    return [None if lost else number for number, lost in zip(whole.tolist(), is_lost, strict=True)]
