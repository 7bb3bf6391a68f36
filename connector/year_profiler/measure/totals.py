"""The first scan: every metric that merges, by year and by day."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from sqlglot import exp

from year_profiler import metrics
from year_profiler.engines import sql
from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Row
from year_profiler.measure.agreement import require_same
from year_profiler.measure.checksums import checksum, row_hash
from year_profiler.measure.tally import DAY, YEAR, Tally, merge
from year_profiler.metrics import daily
from year_profiler.metrics.merges import Cell, finite_count
from year_profiler.metrics.metric import Metric
from year_profiler.metrics.operand import Operand
from year_profiler.metrics.values import settled
from year_profiler.plan.plan import Target
from year_profiler.records.days import Array, ColumnDays, Days, Sparse, ordinals
from year_profiler.records.source import Column

MAX_YEARS = 500
TABLE_OUTPUTS = 4
"""The year, the day, their rows and their checksum."""

_KEPT = "year_profiler_rows"
_ROW_HASH = sql.column("row_hash")
_ROUGH = Metric("rough_distinct", "", read=lambda raw, _: raw)
_ROUGH_MEDIAN = replace(metrics.MEDIAN, read=settled)
_BY_DAY = {id(metric) for metric in (*daily.ONLY_BY_DAY, *daily.ALSO_BY_DAY)}
_ONLY_BY_DAY = set(map(id, daily.ONLY_BY_DAY))


class TotalsScan:
    """Writes the statement for some columns, and reads its answer into the tally."""

    def __init__(
        self, tally: Tally, targets: Sequence[Target], *, cautious: bool = False, takes_checksums: bool = False
    ) -> None:
        self._tally, self._targets, self._cautious = tally, targets, cautious
        self._dialect, self._day = tally.plan.dialect, tally.day_key()
        self._inputs = {f"c{index}": tally.value(target) for index, target in enumerate(targets)}
        self._row_hash = row_hash(tally.plan) if takes_checksums else None
        self._merges_days = self._day is not None and (not self._dialect.groups_twice_cheaply or tally.leaves_estimates)
        # Estimates for all years as well can spare a large table its third scan.
        is_asked = any("distinct" in target.metrics for target in targets) and not tally.leaves_estimates
        self._estimates = is_asked and tally.is_listed_as_large and self._dialect.estimates_well
        self._operands = [self._operand(index) for index in range(len(targets))]
        self.aggregates = [list(self._for_column(*pair)) for pair in zip(targets, self._operands, strict=True)]

    def statement(self) -> Node:
        """Give the table's outputs and the aggregates. A row with no day is that of a whole year."""
        tally, sets = self._tally, [[YEAR], *([[]] if self._estimates else [])]
        inputs = self._inputs | ({_ROW_HASH.name: self._row_hash} if self._row_hash else {})
        inputs |= {DAY.name: self._day.key if self._merges_days else tally.day() or exp.Null()} if self._day else {}
        rows = self._dialect.evaluated_once(tally.read(inputs))
        counts = [sql.count_rows(), checksum(tally.plan, _ROW_HASH) if self._row_hash else exp.Null()]
        pairs = [pair for each in self.aggregates for pair in each]
        most = (MAX_YEARS + 3) * (368 if self._day else 1)
        if self._day and self._merges_days:
            # A planner knows how many dates there are. Of a computed year it expects so many that it sorts the rows.
            group = sql.group_by(DAY) if self._day.year else sql.group_by(YEAR, DAY)
            outputs = [self._day.year or YEAR, self._day.day, *counts, *(node for _, node in pairs)]
            return sql.select(outputs, rows, group=group).limit(most, copy=False)
        if self._day and self._dialect.keeps_rows_in_memory:
            by_year = [exp.Null() if id(metric) in _ONLY_BY_DAY else node for metric, node in pairs]
            by_day = [node if id(metric) in _BY_DAY else exp.Null() for metric, node in pairs]
            kept = sql.table([_KEPT])
            years = sql.select([YEAR, exp.Null(), *counts, *by_year], kept, group=sql.grouping_sets(sets))
            days = sql.select([YEAR, DAY, counts[0], exp.Null(), *by_day], kept, group=sql.group_by(YEAR, DAY))
            both = exp.Union(this=years, expression=days, distinct=False)
            return both.with_(sql.name(_KEPT), rows, materialized=True, copy=False).limit(most, copy=False)
        if self._day:
            nodes = (node if id(metric) in _BY_DAY else sql.when(sql.is_null(DAY), node) for metric, node in pairs)
            group, outputs = sql.grouping_sets([*sets, [YEAR, DAY]]), [YEAR, DAY, *counts, *nodes]
        else:
            group = sql.grouping_sets(sets) if self._estimates else sql.group_by(YEAR)
            outputs = [YEAR, exp.Null(), *counts, *(node for _, node in pairs)]
        return sql.select(outputs, rows, group=group).order_by(YEAR, copy=False).limit(most, copy=False)

    def record(self, rows: Sequence[Row]) -> None:
        tally, days = self._tally, [row for row in rows if row[1] is not None]
        parts: dict[int | None, list[Row]] = defaultdict(list)
        for row in days if self._merges_days else (row for row in rows if row[1] is None):
            parts[None if row[0] is None else int(row[0])].append(row)
        # Engines answer in any order, and ties between merged lists follow that of the years.
        by_year = {year: list(zip(*parts[year], strict=True)) for year in sorted(parts, key=lambda year: year or 0)}
        counted = {year: int(sum(each[2])) for year, each in by_year.items() if year is not None}
        if tally.cells and not tally.sample_percent:
            require_same(tally.rows, counted)
        tally.rows = counted | tally.rows
        if self._row_hash:
            tally.checksums = {year: sum(map(int, each[3])) for year, each in by_year.items() if year is not None}
        place = TABLE_OUTPUTS
        for target, aggregates in zip(self._targets, self.aggregates, strict=True):
            places = [(place + n, metric) for n, (metric, _) in enumerate(aggregates) if id(metric) not in _ONLY_BY_DAY]
            cells = {year: self._year_cell(target, year, places, outputs) for year, outputs in by_year.items()}
            cells.pop(None, None)
            tally.cells[target.name] = cells | {None: merge(list(cells.values()))}
            place += len(aggregates)
        if days:
            self._record_days(list(zip(*days, strict=True)))

    def _year_cell(
        self, target: Target, year: int | None, places: Sequence[tuple[int, Metric]], outputs: Sequence[Sequence[Any]]
    ) -> Cell:
        parts = {metric.name: outputs[place] for place, metric in places}
        raws = [
            (metric, metric.fold.of(metric.name, parts) if metric.fold and self._merges_days else parts[metric.name][0])
            for _, metric in places
            if metric is not _ROUGH
        ]
        cell = read_cell(target.column, int(sum(outputs[2])), raws)
        # Only a sketch of bits is ever taken by day, and those merge.
        if sketches := [each for each in parts.get(_ROUGH.name, ()) if each is not None]:
            rough = self._dialect.read_rough_distinct(reduce(or_, sketches))
            if year is None:
                self._tally.overall_distinct[target.name] = rough
            else:
                self._tally.rough_distinct[target.name][year] = min(rough, most_possible(target.column, cell))
        return cell

    def _record_days(self, outputs: Sequence[Sequence[Any]]) -> None:
        tally, (years, numbers, rows) = (
            self._tally,
            (np.array(each, dtype=np.int64) for each in outputs[:3]),
        )
        days = ordinals(numbers)
        if tally.days is None:
            tally.days, months = Days(Sparse(days, rows)), np.where(days > 0, numbers // 100 % 100, 0)
            for year, count in tally.rows.items():
                by_month = np.bincount(months[years == year], rows[years == year], 13)
                if by_month[1:].sum() > count / 2:
                    tally.months[year] = tuple(int(by_month[month]) for month in tally.plan.year_column.period.months)
        results = iter(outputs[TABLE_OUTPUTS:])
        for operand, aggregates in zip(self._operands, self.aggregates, strict=True):
            taken = (
                (metric, raw) for (metric, _), raw in zip(aggregates, results, strict=False) if id(metric) in _BY_DAY
            )
            by_day = {metric.name: Sparse(days, _array(raw, metric, operand.column)) for metric, raw in taken}
            tally.days.columns[operand.column.name] = ColumnDays(by_day)

    def _for_column(self, target: Target, operand: Operand) -> Iterator[tuple[Metric, Node]]:
        for metric in (*metrics.METRICS, *(daily.ONLY_BY_DAY if self._day and not self._cautious else ())):
            is_wanted = is_taken(metric, target) and (metric.merge or not self._merges_days)
            is_left = target.name in self._tally.simple and metric.of_value is not None
            if is_wanted and not is_left and metric.aggregate and (node := metric.aggregate(operand)):
                yield metric, node
        if not self._tally.reads_days:  # a survey, which no later scan follows
            median = self._dialect.estimate_median(operand.value) if is_taken(metrics.MEDIAN, target) else None
            yield from [(_ROUGH_MEDIAN, median)] if median else []
            return
        sizes_later_scans = target.metrics & {"topValues", "shapes", "median", "uniqueness"}
        gives_distinct = "distinct" in target.metrics and (self._estimates or self._dialect.estimate_error is None)
        is_known = self._tally.leaves_estimates or target.name in self._tally.simple
        if (sizes_later_scans or gives_distinct) and not is_known:
            sketched = self._dialect.sketched(self._tally.value(target), target.column)
            value = operand.raw if sketched is None else operand.derive("h", lambda _: sketched)
            if (rough := self._dialect.rough_distinct(value)) is not None:
                yield _ROUGH, rough

    def _operand(self, index: int) -> Operand:
        target, *rest = self._targets[index : index + 2]
        year_column = self._tally.plan.year_column

        def share(prefix: str, function: Callable[[Node], Node]) -> Node:
            if f"{prefix}{index}" not in self._inputs:
                self._inputs[f"{prefix}{index}"] = function(self._tally.value(target))
            return sql.column(f"{prefix}{index}")

        is_alike = any(each.column.data_type == target.column.data_type and "moments" in each.metrics for each in rest)
        return Operand(
            target.column,
            self._dialect,
            sql.column(f"c{index}"),
            share,
            following=sql.column(f"c{index + 1}") if is_alike else None,
            is_cautious=self._cautious,
            zone=year_column.zone,
        )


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


def _array(raw: Sequence[Any], metric: Metric, column: Column) -> Array:
    """Extremes that aren't numbers stay the texts that they came as. Any other NULL becomes NaN."""
    is_text = metric.name in ("min", "max") and column.kind not in ("integer", "decimal", "float")
    return np.array(raw, dtype=object if is_text else float)


def most_possible(column: Column, cell: Cell) -> int:
    """Distinct values, by the count and the range. It spares many a foreign key the exact count that keys get."""
    count: int = cell["values_count"]
    has_range = column.kind == "integer" and cell.get("min") is not None and not cell.get("non_finite_count")
    return min(count, int(cell["max"] - cell["min"]) + 1) if has_range else count
