"""The detector for years, which are too few to give a precedent. It judges them in hindsight, by `change_points`."""

import math
from collections.abc import Sequence
from statistics import median

import numpy as np

from year_profiler.series.change_points import Gap, find_change_points
from year_profiler.series.episode import Episode
from year_profiler.series.series import Series

_TREND_YEARS = 3
_GROSS = {"share": 0.5, "mean": math.log(30), "rate": math.log(30)}
"""No growth and no cycle of the world makes such a jump in one year."""


def changed_years(series: Series, least: float, strictness: float, directions: Sequence[int]) -> list[Episode]:
    steps = np.flatnonzero((series.weights > 0) & ((series.sums > 0) | (series.model != "rate"))).tolist()
    weights, gross = series.weights[steps], _GROSS[series.model]
    levels = series.sums[steps] / weights
    levels = np.log(levels) if series.model == "rate" else levels
    if len(steps) < 3 or np.ptp(levels) < least:
        return []
    trend = np.zeros(len(steps)) if series.model == "share" else np.array(_trend(steps, levels.tolist(), gross))
    rows = series.sums[steps] if series.model == "rate" else weights

    def gap(one: int, other: int) -> Gap:
        variance = 1 if series.model == "rate" else series.row_variance((levels[one] + levels[other]) / 2)
        size = abs(levels[one] - trend[one] - levels[other] + trend[other])
        return Gap(size, math.sqrt(max(variance, 0) * (1 / rows[one] + 1 / rows[other])))

    found = []
    for change in find_change_points(len(steps), gap, least, strictness, gross):
        is_opening = change.blames_first_year and series.model != "share"
        before, span = (change.after, range(1)) if is_opening else (change.before, change.span)
        near = list(span[:_TREND_YEARS])
        usual = float(levels[before] + trend[near].mean() - trend[before])
        # Growth that only stopped or set in made no jump.
        holds = not change.reaches_end or abs(np.median(levels[near]) - levels[before]) >= 0.9 * least
        stop = series.axis.length if change.reaches_end and not is_opening else steps[span[-1]] + 1
        usual = math.exp(usual) if series.model == "rate" else usual
        episode = Episode(series, steps[span[0]], stop, usual, is_opening=is_opening)
        if holds and not change.in_cycle and episode.direction in directions:
            found.append(episode)
    return found


def _trend(steps: list[int], levels: list[float], steepest: float) -> list[float]:
    """Each step is expected to grow as the steps around it do, itself left out."""
    slopes = [slope if abs(slope) < steepest else 0 for slope in (np.diff(levels) / np.diff(steps)).tolist()]
    trend = [0.0]
    for index in range(len(slopes)):
        around = [*slopes[max(0, index - _TREND_YEARS) : index], *slopes[index + 1 : index + 1 + _TREND_YEARS]]
        # A vote for no growth changes ties, and keeps a lone neighbour from being taken for a trend.
        slope = median([*around, 0, 0] if len(around) == 1 else around if len(around) % 2 else [*around, 0])
        trend.append(trend[-1] + slope * (steps[index + 1] - steps[index]))
    return trend
