"""A change of unit, such as cents for dollars: the whole column jumps by an order of magnitude."""

import math
from collections.abc import Iterator

from year_profiler.judge.breaks import Break
from year_profiler.judge.levels import jump_signal, mean_agrees, means, medians, spreads
from year_profiler.judge.series import Level, factor, level_breaks
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.source import NUMBERS

_TO_DATE_ALLOWANCE = 3
_ID_ALLOWANCE = 5
"""Ids start small and move to new ranges, so they must jump this much further."""


def scale_change(view: ColumnView) -> Iterator[Signal]:
    if view.column.kind not in NUMBERS or view.column.role == "flag" or view.name == view.table.profile.year_column:
        return
    is_id = view.column.role in ("key", "rising_id")
    ratio = view.limits.least.scale_ratio * (_ID_ALLOWANCE if is_id else 1)
    reached: set[int] = set()
    # The mean shows a change that came in mid-year before the median does; the median shows through outliers.
    for metric, levels in (("mean", means(view)), ("median", medians(view)), ("stddev", spreads(view))):
        for jump in level_breaks(levels, ratio, view.limits.strictness):
            is_only_starting = len(jump.earlier) == 1 and (is_id or view.cover(jump.before.year) < 1)
            if is_only_starting or jump.after.year in reached or _is_to_date(jump, view):
                continue
            if mean_agrees(jump, view) and not _is_from_zeros(jump, view):
                reached.add(jump.after.year)
                yield jump_signal("scale_change", "critical", view, jump, metric)


def _is_to_date(jump: Break[Level], view: ColumnView) -> bool:
    """A week's number, or a total so far, is as small as the part of the year that has gone."""
    cover = view.cover(jump.after.year)
    return cover < 1 and cover / _TO_DATE_ALLOWANCE < factor(jump) < 1


def _is_from_zeros(jump: Break[Level], view: ColumnView) -> bool:
    """No unit turns a number into zero."""
    ends = (year for year in view.years if year.year in (jump.before.year, jump.after.year))
    fewer, more = sorted(1 - (year.zero_count or 0) / year.values_count for year in ends)
    return fewer < more * math.exp(-jump.size / 2)
