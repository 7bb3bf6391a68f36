"""The detector for days and months: it asks for precedent, not for a threshold.

Each window of a day to a year is set against the weeks before it. It is an alarm if it moves twice as far as any
window of that length did in the last year or two, and further still by more than chance allows. So a series that
was perfect needs few rows, and a wild one needs many. An alarm rests on its own day and those before it. Later days
only give the episode its end.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from year_profiler.records.days import Array
from year_profiler.series.episode import Episode
from year_profiler.series.seasons import is_seasonal
from year_profiler.series.series import TINY, Series, trailing_max

_SURPRISE = 14
"""The false-alarm budget: chance alone gives a window so much evidence about once in e**14 times."""
_BEYOND = 2
"""Times the furthest move in the past."""
LEAST_HITS = 10
_LEAST_BASELINE_ROWS = 20
_HABIT = 5
"""After so many episodes in a year, the next ones are how the series behaves."""
_LONGEST_BEAT = 62
_MOST_EPISODES = 80
_DENSE = 10
"""With so many rows a day, the longest windows show nothing that shorter ones don't."""


@dataclass
class _Past:
    """A series without what has been found in it so far."""

    baseline: Series
    """Without the short episodes."""
    windows: Series
    """Without the short faults. Other episodes stay as precedents."""
    breaks: list[int] = field(default_factory=list)
    """The ends of long episodes, across which nothing is compared."""
    resume: int = 0


def unprecedented(series: Series, least: float, strictness: float, directions: Sequence[int]) -> list[Episode]:
    axis, past, found = series.axis, _Past(series, series), list[Episode]()
    for _ in range(_MOST_EPISODES):
        alarms = (each for way in directions for each in _alarms(past, least, strictness, way))
        alarm = min(alarms, key=lambda each: (each.stop, each.length), default=None)
        if alarm is None:
            break
        episode = replace(alarm, series=series).fitted(alarm.length, past.resume)
        episode = replace(episode, delay=max(1, alarm.stop - episode.start))
        if repeats := _repeats(episode, found):
            joined = replace(found[-repeats], stop=episode.stop)
            found[-repeats:], episode = [], max(joined, joined.extended().extended(), key=lambda each: each.stop)
        lately = sum(each.start > episode.start - axis.year and not is_seasonal(each) for each in found[-2 * _HABIT :])
        _set_aside(past, episode, is_habit=lately >= _HABIT)
        # The next turns of a beat must pass before they can be a precedent.
        past.resume = max(past.resume, alarm.stop, min(episode.stop, alarm.stop + 2 * axis.baseline) * (repeats > 1))
        found.append(episode)
    return found


def _repeats(episode: Episode, found: Sequence[Episode]) -> int:
    """How many of the last episodes are one with this: after a short pause, or on a beat of some weeks."""
    axis = episode.series.axis
    may_join_any = episode.is_gross and episode.length < axis.baseline / 2

    def is_alike(other: Episode) -> bool:
        is_as_gross = other.is_gross == episode.is_gross or may_join_any
        return other.direction == episode.direction and other.stop <= episode.start and is_as_gross

    alike = list(takewhile(is_alike, found[:-3:-1]))
    if alike and is_seasonal(alike[0]):
        return 0
    if alike and episode.start - alike[0].stop < max(axis.week, min(alike[0].length, episode.length) / 2):
        return 1
    beats = np.diff([each.start for each in (*alike[::-1], episode)])
    return 2 * int(len(beats) == 2 and axis.unit == "day" and beats.max() <= min(_LONGEST_BEAT, 1.15 * beats.min()))


def _set_aside(past: _Past, episode: Episode, *, is_habit: bool) -> None:
    """A found fault is no precedent. After a long one, its own level is the usual one."""
    if episode.length > episode.series.axis.baseline // 2:
        # A rise in rows that ends in an outage has no way back, which would hide the outage.
        after = Episode(episode.series, episode.stop, episode.stop + episode.series.axis.week, episode.usual)
        is_loss = episode.is_settled_rise or (after.is_gross and after.direction != episode.direction)
        past.breaks += [episode.start, episode.stop] if episode.began_overnight and not is_loss else [episode.start]
        past.resume = episode.start
        return
    past.baseline, past.resume = past.baseline.without(episode.start, episode.stop), episode.stop
    if is_seasonal(episode) or (not is_habit and (episode.is_gross or episode.was_perfect)):
        past.windows = past.windows.without(episode.start, episode.stop)


def _alarms(past: _Past, least: float, strictness: float, direction: int) -> Iterator[Episode]:
    """Give the first alarm of each length of window."""
    shorter = None
    for length in past.windows.axis.windows:
        if length > 2 * past.windows.axis.baseline and np.median(past.windows.weights) >= _DENSE:
            return
        windows = shorter = _Windows(past, length, direction, shorter)
        is_open = windows.is_judged & (windows.starts >= past.resume)
        if is_open.any() and (is_alarm := is_open & windows.exceed(windows.level, least, strictness)).any():
            at = int(np.argmax(is_alarm))
            usual = float(windows.usual[at])
            yield Episode(past.windows, at + 1 - length, at + 1, 1 - usual if windows.is_inverse else usual)


class _Windows:
    """All windows of one length, each at its last step. A share that falls is turned into one that rises."""

    def __init__(self, past: _Past, length: int, direction: int, shorter: "_Windows | None" = None) -> None:
        series, before, axis = past.windows, past.baseline, past.windows.axis
        self.is_inverse = series.model == "share" and direction < 0
        if self.is_inverse:
            series, before, direction = series.inverse, before.inverse, 1
        self._series, self._length, self._direction = series, length, direction
        stops = np.arange(1, axis.length + 1)
        self.starts = starts = np.maximum(stops - length, 0)
        first = int(np.argmax(before.weights > 0))
        breaks = np.array(sorted({0, first, *past.breaks}))
        earliest = np.minimum(breaks[np.searchsorted(breaks, stops) - 1], starts)
        self._history = starts - first

        def between(of: Series, low: Array, high: Array = starts) -> tuple[Array, Array]:
            sums, weights = (each[high] - each[low] for each in of.running)
            return sums / np.maximum(weights, TINY), np.maximum(weights, TINY)

        year_ago, enough = starts - axis.year, np.searchsorted(before.running[1], before.running[1][starts] - 500)
        self.level, self.weight = between(series, starts, stops)
        lately, held = starts - max(axis.baseline, 2 * length), before.running[1]
        # After a gap in a busy table, what was usual before the gap still is.
        back = (np.searchsorted(held, held[starts] - _LEAST_BASELINE_ROWS) - 1).clip(0)
        busy = max(before.weights.mean() * axis.baseline / 2, 2 * _LEAST_BASELINE_ROWS)
        was_busy = (held[back] - held[(back - axis.baseline).clip(0)] >= busy) & (series.model != "rate")
        lately = np.where(was_busy, np.minimum(lately, back), lately)
        self.usual, self._usual_weight = between(before, np.maximum(lately, earliest))
        self._yearly, self._yearly_weight = between(before, np.maximum(np.minimum(year_ago, enough), earliest))
        self._past_year = self._yearly if series.model == "share" else between(before, np.maximum(year_ago, 0))[0]
        rows = self._usual_weight * (self.usual if series.model == "rate" else 1)
        self._is_known = (starts - earliest >= axis.baseline // 2) & (self.weight > 1e-6) & (self._usual_weight > 1e-6)
        self._is_known &= rows >= min(_LEAST_BASELINE_ROWS, axis.baseline)
        self.is_judged = self._is_known & (self._history >= axis.baseline)
        self._lookback = max((1 if series.model == "share" else 2) * axis.year, 6 * length)
        self._furthest, self._scatter = self._precedent(), self._dispersion()
        if shorter:  # until a table has had a few windows of this length, the shorter ones speak for them
            is_young = np.arange(axis.length) - first < axis.baseline + 3 * length
            self._furthest = np.maximum(self._furthest, shorter._furthest * is_young)
            self._scatter = np.maximum(self._scatter, shorter._scatter * (is_young | (series.model != "rate")))

    def _moved(self, level: Array) -> Array:
        """How far a level is from the usual one, on a scale that has no end."""
        if self._series.model == "mean":
            return self._direction * (level - self.usual)
        now, usual = (level, self.usual) if self._series.model == "rate" else (1 - level, 1 - self.usual)
        way = self._direction if self._series.model == "rate" else -1
        return np.asarray(way * np.log(np.maximum(now, TINY) / np.maximum(usual, TINY)))

    def _noise(self, level: Array, weight: Array) -> Array:
        model = self._series.model
        spread = level * (1 - level) if model == "share" else level if model == "rate" else self._series.variance
        return np.asarray(np.sqrt(np.maximum(spread, 0) / weight))

    @cached_property
    def _chance(self) -> Array:
        """The standard error of a window's move, if its rows are independent."""
        pooled = (self.level * self.weight + self.usual * self._usual_weight) / (self.weight + self._usual_weight)
        return np.hypot(self._noise(pooled, self.weight), self._noise(pooled, self._usual_weight))

    def _precedent(self) -> Array:
        """By first step: the furthest that an earlier window moved, less what chance may have added."""
        is_sure = self._is_all(self.level) & (np.abs(self.level - self.usual) >= 3 * self._chance)
        moves = np.maximum(self._moved(self.level - self._direction * 2 * self._chance * ~is_sure), 0)
        return np.append(0, trailing_max(moves * self._is_known, self._lookback)[:-1])

    def _is_all(self, level: Array) -> Array:
        """Whether next to all rows are hits, or are missing."""
        if self._series.model == "share":
            return level >= 0.99
        return (level <= self.usual / 20) & (self._series.model == "rate")

    def _dispersion(self) -> Array:
        """By first step: how many times more than chance the earlier windows varied, as where rows come in batches."""
        moves = (self.level - self.usual) / np.maximum(self._chance, TINY) * self._is_known
        squares = 2 * np.minimum(moves, 0) ** 2 if self._series.model == "rate" and self._direction < 0 else moves**2
        steps = np.arange(len(squares))
        sums, counts = (np.r_[0, np.cumsum(each)] for each in (squares, self._is_known))
        back = np.maximum(steps - self._lookback, 0)
        return np.asarray(np.maximum((sums[steps] - sums[back]) / np.maximum(counts[steps] - counts[back], 1), 1))

    def exceed(self, level: Array, least: float, strictness: float) -> Array:
        series, usual, way = self._series, self.usual, self._direction
        allowed = np.minimum(_BEYOND * strictness**0.5 * self._furthest[self.starts], 50)
        is_enough = (level - usual if series.model == "share" else self._moved(level)) >= least
        if series.model != "share":  # or it is only the way back from some weeks that were odd themselves
            is_enough &= way * (self._past_year - level) <= -np.abs(level - usual) / 3
        if series.model == "mean":
            beyond = usual + way * allowed
        elif series.model == "rate":
            usual = np.maximum(usual + way * 2 * self._noise(usual, self._usual_weight), TINY)
            beyond = np.maximum(usual * np.exp(way * allowed), TINY)
        else:
            is_all = (level > 1 - TINY) & (self.weight >= 3) & (self._length >= 3)
            is_enough &= ((level - usual) * self.weight >= LEAST_HITS * strictness) | is_all
            doubt = 2 * self._noise(np.maximum(usual, np.minimum(self._yearly, 0.5)), self._usual_weight)
            usual = np.minimum(usual + doubt + 2 / self._yearly_weight, 1 - TINY)
            beyond = np.minimum(1 - (1 - usual) * np.exp(-allowed), 1 - TINY)
        is_enough &= way * (level - beyond) > 0
        if not is_enough.any():
            return is_enough
        # What batches say of all or nothing is mostly in the precedent.
        scatter = self._scatter[self.starts] ** np.where(self._is_all(level), 0 if series.model == "rate" else 0.5, 1)
        surprise = np.minimum(self._surprise(level, beyond), self._surprise(level, usual) / scatter)
        return np.asarray(is_enough & (surprise >= _SURPRISE * strictness))

    def _surprise(self, level: Array, expected: Array) -> Array:
        """The logarithm of how unlikely `level` is."""
        if self._series.model == "mean":
            return np.asarray(((level - expected) / self._chance) ** 2 / 2)
        rest = _divergence(1 - level, 1 - expected) if self._series.model == "share" else expected - level
        return np.asarray(self.weight * (_divergence(level, expected) + rest))


def _divergence(seen: Array, expected: Array) -> Array:
    return np.asarray(seen * np.log(np.maximum(seen, TINY) / expected))


def resolution(series: Series, least: float, strictness: float) -> float | None:
    """The smallest rise of a share that would have been an alarm in its newest week."""
    if series.axis.unit == "year":
        return None
    lately = series.without(0, series.axis.length - 2 * series.axis.year)
    windows = _Windows(_Past(lately, lately), series.axis.week, 1)
    rises = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1])
    for rise in rises[rises <= 1 - windows.usual[-1] + TINY] if windows.is_judged[-1] else ():
        if windows.exceed(np.minimum(windows.usual + rise, 1), least, strictness)[-1]:
            return float(rise)
    return None
