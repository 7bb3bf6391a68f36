"""Newest rows that are overdue, and hours that never came."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

import numpy as np

from year_profiler.judge import wording
from year_profiler.judge.close_up import of_silence
from year_profiler.judge.context import TableContext
from year_profiler.judge.hours import WEEKS, Hours
from year_profiler.judge.rule import rule
from year_profiler.judge.signal import Signal
from year_profiler.records.evidence import Evidence
from year_profiler.series.seasons import is_common_day_off

_LEAST_HOURS, _MOST_HOURS = 4, 47
"""Longer gaps hold a whole day, and the rule on days tells of those."""
_NEARLY_A_DAY = 20
_MOST_GAPS = 5


@rule(
    "stale",
    applies=lambda table: bool(table.profile.last_day or table.profile.last_at),
    least_years=0,
    counts_rows=True,
)
def stale(table: TableContext) -> Iterator[Signal]:
    """Find that the newest rows are overdue. It needs no days, so an unchanged table is found with no scan."""
    profile, deadline = table.profile, table.settings.for_table(table.profile.name).fresh_within
    last, overdue, overdue_at = profile.last_day, None if profile.dormant else profile.overdue_on, profile.overdue_at
    if deadline and profile.last_at:
        overdue_at = profile.last_at + deadline
        last, overdue = last or (profile.last_at - timedelta(minutes=1)).date(), overdue_at.date()
    if not last or not overdue or (table.clock.now < overdue_at if overdue_at else table.today < overdue):
        return
    grace = overdue - last
    if any(
        each.first <= overdue and table.today <= each.last + max(grace - timedelta(1), timedelta())
        for each in table.quiet_periods
    ):
        return
    is_by_hour = profile.last_at and profile.last_at.time() != datetime.min.time() and (deadline or grace.days <= 1)
    since = wording.moment(profile.last_at) if profile.last_at and is_by_hour else wording.day(last)
    why = (
        f"freshWithin allows {wording.duration(deadline)}" if deadline else "by the table's own rhythm they are overdue"
    )
    first = min(profile.next_day or last + timedelta(1), overdue, table.today)
    years = (table.period.key_of(first), table.this_year)
    # A table that had long stopped when it was first seen may as well be an old export.
    is_known = any(known.kind == "stale" and known.severity != "info" for known in table.known)
    is_news = table.is_recent(last) or is_known or deadline is not None
    yield Signal(
        "stale", *years, Evidence("rows_by_day", (years,), days=(first, None)), "rowCount",
        (table.today - last).days, grace.days, 0, f"No rows have come since {since}, and {why}",
        "critical" if is_news else "info", lasting=True, first_day=first, close_up=of_silence(table, first),
        excuse=None if is_news else "it had stopped months before it was first profiled, and may be retired",
    )  # fmt: skip


@rule("row_drop", least_years=0, counts_rows=True)
def missing_hours(table: TableContext) -> Iterator[Signal]:
    """Find some hours with no rows, between hours that have them, in a table whose gaps were far shorter."""
    if not table.has_days or (hours := Hours.of(table, table.profile.year_column)) is None:
        return
    starts, stops, missed = hours.gaps
    is_plain = (missed == stops - starts) & (missed >= _LEAST_HOURS * table.strictness) & (missed <= _MOST_HOURS)
    gaps = zip(starts[is_plain].tolist(), stops[is_plain].tolist(), strict=True)
    found = [(start, stop) for start, stop in gaps if _is_outage(table, hours, start, stop)]
    for start, stop in found[-_MOST_GAPS:]:
        begun, ended, first, last = hours.time(start), hours.time(stop), *_days(hours, start, stop)
        span = f"{begun:%H:%M}" if begun.date() == ended.date() else wording.moment(begun)
        message = (
            f"There are no rows from {span} to {wording.moment(ended)}, "
            f"though these {stop - start} hours of the week usually have some"
        )
        years, before = (
            (table.period.key_of(first), table.period.key_of(last)),
            slice(max(start // 24 - 7 * WEEKS, 0), start // 24),
        )
        expected = table.timeline.rows[before].sum() / hours.has_rows.reshape(-1, 24)[before].sum() * (stop - start)
        evidence = Evidence("rows_by_hour", (years,), days=(first, last))
        yield Signal(
            "row_drop", *years, evidence, "rowCount", 0, round(expected), None, message, first_day=first, last_day=last
        )


def _days(hours: Hours, start: int, stop: int) -> tuple[date, date]:
    return hours.time(start).date(), hours.time(stop - 1).date()


def _is_outage(table: TableContext, hours: Hours, start: int, stop: int) -> bool:
    first, last = _days(hours, start, stop)
    if stop - start <= 2 * hours.usual_gap(start) or hours.is_habit(start, stop) or table.is_quiet(first, last):
        return False
    if hours.ever_rests(start) and any(map(is_common_day_off, (first, last))):
        return False
    # Timestamps that lost their time of day leave such a gap too, but no row is missing then.
    rows, days = table.timeline.rows, slice(start // 24, (stop - 1) // 24 + 1)
    usual = np.median(rows[max(start // 24 - 7 * WEEKS, 0) : start // 24])
    return stop - start < _NEARLY_A_DAY or bool(rows[days].mean() <= 0.75 * usual)
