"""Codes that were replaced by others, or a code whose share breaks from its trend."""

from collections.abc import Iterator
from statistics import median

from year_profiler.judge.breaks import find_breaks
from year_profiler.judge.mixes import mix_signal
from year_profiler.judge.series import shift_gap, turnover_gap
from year_profiler.judge.views import ColumnView, Signal

_LISTED = 0.5
_TURNOVER = 0.8
"""Codes that come or go are surer news than shares that move, so a smaller part of the rows will do."""


def values_changed(view: ColumnView) -> Iterator[Signal]:
    if view.column.role not in ("code", "flag", "free_text"):
        return
    mixes = view.mixes(lambda year: year.top_values, "topValues")
    if not mixes or median(sum(mix.shares.values()) for mix in mixes) < _LISTED:
        return
    least, strictness = view.limits.least.value_share, view.limits.strictness
    for gap, share in ((turnover_gap, _TURNOVER * least), (shift_gap, least)):
        for change in find_breaks(mixes, gap, share, strictness):
            yield mix_signal("values_changed", view, change)
