"""Text that changes its shape or its length."""

import math
from collections.abc import Iterator

from year_profiler.judge.breaks import find_breaks
from year_profiler.judge.levels import jump_signal
from year_profiler.judge.mixes import mix_signal, yearly_novelty
from year_profiler.judge.series import Level, level_breaks, may_be_seasonal, total_gap
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.profile import YearMetrics

_LOOSE_LENGTH = 1.5
"""The lengths of prose and of codes must jump this much further."""
_ROTATING = 0.25
"""From this share of new values a year, the rule on codes is silent."""


def format_change(view: ColumnView) -> Iterator[Signal]:
    if view.column.kind != "text" or _has_codes(view):
        return
    shapes = view.mixes(lambda year: year.shapes, "shapes")
    for change in find_breaks(shapes, total_gap, view.limits.least.format_share, view.limits.strictness):
        if not may_be_seasonal(change):
            yield mix_signal("format_change", view, change)
    yield from _length_jumps(view, 1 if shapes else _LOOSE_LENGTH)


def code_length(view: ColumnView) -> Iterator[Signal]:
    """The shapes and lengths of a few codes move whenever the codes do, so this comes after the rule on codes."""
    if view.column.kind == "text" and _has_codes(view):
        yield from _length_jumps(view, _LOOSE_LENGTH)


def _has_codes(view: ColumnView) -> bool:
    values = view.mixes(lambda year: year.top_values, "topValues") if view.column.role in ("code", "flag") else []
    return bool(values) and yearly_novelty(values) < _ROTATING


def _length_jumps(view: ColumnView, allowance: float) -> Iterator[Signal]:
    # A month's name has its own length.
    years = [y for y in view.comparable_years if y.mean_length and not view.is_seasonal(y.year)]
    lengths = [Level(year.year, year.mean_length or 1, _error(view, year)) for year in years]
    for jump in level_breaks(lengths, view.limits.least.level_ratio * allowance, view.limits.strictness):
        yield jump_signal("format_change", "warning", view, jump, "meanLength")


def _error(view: ColumnView, year: YearMetrics) -> float:
    """From the widest spread that lengths with this least, mean and greatest can have."""
    mean = year.mean_length or 1
    spread = math.sqrt(max(0, (mean - (year.min_length or 0)) * ((year.max_length or 0) - mean)))
    return spread / mean / math.sqrt(year.values_count * view.table.read)
