"""A number whose sign is the other one in all rows of some years, as when debits become credits."""

from collections.abc import Iterator

from year_profiler.judge import wording
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.evidence import Evidence
from year_profiler.records.profile import YearMetrics


def sign_flip(view: ColumnView) -> Iterator[Signal]:
    if view.column.role != "measure":
        return
    signs = {year.year: _sign(year) for year in view.filled_years}
    if not signs or not all(signs.values()):
        return
    usual = next(iter(signs.values()))
    flipped = view.shares(lambda year: year.values_count * (signs[year.year] != usual))
    for stretch in view.stretches(flipped, 0.5):
        first, last = stretch.span[0].year, stretch.span[-1].year
        now, before = ("negative", "positive") if usual > 0 else ("positive", "negative")
        period = wording.when(first, last, lasting=stretch.is_lasting)
        yield Signal(
            kind="level_shift",
            severity="critical",
            year=first,
            through_year=last,
            sentence=f"{view.name} is {now} throughout {period} ({wording.rows(stretch.count)}), and {before} before",
            evidence=Evidence("filled", ((first, last),), view.name),
            metric="mean",
            seen=next(year.mean or 0 for year in view.years if year.year == first),
            expected=view.filled_years[0].mean or 0,
            rows=stretch.count,
            column=view.name,
            lasting=stretch.is_lasting,
            cause="sign",
        )


def _sign(year: YearMetrics) -> int:
    """0 for a year that has both signs, or only one value: a yearly figure such as a growth rate may change sign."""
    low, high = float(year.min or 0), float(year.max or 0)
    return 0 if low == high else (high > 0) - (low < 0)
