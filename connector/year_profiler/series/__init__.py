"""Finding the episodes of a series: the stretches in which it does what it never did before.

Nothing here knows of tables or SQL. Days and months go to `precedent`, which never looks ahead to raise an alarm.
Years are too few for that, so they go to `years`, which judges in hindsight, and runs go to `runs`.

>>> import numpy as np
>>> nulls = np.r_[np.zeros(400), np.full(14, 3)]
>>> (episode,) = episodes(Series("share", Axis("day", 738_000, 414), nulls, np.full(414, 100)))
>>> episode.start, episode.is_lasting, episode.level
(400, True, 0.03)
"""

from collections.abc import Sequence
from dataclasses import replace

from year_profiler.series.axis import Axis
from year_profiler.series.episode import Episode
from year_profiler.series.precedent import unprecedented
from year_profiler.series.runs import changed_runs
from year_profiler.series.series import Series
from year_profiler.series.years import changed_years

__all__ = ["Axis", "Episode", "Series", "episodes", "episodes_near"]


def episodes(
    series: Series, least: float = 0, strictness: float = 1, directions: Sequence[int] = (1,), since: int = 0
) -> list[Episode]:
    """`least` is a difference for a share, and else the logarithm of a ratio. Steps before `since` are left out."""
    if series.model == "share" and directions == (1,) and not series.sums[since:].any():
        return []
    detect = changed_runs if series.axis.runs else changed_years if series.axis.unit == "year" else unprecedented
    return detect(series.without(0, since), least, strictness, directions)


def episodes_near(series: Series, step: int, stop: int, least: float, strictness: float, since: int) -> list[Episode]:
    """Give the rises that begin about in these steps. That spares a long history most of the work."""
    axis = series.axis
    first, last = max(since, step - 2 * axis.year), min(stop + axis.year // 2, axis.length)
    if axis.unit == "year" or last <= first:
        return episodes(series, least, strictness, since=since)
    cuts = episodes(series.part(first, last), least, strictness)
    found = [replace(each, series=series, start=first + each.start, stop=first + each.stop) for each in cuts]
    return [each.extended().with_the_year(each.start) if each.stop == last else each for each in found]
