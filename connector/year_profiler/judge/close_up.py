"""The few numbers around a finding's first day that the report draws. They come from its episode's own series."""

import math
from collections.abc import Sequence
from datetime import date
from typing import Literal

import numpy as np

from year_profiler.judge.context import TableContext
from year_profiler.records.days import Array
from year_profiler.records.findings import CloseUp
from year_profiler.series import Axis, Episode, Series

Form = Literal["share", "rows", "size", "length"]
DAYS_AROUND = 28
_STEPS_AROUND = 12
"""In weeks or months."""
_LEAST_ROWS_A_DAY = 10
"""With fewer, a day's number is mostly chance, so whole weeks are drawn."""
REACH = 7 * _STEPS_AROUND


def of_episode(episode: Episode, form: Form, rest: Series | None, fraction: float) -> CloseUp | None:
    series, axis = episode.series, episode.series.axis
    if axis.unit == "year":
        return None
    edge = episode.stop if episode.is_opening else episode.start
    rows = series.total(edge - DAYS_AROUND, edge + DAYS_AROUND)[0 if form == "rows" else 1]
    is_slow = episode.length > DAYS_AROUND and not episode.is_opening and not episode.began_overnight
    is_thin = rows < _LEAST_ROWS_A_DAY * DAYS_AROUND and episode.length >= 2 * axis.week
    lines = [(each.sums, each.weights) for each in (series, rest) if each]
    return _drawn(form, axis, edge, axis.length, lines, fraction, by_week=is_thin or is_slow)


def of_silence(table: TableContext, first: date) -> CloseUp | None:
    if not table.has_days:
        return None
    axis, rows = table.timeline.axis, table.timeline.rows
    padded = np.pad(rows, (0, 2 * DAYS_AROUND))
    end = min(axis.step(table.today) + 1, len(padded))
    return _drawn("rows", axis, axis.step(first), end, [(padded, padded)], table.sample_fraction, by_week=False)


def _drawn(
    form: Form, axis: Axis, edge: int, end: int, lines: Sequence[tuple[Array, Array]], fraction: float, *, by_week: bool
) -> CloseUp:
    """Each line is sums and weights. A second one is of the rows outside the segment."""

    def number(total: float, weight: float) -> float | None:
        if form == "rows":
            return round(total / fraction)
        if not weight:
            return None
        return float(f"{total / weight if form == 'share' else math.exp(min(total / weight, 700)):.4g}")

    width = axis.week if by_week else 1
    reach = _STEPS_AROUND * width if by_week or axis.unit == "month" else DAYS_AROUND
    start, stop = edge - min(reach, edge) // width * width, min(edge + reach, end)
    stop -= (stop - edge) % width if form == "rows" and stop - edge > width else 0  # part of a week has fewer rows
    edges = np.arange(0, stop - start, width)
    values, *rest = (
        tuple(map(number, *(np.add.reduceat(each[start:stop], edges).tolist() for each in line))) for line in lines
    )
    step: Literal["day", "week", "month"] = "month" if axis.unit == "month" else "week" if by_week else "day"
    return CloseUp(form=form, step=step, start=axis.day(start), values=values, rest=rest[0] if rest else None)
