"""Measuring a table that is above the size guard: its rows by day for all history, and its newest days in full.

Whole years are read if more than one fits, and otherwise whole months. The rules by day need twelve weeks, so if
fewer fit, twelve weeks are read through a sample of rows. That saves nothing on BigQuery, where a table that its
year column doesn't partition is skipped instead.
"""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import SkippedError, TableChangedError
from year_profiler.measure.agreement import require_no_loss, require_same
from year_profiler.measure.assemble import assemble
from year_profiler.measure.scan import measure, survey
from year_profiler.measure.tally import Tally
from year_profiler.periods import Period
from year_profiler.plan.plan import Plan
from year_profiler.plan.size import SizeGuard
from year_profiler.records.days import Array, Sparse
from year_profiler.records.job import Sample
from year_profiler.records.profile import PLAUSIBLE_YEARS, Skip, TableProfile

LEAST_WEEKS = 12
"""The rules by day set the newest days against eight weeks before them."""
_LEAST_STEPS = 9
"""The same, in a table that has rows on only one day of each month."""


def measure_newest(plan: Plan, guard: SizeGuard, warehouse: Warehouse, today: date) -> tuple[TableProfile, Tally]:
    history = survey(plan, warehouse, by_day=True)
    total, period = sum(history.rows.values()), plan.year_column.period
    most = guard.rows_that_fit(total, plan.table.size_bytes)
    if total <= most:  # the listed size was too high, or a filter leaves few rows
        profile, tally = measure(plan, warehouse, today, expected_rows=total)
        require_no_loss(total, profile.row_count)
        return profile, tally
    days, rows = _rows_since(history, period, today)
    first = _first_day(days, rows, most, period, may_exceed=guard.may_sample, has_days=history.days is not None)
    expected = int(rows[days >= first.toordinal()][0])
    narrowed = replace(
        plan,
        from_day=first,
        sample=Sample(rows=most) if expected > most else None,
        other_guesses=(),
        settings=plan.settings.replace(max_years=None),
    )
    newest, tally = measure(narrowed, warehouse, today, expected_rows=expected)
    if expected and not tally.rows and not tally.sample_percent:
        raise TableChangedError("shrunk")
    if tally.days and history.days:
        if not tally.sample_percent:
            before, now = (_rows_from(each.rows, first) for each in (history.days, tally.days))
            # Each column's shares are of the rows that its own scan read, so a busy table may grow in between.
            require_no_loss(before, now) if plan.open_days else require_same({first: before}, {first: now})
        fraction, all_rows = (tally.sample_percent or 100) / 100, history.days.rows
        tally.days.read_rows, tally.days.rows = tally.days.rows, Sparse(all_rows.days, all_rows.numbers * fraction)
    return _with_history(newest, assemble(history, today), first, period), tally


def _rows_from(rows: Sparse, first: date) -> int:
    return int(rows.numbers[rows.days >= first.toordinal()].sum())


def _rows_since(history: Tally, period: Period, today: date) -> tuple[Array, Array]:
    """Give the days up to today that have rows, each with the rows from it on. A bare year is its first day."""
    counts = history.days.rows if history.days and history.days.rows.days.any() else None
    if counts is None:
        years = [year for year in history.rows if year in PLAUSIBLE_YEARS]
        firsts = [period.first_day(year).toordinal() for year in years]
        counts = Sparse(np.array(firsts, dtype=int), np.array([history.rows[year] for year in years]))
    order = np.argsort(counts.days)
    far_ahead = sum(rows for year, rows in history.rows.items() if year > PLAUSIBLE_YEARS[-1])
    days, since = counts.days[order], counts.numbers[order][::-1].cumsum()[::-1] + far_ahead
    is_real = (days > 0) & (days <= today.toordinal())
    return days[is_real], since[is_real]


def _first_day(days: Array, rows: Array, most: int, period: Period, *, may_exceed: bool, has_days: bool) -> date:
    """Whole years are taken where at least one fits, and else whole months, so that the start seldom moves."""
    fitting = days[rows <= most]
    if not len(days) or not (len(fitting) or may_exceed):
        raise SkippedError("too_large", "Not even its newest day fits maxRows and maxBytes. Raise them for the table.")
    newest = date.fromordinal(int(days[-1]))
    needed = min(newest - timedelta(weeks=LEAST_WEEKS), date.fromordinal(int(days[-_LEAST_STEPS:][0])))
    needed = needed if has_days and days[-1] - days[-2:][0] < 300 else newest
    if not len(fitting) or (may_exceed and fitting[0] > max(needed.toordinal(), days[0])):
        return needed
    beyond = days[rows > most]
    earliest = date.fromordinal(int(beyond[-1]) + 1 if len(beyond) else int(days[0]))
    year = period.key_of(earliest - timedelta(1))
    starts = (
        period.first_day(year + 1),
        ((earliest - timedelta(1)).replace(day=28) + timedelta(4)).replace(day=1),
    )
    if period.key_of(starts[0]) < period.key_of(newest) or starts[0] == needed == newest:
        return starts[0]
    return starts[1] if starts[1] <= needed else earliest


def _with_history(newest: TableProfile, history: TableProfile, first: date, period: Period) -> TableProfile:
    whole = {year.year: year for year in newest.years if period.first_day(year.year) >= first}
    whole = {} if newest.sample_percent else whole
    how = f"a {newest.sample_percent:.3g}% sample of those" if newest.sample_percent else "only those"
    detail = (
        f"It is over maxRows or maxBytes. All {history.row_count:,} rows were counted, but its columns were read in "
        f"{how} since {first}. Earlier rows weren't judged for nulls, values or copies. Raise them to read more."
    )
    return newest.replace(
        years=tuple(whole.get(year.year, year) for year in history.years),
        row_count=history.row_count,
        undated_rows=history.undated_rows,
        duplicate_rows=None,
        estimated=(),
        skips=(*newest.skips, Skip(reason="newest_only", detail=detail)),
    )
