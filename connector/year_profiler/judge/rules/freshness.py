"""Newest rows that are overdue, by the table's own rhythm."""

from collections.abc import Iterator
from datetime import date, timedelta
from statistics import median_low

import numpy as np

from year_profiler.judge import wording
from year_profiler.judge.close_up import of_silence
from year_profiler.judge.context import TableContext
from year_profiler.judge.rule import rule
from year_profiler.judge.signal import Signal
from year_profiler.judge.timeline import active_days
from year_profiler.records.days import Array
from year_profiler.records.evidence import Evidence

_DORMANT_DAYS = 365
_LEAST_GRACE_DAYS = 3
_SEASON_DAYS = 30


def rhythm(table: TableContext, *, was_awake: bool) -> dict[str, object]:
    """Give the profile's fields that say when its next rows are due."""
    if not table.has_days or not table.days:
        return {"last_day": None, "next_day": None, "overdue_on": None, "dormant": False}
    axis = table.timeline.axis
    active = active_days(table.days, axis.day(0), table.today)
    last, gaps, ages = date.fromordinal(int(active[-1])), np.diff(active), active[-1] - active[:-1]
    lately = np.sort(gaps[ages <= 365] if (ages <= 365).any() else gaps)
    longest = max(lately[-min(3, len(lately))], _seasonal_gap(gaps, ages))
    overdue = last + timedelta(int(longest + max(_LEAST_GRACE_DAYS, 2 * np.median(lately))) + 1)
    # The first day that is missing is the next whose weekday has rows, or the next month.
    weekdays = {int(day) % 7 for day in active[-8:]}
    following = next(last + timedelta(days) for days in range(1, 8) if (int(active[-1]) + days) % 7 in weekdays)
    following = axis.day(axis.length) if axis.unit == "month" else following
    dormant = not was_awake and (table.today - last).days > _DORMANT_DAYS
    ahead = table.days.rows.days - table.today.toordinal()
    is_planned = table.today < overdue and ((ahead > 0) & (ahead <= (overdue - last).days)).sum() > 1
    # Rows that go on past today, such as bookings, say nothing of when they were loaded.
    return {"last_day": last, "next_day": following, "overdue_on": None if is_planned else overdue, "dormant": dormant}


def _seasonal_gap(gaps: Array, ages: Array) -> int:
    """The gap that most of the last three years had at this season. One year's outage is no rhythm."""
    seasons = (np.abs(ages - age) <= _SEASON_DAYS for age in (365, 730, 1095) if ages[0] >= age - _SEASON_DAYS)
    return median_low([int(gaps[each].max(initial=0)) for each in seasons] or [0])


@rule("stale", applies=lambda table: table.profile.last_day is not None, least_years=0, counts_rows=True)
def stale(table: TableContext) -> Iterator[Signal]:
    """Find that the newest rows are overdue. It needs no days, so an unchanged table is found with no scan."""
    last, overdue = table.profile.last_day, table.profile.overdue_on
    if not last or not overdue or table.today < overdue or table.profile.dormant:
        return
    first = table.profile.next_day or last + timedelta(1)
    grace = overdue - last
    if any(each.first <= overdue and table.today < each.last + grace for each in table.quiet_periods):
        return
    years = (table.period.key_of(first), table.this_year)
    message = f"No rows have come since {wording.day(last)}, and by the table's own rhythm they are overdue"
    # A table that had long stopped when it was first seen may as well be an old export.
    is_news = table.is_recent(last) or any(known.kind == "stale" and known.severity != "info" for known in table.known)
    yield Signal(
        "stale", *years, Evidence("rows_by_day", (years,), days=(first, None)), "rowCount",
        (table.today - last).days, grace.days, 0, message, "critical" if is_news else "info",
        lasting=True, first_day=first, close_up=of_silence(table, first),
        excuse=None if is_news else "it had stopped months before it was first profiled, and may be retired",
    )  # fmt: skip
