"""A measure whose level jumps, by less than a change of unit would make it."""

import math
from collections.abc import Iterator

from year_profiler.judge.breaks import Break
from year_profiler.judge.levels import jump_signal, means, medians
from year_profiler.judge.series import Level, factor, level_breaks
from year_profiler.judge.views import ColumnView, Signal

_LEAST_YEARS = 5
"""With fewer, nothing says how much the level moves anyway."""


def level_shift(view: ColumnView) -> Iterator[Signal]:
    if view.column.role != "measure":
        return
    # Part of a year has the level of its season.
    by_mean, by_median = ([lv for lv in levels(view) if view.cover(lv.year) > 0.8] for levels in (means, medians))
    metric, levels = ("median", by_median) if by_median else ("mean", by_mean)
    if len(levels) < _LEAST_YEARS:
        return
    for jump in level_breaks(levels, view.limits.least.level_ratio, view.limits.strictness):
        if len(jump.earlier) > 1 and _mean_agrees(jump, by_mean):
            yield jump_signal("level_shift", "warning", view, jump, metric)


def _mean_agrees(jump: Break[Level], by_mean: list[Level]) -> bool:
    """A median alone jumps when it lies between two clusters of values."""
    mean = {level.year: level.value for level in by_mean}
    if jump.before.year not in mean or jump.after.year not in mean:
        return True
    return math.log(mean[jump.after.year] / mean[jump.before.year]) / math.log(factor(jump)) >= 0.5
