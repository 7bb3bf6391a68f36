"""A table that is above the size guard: its rows by day for all history, and as many of its newest days as fit.

Whole years are read if more than one fits, and otherwise whole months. Later runs add earlier months, as many as fit
each time. The rules by day need twelve weeks, so if fewer fit, twelve weeks are read through a sample of rows. That
saves nothing on BigQuery, where a table that its year column doesn't partition is skipped instead.
"""

from collections.abc import Collection
from datetime import date, timedelta

import numpy as np

from year_profiler.errors import SkippedError, TableChangedError
from year_profiler.measure.agreement import require_no_loss, require_same
from year_profiler.measure.assemble import assemble
from year_profiler.measure.by_day import days_of
from year_profiler.measure.tally import Tally
from year_profiler.periods import Period, next_month
from year_profiler.records.days import Array, Sparse, ordinals
from year_profiler.records.profile import PLAUSIBLE_YEARS, Skip, TableProfile

LEAST_WEEKS = 12
"""The rules by day set the newest days against eight weeks before them."""
_LEAST_STEPS = 9
"""The same, in a table that has rows on only one day of each month."""


def window(history: Tally, standing: Collection[int], most: int, *, may_exceed: bool) -> tuple[date, int]:
    """Give the first day that is to be known after this run, and the rows from it on that aren't yet."""
    days, rows = _rows_since(history, standing)
    period, has_days = history.plan.year_column.period, history.parts.has_days
    first = _first_day(days, rows, most, period, may_exceed=may_exceed, has_days=has_days, by_years=not standing)
    return first, int(rows[days >= first.toordinal()][0])


def is_within(key: int, first: date, period: Period) -> bool:
    """Whether a part has days from `first` on."""
    if key // 100 not in PLAUSIBLE_YEARS:
        return key // 100 > PLAUSIBLE_YEARS[-1]
    return period.start_of(key) >= first or key == period.part_of(first)


def with_history(newest: TableProfile, tally: Tally, history: Tally) -> TableProfile:
    """Give the profile and the tally's days the rows of all history."""
    plan, first = tally.plan, tally.plan.from_day
    assert first is not None
    if not tally.rows and not tally.sample_percent:
        raise TableChangedError("shrunk")
    if tally.days and (counted := days_of(history.parts, plan.year_column.period)):
        if not tally.sample_percent:
            before, now = (_rows_from(each.rows, first) for each in (counted, tally.days))
            # Each column's shares are of the rows that its own scan read, so a busy table may grow in between.
            require_no_loss(before, now) if plan.open_days else require_same({first: before}, {first: now})
        fraction = (tally.sample_percent or 100) / 100
        tally.days.read_rows, tally.days.rows = (
            tally.days.rows,
            Sparse(counted.rows.days, counted.rows.numbers * fraction),
        )
    return _joined(newest, assemble(history), tally)


def _rows_from(rows: Sparse, first: date) -> int:
    return int(rows.numbers[rows.days >= first.toordinal()].sum())


def _rows_since(history: Tally, standing: Collection[int]) -> tuple[Array, Array]:
    """Give the days up to today that have rows, each with the unknown rows from it on. A bare year is its first day."""
    period, steps = history.plan.year_column.period, history.parts.rows.steps
    rows, years = history.parts.rows.outputs["rows"] * ~np.isin(steps // 100, list(standing)), steps // 10_000
    numbers = period.day_numbers(steps)
    if not numbers.any():
        numbers = np.where(np.isin(years, PLAUSIBLE_YEARS), years * 10_000 + period.start * 100 + 1, 0)
    order = np.argsort(numbers)
    days, since = ordinals(numbers[order]), rows[order][::-1].cumsum()[::-1] + rows[years > PLAUSIBLE_YEARS[-1]].sum()
    is_real = (days > 0) & (days <= history.plan.today.toordinal())
    return days[is_real], since[is_real]


def _first_day(
    days: Array, rows: Array, most: int, period: Period, *, may_exceed: bool, has_days: bool, by_years: bool
) -> date:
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
    eve = earliest - timedelta(1)
    year, month = period.first_day(period.key_of(eve) + 1), next_month(eve)
    if ((by_years or not has_days) and period.key_of(year) < period.key_of(newest)) or year == needed == newest:
        return year
    return month if month <= needed else earliest


def _joined(newest: TableProfile, history: TableProfile, tally: Tally) -> TableProfile:
    plan, first = tally.plan, tally.plan.from_day or date.min
    whole = {year.year: year for year in newest.years if plan.year_column.period.first_day(year.year) >= first}
    whole = {} if newest.sample_percent else whole
    how = f"a {newest.sample_percent:.3g}% sample of those" if newest.sample_percent else "only those"
    limit = "maxRows or maxBytes" if plan.guard else "what the run's budget had left"
    detail = (
        f"It is over {limit}. All {history.row_count:,} rows were counted, but its columns were read in {how} since "
        f"{first}. Earlier rows weren't judged for nulls, values or copies. "
        f"{'Later runs add earlier months, as many as fit.' if plan.fills_in else 'Raise them to read more.'}"
    )
    return newest.replace(
        years=tuple(whole.get(year.year, year) for year in history.years),
        row_count=history.row_count,
        undated_rows=history.undated_rows,
        duplicate_rows=None,
        estimated=(),
        skips=(*newest.skips, Skip(reason="newest_only", detail=detail)),
    )
