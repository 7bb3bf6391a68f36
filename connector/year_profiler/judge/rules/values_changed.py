"""Codes that were replaced by others, or a code whose share breaks from its trend."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median, median_low

from year_profiler.judge.breaks import find_breaks, recurs
from year_profiler.judge.mixes import mix_signal, yearly_novelty
from year_profiler.judge.series import may_be_seasonal, shift_gap, total_gap, turnover_gap
from year_profiler.judge.views import ColumnView, Signal

_LISTED = 0.5
_TURNOVER = 0.8
"""Codes that come or go are surer news than shares that move, so a smaller part of the rows will do."""
_YEARS_FOR_SHARES = 4
"""With fewer, a share that moves and comes back may be a cycle."""
_CHURN = 2.5
"""A change must be this many times what the mix moves in a typical year."""
_ROTATION = 4
"""Where new names come every year, a change must be this many years' worth of them."""


def values_changed(view: ColumnView) -> Iterator[Signal]:
    if view.column.role not in ("code", "flag", "free_text"):
        return
    mixes = view.mixes(lambda year: year.top_values, "topValues")
    if len(mixes) < 2 or median(sum(mix.shares.values()) for mix in mixes) < _LISTED:
        return
    least, strictness = view.limits.least.value_share, view.limits.strictness
    churn = median_low(total_gap(*pair).size for pair in pairwise(mixes)) if len(mixes) >= _YEARS_FOR_SHARES else 0
    floor = max(_ROTATION * yearly_novelty(mixes), _CHURN * churn)
    replaced = find_breaks(mixes, turnover_gap, max(_TURNOVER * least, floor), strictness)
    moved = find_breaks(mixes, shift_gap, max(least, floor), strictness) if len(mixes) >= _YEARS_FOR_SHARES else []
    for change in (*replaced, *(change for change in moved if not recurs(change, mixes, shift_gap))):
        if not may_be_seasonal(change):
            yield mix_signal("values_changed", view, change)
