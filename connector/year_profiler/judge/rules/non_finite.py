"""NaN or infinity, of which one is enough to spoil a sum."""

from collections.abc import Iterator

from year_profiler.judge import wording
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.evidence import Evidence

_MOST_EPISODES = 2


def non_finite(view: ColumnView) -> Iterator[Signal]:
    hit = [year for year in view.column.years if year.non_finite_count]
    spans = wording.spans([year.year for year in hit])
    # Scattered over many years, they are one trait of the column.
    groups = [[y for y in hit if a <= y.year <= b] for a, b in spans] if len(spans) <= _MOST_EPISODES else [hit]
    for group in groups:
        years, count = [year.year for year in group], sum(year.non_finite_count or 0 for year in group)
        share = count / sum(year.values_count for year in group)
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
