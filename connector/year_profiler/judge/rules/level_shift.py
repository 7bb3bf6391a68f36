"""A measure whose level jumps, by less than a change of unit would make it."""

import math
from collections.abc import Iterator

from year_profiler.judge.levels import jump_signal, mean_agrees, means, medians
from year_profiler.judge.series import level_breaks
from year_profiler.judge.views import ColumnView, Signal

_LEAST_YEARS = 5
"""With fewer, nothing says how much the level moves anyway."""
_PASSING = 1.5
"""A good or a bad year is more often the world's doing than a step that stays, so it must go this much further."""


def level_shift(view: ColumnView) -> Iterator[Signal]:
    if view.column.role != "measure":
        return
    # Part of a year has the level of its season.
    by_mean, by_median = ([lv for lv in levels(view) if view.cover(lv.year) > 0.8] for levels in (means, medians))
    metric, levels = ("median", by_median) if by_median else ("mean", by_mean)
    if len(levels) < _LEAST_YEARS:
        return
    ratio = view.limits.least.level_ratio
    for jump in level_breaks(levels, ratio, view.limits.strictness):
        is_large = jump.is_lasting or jump.size >= _PASSING * math.log(ratio)
        if is_large and len(jump.earlier) > 1 and mean_agrees(jump, view):
            yield jump_signal("level_shift", "warning", view, jump, metric)
