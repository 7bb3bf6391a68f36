"""A closed year that differs from the last run's: a backfill, a deletion or a restatement."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date

from year_profiler import metrics
from year_profiler.judge import wording
from year_profiler.judge.calendar import split_years
from year_profiler.judge.context import TableContext
from year_profiler.judge.signal import Signal
from year_profiler.names import is_bookkeeping, words
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import SEVERITIES, Severity
from year_profiler.records.profile import ColumnProfile, TableProfile, YearMetrics
from year_profiler.records.source import DATES

_LEAST_VALUE_CHANGE = 0.005
"""Old rows of a live table are corrected now and then."""
_FEW_ROWS, _LEAST_BESIDE_ROWS = 0.01, 0.1
_LATE_MONTHS = 2
_MOST_FINISHED = 0.25
"""Where more of a year's rows get a date at once, it is a backfill."""
_COMPARED = (metrics.NULL_COUNT, metrics.BLANK_COUNT, metrics.SUM, metrics.DISTINCT_COUNT, metrics.MEAN_LENGTH)


def closed_years_changed(
    table: TableContext, earlier: TableProfile, before_loss: Mapping[int, int]
) -> Iterator[Signal]:
    """At most two causes: years whose rows changed, and columns that changed in the other years.

    A year in `before_loss` has a finding already, and is news only once it has more rows than it had then.
    """
    was = {year.year: year.row_count for year in earlier.years}
    now = {year.year: year.row_count for year in table.profile.years}
    closed, settling, may_grow = _closed_years(table, earlier)
    growth = {year: (now.get(year, 0) - was.get(year, 0)) / was.get(year, 1) for year in closed}
    allowed = {settling: table.thresholds.run_share, may_grow: math.inf}
    changed = [year for year in closed if not 0 <= growth[year] <= allowed.get(year, 0)]
    if (running := table.this_year) in was and running > max(closed, default=0):
        least_lost = max(table.thresholds.run_rows, table.thresholds.run_share * was[running])
        changed += [running] if was[running] - now.get(running, 0) >= least_lost else []
    changed = [year for year in changed if not _is_retention(year, earlier, table.profile)]
    if changed := [year for year in changed if now.get(year, 0) > before_loss.get(year, -1)]:
        yield rows_signal(table, changed, {**was, **before_loss}, now)
    read_from = max(each.from_day or date.min for each in (earlier, table.profile))
    # A few rows more or less move every number a little, and the last weeks' rows are still being completed.
    least = {
        year: _LEAST_VALUE_CHANGE if not growth[year] and year != settling else _LEAST_BESIDE_ROWS
        for year in closed
        if abs(growth[year]) <= _FEW_ROWS and year != may_grow and table.period.first_day(year) >= read_from
    }
    before = {column.name: column for column in earlier.columns}
    # A status, a flag or a date changes as old rows are finished. Their amounts have no such reason.
    finished = _finished_shares(before, table.profile)
    beside = {
        year: max(share, 2 * finished.get(year, 0), _LEAST_BESIDE_ROWS * (year in finished))
        for year, share in least.items()
    }
    changes = [
        (column, years)
        for column in table.profile.columns
        if column.name in before and column.kind == before[column.name].kind
        if not (column.kind in DATES and is_bookkeeping(column.name))  # loads rewrite it
        if (years := _changed_years(before[column.name], column, least if column.role == "measure" else beside))
    ]
    for column, years in changes:
        yield _values_signal(table, column, years, first_of_all=min(min(years) for _, years in changes))


def _is_retention(year: int, earlier: TableProfile, profile: TableProfile) -> bool:
    """Whether only the table's oldest rows are gone, and about as many as have come, as in a rolling window."""
    then, now = (
        {(y.year, m): n for y in each.years for m, n in enumerate(y.months or ()) if n} for each in (earlier, profile)
    )
    lost = {month: rows - now.get(month, 0) for month, rows in then.items() if rows > now.get(month, 0)}
    gained = sum(max(0, rows - then.get(month, 0)) for month, rows in now.items())
    own = [month for month in lost if month[0] == year]
    return bool(own and now) and max(own) <= min(now) and sum(lost[month] for month in own) <= 3 * gained


def _finished_shares(before: Mapping[str, ColumnProfile], profile: TableProfile) -> dict[int, float]:
    """Give the share of each year's rows in which an open end, such as a day of cancelling, has since been filled."""
    shares: dict[int, float] = {}
    for column in profile.columns:
        is_date = column.kind in DATES and column.name in before
        then = {year.year: _open_ends(year) for year in before[column.name].years} if is_date else {}
        for year in column.years:
            share = (then.get(year.year, 0) - _open_ends(year)) / max(year.rows, 1)
            if 0 < share <= _MOST_FINISHED:
                shares[year.year] = max(share, shares.get(year.year, 0))
    return shares


def _open_ends(year: YearMetrics) -> int:
    never = (entry.count for entry in year.top_values or () if str(entry.value).startswith("9999-"))
    return (year.null_count or 0) + sum(never)


def _closed_years(table: TableContext, earlier: TableProfile) -> tuple[list[int], int | None, int | None]:
    """The years that were over at the last run; the one that late rows still reach; and one that is still loading."""
    real, _ = split_years(earlier, table.this_year)
    if not real:
        return [], None, None
    last_run = max(
        (year.measured_on for year in real if year.measured_on), default=table.period.last_day(table.this_year)
    )
    then, month = table.period.key_of(last_run), table.period.months.index(last_run.month)
    newest = min(real[-1].year, then)
    first = max(table.profile.from_year or 0, earlier.from_year or 0)
    years = {year.year for year in (*real, *table.years)}
    closed = sorted(year for year in years if first <= year <= min(newest, then - 1))
    months = next((year.months for year in real if year.year == newest), None)
    is_early = not any(months[_LATE_MONTHS:]) if months else (then, month) < (newest, _LATE_MONTHS)
    return closed, newest - 1 if is_early else None, newest


def rows_signal(table: TableContext, years: list[int], was: Mapping[int, int], now: Mapping[int, int]) -> Signal:
    rows_then = sum(was.get(year, 0) for year in years)
    moves = {year: now.get(year, 0) - was.get(year, 0) for year in years}
    worst = max(years, key=lambda year: abs(moves[year]))
    touched = sum(map(abs, moves.values()))
    others = f", and {table.listed([year for year in years if year != worst])} changed too" * (len(years) > 1)
    message = (
        f"The {'closed ' * (worst < table.this_year)}year {table.label(worst)} has {wording.rows(now.get(worst, 0))}, "
        f"{'down' if moves[worst] < 0 else 'up'} from {was.get(worst, 0):,} at an earlier run{others} "
        f"({wording.rows(touched)} added or removed)"
    )
    evidence, seen = Evidence("rows_by_period", tuple(wording.spans(years))), rows_then + sum(moves.values())
    shares = {year: move / max(was.get(year, 0), 1) for year, move in moves.items()}
    # A backfill in one year mustn't hide a loss in another.
    lost = tuple((year, was[year]) for year in years if shares[year] <= -table.thresholds.run_share)
    weighed = (shares[year] for year in (worst, *dict(lost)))
    severity = max((_severity(table, abs(share), is_loss=share < 0) for share in weighed), key=SEVERITIES.index)
    signal = Signal("history_changed", years[0], years[-1], evidence, "rowCount", seen, rows_then, touched, message)
    return replace(signal, severity=severity, variant="rows", rows_before=lost)


Change = tuple[float, str, float, float]
"""Its relative size, the metric, and the number then and now."""


def _changed_years(before: ColumnProfile, after: ColumnProfile, least: dict[int, float]) -> dict[int, Change]:
    then = {year.year: year for year in before.years}
    pairs = ((then[now.year], now) for now in after.years if now.year in least and now.year in then)
    largest = {now.year: max(_changes(was, now), key=_weight, default=None) for was, now in pairs}
    return {year: change for year, change in largest.items() if change and change[0] >= least[year]}


def _weight(change: Change) -> tuple[float, str]:
    """New nulls take their part of the sum with them, so they are named unless another number moved twice as far."""
    size, metric, then, seen = change
    return size * (2 if metric == "nullCount" and seen > then else 1), metric


def _changes(was: YearMetrics, now: YearMetrics) -> Iterator[Change]:
    for field, key in ((metric.name, metric.key) for metric in _COMPARED):
        then, seen = getattr(was, field), getattr(now, field)
        if then is not None and seen is not None and then != seen and key not in (*was.estimated, *now.estimated):
            # A sum near zero, as of debits and credits, moves by a large part of itself when one row does.
            scale = now.rows if field in ("null_count", "blank_count") else max(abs(then), abs(seen))
            scale = max(scale, (now.stddev or 0) * now.values_count**0.5) if field == "sum" else scale
            yield abs(seen - then) / scale, key, then, seen
    counts = {entry.value: entry.count for entry in was.top_values or ()}
    withheld = was.withheld_count or 0
    if now.top_values and sum(counts.values()) + withheld == was.values_count and "topValues" not in now.estimated:
        moved = sum(max(0, entry.count - counts.get(entry.value, 0)) for entry in now.top_values)
        # A text that was withheld is listed once later years hold it too.
        moved = max(0, moved + min(0, (now.withheld_count or 0) - withheld))
        yield moved / now.rows, "topValues", 0, moved


def _values_signal(table: TableContext, column: ColumnProfile, years: dict[int, Change], first_of_all: int) -> Signal:
    worst = max(years, key=lambda year: years[year])
    size, metric, then, seen = years[worst]
    rows = sum(year.rows for year in column.years if year.year in years)
    change = f"from {wording.exact(then)} to {wording.exact(seen)}"
    what = f"its {' '.join(words(metric))} in {table.label(worst)} went {change}"
    if metric == "topValues":
        what = f"at least {wording.rows(int(seen))} of {table.label(worst)} have another value"
    closed = f"year{'s' * (len(years) > 1)} {table.listed(list(years))} ({wording.rows(rows)})"
    message = f"{column.name} changed between two runs in the closed {closed}: {what}"
    evidence = Evidence("rows", tuple(wording.spans(list(years))))
    severity = _severity(table, size, is_loss=metric == "nullCount" and seen > then)
    signal = Signal("history_changed", first_of_all, max(years), evidence, metric, seen, then, rows, message, severity)
    return replace(signal, column=column.name, variant="values")


def _severity(table: TableContext, size: float, *, is_loss: bool) -> Severity:
    if size < table.thresholds.run_share:
        return "info"
    return "critical" if is_loss and size >= table.thresholds.missing_share else "warning"
