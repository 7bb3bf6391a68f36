"""Sparing a large table's codes the aggregates of the first scan.

A peek at a few blocks tells which columns hold only a few values. Each of their values is counted by day anyway, and
their ranges, sums and lengths follow from those counts.
"""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from year_profiler import metrics
from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Row
from year_profiler.measure.cells import is_taken
from year_profiler.measure.folding import fold
from year_profiler.measure.rough import FEW_VALUES
from year_profiler.measure.slot_sql import VALUE_LENGTH
from year_profiler.measure.slots import ALL_VALUES
from year_profiler.measure.tally import YEAR, Tally
from year_profiler.measure.totals import EXACT_FLOATS, to_array
from year_profiler.metrics import daily
from year_profiler.metrics.metric import Metric
from year_profiler.plan.plan import Target
from year_profiler.records.days import Array
from year_profiler.records.job import Sample
from year_profiler.records.parts import Counts, Totals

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
        return bool(self._targets) and tally.reads_many_rows and tally.plan.dialect.samples_blocks_cheaply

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
        return sql.select([*outputs, YEAR], rows, group=sql.group_by(YEAR))

    def record(self, rows: Sequence[Row]) -> None:
        tally = self._tally
        for place, target in enumerate(self._targets):
            years = [row[_PER_COLUMN * place : _PER_COLUMN * (place + 1)] for row in rows]
            if sum(count for count, _, _ in years) < _LEAST_PEEKED:
                continue
            most = max(distinct for _, distinct, _ in years)
            is_short = all((longest or 0) < VALUE_LENGTH / 2 for _, _, longest in years)
            if most > 2 * FEW_VALUES:
                tally.varied.add(target.name)
            # Blocks miss the rarest values, so there must be room for more.
            if most <= 0.8 * ALL_VALUES and is_short:
                tally.simple.add(target.name)
                tally.rough_distinct[target.name] = {int(row[-1]): most for row in rows}


def _can_be_simple(tally: Tally, target: Target) -> bool:
    is_dating = target.name == tally.plan.year_column.column.name  # its range is checked after the first scan
    has_many = target.name in tally.parts.columns and "heads" in tally.column(target.name).counts
    return {"topValues", "distinct"} <= target.metrics and not is_dating and not has_many


def complete(tally: Tally, target: Target, counts: Counts) -> bool:
    """Work out what the first scan left. Give False if the column has values beyond those that were counted."""
    column, read = tally.column(target.name), tally.read_keys
    known = column.totals.without(tally.parts.months.keys() - read)
    finite = known.outputs["values_count"] - np.fmax(known.outputs.get("non_finite_count", 0), 0)
    is_plain = all(
        len(each) < VALUE_LENGTH if isinstance(each, str) else abs(each) < EXACT_FLOATS for each in counts.labels
    )
    if not is_plain or len(counts.labels) > FEW_VALUES or counts.rows.sum() != finite.sum():
        return False
    left = (*metrics.METRICS, *(daily.ONLY_BY_DAY if tally.parts.has_days else ()))
    places = np.searchsorted(known.steps, counts.steps)
    derived = {m.name: _by_step(m, target, counts, places, finite) for m in left if m.of_value and is_taken(m, target)}
    column.totals = column.totals.without(read) + Totals(known.steps, {**known.outputs, **derived})
    tally.simple.remove(target.name)
    fold(tally, target)
    return True


@np.errstate(all="ignore")
def _by_step(metric: Metric, target: Target, counts: Counts, places: Array, values: Array) -> Array:
    """What the metric's aggregate would have given."""
    assert metric.of_value and metric.fold

    def total(of_labels: Sequence[float] | Array) -> Array:
        return np.bincount(places, np.asarray(of_labels, float)[counts.which] * counts.rows, len(values))

    if metric is metrics.STDDEV:
        numbers = np.array(counts.labels, float)
        apart = numbers[counts.which] - (total(numbers) / values)[places]
        return np.asarray(np.sqrt(np.bincount(places, apart**2 * counts.rows, len(values)) / (values - 1)))
    if metric is metrics.SUM:
        return _exact_sums(target, counts, places, values)
    of_labels = np.array(list(map(metric.of_value, counts.labels)), float)
    if metric.fold.step is np.add:
        return total(of_labels) if metric.is_additive else np.where(values > 0, total(of_labels), np.nan)
    assert metric.fold.step is not None
    metric.fold.step.at(found := np.full(len(values), np.nan), places, of_labels[counts.which])
    return found


def _exact_sums(target: Target, counts: Counts, places: Array, values: Array) -> Array:
    numbers = [Decimal(repr(each)) for each in counts.labels]
    scale = min((int(each.as_tuple().exponent) for each in numbers), default=0)
    whole = [int(each.scaleb(-scale)) for each in numbers]
    kind = np.int64 if max(map(abs, whole), default=0) * int(values.max(initial=0)) < 2**63 else object
    np.add.at(
        sums := np.zeros(len(values), kind), places, np.array(whole, kind)[counts.which] * counts.rows.astype(np.int64)
    )
    exact = [Decimal(each).scaleb(scale) if count else None for each, count in zip(sums.tolist(), values, strict=True)]
    return to_array(exact, metrics.SUM.name, target.column)
