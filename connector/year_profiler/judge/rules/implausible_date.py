"""Dates that can't be right: in the year column, and in any other."""

from collections.abc import Iterator

from year_profiler.judge import wording
from year_profiler.judge.views import ColumnView, Signal, TableView
from year_profiler.records.evidence import Evidence

_MOST_SPANS = 20


def implausible_year(table: TableView) -> Iterator[Signal]:
    if not table.strays or not table.years:
        return
    strays = [year.year for year in table.strays]
    count = sum(year.row_count for year in table.strays)
    first, last = table.years[0].year, table.years[-1].year
    spans = wording.spans(strays)
    if len(spans) > _MOST_SPANS:
        sides = ([year for year in strays if year < first], [year for year in strays if year > last])
        spans = [(side[0], side[-1]) for side in sides if side] or spans
    yield Signal(
        kind="implausible_date",
        severity="warning",
        year=strays[0],
        through_year=strays[0],
        sentence=f"{table.profile.year_column} puts {wording.rows(count)} in the year{'s' * (len(strays) > 1)} "
        f"{wording.years(strays)}, far from the table's {first} to {last}",
        evidence=Evidence("rows", tuple(spans)),
        metric="rowCount",
        seen=count,
        expected=0,
        rows=count,
        column=table.profile.year_column,
    )


def implausible_date(view: ColumnView) -> Iterator[Signal]:
    """Such dates in most years, or 9999 in the latest ones, are a convention for "not yet" or "never"."""
    real = {year.year for year in view.table.years}
    hit = [year for year in view.column.years if year.implausible_count and year.year in real]
    if not hit or view.name == view.table.profile.year_column or 2 * len(hit) > len(real):
        return
    if hit[-1].year == max(real) and all(str(year.max).startswith(("9999", "infinity")) for year in hit):
        return
    years, count = [year.year for year in hit], sum(year.implausible_count or 0 for year in hit)
    yield Signal(
        kind="implausible_date",
        severity="warning",
        year=years[0],
        through_year=years[-1],
        sentence=f"{view.name} is before the year 1000 or after 2199 in {wording.rows(count)} of "
        f"{wording.years(years)}, and in none of the other years",
        evidence=Evidence("implausible", tuple(wording.spans(years)), view.name),
        metric="implausibleCount",
        seen=count,
        expected=0,
        rows=count,
        column=view.name,
    )
