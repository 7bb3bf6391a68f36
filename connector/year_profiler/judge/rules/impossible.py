"""Dates and numbers that can't be right."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import groupby

import numpy as np

from year_profiler import metrics
from year_profiler.judge import wording
from year_profiler.judge.context import ColumnContext, TableContext
from year_profiler.judge.rule import rule
from year_profiler.judge.rules.shares import share_suspects
from year_profiler.judge.signal import Signal, Suspect
from year_profiler.records.evidence import Evidence
from year_profiler.records.source import DATES, NUMBERS

_MOST_EPISODES = 2
_LEAST_GAP_DAYS = 60


@rule("implausible_date", least_years=1)
def stray_years(table: TableContext) -> Iterator[Signal]:
    """Find rows whose year lies far from all the others."""
    if not table.strays:
        return
    strays, real = [year.year for year in table.strays], [year.year for year in table.years]
    name = table.profile.year_column
    count = sum(year.row_count for year in table.strays)
    sides = [list(side) for _, side in groupby(strays, key=lambda year: bisect(real, year))]
    message = (
        f"{name} puts {wording.rows(count)} in the year{'s' * (len(strays) > 1)} {table.listed(strays)}, "
        f"far from the table's {table.label(real[0])} to {table.label(real[-1])}"
    )
    evidence = Evidence("rows", tuple((side[0], side[-1]) for side in sides))
    yield Signal("implausible_date", strays[0], strays[0], evidence, "rowCount", count, 0, count, message, column=name)


@rule("implausible_date", least_years=1)
def future_rows(table: TableContext) -> Iterator[Signal]:
    """Find rows that are dated months ahead, with none between. Bookings thin out from today on, and leave no gap."""
    if not table.has_days or not table.days or table.timeline.axis.unit != "day" or table.sample_fraction < 1:
        return
    days, rows, today = table.days.rows.days, table.days.rows.numbers, table.today.toordinal()
    is_ahead = (days > today) & (days <= table.period.last_day(table.years[-1].year).toordinal())
    is_dense = (table.timeline.rows[-365:] > 0).mean() > 0.5
    if is_dense and is_ahead.any() and days[is_ahead].min() >= today + _LEAST_GAP_DAYS:
        first, last = (date.fromordinal(int(day)) for day in np.sort(days[is_ahead])[[0, -1]])
        count, name, when = int(rows[is_ahead].sum()), table.profile.year_column, wording.days(first, last)
        span = table.period.key_of(first), table.period.key_of(last)
        message = f"{name} puts {wording.rows(count)} in the future, {when}, with none in the months before"
        evidence = Evidence("rows", (span,), days=(first, last))
        signal = Signal("implausible_date", *span, evidence, "rowCount", count, 0, count, message, column=name)
        yield replace(signal, first_day=first, last_day=last)


@rule("undated_rows", counts_rows=True, least_years=0)
def undated_rows(table: TableContext) -> Iterator[Signal]:
    """Find a large share of rows with no date. They are in no year, so every year may be short of them."""
    rows, name = table.profile.undated_rows, table.profile.year_column
    share = rows / max(table.profile.row_count, 1)
    if share >= table.thresholds.missing_share and rows >= table.thresholds.min_rows:
        part = f"{wording.percent(share)} of rows ({wording.rows(rows)})"
        message = f"{name} gives no date for {part}, so they are in no year"
        yield Signal("undated_rows", None, None, Evidence("undated"), "rowCount", share, 0, rows, message, column=name)


@rule("implausible_date", applies=lambda c: not c.gives_the_year, needs=[metrics.IMPLAUSIBLE_COUNT], least_years=2)
def implausible_dates(column: ColumnContext) -> Iterator[Signal]:
    """Find dates outside 1000 to 2199. In most years, or as 9999, they stand for "not yet" or "never"."""
    real = {year.year for year in column.table.years}
    hit = [year for year in column.profile.years if year.implausible_count and year.year in real]
    if not hit or 2 * len(hit) > len(real) or all(str(year.max).startswith(("9999", "infinity")) for year in hit):
        return
    years, count = [year.year for year in hit], sum(year.implausible_count or 0 for year in hit)
    where = f"{wording.rows(count)} of {column.listed(years)}"
    message = f"{column.name} is before the year 1000 or after 2199 in {where}, and in none of the other years"
    evidence = Evidence("implausible", tuple(wording.spans(years)), column.name)
    signal = Signal("implausible_date", years[0], years[-1], evidence, "implausibleCount", count, 0, count, message)
    yield replace(signal, column=column.name)


@rule("non_finite", applies=lambda column: column.profile.kind in NUMBERS, least_years=0)
def non_finite(column: ColumnContext) -> Iterator[Signal]:
    """Find NaN or infinity, of which one is enough to spoil a sum."""
    hit = [year for year in column.profile.years if year.non_finite_count]
    spans = wording.spans([year.year for year in hit])
    # Scattered over many years, they are one trait of the column.
    groups = [[y for y in hit if a <= y.year <= b] for a, b in spans] if len(spans) <= _MOST_EPISODES else [hit]
    for group in groups:
        years, count = [year.year for year in group], sum(year.non_finite_count or 0 for year in group)
        share = count / sum(year.values_count for year in group)
        where = f"{wording.percent(share)} of values in {column.listed(years)} ({wording.rows(count)})"
        message = f"{column.name} is NaN or infinite in {where}, where none should be"
        evidence = Evidence("non_finite", tuple(wording.spans(years)), column.name)
        signal = Signal("non_finite", years[0], years[-1], evidence, "nonFiniteCount", share, 0, count, message)
        yield replace(signal, column=column.name)


@rule("non_finite", "implausible_date", applies=lambda column: column.profile.kind in DATES | {"float"})
def impossible_by_run(column: ColumnContext) -> Iterator[Suspect]:
    """Find NaN, infinity or dates outside 1000 to 2199 that have come since a run."""
    if column.profile.kind == "float":
        claim = "is NaN or infinite"
        yield from share_suspects(
            "non_finite", column, Evidence("non_finite"), "placeholder_share", "nonFiniteCount", claim
        )
    elif column.profile.all_years and not str(column.profile.all_years.max).startswith(("9999", "infinity")):
        claim = "is before the year 1000 or after 2199"
        yield from share_suspects(
            "implausible_date", column, Evidence("implausible"), "placeholder_share", "implausibleCount", claim
        )
