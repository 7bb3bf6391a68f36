"""Telling whether the calendar explains an episode: the same happened at that date or feast in other years."""

import math
import warnings
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import cache, lru_cache

import holidays

from year_profiler.series.episode import Episode

_CALENDARS = ("US", "GB", "DE", "GR", "BR", "CN", "JP", "IN", "SA", "IL")
"""Between them they have the moving feasts of most of the world."""
_YEARS, _LONGEST_BEAT = 4, 5
_MILD = {"share": 0.0, "mean": math.log(2), "rate": 0.0}
"""A smaller move is a cycle as soon as it has come round once."""
_NEAR = timedelta(3)
_LONGEST_FEAST = 21


@lru_cache(maxsize=256)
def is_seasonal(episode: Episode) -> bool:
    """Whether other years made at least half the same move at that date: most of the nearest, or some on a beat."""
    axis = episode.series.axis
    if axis.unit == "year" or episode.is_opening:
        return False
    shifts, is_long = [*range(-1, -_YEARS - 1, -1), *range(1, _YEARS)], episode.length > axis.year * 0.8
    # No cycle of the world empties a column for a year, or changes its unit.
    may_be_cycle = episode.series.model == "rate" or not episode.is_gross

    def starts(years: Iterable[int]) -> list[int]:
        return [episode.start + round(each * (365.25 if axis.unit == "day" else 12)) for each in years]

    if (may_be_cycle or not is_long) and _recurs(episode, starts(shifts), least=1 + is_long):
        return True
    began_with_year = axis.years[episode.start] != axis.years[max(0, episode.start - 4 * axis.week)]
    is_yearlong = is_long or (episode.is_lasting and began_with_year)
    is_mild = episode.size < _MILD[episode.series.model]
    for beat in range(2, _LONGEST_BEAT + 1) if may_be_cycle and is_yearlong else ():
        if _recurs(episode, starts((-beat, -2 * beat, beat, 2 * beat)), least=2 - is_mild):
            return True
    if axis.unit != "day" or episode.length > _LONGEST_FEAST or episode.series.model != "rate":
        return False
    for country, name, day in _feasts_near(episode):
        others = (_feasts(country, day.year + years).get(name) for years in shifts)
        if _recurs(episode, [episode.start + (other - day).days for other in others if other], least=1):
            return True
    return False


def is_common_holiday(episode: Episode) -> bool:
    """Whether it is short, and lies at a feast that many countries keep. It serves where no other year can tell."""
    is_short = episode.series.axis.unit == "day" and episode.length <= _LONGEST_FEAST / 2
    return is_short and len({country for country, _, _ in _feasts_near(episode)}) >= len(_CALENDARS) / 2


def is_common_day_off(day: date) -> bool:
    """Whether many countries keep a feast on it, or on the day before or after."""
    near = {day + timedelta(step) for step in (-1, 0, 1)}
    keeping = (any(each in _feasts(country, each.year).values() for each in near) for country in _CALENDARS)
    return sum(keeping) >= len(_CALENDARS) / 2


def has_other_years(episode: Episode) -> bool:
    axis = episode.series.axis
    return episode.start >= axis.year + axis.week or episode.stop + axis.year <= axis.length


def _recurs(episode: Episode, starts: list[int], least: int) -> bool:
    series, axis = episode.series, episode.series.axis
    length = min(episode.length, max(axis.baseline, min(series.steps_holding(100, episode.start, 1), axis.year // 2)))
    slack = max(axis.steps_in(_NEAR.days) if axis.unit == "day" else 0, length // 3)
    is_long = episode.length > axis.year * 0.8
    is_dip = is_long and series.model == "rate" and episode.direction < 0 and not episode.is_lasting

    def move(start: int, usual: float) -> float:
        level = series.level(start, start + length, usual)
        if series.model != "rate" or not usual:
            return episode.direction * (level - usual)
        return episode.direction * (math.log(level / usual + 0.01) if is_long else level / usual - 1)

    own, answers = move(episode.start, episode.usual), list[bool]()
    rows = series.total(episode.start, episode.start + length)[1]
    for start in starts:
        is_asked = start < episode.start or len(answers) < 3
        is_within = axis.week <= start <= axis.length - min(length, axis.baseline // 4)
        if is_asked and is_within and series.total(start, start + length)[1] > rows / 10:
            end = start - slack
            usual = series.level(end - max(length, axis.baseline), max(end, axis.week), episode.usual)
            if is_dip:  # the way down from a high year is none
                usual = min(usual, series.level(start + episode.length, start + episode.length + length, usual))
            answers.append(max(move(start + shift, usual) for shift in range(-slack, slack + 1)) >= own / 2)
    # One earlier outage at this time of year doesn't make a season of a column that is otherwise perfect.
    is_once_enough = least == 1 and not (episode.is_gross and episode.was_perfect)
    return sum(answers) >= max(2, 0.6 * len(answers) * (least > 1)) or (is_once_enough and answers == [True])


def _feasts_near(episode: Episode) -> Iterator[tuple[str, str, date]]:
    first, last = episode.first_day - _NEAR, episode.last_day + _NEAR
    for country in _CALENDARS:
        for year in range(first.year, last.year + 1):
            yield from ((country, name, day) for name, day in _feasts(country, year).items() if first <= day <= last)


@cache
def _feasts(country: str, year: int) -> dict[str, date]:
    """The first day of each."""
    with warnings.catch_warnings():  # of years that a calendar doesn't cover
        warnings.simplefilter("ignore")
        calendar = holidays.country_holidays(country, years=year)
    return {name.split(" (")[0]: day for day in sorted(calendar, reverse=True) for name in calendar.get_list(day)}
