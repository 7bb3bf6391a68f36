"""A closed year that differs from the last run's: a backfill, a deletion or a restatement."""

from collections.abc import Iterator

from year_profiler.judge import wording
from year_profiler.judge.calendar import split_years
from year_profiler.judge.views import Signal, TableView
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import Severity
from year_profiler.records.profile import ColumnProfile, TableProfile, YearMetrics

_LEAST_VALUE_CHANGE = 0.005
"""Old rows of a live table are corrected now and then."""
_LATE_MONTHS = 2
_COMPARED = {
    "null_count": "nullCount",
    "blank_count": "blankCount",
    "sum": "sum",
    "distinct_count": "distinctCount",
    "mean_length": "meanLength",
}


def closed_years_changed(table: TableView, earlier: TableProfile) -> Iterator[Signal]:
    """At most two causes: years whose rows changed, and columns that changed in the other years."""
    was = {year.year: year.row_count for year in earlier.years}
    now = {year.year: year.row_count for year in table.profile.years}
    closed, settling = _closed_years(table, earlier)
    moved = [year for year in closed if was.get(year, 0) != now.get(year, 0)]
    late = [y for y in moved if y == settling and 0 < now.get(y, 0) - was[y] < table.limits.least.run_share * was[y]]
    if changed := [year for year in moved if year not in late]:
        yield _rows_signal(table, changed, sum(was.get(y, 0) for y in changed), was, now)
    before = {column.name: column for column in earlier.columns}
    same_rows = {year for year in closed if year not in moved and year != settling}
    changes = [
        (column, years)
        for column in table.profile.columns
        if column.name in before and column.kind == before[column.name].kind
        if (years := _changed_years(before[column.name], column, same_rows))
    ]
    for column, years in changes:
        yield _values_signal(table, column, years, first_of_all=min(min(years) for _, years in changes))


def _closed_years(table: TableView, earlier: TableProfile) -> tuple[list[int], int | None]:
    """The years that were over at the last run, and the one among them for which late rows were still arriving."""
    real, _ = split_years(earlier, table.this_year)
    run_year = max((year.measured_on.year for year in real if year.measured_on), default=table.this_year)
    if not real:
        return [], None
    open_year = min(real[-1].year, run_year)
    first = max(table.profile.from_year or 0, earlier.from_year or 0)
    closed = sorted({year.year for year in (*real, *table.years) if first <= year.year < open_year})
    months = next((year.months for year in real if year.year == open_year), None)
    is_early = months is not None and not any(months[_LATE_MONTHS:])
    return closed, open_year - 1 if is_early and any(year.year == open_year - 1 for year in real) else None


def _rows_signal(
    table: TableView, years: list[int], rows_then: int, was: dict[int, int], now: dict[int, int]
) -> Signal:
    moves = {year: now.get(year, 0) - was.get(year, 0) for year in years}
    worst = max(years, key=lambda year: abs(moves[year]))
    touched = sum(map(abs, moves.values()))
    others = f", and {wording.years([year for year in years if year != worst])} changed too" if len(years) > 1 else ""
    return Signal(
        kind="history_changed",
        severity=_severity(table, abs(moves[worst]) / max(was.get(worst, 0), 1), is_loss=moves[worst] < 0),
        year=years[0],
        through_year=years[-1],
        sentence=f"The closed year {worst} has {wording.rows(now.get(worst, 0))}, against {was.get(worst, 0):,} at the "
        f"last run{others} ({wording.rows(touched)} added or removed)",
        evidence=Evidence("rows_by_period", tuple(wording.spans(years))),
        metric="rowCount",
        seen=rows_then + sum(moves.values()),
        expected=rows_then,
        rows=touched,
        cause="rows",
    )


Change = tuple[float, str, float, float]
"""Its relative size, the metric, and the number then and now."""


def _changed_years(before: ColumnProfile, after: ColumnProfile, years: set[int]) -> dict[int, Change]:
    then = {year.year: year for year in before.years}
    pairs = ((then[now.year], now) for now in after.years if now.year in years and now.year in then)
    largest = {now.year: max(_changes(was, now), default=None) for was, now in pairs}
    return {year: change for year, change in largest.items() if change and change[0] >= _LEAST_VALUE_CHANGE}


def _changes(was: YearMetrics, now: YearMetrics) -> Iterator[Change]:
    for field, key in _COMPARED.items():
        then, seen = getattr(was, field), getattr(now, field)
        if then is not None and seen is not None and then != seen and key not in (*was.estimated, *now.estimated):
            # A sum near zero, as of debits and credits, moves by a large part of itself when one row does.
            scale = now.rows if field in ("null_count", "blank_count") else max(abs(then), abs(seen))
            scale = max(scale, (now.stddev or 0) * now.values_count**0.5) if field == "sum" else scale
            yield abs(seen - then) / scale, key, then, seen
    counts = {entry.value: entry.count for entry in was.top_values or ()}
    if now.top_values and sum(counts.values()) == was.values_count and "topValues" not in now.estimated:
        moved = sum(max(0, entry.count - counts.get(entry.value, 0)) for entry in now.top_values)
        yield moved / now.rows, "topValues", 0, moved


def _values_signal(table: TableView, column: ColumnProfile, years: dict[int, Change], first_of_all: int) -> Signal:
    worst = max(years, key=lambda year: years[year])
    size, metric, then, seen = years[worst]
    what = f"its {metric} in {worst} went from {wording.exact(then)} to {wording.exact(seen)}"
    if metric == "topValues":
        what = f"at least {wording.rows(int(seen))} of {worst} have another value"
    rows = sum(year.rows for year in column.years if year.year in years)
    return Signal(
        kind="history_changed",
        severity=_severity(table, size, is_loss=metric == "nullCount" and seen > then),
        year=first_of_all,
        through_year=max(years),
        sentence=f"{column.name} changed since the last run in the closed year {wording.years(list(years))} "
        f"({wording.rows(rows)}): {what}",
        evidence=Evidence("rows", tuple(wording.spans(list(years)))),
        metric=metric,
        seen=seen,
        expected=then,
        rows=rows,
        column=column.name,
        cause="values",
    )


def _severity(table: TableView, size: float, *, is_loss: bool) -> Severity:
    if size < table.limits.least.run_share:
        return "info"
    return "critical" if is_loss and size >= table.limits.least.missing_share else "warning"
