"""The first scan: rows, months, and every metric that merges from years into all years."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from year_profiler.measure.merge import finite_count, merge
from year_profiler.measure.tally import YEAR, Cell, Tally
from year_profiler.measure.values import from_text, number, settled
from year_profiler.plan.plan import Target
from year_profiler.records.profile import PLAUSIBLE_YEARS
from year_profiler.records.source import DATES, NUMBERS, Column
from year_profiler.warehouse import sql
from year_profiler.warehouse.base import Row
from year_profiler.warehouse.dialect import Dialect
from year_profiler.warehouse.sql import Node, call

MAX_YEARS = 500
MOST_OUTPUTS_PER_COLUMN = 9
TABLE_OUTPUTS = 14
"""The year, its rows and its months."""

_MONTH = sql.column("m")
_ROUGH = "rough_distinct"


@dataclass(frozen=True)
class Aggregate:
    metric: str
    node: Node
    read: Callable[[Any], Any] = int


class TotalsScan:
    """`cautious` leaves out the sum and the spread, which can overflow."""

    def __init__(self, tally: Tally, targets: Sequence[Target], *, cautious: bool = False) -> None:
        self._tally, self._targets, self._cautious = tally, targets, cautious
        self._dialect = tally.plan.dialect
        self._month = tally.plan.year_column.month()
        self._inputs = {f"c{index}": tally.value(target) for index, target in enumerate(targets)}
        # Estimates for all years as well can spare a large table its third scan.
        self._estimates = tally.is_listed_as_large and self._dialect.estimates_well
        self._aggregates = [list(self._for_column(index)) for index in range(len(targets))]

    def statement(self) -> Node:
        inputs = dict(self._inputs)
        outputs = [YEAR, sql.count_rows(), *(aggregate.node for each in self._aggregates for aggregate in each)]
        if self._month is not None:
            inputs[_MONTH.name] = self._month
            outputs += [self._dialect.count_if(sql.equal(_MONTH, month)) for month in range(1, 13)]
        rows = self._dialect.evaluated_once(self._tally.read(inputs))
        group = sql.grouping_sets([[YEAR], []]) if self._estimates else sql.group_by(YEAR)
        return sql.select(outputs, rows, group=group).order_by(YEAR, copy=False).limit(MAX_YEARS + 3, copy=False)

    def record(self, rows: Sequence[Row]) -> None:
        tally = self._tally
        by_column: list[dict[int | None, Cell]] = [{} for _ in self._targets]
        for row in rows:
            row_count, results = int(row[1]), iter(row[2:])
            found = [_read(aggregates, results) for aggregates in self._aggregates]
            if row[0] is None:
                named = zip(self._targets, found, strict=True)
                tally.overall_distinct |= {target.name: cell[_ROUGH] for target, cell in named if _ROUGH in cell}
                continue
            year, months = int(row[0]), tuple(map(int, results))
            for target, cell, cells in zip(self._targets, found, by_column, strict=True):
                if _ROUGH in cell:
                    tally.rough_distinct[target.name][year] = min(cell.pop(_ROUGH), _most_possible(target.column, cell))
                cells[year] = _completed(cell, row_count)
            tally.rows.setdefault(year, row_count)
            if sum(months) > row_count / 2:
                tally.months.setdefault(year, months)
        for target, cells in zip(self._targets, by_column, strict=True):
            tally.cells[target.name] = cells | {None: merge(list(cells.values()))}

    def _for_column(self, index: int) -> Iterator[Aggregate]:
        target, value = self._targets[index], sql.column(f"c{index}")
        yield Aggregate("values_count", call("COUNT", value))
        if target.column.kind in NUMBERS:
            yield from self._for_number(index, value)
        elif target.column.kind == "text" and "lengths" in target.metrics:
            yield from self._for_text(index, value)
        elif target.column.kind in DATES | {"time"} and "range" in target.metrics:
            yield from self._for_time(target.column, value)
        sizes_later_scans = target.metrics & {"topValues", "shapes", "median", "uniqueness"}
        gives_distinct = "distinct" in target.metrics and (self._estimates or self._dialect.estimate_error is None)
        if sizes_later_scans or gives_distinct:
            sketched = self._dialect.sketched(self._tally.value(target), target.column)
            rough = self._dialect.rough_distinct(value if sketched is None else self._input(f"h{index}", sketched))
            if rough is not None:
                yield Aggregate(_ROUGH, rough, self._dialect.read_rough_distinct)

    def _input(self, alias: str, value: Node) -> Node:
        """Computed once for each row, however many aggregates use it."""
        self._inputs[alias] = value
        return sql.column(alias)

    def _for_number(self, index: int, value: Node) -> Iterator[Aggregate]:
        target, dialect = self._targets[index], self._dialect
        kind = target.column.kind
        if dialect.may_be_non_finite(target.column) and target.metrics:
            raw, value = value, self._input(f"f{index}", finite(dialect, self._tally.value(target), target.column))
            yield Aggregate("non_finite_count", sql.op(call("COUNT", raw), exp.Sub, call("COUNT", value)))
        if "range" in target.metrics:
            yield Aggregate("min", call("MIN", value), lambda raw: number(raw, kind))
            yield Aggregate("max", call("MAX", value), lambda raw: number(raw, kind))
        if "moments" not in target.metrics:
            return
        yield Aggregate("zero_count", self._dialect.count_if(sql.equal(value, 0)))
        if self._cautious:
            # Not AVG, which on PostgreSQL keeps the sum of squares too.
            total, count = call("SUM", dialect.to_double(value)), call("NULLIF", call("COUNT", value), 0)
            yield Aggregate("mean", sql.op(total, exp.Div, count), settled)
            return
        yield Aggregate("sum", dialect.sum(value, target.column), _whole if kind == "integer" else settled)
        if (stddev := dialect.stddev(value, target.column)) is not None:
            yield Aggregate("stddev", stddev, settled)
        if self._is_beside_its_like(index):
            copied = sql.all_of(sql.equal(value, sql.column(f"c{index + 1}")), sql.op(value, exp.NEQ, 0))
            yield Aggregate("copy_count", self._dialect.count_if(copied))

    def _is_beside_its_like(self, index: int) -> bool:
        if index + 1 == len(self._targets):
            return False
        this, following = self._targets[index : index + 2]
        return this.column.data_type == following.column.data_type and "moments" in following.metrics

    def _for_text(self, index: int, value: Node) -> Iterator[Aggregate]:
        length = self._input(f"n{index}", self._dialect.length(self._inputs[value.name]))
        yield Aggregate("min_length", call("MIN", length))
        yield Aggregate("max_length", call("MAX", length))
        yield Aggregate("total_length", call("SUM", length))
        yield Aggregate("blank_count", self._dialect.count_if(self._dialect.is_blank(value)))
        yield Aggregate("spaced_count", self._dialect.count_if(self._dialect.has_space(value)))

    def _for_time(self, column: Column, value: Node) -> Iterator[Aggregate]:
        for metric in ("min", "max"):
            text = as_text(self._dialect, call(metric.upper(), value), column)
            yield Aggregate(metric, text, lambda raw: from_text(str(raw), column.kind))
        if column.kind in DATES:
            yield Aggregate("implausible_count", self._dialect.count_if(is_implausible(self._dialect, value, column)))


def finite(dialect: Dialect, value: Node, column: Column) -> Node:
    """NULL in place of NaN and infinities."""
    return sql.when(dialect.is_finite(value), value) if dialect.may_be_non_finite(column) else value


def as_text(dialect: Dialect, value: Node, column: Column) -> Node:
    return dialect.to_text(dialect.local_time(value, "UTC") if column.kind == "zoned" else value, column)


def is_implausible(dialect: Dialect, value: Node, column: Column) -> Node:
    first, beyond = (dialect.new_year(year, column, "UTC") for year in (PLAUSIBLE_YEARS.start, PLAUSIBLE_YEARS.stop))
    return sql.any_of(sql.op(value, exp.LT, first), sql.op(value, exp.GTE, beyond))


def _read(aggregates: Sequence[Aggregate], results: Iterator[Any]) -> Cell:
    return {each.metric: each.read(raw) for each, raw in zip(aggregates, results, strict=False) if raw is not None}


def _most_possible(column: Column, cell: Cell) -> int:
    """Distinct values, by the count and the range. It spares many a foreign key the exact count that keys get."""
    count: int = cell["values_count"]
    has_range = column.kind == "integer" and cell.get("min") is not None and not cell.get("non_finite_count")
    return min(count, int(cell["max"] - cell["min"]) + 1) if has_range else count


def _whole(raw: Any) -> Any:
    return number(raw, "integer")


def _completed(cell: Cell, rows: int) -> Cell:
    cell["null_count"] = rows - cell["values_count"]
    if cell.get("sum") is not None and finite_count(cell):
        cell["mean"] = settled(cell["sum"] / finite_count(cell))
    if "total_length" in cell:
        cell["mean_length"] = settled(cell.pop("total_length") / cell["values_count"])
    return cell
