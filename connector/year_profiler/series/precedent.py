"""The detector for days and months: it asks for precedent, not for a threshold.

Each window of a day to a year is set against the weeks before it. It is an alarm if it moves twice as far as any
window of that length did in the last year or two, and further still by more than chance allows. So a series that
was perfect needs few rows, and a wild one needs many. An alarm rests on its own day and those before it. Later days
only give the episode its end.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from year_profiler.series.episode import Episode
from year_profiler.series.seasons import is_seasonal
from year_profiler.series.series import TINY, Series
from year_profiler.series.windows import Levels, Past, Windows

_HABIT = 5
"""After so many episodes in a year, the next ones are how the series behaves."""
_LONGEST_BEAT = 62
_MOST_EPISODES = 80
_DENSE = 10
"""With so many rows a day, the longest windows show nothing that shorter ones don't."""
_RISES = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1])


def unprecedented(series: Series, least: float, strictness: float, directions: Sequence[int]) -> list[Episode]:
    axis, past, found = series.axis, Past(series, series), list[Episode]()
    for _ in range(_MOST_EPISODES):
        if (alarm := _first_alarm(past, least, strictness, directions)) is None:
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


def _set_aside(past: Past, episode: Episode, *, is_habit: bool) -> None:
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


def _first_alarm(past: Past, least: float, strictness: float, directions: Sequence[int]) -> Episode | None:
    """Of windows that end on one step, the shortest speaks."""
    series, first, shorter = past.windows, None, dict[int, Windows]()
    for length in series.axis.windows:
        if past.resume + length > series.axis.length or (
            length > 2 * series.axis.baseline and series.usual_weight >= _DENSE
        ):
            break
        levels: dict[bool, Levels] = {}
        for way in directions:
            is_inverse = series.model == "share" and way < 0
            levels[is_inverse] = own = levels.get(is_inverse) or Levels(past, length, is_inverse=is_inverse)
            windows = shorter[way] = Windows(own, 1 if is_inverse else way, shorter.get(way))
            ends = own.judged(past.resume, first.stop - 1 if first else series.axis.length)
            if len(alarms := ends[windows.exceed(ends, own.level[ends], least, strictness)]):
                at, usual = int(alarms[0]), float(own.usual[alarms[0]])
                first = Episode(series, at + 1 - length, at + 1, 1 - usual if is_inverse else usual)
    return first


def resolution(series: Series, least: float, strictness: float) -> float | None:
    """The smallest rise of a share that would have been an alarm in its newest week."""
    if series.axis.unit == "year":
        return None
    lately = series.part(max(series.axis.length - 2 * series.axis.year, 0), series.axis.length)
    levels = Levels(Past(lately, lately), series.axis.week)
    last = levels.judged(0, lately.axis.length)[-1:]
    if not len(last) or last[0] < lately.axis.length - 1:
        return None
    rises = _RISES[1 - levels.usual[-1] + TINY >= _RISES]
    is_found = Windows(levels, 1).exceed(
        last.repeat(len(rises)), np.minimum(levels.usual[-1] + rises, 1), least, strictness
    )
    return float(rises[is_found][0]) if is_found.any() else None
