"""The two narrow statements that try suspects on the rows. Each reads only their days, and the columns involved.

The search sums each suspect's rows, before it and in it, for every value of every code column. The recount gives a
suspect's own series in the segment that the search found, and its medians.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date

import numpy as np
from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Row
from year_profiler.measure.agreement import require_no_loss
from year_profiler.measure.slot_sql import VALUE_LENGTH
from year_profiler.measure.tally import DAY, YEAR, Tally
from year_profiler.metrics.values import from_text
from year_profiler.periods import day_number
from year_profiler.records.base import Value
from year_profiler.records.days import Array, ordinals
from year_profiler.records.source import Column

Span = tuple[date, date]
Found = dict[str, dict[Value | None, Array]]
"""The outputs of a search, by column and value."""
SLOT, VALUE = sql.column("slot"), sql.column("value")


class _Statement:
    """Gathers numbers that are worked out once for each row, and the aggregates over them."""

    def __init__(self, tally: Tally, *, by_day: bool) -> None:
        self._tally, self._dialect, self._by_day = tally, tally.plan.dialect, by_day
        self._key = DAY if by_day else YEAR
        self._inputs: dict[str, Node] = {}
        self._outputs: list[Node] = []
        self._spans: list[Span] = []

    def read_also(self, span: Span) -> None:
        self._spans.append(span)

    def input(self, value: Node) -> Node:
        alias = next((name for name, each in self._inputs.items() if each == value), f"v{len(self._inputs)}")
        self._inputs[alias] = value
        return sql.column(alias)

    def output(self, aggregate: Node) -> int:
        """Give its place among the outputs."""
        self._outputs.append(aggregate)
        return len(self._outputs) - 1

    def within(self, span: Span) -> Node:
        """A condition on the rows' days, for an output."""
        if self._by_day:
            return sql.between(DAY, *map(day_number, span))
        return sql.between(YEAR, *map(self._tally.plan.year_column.period.key_of, span))

    def _rows(self, more: dict[str, Node]) -> exp.Select:
        dating, spans = self._tally.plan.year_column, list[Span]()
        for first, last in sorted(self._spans):
            is_joined = spans and first <= spans[-1][1]
            spans.append((spans[-1][0], max(last, spans.pop()[1])) if is_joined else (first, last))
        self._spans = spans
        ranges = (
            dating.within_days(*each) if self._by_day else dating.within(*map(dating.period.key_of, each))
            for each in spans
        )
        day = {DAY.name: dating.day() or exp.Null()} if self._by_day else {}
        return self._dialect.evaluated_once(
            self._tally.read(day | more | self._inputs, [sql.any_of(*ranges)], rows=self._tally.rows_within(spans))
        )

    def _require_rows(self, found: int) -> None:
        """Raises TableChangedError if there are fewer rows than the first scan found."""
        days = self._tally.days
        if days and self._by_day and not self._tally.sample_percent:
            read = days.read_rows or days.rows
            spans = [(read.days >= first.toordinal()) & (read.days <= last.toordinal()) for first, last in self._spans]
            require_no_loss(int(read.numbers[np.any(spans, axis=0)].sum()), found)


class Search(_Statement):
    def __init__(self, tally: Tally, columns: Sequence[Column], *, by_day: bool) -> None:
        super().__init__(tally, by_day=by_day)
        self._columns = columns

    def statement(self) -> Node:
        paired = paired_with_slots(self._tally, self._columns, self._rows, [self._key.name, *self._inputs])
        return sql.select([SLOT, VALUE, *self._outputs, sql.count_rows()], paired, group=sql.group_by(SLOT, VALUE))

    def read(self, rows: Sequence[Row]) -> Found:
        self._require_rows(sum(int(row[-1]) for row in rows if int(row[0]) == 0))
        found: Found = defaultdict(dict)
        for slot, text, *numbers, _ in sorted(rows, key=lambda row: (row[0], str(row[1]))):
            column = self._columns[int(slot)]
            found[column.name][None if text is None else from_text(text, column.kind)] = _floats(numbers)
        return found


def paired_with_slots(
    tally: Tally, columns: Sequence[Column], rows_with: Callable[[dict[str, Node]], exp.Select], kept: Sequence[str]
) -> exp.Select:
    """Pair each row with each column's place and value."""
    dialect = tally.plan.dialect
    return slotted([dialect.code_text(dialect.value(each), each, VALUE_LENGTH) for each in columns], rows_with, kept)


def slotted(
    texts: Sequence[Node], rows_with: Callable[[dict[str, Node]], exp.Select], kept: Sequence[str]
) -> exp.Select:
    """Give a row for each row and each of its texts, which every engine can do in one pass."""
    codes = {f"s{slot}": text for slot, text in enumerate(texts)}
    slots = [sql.select({SLOT.name: sql.literal(slot)}) for slot in range(len(codes))]
    every_slot = exp.union(*slots, distinct=False) if slots[1:] else slots[0]
    value = sql.case((sql.equal(SLOT, slot), sql.column(alias)) for slot, alias in enumerate(codes))
    outputs = {SLOT.name: SLOT, VALUE.name: value, **{name: sql.column(name) for name in kept}}
    joined = exp.Subquery(this=every_slot, alias=exp.TableAlias(this=sql.name("slots")))
    return sql.select(outputs, rows_with(codes)).join(joined, join_type="CROSS", copy=False)


class Recount(_Statement):
    def __init__(self, tally: Tally, *, by_day: bool) -> None:
        super().__init__(tally, by_day=by_day)
        self._has_medians = False

    def median(self, value: Node) -> int | None:
        """Over all days. None where the engine has no median."""
        estimate = self._dialect.estimate_median(value) if self._tally.is_large else None
        median = estimate or self._dialect.median(value)
        if median is None or not self._dialect.max_grouping_sets:
            return None
        self._has_medians = True
        return self.output(median)

    def statement(self) -> Node:
        group = sql.grouping_sets([[self._key], []]) if self._has_medians else sql.group_by(self._key)
        return sql.select([self._key, *self._outputs, sql.count_rows()], self._rows({}), group=group)

    def read(self, rows: Sequence[Row]) -> tuple[Array, Array, Array]:
        """Give the days, the outputs by day, and the outputs over all days."""
        parts = [row for row in rows if row[0] is not None]
        self._require_rows(sum(int(row[-1]) for row in parts))
        keys, period = np.array([int(row[0]) for row in parts], dtype=np.int64), self._tally.plan.year_column.period
        days = ordinals(keys if self._by_day else keys * 10_000 + period.start * 100 + 1)
        numbers = np.array([_floats(row[1:-1]) for row in parts]).reshape(len(parts), len(self._outputs))
        totals = (row for row in rows if row[0] is None)
        whole = max(totals, key=lambda row: row[-1], default=[0] * (len(self._outputs) + 2))
        return days, numbers, _floats(whole[1:-1])


def _floats(numbers: Sequence[object]) -> Array:
    return np.asarray(np.nan_to_num(np.array(numbers, dtype=float)))


def total(value: Node, where: Node | None = None) -> tuple[Node, Node]:
    """The sum and the count of a number."""
    value = value if where is None else sql.when(where, value)
    return call("SUM", value), call("COUNT", value)
