"""Finding days whose extreme lies far beyond all of the year before. A few such rows hardly move a mean."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from year_profiler.records.days import Array
from year_profiler.series.axis import Axis
from year_profiler.series.episode import Episode
from year_profiler.series.series import Series, trailing_max

_MOST_BREACHES = 20
_LEAST_STEPS = 20


class Breach(NamedTuple):
    episode: Episode
    """Of the share of steps that pass `bound`."""
    bound: float
    record: float
    """The greatest of the year before."""
    typical: float
    """The median of that year's greatest by step."""
    peak: float
    """The greatest of its first weeks."""


def breaches(axis: Axis, greatest: Array, margin: float) -> Iterator[Breach]:
    """`greatest` has a logarithm for each step, or NaN. A breach passes the record by `margin`."""
    has_rows = np.isfinite(greatest)
    greatest = np.where(has_rows, greatest, -np.inf)
    sound, resume = greatest.copy(), axis.baseline
    counted = np.r_[0, np.cumsum(has_rows)]
    lately = counted[:-1] - counted[np.maximum(np.arange(axis.length) - axis.year, 0)]
    for _ in range(_MOST_BREACHES if axis.unit != "year" else 0):
        records = np.r_[-np.inf, trailing_max(sound, 2 * axis.year)[:-1]]
        is_breach = (greatest >= records + margin) & np.isfinite(records) & (lately >= min(_LEAST_STEPS, axis.baseline))
        if not is_breach[resume:].any():
            return
        start = resume + int(np.argmax(is_breach[resume:]))
        bound = float(records[start]) + margin / 2
        series = Series("share", axis, 1.0 * (greatest > bound), 1.0 * has_rows)
        episode = Episode(series, start, min(start + 2 * axis.week, axis.length), 0).fitted(2 * axis.week, resume)
        before = sound[max(0, start - 2 * axis.year) : start]
        peak = float(greatest[start : start + 4 * axis.week].max())
        yield Breach(episode, bound, float(records[start]), float(np.median(before[np.isfinite(before)])), peak)
        resume = max(episode.stop, start + 1)
        if episode.affected_steps >= 3:  # a lone outlier is a precedent, and a found fault is none
            sound[episode.start : episode.stop] = -np.inf
