"""All windows of one length in a series, each against the weeks before it and against its precedents.

Nearly every window fails a cheap test of its size, so the precedents are worked out only when one passes.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from year_profiler.records.days import Array
from year_profiler.series.axis import Axis
from year_profiler.series.series import TINY, Series, running_sum, trailing_max

_SURPRISE = 14
"""The false-alarm budget: chance alone gives a window so much evidence about once in e**14 times."""
_BEYOND = 2
"""Times the furthest move in the past."""
LEAST_HITS = 10
_LEAST_BASELINE_ROWS = 20
_LEAST_YEARLY_ROWS = 500


@dataclass
class Past:
    """A series without what has been found in it so far."""

    baseline: Series
    """Without the short episodes."""
    windows: Series
    """Without the short faults. Other episodes stay as precedents."""
    breaks: list[int] = field(default_factory=list)
    """The ends of long episodes, across which nothing is compared."""
    resume: int = 0

    def spans(self, length: int) -> "_Spans":
        series = self.windows
        known = _shared_spans(
            series.axis, series.model == "rate", series.weighing, self.baseline.weighing, *self.breaks
        )
        return known.get(length) or known.setdefault(length, _Spans(self, length))


class _Spans:
    """Where the windows of one length and their baselines lie. It rests on the weights alone, which columns share."""

    def __init__(self, past: Past, length: int) -> None:
        series, self._held, axis = past.windows, past.baseline.running[1], past.windows.axis
        self.starts = starts = np.maximum(np.arange(1, axis.length + 1) - length, 0)
        self.first = int(np.argmax(past.baseline.weights > 0))
        earliest = np.zeros(axis.length, np.int64)
        for step in sorted({self.first, *past.breaks}):
            earliest[step:] = step
        self.earliest, self.held = np.minimum(earliest, starts), self._held[starts]
        lately = starts - max(axis.baseline, 2 * length)
        self.low = np.maximum(lately if series.model == "rate" else self._across_gaps(lately, axis), self.earliest)
        self.weight = np.maximum(series.running[1][1:] - series.running[1][starts], TINY)
        self.usual_weight = np.maximum(self.held - self._held[self.low], TINY)
        self.is_known = (starts - self.earliest >= axis.baseline // 2) & (self.weight > 1e-6)
        self.is_known &= self.usual_weight > 1e-6
        if series.model != "rate":
            self.is_known &= self.usual_weight >= min(_LEAST_BASELINE_ROWS, axis.baseline)

    def _across_gaps(self, lately: Array, axis: Axis) -> Array:
        """After a gap in a busy table, what was usual before the gap still is."""
        held = self._held
        # The first windows have no past to reach back to.
        is_gap = (held[np.maximum(lately, 0)] >= self.held - _LEAST_BASELINE_ROWS) & (lately > 0)
        if not len(gaps := is_gap.nonzero()[0]):
            return lately
        back = np.maximum(np.searchsorted(held, self.held[gaps] - _LEAST_BASELINE_ROWS) - 1, 0)
        busy = max(held[-1] / axis.length * axis.baseline / 2, 2 * _LEAST_BASELINE_ROWS)
        was_busy = held[back] - held[np.maximum(back - axis.baseline, 0)] >= busy
        lately[gaps] = np.where(was_busy, np.minimum(lately[gaps], back), lately[gaps])
        return lately


@lru_cache(maxsize=4)
def _shared_spans(*_: Hashable) -> dict[int, _Spans]:
    return {}


class Levels:
    """Each window is at its last step. With `is_inverse`, a share that falls is turned into one that rises."""

    def __init__(self, past: Past, length: int, *, is_inverse: bool = False) -> None:
        series, before = (each.inverse if is_inverse else each for each in (past.windows, past.baseline))
        self.series, self.length, self._before, spans = series, length, before, past.spans(length)
        self.starts, self.first, self._earliest = spans.starts, spans.first, spans.earliest
        self.weight, self.usual_weight, self.is_known = spans.weight, spans.usual_weight, spans.is_known
        self._held = before.running[0][self.starts], spans.held
        self.level = (series.running[0][1:] - series.running[0][self.starts]) / self.weight
        self.usual = (self._held[0] - before.running[0][spans.low]) / self.usual_weight
        if series.model == "rate":
            self.is_known = self.is_known & (
                self.usual_weight * self.usual >= min(_LEAST_BASELINE_ROWS, series.axis.baseline)
            )

    def judged(self, first_start: int, stop: int) -> Array:
        """The last steps, before `stop`, of the windows that have a past to be judged by."""
        least = max(first_start, self.first + self.series.axis.baseline)
        first = least + self.length - 1
        return np.asarray(self.is_known[first:stop].nonzero()[0] + first)

    def _since(self, low: Array, at: Array) -> tuple[Array, Array]:
        """The level and the weight from these steps up to the windows."""
        return _ratio(*(held[at] - each[low] for held, each in zip(self._held, self._before.running, strict=True)))

    def past_year(self, at: Array) -> Array:
        return self._since(np.maximum(self.starts[at] - self.series.axis.year, 0), at)[0]

    def yearly(self, at: Array) -> tuple[Array, Array]:
        """The same since the last break, and over more than a year where that has few rows."""
        enough = np.searchsorted(self._before.running[1], self._held[1][at] - _LEAST_YEARLY_ROWS)
        return self._since(
            np.maximum(np.minimum(self.starts[at] - self.series.axis.year, enough), self._earliest[at]), at
        )

    def noise(self, level: Array, weight: Array) -> Array:
        return np.asarray(np.sqrt(np.maximum(self.series.row_variance(level), 0) / weight))

    @cached_property
    def chance(self) -> Array:
        """The standard error of a window's move, if its rows are independent."""
        weight = self.weight * self.usual_weight / (both := self.weight + self.usual_weight)
        is_fixed = self.series.model == "mean"
        pooled = self.level if is_fixed else (self.level * self.weight + self.usual * self.usual_weight) / both
        return self.noise(pooled, weight)


class Windows:
    """The moves of some levels in one direction."""

    def __init__(self, levels: Levels, direction: int, shorter: "Windows | None" = None) -> None:
        self._levels, self._model, self._way, self._shorter = levels, levels.series.model, direction, shorter
        self._lookback = max((1 if self._model == "share" else 2) * levels.series.axis.year, 6 * levels.length)

    def exceed(self, at: Array, level: Array, least: float, strictness: float) -> Array:
        """For each of these windows: whether it would be an alarm at this level."""
        usual = self._levels.usual[at]
        is_alarm = (level - usual if self._model == "share" else self._moved(level, usual)) >= least
        cheap = (self._is_enough, self._is_unlikely)
        for test in (*(cheap if self._model == "share" else cheap[::-1]), self._is_unprecedented):
            if not len(left := is_alarm.nonzero()[0]):
                break
            is_alarm[left] = test(at[left], level[left], strictness)
        return np.asarray(is_alarm)

    def _is_enough(self, at: Array, level: Array, strictness: float) -> Array:
        levels = self._levels
        usual, weight = levels.usual[at], levels.weight[at]
        if self._model != "share":  # or it is only the way back from some weeks that were odd themselves
            return np.asarray(self._way * (levels.past_year(at) - level) <= -np.abs(level - usual) / 3)
        is_all = (level > 1 - TINY) & (weight >= 3) & (levels.length >= 3)
        return np.asarray(((level - usual) * weight >= LEAST_HITS * strictness) | is_all)

    def _is_unlikely(self, at: Array, level: Array, strictness: float) -> Array:
        """Even if its rows are independent, and nothing like it came before."""
        expected = self._expected(at)
        return np.asarray(
            (self._way * (level - expected) > 0) & (self._surprise(at, level, expected) >= _SURPRISE * strictness)
        )

    def _is_unprecedented(self, at: Array, level: Array, strictness: float) -> Array:
        usual, starts, way = self._expected(at), self._levels.starts[at], self._way
        allowed = np.minimum(_BEYOND * strictness**0.5 * self._furthest[starts], 50)
        if self._model == "share":
            beyond = np.minimum(1 - (1 - usual) * np.exp(-allowed), 1 - TINY)
        else:
            beyond = usual + way * allowed if self._model == "mean" else np.maximum(usual * np.exp(way * allowed), TINY)
        is_beyond = (way * (level - beyond) > 0) & (self._surprise(at, level, beyond) >= _SURPRISE * strictness)
        if not is_beyond.any():
            return np.asarray(is_beyond)
        # What batches say of all or nothing is mostly in the precedent.
        is_all = self._is_all(level, self._levels.usual[at])
        scatter = self._scatter[starts] ** np.where(is_all, 0 if self._model == "rate" else 0.5, 1)
        return np.asarray(is_beyond & (self._surprise(at, level, usual) / scatter >= _SURPRISE * strictness))

    def _expected(self, at: Array) -> Array:
        """The usual level, moved toward the window's by as much as it is in doubt."""
        levels, usual, weight = self._levels, self._levels.usual[at], self._levels.usual_weight[at]
        if self._model == "mean":
            return np.asarray(usual)
        if self._model == "rate":
            return np.asarray(np.maximum(usual + self._way * 2 * levels.noise(usual, weight), TINY))
        yearly, yearly_weight = levels.yearly(at)
        doubt = 2 * levels.noise(np.maximum(usual, np.minimum(yearly, 0.5)), weight)
        return np.asarray(np.minimum(usual + doubt + 2 / yearly_weight, 1 - TINY))

    def _surprise(self, at: Array, level: Array, expected: Array) -> Array:
        """The logarithm of how unlikely `level` is."""
        if self._model == "mean":
            return np.asarray(((level - expected) / self._levels.chance[at]) ** 2 / 2)
        rest = _divergence(1 - level, 1 - expected) if self._model == "share" else expected - level
        return np.asarray(self._levels.weight[at] * (_divergence(level, expected) + rest))

    def _moved(self, level: Array, usual: Array) -> Array:
        """How far a level is from the usual one, on a scale that has no end."""
        if self._model == "mean":
            return self._way * (level - usual)
        now, usual, way = (level, usual, self._way) if self._model == "rate" else (1 - level, 1 - usual, -1)
        return np.asarray(way * np.log(np.maximum(now, TINY) / np.maximum(usual, TINY)))

    def _is_all(self, level: Array, usual: Array) -> Array:
        """Whether next to all rows are hits, or are missing."""
        return level >= 0.99 if self._model == "share" else (level <= usual / 20) & (self._model == "rate")

    @cached_property
    def _is_young(self) -> Array:
        """Until a table has had a few windows of this length, the shorter ones speak for them."""
        levels, axis = self._levels, self._levels.series.axis
        return np.arange(axis.length) - levels.first < axis.baseline + 3 * levels.length

    @cached_property
    def _furthest(self) -> Array:
        """By first step: the furthest that an earlier window moved, less what chance may have added."""
        levels, level, usual = self._levels, self._levels.level, self._levels.usual
        is_sure = self._is_all(level, usual) & (np.abs(level - usual) >= 3 * levels.chance)
        moves = np.maximum(self._moved(level - self._way * 2 * levels.chance * ~is_sure, usual), 0)
        own = np.concatenate(([0], trailing_max(moves * levels.is_known, self._lookback)[:-1]))
        return np.asarray(np.maximum(own, self._shorter._furthest * self._is_young) if self._shorter else own)

    @cached_property
    def _scatter(self) -> Array:
        """By first step: how many times more than chance the earlier windows varied, as where rows come in batches."""
        levels = self._levels
        moves = (levels.level - levels.usual) / np.maximum(levels.chance, TINY) * levels.is_known
        squares = 2 * np.minimum(moves, 0) ** 2 if self._model == "rate" and self._way < 0 else moves**2
        sums, counts = (running_sum(each)[:-1] for each in (squares, levels.is_known))
        back = np.maximum(np.arange(len(squares)) - self._lookback, 0)
        own = np.maximum((sums - sums[back]) / np.maximum(counts - counts[back], 1), 1)
        if self._shorter is None:
            return np.asarray(own)
        return np.asarray(np.maximum(own, self._shorter._scatter * (self._is_young | (self._model != "rate"))))


def _ratio(sums: Array, weights: Array) -> tuple[Array, Array]:
    weights = np.maximum(weights, TINY)
    return sums / weights, weights


def _divergence(seen: Array, expected: Array) -> Array:
    return np.asarray(seen * np.log(np.maximum(seen, TINY) / expected))
