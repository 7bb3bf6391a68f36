"""The detector for days and months: it asks for precedent, not for a threshold.

Each window of a day to a year is set against the weeks before it. It is an alarm if it moves twice as far as any
window of that length did in the last year or two, and further still by more than chance allows. So a series that
was perfect needs few rows, and a wild one needs many. An alarm rests on its own day and those before it. Later days
only give the episode its end.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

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
_MOST_EPISODES = 80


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
        last = found[-1] if found else None
        if last and last.direction == episode.direction and 0 <= episode.start - last.stop < axis.week:
            joined = replace(found.pop(), stop=episode.stop)
            episode = max(joined, joined.extended(), key=lambda each: each.stop)
        lately = sum(each.start > episode.start - axis.year and not is_seasonal(each) for each in found[-2 * _HABIT :])
        _set_aside(past, episode, is_habit=lately >= _HABIT)
        past.resume = max(past.resume, alarm.stop)
        found.append(episode)
    return found


def _set_aside(past: _Past, episode: Episode, *, is_habit: bool) -> None:
    """A found fault is no precedent. After a long one, its own level is the usual one."""
    if episode.length > episode.series.axis.baseline // 2:
        past.breaks += [episode.start, episode.stop] if episode.began_overnight else [episode.start]
        past.resume = episode.start
        return
    past.baseline, past.resume = past.baseline.without(episode.start, episode.stop), episode.stop
    if is_seasonal(episode) or (not is_habit and (episode.is_gross or episode.was_perfect)):
        past.windows = past.windows.without(episode.start, episode.stop)


def _alarms(past: _Past, least: float, strictness: float, direction: int) -> Iterator[Episode]:
    """Give the first alarm of each length of window."""
    shorter = np.zeros(past.windows.axis.length)
    for length in past.windows.axis.windows:
        windows = _Windows(past, length, direction)
        is_open = windows.is_judged & (windows.starts >= past.resume)
        if not is_open.any():
            return
        shorter = windows.precedent(shorter)
        if (is_alarm := is_open & windows.exceed(windows.level, shorter, least, strictness)).any():
            at = int(np.argmax(is_alarm))
            usual = float(windows.usual[at])
            yield Episode(past.windows, at + 1 - length, at + 1, 1 - usual if windows.is_inverse else usual)


class _Windows:
    """All windows of one length, each at its last step. A share that falls is turned into one that rises."""

    def __init__(self, past: _Past, length: int, direction: int) -> None:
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

        def between(of: Series, low: Array, high: Array) -> tuple[Array, Array]:
            sums, weights = (each[high] - each[low] for each in of.running)
            return sums / np.maximum(weights, TINY), np.maximum(weights, TINY)

        self.level, self.weight = between(series, starts, stops)
        self.usual, self._usual_weight = between(before, np.maximum(starts - max(axis.baseline, 2 * length), earliest), starts)
        self._yearly, self._yearly_weight = between(before, np.maximum(starts - max(axis.year, 2 * length), earliest), starts)
        rows = self._usual_weight * (self.usual if series.model == "rate" else 1)
        self._is_known = (starts - earliest >= axis.baseline // 2) & (self.weight > 1e-6) & (self._usual_weight > 1e-6)
        self._is_known &= rows >= min(_LEAST_BASELINE_ROWS, axis.baseline)
        self.is_judged = self._is_known & (self._history >= axis.baseline)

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

    def precedent(self, of_shorter: Array) -> Array:
        """By first step: the furthest that an earlier window moved, less what chance may have added."""
        axis, middle = self._series.axis, (self.level + self.usual) / 2
        chance = 2 * np.hypot(self._noise(middle, self.weight), self._noise(self.usual, self._usual_weight))
        moves = np.where(self._is_known, np.maximum(self._moved(self.level - self._direction * chance), 0), 0)
        years = 1 if self._series.model == "share" else 2
        furthest = np.r_[0, trailing_max(moves, max(years * axis.year, 6 * self._length))[:-1]]
        # Until a table has had a few windows of this length, the shorter ones speak for them.
        history = np.arange(axis.length) - (self.starts - self._history)[0]
        return np.asarray(np.where(history < axis.baseline + 3 * self._length, np.maximum(furthest, of_shorter), furthest))

    def exceed(self, level: Array, precedent: Array, least: float, strictness: float) -> Array:
        series, usual, weight = self._series, self.usual, self.weight
        allowed = np.minimum(_BEYOND * strictness**0.5 * precedent[self.starts], 50)
        if series.model == "mean":
            noise = np.hypot(self._noise(usual, weight), self._noise(usual, self._usual_weight))
            return self._moved(level) >= np.maximum(least, allowed + math.sqrt(2 * _SURPRISE * strictness) * noise)
        if series.model == "rate":
            bar = (usual + self._direction * 2 * self._noise(usual, self._usual_weight)) * np.exp(self._direction * allowed)
            bar, is_enough = np.maximum(bar, TINY), self._moved(level) >= least
            surprise = weight * (_divergence(level, bar) - level + bar)
        else:
            doubt = 2 * self._noise(np.maximum(usual, np.minimum(self._yearly, 0.5)), self._usual_weight)
            bar = np.clip(1 - (1 - usual - doubt - 2 / self._yearly_weight) * np.exp(-allowed), TINY, 1 - TINY)
            is_all = (level > 1 - TINY) & (weight >= 3) & (self._length >= 3)
            is_enough = (level - usual >= least) & (((level - usual) * weight >= LEAST_HITS * strictness) | is_all)
            surprise = weight * (_divergence(level, bar) + _divergence(1 - level, 1 - bar))
        return np.asarray(is_enough & (self._direction * (level - bar) > 0) & (surprise >= _SURPRISE * strictness))


def _divergence(seen: Array, expected: Array) -> Array:
    return np.asarray(seen * np.log(np.maximum(seen, TINY) / expected))


def resolution(series: Series, least: float, strictness: float) -> float | None:
    """The smallest rise of a share that would have been an alarm in its newest week."""
    if series.axis.unit == "year":
        return None
    lately = series.without(0, series.axis.length - 2 * series.axis.year)
    windows = _Windows(_Past(lately, lately), series.axis.week, 1)
    rises = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1])
    precedent = windows.precedent(np.zeros(series.axis.length))
    for rise in rises[rises <= 1 - windows.usual[-1] + TINY] if windows.is_judged[-1] else ():
        if windows.exceed(np.minimum(windows.usual + rise, 1), precedent, least, strictness)[-1]:
            return float(rise)
    return None
