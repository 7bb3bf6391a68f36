"""A year that was loaded in part: far fewer rows than its trend, or months with none."""

import calendar
from collections.abc import Iterator, Sequence
from statistics import median

from year_profiler.judge import wording
from year_profiler.judge.calendar import core, full_months
from year_profiler.judge.row_counts import row_jumps, row_signal
from year_profiler.judge.series import factor
from year_profiler.judge.views import Signal, TableView
from year_profiler.records.evidence import Evidence
from year_profiler.records.profile import YearRows

_NEIGHBOURS = 3
_LEAST_MONTH_ROWS, _LEAST_LOST_ROWS = 4, 20
_EMPTY = 0.02


def row_drop(table: TableView) -> Iterator[Signal]:
    for jump in row_jumps(table):
        if factor(jump) < 1:
            yield row_signal("row_drop", "warning" if jump.is_lasting else "critical", jump)
    years = [year for year in core(table.years) if year.months and year.year <= table.this_year]
    for index, year in enumerate(years):
        around = [*years[max(0, index - _NEIGHBOURS) : index], *years[index + 1 : index + 1 + _NEIGHBOURS]]
        whole = [each for each in around if each.year not in table.covers]
        if len(whole) >= 2 and (lost := _lost_months(table, year, whole, years)):
            yield _signal(year, lost)


def _lost_months(
    table: TableView, year: YearRows, around: Sequence[YearRows], years: Sequence[YearRows]
) -> dict[int, int]:
    """The months that are empty though all the years around fill them, each with its usual rows."""
    months = year.months or ()
    by_month = list(zip(*(each.months for each in around if each.months), strict=True))
    full = full_months(months, [median(counts) for counts in by_month])
    first = full[0] if year is years[0] else 0
    last = full[-1] if year is years[-1] else 11
    lost = {}
    for month in range(first, last + 1):
        fewest, usual = min(by_month[month]), median(by_month[month])
        if fewest * table.read >= _LEAST_MONTH_ROWS and fewest >= usual / 2 and months[month] <= _EMPTY * fewest:
            lost[month] = round(usual)
    # Rows that only moved to other months weren't lost.
    surplus = sum(rows for rows, counts in zip(months, by_month, strict=True) if rows > 3 * max(counts))
    is_sure = sum(min(by_month[month]) for month in lost) * table.read >= _LEAST_LOST_ROWS
    return lost if is_sure and surplus < sum(lost.values()) / 2 else {}


def _signal(year: YearRows, lost: dict[int, int]) -> Signal:
    names = wording.listed([calendar.month_name[month + 1] for month in lost], most=4)
    missing = sum(lost.values())
    return Signal(
        kind="row_drop",
        severity="critical" if len(lost) >= 3 else "warning",
        year=year.year,
        through_year=year.year,
        sentence=f"{year.year} has next to no rows in {names}, where other years have about {wording.rows(missing)}",
        evidence=Evidence("rows_by_period", ((year.year - 1, year.year),)),
        metric="rowCount",
        seen=year.row_count,
        expected=year.row_count + missing,
        rows=missing,
    )
