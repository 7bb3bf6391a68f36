"""The scan that explains findings: their rows by day and by the values of each code column, in one statement."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Row
from year_profiler.measure.agreement import require_no_loss
from year_profiler.measure.frequency_sql import VALUE_LENGTH
from year_profiler.measure.tally import DAY, Tally
from year_profiler.metrics.values import from_text
from year_profiler.periods import day_number
from year_profiler.records.base import Value
from year_profiler.records.days import Array, ordinals
from year_profiler.records.source import Column

_SLOT, _VALUE = sql.column("slot"), sql.column("value")


@dataclass(frozen=True)
class Window:
    """Days to read. Between its edges they are summed, so that a fault of years doesn't give a row for each day."""

    first: date
    last: date
    by_day: Sequence[tuple[date, date]]


@dataclass(frozen=True)
class Breakdown:
    """The outputs for each value of one column, with None for NULL, by bucket of days."""

    column: str
    values: list[Value | None]
    numbers: Array
    """Indexed by value, bucket and output."""


class SegmentScan:
    def __init__(self, tally: Tally, columns: Sequence[Column], windows: Sequence[Window]) -> None:
        self._tally, self._columns, self._windows = tally, columns, windows
        days = {window.first for window in windows} | {window.last + timedelta(1) for window in windows}
        days.update(
            first + timedelta(n) for w in windows for first, last in w.by_day for n in range((last - first).days + 2)
        )
        self.starts = sorted(days)
        """The first day of each bucket."""
        self._inputs: dict[str, Node] = {}
        self._outputs: list[Node] = []

    def output(self, function: str, value: Node, *, is_distinct: bool = False) -> int:
        """Ask for an aggregate, and give its place among the outputs."""
        self._inputs[alias := f"v{len(self._inputs)}"] = value
        self._outputs.append(
            sql.count_distinct(sql.column(alias)) if is_distinct else call(function, sql.column(alias))
        )
        return len(self._outputs) - 1

    def statement(self) -> Node:
        """Each row is paired with each column's slot, which every engine can do in one pass."""
        dialect, year_column = self._tally.plan.dialect, self._tally.plan.year_column
        where = sql.any_of(*(year_column.within_days(window.first, window.last) for window in self._windows))
        codes = {
            f"s{slot}": dialect.code_text(dialect.prepared(sql.column(each.name), each), each, VALUE_LENGTH)
            for slot, each in enumerate(self._columns)
        }
        rows = dialect.evaluated_once(
            self._tally.read({DAY.name: year_column.day() or exp.Null(), **codes, **self._inputs}, [where])
        )
        slots = [sql.select({_SLOT.name: sql.literal(slot)}) for slot in range(max(1, len(codes)))]
        value = (
            sql.case((sql.equal(_SLOT, slot), sql.column(alias)) for slot, alias in enumerate(codes))
            if codes
            else sql.cast(None, "TEXT")
        )
        kept = {
            _SLOT.name: _SLOT,
            _VALUE.name: value,
            "bucket": self._bucket(),
            **{name: sql.column(name) for name in self._inputs},
        }
        every_slot = exp.Subquery(
            this=exp.union(*slots, distinct=False) if slots[1:] else slots[0],
            alias=exp.TableAlias(this=sql.name("slots")),
        )
        paired = sql.select(kept, rows).join(every_slot, join_type="CROSS", copy=False)
        keys = [_SLOT, _VALUE, sql.column("bucket")]
        return sql.select([*keys, *self._outputs, sql.count_rows()], paired, group=sql.group_by(*keys))

    def _bucket(self) -> Node:
        pairs = (
            (first, after)
            for first, after in zip(self.starts, self.starts[1:], strict=False)
            if (after - first).days > 1
        )
        summed = [
            (sql.between(DAY, day_number(first), day_number(after - timedelta(1))), day_number(first))
            for first, after in pairs
        ]
        return sql.case(summed, DAY) if summed else DAY

    def read(self, rows: Sequence[Row]) -> list[Breakdown]:
        """Raises TableChangedError if it has found fewer rows than the first scan."""
        self._require_rows(sum(int(row[-1]) for row in rows if int(row[0]) == 0))
        starts = [day.toordinal() for day in self.starts]
        buckets = [bisect(starts, day) - 1 for day in ordinals(np.array([row[2] for row in rows], dtype=np.int64))]
        cells: list[dict[Value | None, Array]] = [
            defaultdict(lambda: np.zeros((len(starts), len(self._outputs)))) for _ in range(len(self._columns) or 1)
        ]
        for (slot, text, _, *numbers, _), bucket in zip(rows, buckets, strict=True):
            value = None if text is None else from_text(text, self._columns[int(slot)].kind)
            cells[int(slot)][value][bucket] += [float(number or 0) for number in numbers]
        names = [column.name for column in self._columns] or [""]
        return [
            Breakdown(name, list(each), np.array(list(each.values())))
            for name, each in zip(names, cells, strict=True)
            if each
        ]

    def _require_rows(self, found: int) -> None:
        days = self._tally.days
        if days and not self._tally.sample_percent:
            read = days.read_rows or days.rows
            spans = [(read.days >= w.first.toordinal()) & (read.days <= w.last.toordinal()) for w in self._windows]
            require_no_loss(int(read.numbers[np.any(spans, axis=0)].sum()), found)
