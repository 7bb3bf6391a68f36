"""NaN or infinity, of which one is enough to spoil a sum."""

from collections.abc import Iterator

from year_profiler.judge import wording
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.evidence import Evidence


def non_finite(view: ColumnView) -> Iterator[Signal]:
    hit = [year for year in view.column.years if year.non_finite_count]
    if not hit:
        return
    years, count = [year.year for year in hit], sum(year.non_finite_count or 0 for year in hit)
    share = count / sum(year.values_count for year in hit)
    yield Signal(
        kind="non_finite",
        severity="warning",
        year=years[0],
        through_year=years[-1],
        sentence=f"{view.name} is NaN or infinite in {wording.percent(share)} of rows in {wording.years(years)} "
        f"({wording.rows(count)}), where none should be",
        evidence=Evidence("non_finite", tuple(wording.spans(years)), view.name),
        metric="nonFiniteCount",
        seen=share,
        expected=0,
        rows=count,
        column=view.name,
    )
