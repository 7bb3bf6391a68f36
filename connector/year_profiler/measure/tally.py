"""The numbers gathered so far for one table, and the rows that every scan reads."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, NamedTuple

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node
from year_profiler.errors import ConnectionLostError, NoRoomError, QueryError
from year_profiler.measure.personal_values import personal_text
from year_profiler.metrics import METRICS, STDDEV
from year_profiler.metrics.merges import Cell
from year_profiler.names import is_bookkeeping, words
from year_profiler.plan.checks import joined
from year_profiler.plan.plan import Plan, Target
from year_profiler.plan.year_column import YearColumn
from year_profiler.records.days import Days
from year_profiler.records.job import Sample
from year_profiler.records.profile import PLAUSIBLE_YEARS, UNDATED, Metrics, Skip

EXACT_ROWS = 1_000_000
"""Up to so many rows, nothing is estimated."""
YEAR, DAY = sql.column("y"), sql.column("d")

LISTED_VALUES = 12
"""So many frequent values are listed for a column that has many."""

_SURROGATE_WORDS = ("id", "key", "sk", "pk")
FEW_VALUES = 150
_COUNTABLE_VALUES = 2000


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
    rows: dict[int, int] = field(default_factory=dict)
    months: dict[int, tuple[int, ...]] = field(default_factory=dict)
    duplicate_rows: dict[int, int] = field(default_factory=dict)
    estimated_duplicates: set[int] = field(default_factory=set)
    """The years in which a probe found no copies, so that they weren't counted."""
    years_with_copies: set[int] | None = None
    """Those in which a probe found some. It is None where there was no probe, and any year may have them."""
    checksums: dict[int, int] = field(default_factory=dict)
    cells: dict[str, dict[int | None, Cell]] = field(default_factory=dict)
    """By column, then by year. None stands for all years."""
    rough_distinct: dict[str, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    overall_distinct: dict[str, int] = field(default_factory=dict)
    """The engine's estimates for all years, if the first scan took them."""
    counted_only: set[str] = field(default_factory=set)
    """Columns whose metrics failed in the first scan, and which the later ones leave alone."""
    simple: set[str] = field(default_factory=set)
    """Columns with so few values in a peek that their metrics wait to be worked out from the count of each."""
    counted_ahead: set[str] = field(default_factory=set)
    """Columns whose distinct values were counted before their frequent ones."""
    kept: Mapping[str, Sequence[Metrics]] = field(default_factory=dict)
    """By column, the years that aren't read again. They decide with the others how a column is measured."""
    expected_rows: int | None = None
    """Those that the scans will read, where an earlier statement has counted them."""
    reads_days: bool = True
    is_bounded: bool = False
    """Whether it stops one row past the guard, if the table's size is unknown."""
    across: Sequence[Target] = ()
    """The checks that take a join, and that its statements may use."""
    days: Days | None = None
    skips: list[Skip] = field(default_factory=list)
    failed_checks: dict[str, str] = field(default_factory=dict)
    """By a check's key, the database's reason."""

    @property
    def is_large(self) -> bool:
        return sum(self.rows.values()) + self.kept_rows > EXACT_ROWS

    @property
    def kept_rows(self) -> int:
        return sum(year.rows for year in next(iter(self.kept.values()), ()))

    @property
    def is_listed_as_large(self) -> bool:
        listed = self.plan.table.row_estimate if self.plan.is_table else None
        rows = listed if self.expected_rows is None else self.expected_rows + self.kept_rows
        return not self.sample_percent and (rows or 0) > EXACT_ROWS

    @property
    def leaves_estimates(self) -> bool:
        """Whether the first scan groups by day alone, and leaves the estimates by year to the second."""
        dialect, lists = self.plan.dialect, any("topValues" in target.metrics for target in self.plan.targets)
        return self.is_listed_as_large and dialect.samples_blocks_cheaply and dialect.estimates_well and lists

    @property
    def reads_probe_apart(self) -> bool:
        """Whether the probe gets statements of its own, as reading again costs less than blanking the other rows."""
        return self.is_listed_as_large and self.plan.dialect.samples_blocks_cheaply

    def sound_targets(self) -> list[Target]:
        """Those that the later scans read: they hold values, or haven't been scanned yet, and they never failed."""
        targets = (target for target in self.plan.targets if target.name in self.cells)
        filled = (t for t in targets if self.total(t, "values_count") != 0 or self._has_kept_values(t))
        return [target for target in filled if target.name not in self.counted_only]

    def _has_kept_values(self, target: Target) -> bool:
        return any(year.values_count for year in self.kept.get(target.name, ()))

    def compared_targets(self) -> list[Target]:
        """Those by which one row is a copy of another. A second load gives its rows new ids and a new load time."""
        targets, dating = self.sound_targets(), self.plan.year_column.column.name
        own = (
            each
            for each in targets
            if not each.column.parent and not self._is_surrogate(each, is_first=each is targets[0])
        )
        return [each for each in own if not is_bookkeeping(each.name) or each.name == dating] or targets

    def _is_surrogate(self, target: Target, *, is_first: bool) -> bool:
        is_named_so = is_first or (words(target.name) or [""])[-1].endswith(_SURROGATE_WORDS)
        is_dating = target.name == self.plan.year_column.column.name
        if not is_named_so or target.column.kind not in ("integer", "text") or is_dating or target.name in self.simple:
            return False
        kept = self.kept.get(target.name, ())
        distinct = sum(self.rough_distinct[target.name].values()) + sum(year.distinct_count or 0 for year in kept)
        count = (self.total(target, "values_count") or 0) + sum(year.values_count for year in kept)
        is_close = self.plan.dialect.estimate_error or target.name in self.counted_ahead
        return distinct >= (0.75 if is_close else 0.3) * (count or 1)

    def total(self, target: Target, metric: str) -> Any:
        return self.cells.get(target.name, {}).get(None, {}).get(metric)

    def most_distinct(self, target: Target) -> int:
        """Roughly, in the column's richest year."""
        kept = (year.distinct_count or 0 for year in self.kept.get(target.name, ()))
        return max((*self.rough_distinct[target.name].values(), *kept), default=0)

    def has_many_values(self, target: Target) -> bool:
        return self.most_distinct(target) > FEW_VALUES

    def is_varied(self, target: Target) -> bool:
        """Too many values to count each one in a large table."""
        return self.most_distinct(target) > _COUNTABLE_VALUES

    def is_prose(self, target: Target) -> bool:
        """Sentences, whose shapes tell nothing and which nobody expects to be a key."""
        if target.column.kind != "text" or target.name in self.simple:
            return False
        read = self.cells.get(target.name, {}).get(None)
        whole = merge([*([read] if read else []), *map(dict, self.kept.get(target.name, ()))])
        is_spaced = (whole.get("spaced_count") or 0) > whole["values_count"] / 2 and whole["mean_length"] > 24
        # Until its values have been counted, the peek tells that they are many.
        return is_spaced and (self.has_many_values(target) or not self.rough_distinct[target.name])

    def skip(self, column: str | None, what: str, error: QueryError) -> None:
        detail = f"{what}: {reason_for(error, hide=self.plan.has_sensitive_columns)}"
        self.skips.append(Skip(column=column, reason="query_failed", detail=detail))

    def value(self, target: Target) -> Node:
        return self.plan.dialect.value(target.column) if target.outcome is None else target.outcome

    def read(self, outputs: dict[str, Node], where: Sequence[Node] = (), sample: Sample | None = None) -> exp.Select:
        """The planned rows, each with its year and `outputs`. It is the one reference to the table in a statement."""
        plan, source, percent = self.plan, self.plan.relation, sample.percent if sample else self.sample_percent
        if (sample := sample or plan.sample) and percent:
            source = plan.dialect.sampled(source, percent, sample, is_table=plan.is_table)
        window = [] if plan.from_year is None else [plan.year_column.within(plan.from_year)]
        window += [] if plan.from_day is None else [self._since(plan.from_day)]
        window += [] if plan.only_years is None else [self.in_years(plan.only_years)]
        rows = sql.select({YEAR.name: self.year(), **outputs}, source, where=[*plan.filters, *window, *where])
        rows = joined(rows) if self.across else rows
        return rows.limit(plan.unsized.most_rows + 1, copy=False) if self.is_bounded and plan.unsized else rows

    def _since(self, day: date) -> Node:
        dating = self.plan.year_column
        is_whole_year = day == dating.period.first_day(year := dating.period.key_of(day))
        return dating.within(year) if is_whole_year else dating.within_days(day)

    def in_years(self, years: Collection[int]) -> Node:
        """A condition on the table's own columns, by ranges that prune partitions."""
        dating, dated = self.plan.year_column, sorted(year for year in years if year != UNDATED)
        firsts, lasts = ([year for year in dated if year + step not in years] for step in (-1, 1))
        ranges = [dating.within(first, last) for first, last in zip(firsts, lasts, strict=True)]
        return sql.any_of(*ranges, *([sql.is_null(dating.year())] if UNDATED in years else []))

    def day_key(self) -> DayKey | None:
        dating, day = self.plan.year_column, self.day()
        if day is None or dating.column.kind != "date" or not self.plan.dialect.enforces_types:
            return None if day is None else DayKey(day, DAY)
        # A date serves as it is, which spares taking it apart in every row.
        grouped = replace(dating, column=dating.column.replace(name=DAY.name))
        return DayKey(sql.column(dating.column.name), _day_of(grouped), sql.coalesce(grouped.year(), UNDATED))

    def year(self) -> Node:
        return sql.coalesce(self.plan.year_column.year(), UNDATED)

    def day(self) -> Node | None:
        """The row's day as YYYYMMDD, with 0 for a row that has none. It is None if no row can have one."""
        return _day_of(self.plan.year_column) if self.reads_days and self.plan.year_column.day() else None


def _day_of(dating: YearColumn) -> Node:
    return sql.coalesce(sql.when(sql.between(dating.year(), PLAUSIBLE_YEARS[0], PLAUSIBLE_YEARS[-1]), dating.day()), 0)


def reason_for(error: QueryError, *, hide: bool) -> str:
    """The database's words, unless they might quote a sensitive value."""
    if (hide or personal_text(str(error))) and not isinstance(error, ConnectionLostError | NoRoomError):
        return f"database error {error.code} (its text is withheld, since it may quote a sensitive value)"
    return str(error)


def merge(parts: Sequence[Cell]) -> Cell:
    """Give the metrics of a whole that follow from those of its parts."""
    by_name = {name: [part.get(name) for part in parts] for name in set().union(*parts)}
    taken = (metric for metric in METRICS if metric.name in by_name or (metric is STDDEV and parts))
    whole = {metric.name: metric.merge.of(metric.name, by_name) for metric in taken if metric.merge}
    return {"values_count": 0, "null_count": 0} | {name: value for name, value in whole.items() if value is not None}


def mark_estimated(cell: Cell, *metrics: str) -> None:
    cell["estimated"] = (*cell.get("estimated", ()), *metrics)


def record_estimate(cell: Cell, distinct: int, error: float) -> None:
    count = cell["values_count"]
    cell.update(distinct_count=min(max(distinct, 1), count), distinct_error=round(error, 4))
    mark_estimated(cell, "distinct_count", "distinct_proportion")


def record_exact(cell: Cell, distinct: int | None) -> None:
    """Put an exact distinct count in the place of any estimate."""
    cell.update(distinct_count=distinct, distinct_error=None)
    mark_exact(cell, "distinct_count", "distinct_proportion")


def mark_exact(cell: Cell, *metrics: str) -> None:
    cell["estimated"] = tuple(name for name in cell.get("estimated", ()) if name not in metrics)
