"""The numbers gathered so far for one table, and the rows that every scan reads."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Any, NamedTuple

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node
from year_profiler.errors import ConnectionLostError, NoRoomError, QueryError
from year_profiler.measure.personal_values import personal_text
from year_profiler.metrics.merges import Cell
from year_profiler.periods import day_number, next_month
from year_profiler.plan.checks import joined
from year_profiler.plan.plan import Plan, Target
from year_profiler.plan.year_column import YearColumn
from year_profiler.records.days import Days
from year_profiler.records.job import Sample
from year_profiler.records.parts import ColumnParts, Parts
from year_profiler.records.profile import PLAUSIBLE_YEARS, UNDATED, Skip
from year_profiler.records.source import DATES, Column

EXACT_ROWS = 1_000_000
"""Up to so many rows, nothing is estimated."""
YEAR, DAY = sql.column("y"), sql.column("d")


class DayKey(NamedTuple):
    """What rows are grouped by for their day, and what follows from that key once it is the column DAY."""

    key: Node
    day: Node
    year: Node | None = None
    """None where the key doesn't tell the year."""


@dataclass
class Tally:
    plan: Plan
    sample_percent: float | None = None
    parts: Parts = field(default_factory=Parts)
    """Those that stand from earlier runs, and what the scans have added."""
    chosen: frozenset[int] | None = None
    """The keys of the parts that the scans read. With None they read all."""
    expected_rows: int | None = None
    """Those that the scans will read, where an earlier statement has counted them."""
    changed_years: set[int] = field(default_factory=set)
    """Those that have lost a part or got one anew, where others stand."""
    cells: dict[str, dict[int | None, Cell]] = field(default_factory=dict)
    """By column, then by year. None stands for all years."""
    rough_distinct: dict[str, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    counted_only: set[str] = field(default_factory=set)
    """Columns whose metrics failed in the first scan, and which the later ones leave alone."""
    simple: set[str] = field(default_factory=set)
    """Columns with so few values in a peek that their metrics wait to be worked out from the count of each."""
    varied: set[str] = field(default_factory=set)
    """Columns that had many values even in that peek."""
    is_bounded: bool = False
    """Whether it stops one row past the guard, if the table's size is unknown."""
    across: Sequence[Target] = ()
    """The checks that take a join, and that its statements may use."""
    days: Days | None = None
    skips: list[Skip] = field(default_factory=list)
    failed_checks: dict[str, str] = field(default_factory=dict)
    """By a check's key, the database's reason."""

    @property
    def rows(self) -> dict[int, int]:
        """By year."""
        return self.parts.rows_by_year()

    @property
    def read_keys(self) -> frozenset[int]:
        return frozenset(self.parts.months) if self.chosen is None else self.chosen.intersection(self.parts.months)

    @property
    def is_large(self) -> bool:
        return self.parts.rows_in(self.parts.months) > EXACT_ROWS

    @property
    def reads_many_rows(self) -> bool:
        listed = self.plan.table.row_estimate if self.plan.is_table else None
        rows = self.parts.rows_in(self.read_keys) or self.expected_rows or listed or 0
        return rows > EXACT_ROWS and not self.sample_percent

    @property
    def compares_rows(self) -> bool:
        """Whether copies of rows are counted."""
        return self.plan.counts_duplicates and not self.sample_percent and bool(self.sound_targets())

    def narrowed(self, keys: Iterable[int] | None) -> "Tally":
        """The same numbers, for a scan of other parts."""
        chosen = None if keys is None else frozenset(keys)
        is_all = chosen is None or (chosen >= self.parts.months.keys() and not self.plan.settings.recent_years)
        return replace(self, chosen=None if is_all else chosen, expected_rows=None)

    def column(self, name: str) -> ColumnParts:
        return self.parts.columns.setdefault(name, ColumnParts())

    def sound_targets(self) -> list[Target]:
        """Those that the later scans read: they hold values, or haven't been scanned yet, and they never failed."""
        targets = (t for t in self.plan.targets if t.name in self.cells and self.total(t, "values_count") != 0)
        return [target for target in targets if target.name not in self.counted_only]

    def total(self, target: Target, metric: str) -> Any:
        return self.cells.get(target.name, {}).get(None, {}).get(metric)

    def most_distinct(self, target: Target) -> int:
        """Roughly, in the column's richest year."""
        return max(self.rough_distinct[target.name].values(), default=0)

    def skip(self, column: str | None, what: str, error: QueryError) -> None:
        detail = f"{what}: {reason_for(error, hide=self.plan.has_sensitive_columns)}"
        self.skips.append(Skip(column=column, reason="query_failed", detail=detail))

    def value(self, target: Target) -> Node:
        return self.plan.dialect.value(target.column) if target.outcome is None else target.outcome

    def read(
        self,
        outputs: dict[str, Node],
        where: Sequence[Node] = (),
        sample: Sample | None = None,
        rows: float | None = None,
    ) -> exp.Select:
        """The planned rows, each with its year and `outputs`. It is the one reference to the table in a statement.

        `rows` says how many `where` leaves, if it prunes.
        """
        plan, source, percent = self.plan, self.plan.relation, sample.percent if sample else self.sample_percent
        if rows is None:
            rows = self.expected_rows or (None if self.sample_percent else self.parts.rows_in(self.read_keys) or None)
        if (sample := sample or plan.sample) and percent:
            source = plan.dialect.sampled(source, percent, sample, is_table=plan.is_table)
            if sample.method == "SYSTEM" and plan.is_table:
                rows = (rows or plan.table.row_estimate or 0) * percent / 100
        window = [] if plan.from_year is None else [plan.year_column.within(plan.from_year)]
        window += [] if plan.from_day is None else [self._since(plan.from_day)]
        window += [] if self.chosen is None else [self._in_parts(self.chosen)]
        query = sql.select({YEAR.name: self.year(), **outputs}, source, where=[*plan.filters, *window, *where])
        names = {each.name for node in (*outputs.values(), *plan.row_filters) for each in node.find_all(exp.Column)}
        stored = (each.name for each in plan.table.columns) if plan.is_table else plan.columns
        query = sql.reading(query, len((names | {plan.year_column.name}).intersection(stored)), rows)
        query = joined(query) if self.across else query
        return query.limit(plan.unsized.most_rows + 1, copy=False) if self.is_bounded and plan.unsized else query

    def rows_within(self, spans: Iterable[tuple[date, date]]) -> int:
        """Of the parts' rows: those of these days, or of their years where rows have no days."""
        period, steps = self.plan.year_column.period, self.parts.rows.steps
        keys = period.day_numbers(steps) if self.parts.has_days else steps // 10_000
        key = day_number if self.parts.has_days else period.key_of
        rows = self.parts.rows.outputs.get("rows", steps)
        return int(sum(rows[(keys >= key(first)) & (keys <= key(last))].sum() for first, last in spans))

    def _since(self, day: date) -> Node:
        dating = self.plan.year_column
        is_whole_year = day == dating.period.first_day(year := dating.period.key_of(day))
        return dating.within(year) if is_whole_year else dating.within_days(day)

    def _in_parts(self, keys: Collection[int]) -> Node:
        """A condition on the table's own columns, by ranges that prune partitions."""
        dating, day = self.plan.year_column, self.day()
        firsts = {dating.period.start_of(key) for key in keys if key % 100}
        starts = sorted(first for first in firsts if (first - timedelta(1)).replace(day=1) not in firsts)
        ends = sorted(end for end in map(next_month, firsts) if end not in firsts)
        # The range of a number or a text may also hold a day that no calendar has.
        is_exact = dating.column.kind in DATES and self.plan.dialect.enforces_types
        is_real = [] if day is None or is_exact else [sql.op(day, exp.NEQ, 0)]
        spans = zip(starts, ends, strict=True)
        ranges = [sql.all_of(dating.within_days(start, end - timedelta(1)), *is_real) for start, end in spans]
        for year in sorted(key // 100 for key in keys if not key % 100):
            has_no_day = [] if day is None or year not in PLAUSIBLE_YEARS else [sql.equal(day, 0)]
            ranges.append(
                sql.is_null(dating.year()) if year == UNDATED else sql.all_of(dating.within(year), *has_no_day)
            )
        return sql.folded(ranges, exp.Or) if ranges else sql.equal(1, 0)

    def is_day_key(self, column: Column) -> bool:
        """Whether rows are grouped by this very column, which spares taking a date apart in every row."""
        is_dating = column.name == self.plan.year_column.name and column.kind == "date"
        return is_dating and self.plan.dialect.enforces_types

    def day_key(self) -> DayKey | None:
        dating, day = self.plan.year_column, self.day()
        if day is None or not self.is_day_key(dating.column):
            return None if day is None else DayKey(day, DAY)
        grouped = replace(dating, column=dating.column.replace(name=DAY.name))
        return DayKey(sql.column(dating.column.name), _day_of(grouped), sql.coalesce(grouped.year(), UNDATED))

    def year(self) -> Node:
        return sql.coalesce(self.plan.year_column.year(), UNDATED)

    def month(self) -> Node:
        """The month of the row's part."""
        dating, day = self.plan.year_column, self.day()
        if day is None:
            return sql.cast(0, "INT")
        has_day = _is_plausible(dating) if dating.column.kind in DATES else sql.op(day, exp.NEQ, 0)
        return sql.cast(sql.when(has_day, dating.month(), 0), "INT")

    def day(self) -> Node | None:
        """The row's day as YYYYMMDD, with 0 for a row that has none. It is None if no row can have one."""
        return _day_of(self.plan.year_column) if self.plan.year_column.day() else None


def _is_plausible(dating: YearColumn) -> Node:
    return sql.between(dating.year(), PLAUSIBLE_YEARS[0], PLAUSIBLE_YEARS[-1])


def _day_of(dating: YearColumn) -> Node:
    return sql.coalesce(sql.when(_is_plausible(dating), dating.day()), 0)


def reason_for(error: QueryError, *, hide: bool) -> str:
    """The database's words, unless they might quote a sensitive value."""
    if (hide or personal_text(str(error))) and not isinstance(error, ConnectionLostError | NoRoomError):
        return f"database error {error.code} (its text is withheld, since it may quote a sensitive value)"
    return str(error)
