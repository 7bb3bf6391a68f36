"""Sparing a large table's codes the aggregates of the first scan.

A peek at a few blocks tells which columns hold only a few values. Each of their values is counted by day anyway, and
their ranges, sums and lengths follow from those counts.
"""

from collections.abc import Mapping, Sequence
from decimal import Decimal

import numpy as np

from year_profiler import metrics
from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Row
from year_profiler.measure.frequency_sql import ALL_VALUES, VALUE_LENGTH
from year_profiler.measure.tally import YEAR, Tally, merge
from year_profiler.measure.totals import is_taken, read_cell
from year_profiler.metrics import daily
from year_profiler.metrics.merges import Cell, finite_count
from year_profiler.metrics.metric import Metric
from year_profiler.plan.plan import Target
from year_profiler.records.base import Value
from year_profiler.records.days import Sparse
from year_profiler.records.job import Sample
from year_profiler.records.profile import ValueCount

_PEEKED_ROWS = 30_000
_LEAST_PEEKED = 200
"""Fewer values say nothing of a column."""
_PER_COLUMN = 3


class Peek:
    def __init__(self, tally: Tally) -> None:
        self._tally, kinds = tally, ("text", "integer", *tally.plan.dialect.slow_number_kinds)
        wanted = (each for each in tally.plan.targets if each.column.kind in kinds and _can_be_simple(tally, each))
        self._targets = list(wanted)[: tally.plan.dialect.max_outputs // _PER_COLUMN - 1]

    @property
    def is_worthwhile(self) -> bool:
        tally = self._tally
        return bool(self._targets) and tally.is_listed_as_large and tally.plan.dialect.samples_blocks_cheaply

    def statement(self) -> Node:
        tally, outputs = self._tally, []
        for place, target in enumerate(self._targets):
            value = sql.column(f"c{place}")
            longest = call("MAX", tally.plan.dialect.length(value)) if target.column.kind == "text" else sql.literal(0)
            outputs += [call("COUNT", value), sql.count_distinct(value), longest]
        percent = round(
            100 * _PEEKED_ROWS / max(tally.expected_rows or tally.plan.table.row_estimate or 0, 2 * _PEEKED_ROWS), 6
        )
        values = {f"c{place}": tally.value(target) for place, target in enumerate(self._targets)}
        rows = tally.read(values, sample=Sample(percent=percent, method="SYSTEM"))
        return sql.select(outputs, rows, group=sql.group_by(YEAR))

    def record(self, rows: Sequence[Row]) -> None:
        tally = self._tally
        for place, target in enumerate(self._targets):
            years = [row[_PER_COLUMN * place : _PER_COLUMN * (place + 1)] for row in rows]
            if sum(count for count, _, _ in years) < _LEAST_PEEKED:
                continue
            most = max(tally.most_distinct(target), *(distinct for _, distinct, _ in years))
            is_short = all((longest or 0) < VALUE_LENGTH / 2 for _, _, longest in years)
            # Blocks miss the rarest values, so there must be room for more.
            if most <= 0.8 * ALL_VALUES and is_short:
                tally.simple.add(target.name)


def _can_be_simple(tally: Tally, target: Target) -> bool:
    is_dating = target.name == tally.plan.year_column.column.name  # its range is checked after the first scan
    return {"topValues", "distinct"} <= target.metrics and not is_dating


def complete(tally: Tally, target: Target, by_day: Mapping[Value, Sequence[Sparse]]) -> None:
    """Work out what the first scan left, unless the column has values beyond those that were listed."""
    cells = {year: cell for year, cell in tally.cells[target.name].items() if year is not None}
    listed = [entry for cell in cells.values() for entry in cell.get("top_values", ())]
    is_cut = any(len(str(entry.value)) >= VALUE_LENGTH for entry in listed)
    if is_cut or sum(entry.count for entry in listed) != sum(map(finite_count, cells.values())):
        return
    left = [metric for metric in metrics.METRICS if metric.of_value and is_taken(metric, target)]
    for cell in cells.values():
        whole = merge([_cell_of(entry, left, target) for entry in cell["top_values"]])
        cell.update({metric.name: 0 for metric in left if metric.is_additive} | whole | cell)
    tally.cells[target.name][None].update(merge(list(cells.values())))
    if tally.days and by_day:
        wanted = (each for each in (*daily.ALSO_BY_DAY, *daily.ONLY_BY_DAY) if each.of_value and is_taken(each, target))
        tally.days.columns[target.name].metrics.update(_series(list(wanted), by_day))
    tally.simple.remove(target.name)


def _cell_of(entry: ValueCount, left: Sequence[Metric], target: Target) -> Cell:
    value = Decimal(repr(entry.value)) if target.column.kind == "decimal" else entry.value  # so that a sum is exact
    raws = [(metric, metric.repeated(metric.of_value(value), entry.count)) for metric in left if metric.of_value]
    return read_cell(target.column, entry.count, [(metrics.VALUES_COUNT, entry.count), *raws])


def _series(wanted: Sequence[Metric], by_day: Mapping[Value, Sequence[Sparse]]) -> dict[str, Sparse]:
    parts = [(value, part) for value, each in by_day.items() for part in each]
    days, counts = np.concatenate([p.days for _, p in parts]), np.concatenate([p.numbers for _, p in parts])
    order, lengths = np.argsort(days, kind="stable"), [len(part.days) for _, part in parts]
    days, starts = np.unique(days[order], return_index=True)
    series = {}
    for metric in wanted:
        assert metric.of_value and metric.fold and metric.fold.step
        each = metric.repeated(np.repeat([float(metric.of_value(value)) for value, _ in parts], lengths), counts)
        series[metric.name] = Sparse(days, metric.fold.step.reduceat(each[order], starts))
    return series
