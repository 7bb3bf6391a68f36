"""The rules by day on the size of numbers, the length of texts and the hour of timestamps."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from year_profiler import metrics
from year_profiler.judge.context import ColumnContext
from year_profiler.judge.days.segments import segment_effect
from year_profiler.judge.days.shares import NUMBERED
from year_profiler.judge.days.signals import (
    day_signal,
    rows_wording,
    with_typical_sizes,
)
from year_profiler.judge.days.timeline import ColumnTimeline
from year_profiler.judge.detect.day_series import Series
from year_profiler.judge.detect.incidents import Incident, find_incidents
from year_profiler.judge.roles import is_small_count
from year_profiler.judge.rule import EVERY_KIND, rule
from year_profiler.judge.signal import Signal
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import FindingKind

_SMALLEST_SHIFT = 0.15
"""In logarithms. It is what a change of unit in one row of thirty makes."""
_MOST_ROWS = 0.8
_MANY_ROWS = 0.2
_NEARLY_WHOLE = 0.15
_DUST = 1e-12
_CLEAR = 2
"""In standard deviations of the logarithms."""
_LEAST_HOURS = 3
"""Summer time moves the hour by one."""


def shift_of_rows(days: ColumnTimeline, run: Incident) -> tuple[float, float]:
    """Tell how far the rows that moved went, and what part of all they are, from the mean's and the variance's rise."""
    grid, mean = days.timeline.grid, run.level - run.usual
    reach = max(grid.baseline, min(run.length, grid.year))
    rise = days.spread(run.start, run.start + min(reach, run.length)) - days.spread(run.start - reach, run.start)
    shift = mean + max(0, rise) / mean
    return (mean, 1) if mean / shift >= _MOST_ROWS else (shift, mean / shift)


def sized(signal: Signal, column: ColumnContext, shift: float, part: float) -> Signal:
    """Where only a part of the rows moved, the evidence is those that lie nearer the new size than the old."""
    signal = with_typical_sizes(signal, column, shift)
    if part == 1:
        return signal
    if edge := _edge_passed(column, signal):
        bound = edge
    elif column.profile.kind == "text":
        bound = round((signal.seen + signal.expected) / 2)
    else:
        bound = float(f"{math.sqrt(signal.seen * signal.expected):.2g}")
    evidence = replace(signal.evidence, test="above" if shift > 0 else "below", values=(bound,))
    return replace(signal, evidence=evidence, rows=round(signal.rows * part), precision="about ")


def _edge_passed(column: ColumnContext, signal: Signal) -> float | None:
    """Give the least or the greatest size of the year before, if most days of the run lie beyond it."""
    days, run = column.days, signal.run
    assert days and run
    name = ("max" if run.direction > 0 else "min") + "_length" * (column.profile.kind == "text")
    if name not in days.measured.metrics:
        return None
    ranges = ((run.start - days.timeline.grid.year, run.start), (run.start, run.stop))
    before, during = (days.timeline.between(days.measured.metrics[name], *steps)[1] * run.direction for steps in ranges)
    is_beyond = len(before) and len(during) and np.median(during) > before.max() and before.max() * run.direction > 0
    return abs(float(before.max())) if is_beyond else None


def _extremes_follow(days: ColumnTimeline, run: Incident, part: float) -> bool:
    """A change of unit moves the days' greatest values too. What is left over from rounding, near zero, doesn't."""
    if "max" not in days.measured.metrics or (run.direction < 0 and part < 1):
        return True
    ranges = ((run.start - days.timeline.grid.baseline, run.start), (run.start, run.stop))
    before, during = (np.abs(days.timeline.between(days.measured.metrics["max"], *steps)[1]) for steps in ranges)
    if not len(before) or not len(during):
        return False
    was, now = (math.log(max(float(np.quantile(each, 0.75)), 1e-300)) for each in (before, during))
    return (now - was) / (run.level - run.usual) >= 0.25


def _is_power_of_ten(shift: float) -> bool:
    """Ids grow and move to new ranges, but only a slip of the decimal point makes them 100 or 1,000 times larger."""
    digits = abs(shift) / math.log(10)
    return round(digits) >= 2 and abs(digits - round(digits)) <= _NEARLY_WHOLE


def is_credible(column: ColumnContext, signal: Signal, part: float, *, is_set_apart: bool = False) -> bool:
    """Whether its sizes are more than rounding dust, and a part that moved is there and clear of the other rows.

    The part needn't be clear of them by its size where a segment, or the edge of a range, sets it apart.
    """
    days, run, overall = column.days, signal.run, column.profile.all_years
    assert days and run
    extremes = [abs(each) for each in (overall.min, overall.max) if isinstance(each, int | float)] if overall else []
    greatest = max(extremes, default=math.nan)
    if signal.expected < _DUST * greatest and signal.expected < 1:
        return False
    if part == 1:
        return True
    spread = math.sqrt(max(0, days.spread(run.start - days.timeline.grid.year, run.start)))
    is_clear = is_set_apart or abs(math.log(signal.seen / signal.expected)) >= _CLEAR * spread
    return is_clear and not signal.seen > greatest and signal.rows >= column.thresholds.min_rows


@rule(
    "scale_change",
    also=["level_shift"],
    applies=lambda column: column.profile.role in NUMBERED and not column.gives_the_year,
    needs=[metrics.MEAN],
    explains=EVERY_KIND,
)
def units(column: ColumnContext) -> Iterator[Signal]:
    """Find days on which numbers change their unit or their level, in all rows or in a part."""
    days, least, is_key = column.days, column.thresholds, column.profile.role != "measure"
    if not days or not days.sizes:
        return
    unit, level = math.log(least.scale_ratio), 1.5 * math.log(least.level_ratio)
    for run in find_incidents(days.sizes, _SMALLEST_SHIFT, least.min_rows, 0, column.strictness, gross=unit):
        shift, part = shift_of_rows(days, run)
        effect = segment_effect(column, days.sizes, run, unit) if part < 1 and abs(shift) >= level else None
        if effect:
            shift, part = effect, (run.level - run.usual) / effect
        elif part < _MANY_ROWS or not _extremes_follow(days, run, part):
            continue
        is_unit = _is_power_of_ten(shift) if is_key else abs(shift) >= unit
        kind: FindingKind = "scale_change" if is_unit else "level_shift"
        signal = day_signal(kind, column, run, days.sizes, Evidence("filled"), "mean", rows_wording(column))
        signal = sized(signal, column, shift, part)
        if not is_credible(column, signal, part, is_set_apart=bool(effect) or (is_key and not is_unit)):
            continue
        # Ids move to new ranges and stay there. One that leaves its range and comes back pointed at nothing.
        is_episode = not run.lasting and run.length >= days.timeline.grid.baseline / 2
        if is_key:
            is_episode &= column.profile.role != "code"
            is_shifted = is_episode and abs(shift) >= level / 1.5 and _edge_passed(column, signal) is not None
        else:
            is_shifted = abs(shift) >= level and part == 1
        if kind == "scale_change" or is_shifted:
            yield signal


units_of_counts = replace(units, applies=lambda column: is_small_count(column.profile) and not column.gives_the_year)
"""It looks before the rules on codes, to which a few numbers in another unit are only new values."""


@rule("format_change", needs=[metrics.MEAN_LENGTH], explains=EVERY_KIND)
def lengths(column: ColumnContext) -> Iterator[Signal]:
    """Find days on which texts are far longer or shorter: all of them, or some that are so as never before."""
    days, least = column.days, column.thresholds
    if not days or not days.sizes or not days.values.any():
        return
    smallest = days.sizes.level(0, days.timeline.length) * least.placeholder_share * (1 - 1 / least.level_ratio)
    for run in find_incidents(days.sizes, max(smallest, 0.1), least.min_rows, 0, column.strictness):
        shift, part = shift_of_rows(days, run)
        signal = day_signal(
            "format_change", column, run, days.sizes, Evidence("filled"), "meanLength", rows_wording(column)
        )
        is_cut = shift < 0 and part >= least.placeholder_share and _edge_passed(column, signal) is not None
        effect = part < 1 and segment_effect(column, days.sizes, run, run.usual * (1 - 1 / least.level_ratio))
        if effect and (is_cut or abs(effect) <= 2 * abs(shift)):
            shift, part = effect, (run.level - run.usual) / effect
        signal = sized(signal, column, shift, part)
        is_far = max(signal.seen / signal.expected, signal.expected / signal.seen) >= least.level_ratio
        is_widespread = column.profile.role not in ("code", "flag") and (effect or part >= least.format_share)
        blanks = days.series(Evidence("blank"))
        is_blanked = shift < 0 and blanks is not None and blanks.level(run.start, run.stop) >= part / 2
        if is_far and (is_cut or is_widespread) and not is_blanked:
            yield signal


@rule("level_shift", applies=lambda column: column.profile.kind in ("timestamp", "zoned"), needs=[metrics.MIN])
def hours(column: ColumnContext) -> Iterator[Signal]:
    """Find the day from which a timestamp has another hour of day, as when its time zone was changed."""
    days = column.days
    if not days or "hour_cosines" not in days.measured.metrics:
        return
        # Hours lie on a circle, so their mean is a point with two coordinates.
    axes = [
        Series("mean", days.metric(name), days.values, days.timeline.grid, 0.5)
        for name in ("hour_cosines", "hour_sines")
    ]
    found = [
        (run, axis)
        for axis in axes
        for run in find_incidents(axis, 0.3, column.thresholds.min_rows, 0, column.strictness)
    ]
    found.sort(key=lambda pair: -abs(pair[0].level - pair[0].usual))
    for place, (run, axis) in enumerate(found):
        usual = complex(*(each.usual(run.start, each.grid.baseline) for each in axes))
        seen = complex(*(each.level(run.start, run.stop) for each in axes))
        moved = round(np.angle(seen / usual) * 12 / math.pi) if min(abs(usual), abs(seen)) >= 0.2 else 0
        is_new = all(
            min(abs(run.start - end) for end in (other.start, other.stop)) > axis.grid.baseline / 2
            for other, _ in found[:place]
        )
        if is_new and abs(moved) >= _LEAST_HOURS:
            signal = day_signal(
                "level_shift", column, run, axis, Evidence("filled"), "min", partial(_word_hours, column, moved)
            )
            was, now = (float(np.angle(point) * 12 / math.pi + 0.5) % 24 for point in (usual, seen))
            yield replace(signal, seen=now, expected=was, variant="hour")


def _word_hours(column: ColumnContext, moved: int, signal: Signal) -> str:
    shift = f"about {abs(moved)} hours {'later' if moved > 0 else 'earlier'} in the day"
    typical = f"typically {round(signal.seen) % 24}:00, against {round(signal.expected) % 24}:00 before"
    return f"{column.name} is {shift} {signal.during(column)} ({signal.counted}): {typical}"
