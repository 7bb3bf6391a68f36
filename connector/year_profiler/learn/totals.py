"""Proposing that a mart's column is the rows, or a sum, of another table by day or by month.

Only a table that looks like a mart is tried, and only against the few tables that its size or its names point to.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.learn.key_names import is_named_as_key, singular
from year_profiler.learn.proposal import Proposal
from year_profiler.learn.surroundings import UNREADABLE, Surroundings
from year_profiler.names import find_name, words
from year_profiler.plan.checks import step_of
from year_profiler.plan.guess import candidates
from year_profiler.plan.plan import Plan
from year_profiler.plan.year_column import YearColumn
from year_profiler.records.days import Array, Days, ordinals
from year_profiler.records.expectations import Check, OtherTable, Parent, expectation_name
from year_profiler.records.profile import TableProfile
from year_profiler.records.source import DATES, NUMBERS, Column, TableInfo
from year_profiler.series.axis import places

MOST_SOURCES = 3
_MOST_DATES, _MOST_NUMBERS, _MOST_TOTALS = 2, 20, 4
_MOST_ROWS_A_STEP, _LEAST_STEPS = 500, 6
_ROUNDING = 0.005
_MART_WORDS = {
    "daily",
    "day",
    "monthly",
    "month",
    "total",
    "summary",
    "agg",
    "mart",
    "rollup",
    "stat",
    "by",
    "per",
    "kpi",
}


def totals(plan: Plan, profile: TableProfile, days: Days | None, around: Surroundings) -> list[Proposal]:
    own = _sums_by_step(plan, profile, days) if days and plan.is_table else None
    if own is None:
        return []
    steps, sums, by_month = own
    found: dict[str, Proposal] = {}
    for source in _sources(plan.name, profile, around):
        with suppress(*UNREADABLE):
            table, zone = around.table(source), around.settings.for_table(source).time_zone
            for dating in _dates(source, table, around):
                theirs = _source_sums(source, YearColumn(dating, "", plan.dialect, zone), around)
                for name, summed in _agreeing(steps, sums, theirs, by_month):
                    other = OtherTable(rows_sql="", columns=summed, year_column=dating, time_zone=zone)
                    found.setdefault(name, _proposal(profile.column(name), source, other, by_month))
                if found:
                    return list(found.values())[:_MOST_TOTALS]
    return []


def _sums_by_step(plan: Plan, profile: TableProfile, days: Days) -> tuple[Array, dict[str, Array], bool] | None:
    """Give the days or months but the newest, which may be open, and the sums of each number in them."""
    dated = days.rows.days > 0
    has_ids = any(is_named_as_key(c.name) and c.role in ("key", "rising_id") for c in profile.columns[:1])
    if dated.sum() <= _LEAST_STEPS or has_ids or (rows := np.median(days.rows.numbers[dated])) > _MOST_ROWS_A_STEP:
        return None
    if rows > 1 and _MART_WORDS.isdisjoint(_nouns(plan.name)):
        return None
    months = places("month", days.rows.days[dated])
    by_month = len(np.unique(months)) == len(months)
    steps, sums = np.unique(months if by_month else days.rows.days[dated])[:-1], {}
    for column in (each for each in profile.columns if each.kind in NUMBERS and each.role not in ("date", "flag")):
        if part := column.name in days.columns and days.columns[column.name].metrics.get("sum"):
            sums[column.name] = _at(steps, part.days, part.numbers, by_month)
    varied = {name: each for name, each in sums.items() if len(np.unique(each)) >= _LEAST_STEPS}
    return (steps, varied, by_month) if varied else None


def _at(steps: Array, days: Array, numbers: Array, by_month: bool) -> Array:
    own = places("month", days.clip(1)) if by_month else days
    is_there = np.isin(own, steps)
    return np.bincount(np.searchsorted(steps, own[is_there]), np.nan_to_num(numbers[is_there]), len(steps))


def _nouns(*names: str) -> set[str]:
    return {singular(word) for name in names for word in words(name.rpartition(".")[2])}


def _sources(mart: str, profile: TableProfile, around: Surroundings) -> list[str]:
    """A source has more rows, and about as many as one of the mart's columns adds up to, or a word in common.

    One that the catalog's lineage names comes first.
    """
    summed = [each.name for each in profile.columns if each.kind in NUMBERS and each.role != "date"]
    upstream = {table for sources in (around.job.made_from or {}).values() for table, _ in sources}
    whole = (profile.column(name).all_years for name in summed)
    counts, said = [each.sum for each in whole if each and each.sum], _nouns(mart, *summed) - _MART_WORDS
    is_called_so, scored = not _MART_WORDS.isdisjoint(_nouns(mart)), []
    for name, columns in around.beside().items():
        with suppress(*UNREADABLE):
            rows = around.table(name).row_estimate or 0
            fit = max((1 - 4 * abs(count / rows - 1) for count in counts), default=0) if rows else 0
            by_names = 2 * bool(said & _nouns(name)) + is_called_so * bool(said & _nouns(*columns))
            score = 3 * max(fit, 0) + by_names + 9 * (name in upstream)
            if score and name != mart and around.rows(name) >= 2 * profile.row_count:
                scored.append((-score, name))
    return [name for _, name in sorted(scored)[:MOST_SOURCES]]


def _dates(source: str, table: TableInfo, around: Surroundings) -> list[Column]:
    dates = {each.name: each for each, _ in candidates(table.columns) if each.kind in DATES}
    named = find_name(around.settings.for_table(source).year_column or "", dates)
    return sorted(dates.values(), key=lambda each: each.name != named)[:_MOST_DATES]


def _source_sums(
    source: str, dating: YearColumn, around: Surroundings
) -> tuple[Array, dict[tuple[Column, ...], Array]]:
    """Give its days, and in them its rows and the sums of its numbers."""
    dialect, columns = around.dialect, around.table(source).columns
    numbers = [each for each in columns if each.kind in NUMBERS and not is_named_as_key(each.name)][:_MOST_NUMBERS]

    def statement(relation: Node) -> Node:
        values = {f"n{at}": dialect.to_double(dialect.finite(dialect.value(c), c)) for at, c in enumerate(numbers)}
        rows, day = sql.select({"d": step_of(dating, by_month=False)} | values, relation), sql.column("d")
        outputs = [day, sql.count_rows(), *(call("SUM", sql.column(each)) for each in values)]
        return sql.select(outputs, rows, where=[sql.between(day, 10**7, 10**8)], group=sql.group_by(day))

    def read() -> tuple[Array, dict[tuple[Column, ...], Array]]:
        days, *sums = np.array(around.scan(source, statement), dtype=float).reshape(-1, 2 + len(numbers)).T
        return ordinals(days.astype(np.int64)), dict(zip([(), *((each,) for each in numbers)], sums, strict=True))

    return around.remembered(("sums", source, dating.column.name), read)


def _agreeing(
    steps: Array, sums: dict[str, Array], theirs: tuple[Array, dict[tuple[Column, ...], Array]], by_month: bool
) -> Iterator[tuple[str, tuple[Column, ...]]]:
    """The scan that counts them is exact, so here it is enough that a third of the steps agree closely."""
    for summed, numbers in theirs[1].items():
        source = _at(steps, theirs[0], numbers, by_month)
        for name, own in sums.items():
            agrees = np.isclose(own, source, rtol=1e-4, atol=_ROUNDING) & (own != 0)
            if agrees.mean() >= 1 / 3 and len(np.unique(own[agrees])) >= _LEAST_STEPS / 2:
                yield name, summed


def _proposal(column: Column, source: str, other: OtherTable, by_month: bool) -> Proposal:
    short, theirs = source.rpartition(".")[2], tuple(each.name for each in other.columns)
    what = f"the sum of {theirs[0]} in {short}" if theirs else f"the rows of {short}"
    is_rounded = any(each.kind != "integer" for each in other.columns)
    check = Check(
        name=expectation_name("total", column.name),
        kind="total",
        columns=(column.name,),
        sentence=f"{column.name} adds up to {what} for each {'month' if by_month else 'day'}.",
        claim=f"{column.name} doesn't add up to {what}",
        parent=Parent(table=source, columns=theirs),
        tolerance=(0.5 if column.kind == "integer" else _ROUNDING) * is_rounded,
        by_month=by_month,
        other=other,
    )
    return Proposal(check, most_broken=0.1, least_tested=_LEAST_STEPS)
