"""Text that changes its shape or its length."""

import math
from collections.abc import Iterator

from year_profiler.judge.breaks import find_breaks
from year_profiler.judge.levels import jump_signal
from year_profiler.judge.mixes import mix_signal, yearly_novelty
from year_profiler.judge.series import Level, level_breaks, may_be_seasonal, total_gap
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.profile import YearMetrics

_PROSE_ALLOWANCE = 1.5
_ROTATING = 0.25
"""From this share of new values a year, the rule on codes is silent."""


def format_change(view: ColumnView) -> Iterator[Signal]:
    if view.column.kind != "text":
        return
    least, strictness = view.limits.least, view.limits.strictness
    shapes = view.mixes(lambda year: year.shapes, "shapes")
    # The shapes and lengths of a few codes move whenever the codes do, and their own rule says it better.
    values = view.mixes(lambda year: year.top_values, "topValues") if view.column.role in ("code", "flag") else []
    has_codes = bool(values) and yearly_novelty(values) < _ROTATING
    if not has_codes:
        for change in find_breaks(shapes, total_gap, least.format_share, strictness):
            if not may_be_seasonal(change):
                yield mix_signal("format_change", view, change)
    ratio = least.level_ratio * (_PROSE_ALLOWANCE if has_codes or not shapes else 1)
    lengths = [Level(year.year, year.mean_length, _error(view, year)) for year in view.filled_years if year.mean_length]
    for jump in level_breaks(lengths, ratio, strictness):
        yield jump_signal("format_change", "warning", view, jump, "meanLength")


def _error(view: ColumnView, year: YearMetrics) -> float:
    """From the widest spread that lengths with this least, mean and greatest can have."""
    mean = year.mean_length or 1
    spread = math.sqrt(max(0, (mean - (year.min_length or 0)) * ((year.max_length or 0) - mean)))
    return spread / mean / math.sqrt(year.values_count * view.table.read)
