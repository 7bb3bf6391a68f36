"""The detector for runs. Each run counts the whole table again, so a fault shows as a step from one to the next.

It gives only what is wrong in the last run. A step that was taken back is no precedent, until that has become a habit.
"""

import math
from collections.abc import Sequence
from statistics import median_low

import numpy as np

from year_profiler.series.episode import Episode
from year_profiler.series.series import Series
from year_profiler.series.windows import LEAST_HITS

_SIGMAS = 4
_BEYOND = 3
"""Times the usual move between two runs."""
_FEW_MOVES = 2
_FROM_NONE, _FROM_STEADY = 0.005, 0.05
"""The least step of a share that had next to no hits, and of a share or a count that some runs have shown steady."""


def changed_runs(series: Series, least: float, strictness: float, directions: Sequence[int]) -> list[Episode]:
    """
    >>> from year_profiler.series.axis import Axis
    >>> nulls = Series("share", Axis("year", 0, 3), np.array([0, 40, 41]), np.full(3, 1000))
    >>> [(each.start, each.usual) for each in changed_runs(nulls, 0.2, 1, [1])]
    [(1, 0.0)]
    """
    steps = np.flatnonzero(series.weights > 0).tolist()
    if len(steps) < 2 or steps[-1] != series.axis.length - 1:
        return []
    levels = series.sums / series.weights.clip(1e-9)
    scaled = np.log(levels.clip(0.5)) if series.model == "rate" else levels
    sound, start, moves = steps[0], None, list[float]()
    for step in steps[1:]:
        move = float(scaled[step] - scaled[sound])
        if start is not None and move / (scaled[start] - scaled[sound]) >= 0.5:
            continue
        if start is not None:  # it has ended, and both its ways count towards a habit
            moves, start = [*moves, *[abs(scaled[start] - scaled[sound])] * 2], None
        usual = median_low([*moves, 0, 0] if len(moves) <= 2 * _FEW_MOVES else moves)
        needed = max(_least(series, sound, step, least, len(moves) >= _FEW_MOVES, strictness), _BEYOND * usual)
        if abs(move) >= needed and math.copysign(1, move) in directions:
            start = step
        else:
            sound, moves = step, [*moves, abs(move)]
    return [] if start is None else [Episode(series, start, series.axis.length, float(levels[sound]))]


def _least(series: Series, sound: int, step: int, least: float, is_known: bool, strictness: float) -> float:
    """The step that is large enough to matter, and that a few rows can't make."""
    (was, rows_then), (now, rows) = (series.total(each, each + 1) for each in (sound, step))
    if series.model == "mean":
        return max(least, _SIGMAS * math.sqrt(series.variance * (1 / rows_then + 1 / rows)))
    least = min(least, _FROM_STEADY * strictness) if is_known else least
    if series.model == "rate":
        return max(least, min(math.log(2), 2 * LEAST_HITS / max(was, 1)))
    if was / rows_then <= min(now / rows / 10, _FROM_NONE):
        return max(min(least, _FROM_NONE * strictness), LEAST_HITS * strictness / rows, 3 / rows_then)
    variance = series.row_variance((was + now) / (rows_then + rows)) * (1 / rows_then + 1 / rows)
    return max(least, _SIGMAS * math.sqrt(variance))
