"""A column that usually varies, stuck on one value."""

from collections.abc import Iterator
from dataclasses import replace

from year_profiler.judge import wording
from year_profiler.judge.series import Stretch
from year_profiler.judge.stretches import stretch_signal
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.base import Value
from year_profiler.records.evidence import Evidence
from year_profiler.records.profile import YearMetrics

_STUCK = 0.99
_SHORT_COVER = 0.1


def frozen(view: ColumnView) -> Iterator[Signal]:
    if view.name == view.table.profile.year_column:
        return
    by_year = {year.year: year for year in view.filled_years}
    shares = view.shares(_most_frequent, "topValues")
    for stretch in view.stretches(shares, view.limits.least.value_share):
        peak = max(stretch.span, key=lambda share: share.value)
        value = next((entry.value for entry in by_year[peak.year].top_values or ()), None)
        if (
            peak.value < _STUCK
            or _may_be_seasonal(view, stretch, peak.year)
            or _replaced_two_codes(view, value, stretch.span[0].year)
        ):
            continue
        if value is None:
            claim, evidence = f"{view.name} has one and the same value in", Evidence("filled", column=view.name)
        else:
            claim = f"{view.name} is stuck on {wording.quoted(value)} in"
            evidence = Evidence("among", column=view.name, values=(value,))
        signal = stretch_signal("frozen", _while_stuck(stretch), claim, evidence, "distinctCount")
        sentence = signal.sentence.replace(", against ", ", where the most frequent value has ")
        yield replace(signal, sentence=sentence) if stretch.ended_in is None else signal


def _may_be_seasonal(view: ColumnView, stretch: Stretch, year: int) -> bool:
    """In a short part of a year, all rows may rightly have a value that is common for that long."""
    is_short = view.cover(year) < _SHORT_COVER and view.cover(year) <= stretch.usual
    return view.is_seasonal(year) or is_short


def _while_stuck(stretch: Stretch) -> Stretch:
    """The years that are wholly stuck, and the one on either side in which it began or ended."""
    stuck = [index for index, share in enumerate(stretch.span) if share.value >= _STUCK]
    span = stretch.span[max(0, stuck[0] - 1) : stuck[-1] + 2]
    return replace(stretch, span=span, is_lasting=stretch.is_lasting and stuck[-1] == len(stretch.span) - 1)


def _most_frequent(year: YearMetrics) -> int | None:
    if year.top_values:
        return year.top_values[0].count
    return year.values_count // year.distinct_count if year.distinct_count else None


def _replaced_two_codes(view: ColumnView, value: Value | None, first: int) -> bool:
    """Two codes that give way to a third have moved on, as a status does. That is for the rule on codes."""
    before = [year for year in view.filled_years if year.year < first][-1:]
    codes = {entry.value for year in before for entry in year.top_values or ()}
    return value is not None and 0 < len(codes) <= 2 and value not in codes and before[0].distinct_count == len(codes)
