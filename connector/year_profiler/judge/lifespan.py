"""The time in which a column is in use."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median_high
from typing import NamedTuple

import numpy as np

from year_profiler.judge.context import ColumnContext
from year_profiler.records.profile import YearMetrics
from year_profiler.series import Axis, Episode, Series

TRACE = 0.05
"""A column is empty if it has under this part of the values that it has when in use."""
_LEAST_MISSED = 20
"""With fewer values missed, a sparse column may be empty by chance."""


def before_birth(nulls: Series | None, least: float) -> Episode | None:
    """Give the first steps, if the column is all but empty in them. A short time must miss `least` of the rows."""
    if nulls is None or not nulls.sums.any() or not (filled := nulls.inverse).sums.any():
        return None
    first, years = int((nulls.weights > 0).argmax()), filled.by_year
    best = float((years.sums / years.weights.clip(30)).max())
    episode = Episode(nulls, first, first + max(1, nulls.steps_holding(30, first, 1)), 1 - best / 2, is_opening=True)
    if 1 - episode.level > TRACE * best:
        return None
    episode = episode.extended()
    episode = replace(episode, usual=nulls.level(episode.stop, nulls.axis.length, 1))
    is_enough = episode.excess >= _LEAST_MISSED and episode.length >= nulls.axis.week
    is_plain = episode.size >= least or episode.length >= 3 * nulls.axis.year or episode.excess >= 25 * _LEAST_MISSED
    return episode if is_enough and is_plain and 1 - episode.level <= (1 - episode.usual) / 4 else None


class Lifespan(NamedTuple):
    unborn: Sequence[YearMetrics]
    alive: Sequence[YearMetrics]
    retired: Sequence[YearMetrics]


def fill_rate(years: Sequence[YearMetrics]) -> float:
    return sum(year.values_count for year in years) / sum(year.rows for year in years)


def lifespan(column: ColumnContext) -> Lifespan:
    """A retirement is a birth with the years in reverse."""
    years = column.years
    filled, rows = np.array([(year.values_count, year.rows) for year in years]).T * column.table.sample_fraction
    both = (Series("share", Axis("year", 0, len(years)), (rows - filled)[::way], rows[::way]) for way in (1, -1))
    birth, end = (before_birth(each, column.thresholds.missing_share) for each in both)
    first, stop = birth.stop if birth else 0, len(years) - (end.stop if end else 0)
    return Lifespan(years[:first], years[first:stop], years[stop:]) if first < stop else Lifespan([], years, [])


def thin_years(column: ColumnContext, alive: Sequence[YearMetrics]) -> set[int]:
    """Give the years in which the column is nearly empty, or filled far less often than in its typical year."""
    rates = {year.year: fill_rate([year]) for year in alive}
    least = max(TRACE * max(rates.values()), median_high(rates.values()) - column.thresholds.missing_share)
    return {year for year, rate in rates.items() if rate < least}
