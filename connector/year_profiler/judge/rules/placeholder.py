"""A made-up value that stands where the real one is missing."""

import re
from collections.abc import Iterator
from dataclasses import replace

from year_profiler.judge import wording
from year_profiler.judge.roles import is_calendar_part
from year_profiler.judge.series import Stretch
from year_profiler.judge.stretches import stretch_signal
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.base import Value
from year_profiler.records.evidence import Evidence
from year_profiler.records.profile import YearMetrics
from year_profiler.records.source import DATES, NUMBERS

_NUMBER = re.compile(r"-1|-9+(\.9+)?|9{3,}(\.9+)?|-?(32767|32768|65535|2147483647|2147483648)")
_DATE = re.compile(r"(0001-01-01|1753-01-01|1800-01-01|1899-12-3[01]|190[014]-01-01|1970-01-01|[29]999-12-31).*")
_TEXT = re.compile(
    r"n/?a|n\.a\.?|#n/a|nan|null|\\n|nil|none|undefined|unknown|unk|missing|not (available|applicable|set)"
    r"|tbd|xxx+|[-?.*]+|-1|-9+|9{4,}|0{4,}|1900-01-01|0000-00-00|\[object object\]",
    re.IGNORECASE,
)
_SELDOM = 0.02


def placeholder(view: ColumnView) -> Iterator[Signal]:
    """The usual stand-ins, such as -999, 1900-01-01 and N/A. Where they are common anyway, they must rise further."""
    listed = {entry.value for year in view.filled_years for entry in year.top_values or ()}
    least = view.limits.least
    for value in sorted((value for value in listed if _is_stand_in(view, value)), key=str):
        shares = view.shares(lambda year, value=value: _count(year, value), "topValues")  # type: ignore[misc]
        for stretch in view.stretches(shares, least.placeholder_share):
            is_large = stretch.seen - stretch.usual >= least.missing_share
            # Where a code such as None gives way to others, the codes were replaced.
            if view.column.role in ("code", "flag") and (stretch.span[0] is shares[0] or stretch.ended_in):
                continue
            if is_large or (stretch.usual <= _SELDOM and _is_foreign(view, value)):
                yield _signal(view, stretch, value)


def repeated_value(view: ColumnView) -> Iterator[Signal]:
    """Any one value that takes over a column of many, as a default of 0 does."""
    if (
        view.column.role in ("code", "flag")
        or is_calendar_part(view.name)
        or view.name == view.table.profile.year_column
    ):
        return
    by_year = {year.year: year for year in view.filled_years}
    shares = view.shares(lambda y: None if y.top_values is None else max([0, *(e.count for e in y.top_values)]))
    for stretch in view.stretches(shares, view.limits.least.value_share):
        peak = by_year[max(stretch.span, key=lambda share: share.value).year]
        is_varied = stretch.usual <= 0.15 and view.cover(peak.year) > 1 - stretch.seen / 2
        if peak.top_values and is_varied and stretch.ended_in is None:
            value = peak.top_values[0].value
            own = (replace(share, count=_count(by_year[share.year], value) or 0) for share in stretch.span)
            span = [share for share in own if share.value > 2 * stretch.usual]
            if span:
                yield _signal(view, Stretch(span, stretch.usual, stretch.is_lasting and len(span) > 1), value)


def _is_stand_in(view: ColumnView, value: Value) -> bool:
    if view.column.kind in NUMBERS:
        return _NUMBER.fullmatch(wording.quoted(value)) is not None
    pattern = _DATE if view.column.kind in DATES else _TEXT
    return isinstance(value, str) and pattern.fullmatch(value.strip()) is not None


def _is_foreign(view: ColumnView, value: Value) -> bool:
    """A number is suspect only outside the range of the years that lack it: -1 is a fine temperature."""
    if isinstance(value, str):
        return True
    clean = [year for year in view.filled_years if not _count(year, value) and year.min is not None]
    return 2 * sum(float(year.min or 0) <= value <= float(year.max or 0) for year in clean) < len(clean)


def _count(year: YearMetrics, value: Value) -> int | None:
    return None if year.top_values is None else sum(each.count for each in year.top_values if each.value == value)


def _signal(view: ColumnView, stretch: Stretch, value: Value) -> Signal:
    evidence = Evidence("among", column=view.name, values=(value,))
    return stretch_signal("placeholder", stretch, f"{view.name} is {wording.quoted(value)} in", evidence, "topValues")
