"""Withholding each text that only a few rows of its table hold, since it may be one person's name or note."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from year_profiler.metrics import TOP_VALUES, WITHHELD_COUNT
from year_profiler.records.base import Value
from year_profiler.records.days import Array, ColumnDays
from year_profiler.records.parts import is_masked
from year_profiler.records.profile import LEAST_HOLDERS, ColumnProfile, Metrics
from year_profiler.records.source import DATES

_Metrics = TypeVar("_Metrics", bound=Metrics)

_PLAIN_DAYS = re.compile(r"(?:\d{4}-\d\d-\d\d[\d :.]*(?:\n|$))*")
_MOMENT = re.compile(r"[-+]?(\d{4,}-\d\d-\d\d|\d\d:\d\d)[\dTZ :.+-]*(\(?BC\)?[\dZ :.]*)?|-?infinity")


def holders(column: ColumnProfile, days: ColumnDays | None = None, metric: str = "top_values") -> Counter[Value]:
    """Give the rows of each value that was counted. A list may be cut short, so they are at least so many."""
    rows: Counter[Value] = Counter()
    for part in (*column.years, *filter(None, [column.undated])):
        rows.update({entry.value: entry.count for entry in getattr(part, metric) or ()})
    whole = Counter[Value]({entry.value: entry.count for entry in getattr(column.all_years, metric, None) or ()})
    labels = days.listed.items() if days and not days.lists_shapes else ()
    by_day = Counter[Value]({label: int(sum(part.numbers.sum() for part in parts)) for label, parts in labels})
    return rows | whole | by_day


def without_rare_texts(
    column: ColumnProfile, days: ColumnDays | None, sample_percent: float | None
) -> tuple[ColumnProfile, ColumnDays | None]:
    """Give the column and its days without them."""
    if column.kind in DATES | {"time"}:
        return _with_each_part(column, _without_stray_ends), days and _days_without_stray_ends(days)
    if column.kind != "text":
        return column, days
    # A sample's lists are scaled up, and its days are not.
    listed, by_day = holders(column), holders(column.replace(years=(), undated=None, all_years=None), days)
    least = LEAST_HOLDERS * 100 / (sample_percent or 100)
    rare = {text for text in listed | by_day if listed[text] < least - 0.5 and by_day[text] < LEAST_HOLDERS}
    rare |= set(filter(is_masked, listed))
    if not rare:
        return column, days
    if days and not days.lists_shapes:
        days = replace(days, listed={label: parts for label, parts in days.listed.items() if label not in rare})
    return _with_each_part(column, lambda part: _withheld(part, rare)), days


def without_rare_shapes(column: ColumnProfile) -> ColumnProfile:
    """A shape keeps a text's signs, which say much of one password."""
    rows = holders(column, metric="shapes")

    def common(part: _Metrics) -> _Metrics:
        return part.replace(
            shapes=part.shapes
            and tuple(e for e in part.shapes if rows[e.value] >= LEAST_HOLDERS and not is_masked(e.value))
        )

    return _with_each_part(column, common)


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


def without_strays(ends: Array) -> Array:
    """Of a column of dates or times."""
    if _PLAIN_DAYS.fullmatch("\n".join(filter(None, ends))):
        return ends
    return np.array([None if _is_stray(end) else end for end in ends], dtype=object)


def _days_without_stray_ends(days: ColumnDays) -> ColumnDays:
    ends = {
        name: replace(each, numbers=without_strays(each.numbers))
        for name, each in days.metrics.items()
        if name in ("min", "max")
    }
    return replace(days, metrics=days.metrics | ends)
