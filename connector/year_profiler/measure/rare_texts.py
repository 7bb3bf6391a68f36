"""Withholding each text that only a few rows of its table hold, since it may be one person's name or note.

A later run that reads only some years still needs their counts, to count distinct values exactly. So the snapshot
keeps them under digests.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from year_profiler.metrics import TOP_VALUES, WITHHELD_COUNT
from year_profiler.records.base import Value, digest
from year_profiler.records.days import ColumnDays
from year_profiler.records.profile import LEAST_HOLDERS, UNDATED, ColumnProfile, Metrics, TableProfile, ValueCount
from year_profiler.records.snapshot import RareTexts
from year_profiler.records.source import DATES

_Metrics = TypeVar("_Metrics", bound=Metrics)

_MASK = "\0"
"""Begins a digest that stands in a list for its text."""
_MOMENT = re.compile(r"[-+]?(\d{4,}-\d\d-\d\d|\d\d:\d\d)[\dTZ :.+-]*(\(?BC\)?[\dZ :.]*)?|-?infinity")


def holders(column: ColumnProfile, days: ColumnDays | None = None, metric: str = "top_values") -> Counter[Value]:
    """Give the rows of each value that was counted. A list may be cut short, so they are at least so many."""
    rows: Counter[Value] = Counter()
    for _, part in _parts(column):
        rows.update({entry.value: entry.count for entry in getattr(part, metric) or ()})
    whole = Counter[Value]({entry.value: entry.count for entry in getattr(column.all_years, metric, None) or ()})
    labels = days.listed.items() if days and not days.lists_shapes else ()
    by_day = Counter[Value]({label: int(sum(part.numbers.sum() for part in parts)) for label, parts in labels})
    return rows | whole | by_day


def without_rare_texts(
    column: ColumnProfile, days: ColumnDays | None, sample_percent: float | None
) -> tuple[ColumnProfile, ColumnDays | None, RareTexts]:
    """Give the column and its days without them, and their counts by year."""
    if column.kind in DATES | {"time"}:
        return _with_each_part(column, _without_stray_ends), days and _days_without_stray_ends(days), {}
    if column.kind != "text":
        return column, days, {}
    # A sample's lists are scaled up, and its days are not.
    listed, by_day = holders(column), holders(column.replace(years=(), undated=None, all_years=None), days)
    least = LEAST_HOLDERS * 100 / (sample_percent or 100)
    rare = {text for text in listed | by_day if listed[text] < least - 0.5 and by_day[text] < LEAST_HOLDERS}
    rare |= {text for text in listed if str(text).startswith(_MASK)}
    if not rare:
        return column, days, {}
    counts = {
        year: {_digest(entry.value): entry.count for entry in part.top_values or () if entry.value in rare}
        for year, part in _parts(column)
    }
    if days and not days.lists_shapes:
        days = replace(days, listed={label: parts for label, parts in days.listed.items() if label not in rare})
    return _with_each_part(column, lambda part: _withheld(part, rare)), days, {y: c for y, c in counts.items() if c}


def without_rare_shapes(column: ColumnProfile) -> ColumnProfile:
    """A shape keeps a text's signs, which say much of one password."""
    rows = holders(column, metric="shapes")

    def common(part: _Metrics) -> _Metrics:
        return part.replace(shapes=part.shapes and tuple(e for e in part.shapes if rows[e.value] >= LEAST_HOLDERS))

    return _with_each_part(column, common)


def with_rare_texts(kept: TableProfile, rare: Mapping[str, RareTexts], fresh: TableProfile) -> TableProfile:
    """Make the lists of the kept years whole again, for joining: by its text where a fresh year has it too."""

    def whole(column: ColumnProfile) -> ColumnProfile:
        texts = {_digest(text): text for text in holders(fresh.column(column.name))}

        def completed(part: _Metrics) -> _Metrics:
            counts = rare[column.name].get(getattr(part, "year", UNDATED), {}).items()
            back = tuple(ValueCount(value=texts.get(key, _MASK + key), count=count) for key, count in counts)
            listed = sorted((*(part.top_values or ()), *back), key=lambda entry: (-entry.count, str(entry.value)))
            return part.replace(top_values=tuple(listed), withheld_count=None) if back else part

        return column.replace(
            years=tuple(map(completed, column.years)), undated=column.undated and completed(column.undated)
        )

    return kept.replace(columns=tuple(whole(each) if each.name in rare else each for each in kept.columns))


def _digest(text: Value) -> str:
    return str(text)[1:] if str(text).startswith(_MASK) else digest(text)


def _parts(column: ColumnProfile) -> Iterator[tuple[int, Metrics]]:
    yield from ((year.year, year) for year in column.years)
    yield from [(UNDATED, column.undated)] if column.undated else []


def _with_each_part(column: ColumnProfile, change: Callable[[Any], Metrics]) -> ColumnProfile:
    whole, undated = (part and change(part) for part in (column.all_years, column.undated))
    return column.replace(all_years=whole, undated=undated, years=tuple(map(change, column.years)))


def _withheld(part: _Metrics, rare: Collection[Value]) -> _Metrics:
    rows = sum(entry.count for entry in part.top_values or () if entry.value in rare)
    shown = tuple(entry for entry in part.top_values or () if entry.value not in rare)
    if not rows:
        return part
    estimated = dict.fromkeys((*part.estimated, *[WITHHELD_COUNT.key] * (TOP_VALUES.key in part.estimated)))
    return part.replace(top_values=shown, withheld_count=rows + (part.withheld_count or 0), estimated=tuple(estimated))


def _is_stray(end: object) -> bool:
    """Where types aren't enforced, a column of dates may hold any text, which then sorts first or last."""
    return isinstance(end, str) and not _MOMENT.fullmatch(end)


def _without_stray_ends(part: _Metrics) -> _Metrics:
    strays = {name: None for name in ("min", "max") if _is_stray(getattr(part, name))}
    return part.replace(**strays) if strays else part


def _days_without_stray_ends(days: ColumnDays) -> ColumnDays:
    ends = {
        name: replace(each, numbers=np.array([None if _is_stray(end) else end for end in each.numbers], dtype=object))
        for name, each in days.metrics.items()
        if name in ("min", "max")
    }
    return replace(days, metrics=days.metrics | ends)
