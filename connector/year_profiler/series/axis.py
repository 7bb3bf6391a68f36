"""The steps along which a series runs."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Literal

import numpy as np

from year_profiler.periods import CALENDAR_YEAR, Period
from year_profiler.records.days import Array

Unit = Literal["day", "month", "year"]
_EPOCH = date(1970, 1, 1).toordinal()
_WINDOWS = {"day": (1, 2, 4, 7, 14, 28, 56, 112, 224, 364), "month": (1, 2, 4, 6, 12), "year": (1, 2)}


def places(unit: Unit, days: Array, period: Period = CALENDAR_YEAR) -> Array:
    """Number the days, the months or the years in which these ordinals lie."""
    if unit == "day":
        return days
    months = (days - _EPOCH).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) + 1970 * 12
    return np.asarray(months if unit == "month" else (months - period.start + 1) // 12)


@dataclass(frozen=True)
class Axis:
    """Days, months, years or runs, with none left out.

    >>> months = Axis("month", 2020 * 12, 24)
    >>> months.day(13), months.step(date(2020, 3, 31))
    (datetime.date(2021, 2, 1), 2)
    """

    unit: Unit
    first: int
    """As `places` numbers it."""
    length: int
    period: Period = CALENDAR_YEAR
    runs: tuple[date, ...] = ()
    """Set where the steps are runs, each with its day. Like years they are few, and they are numbered as years."""

    def steps_in(self, days: float) -> int:
        return max(1, round(days / {"day": 1, "month": 30.4, "year": 365}[self.unit]))

    @cached_property
    def week(self) -> int:
        return self.steps_in(7)

    @cached_property
    def year(self) -> int:
        return self.steps_in(364)

    @cached_property
    def baseline(self) -> int:
        """The steps before a window that say what is usual."""
        return {"day": 56, "month": 8, "year": 2}[self.unit]

    @property
    def windows(self) -> tuple[int, ...]:
        return _WINDOWS[self.unit]

    def day(self, step: int) -> date:
        """The first day of a step."""
        if self.runs:
            return self.runs[min(step, self.length - 1)]
        place = int(self.first + step)
        if self.unit == "day":
            return date.fromordinal(place)
        return date(place // 12, place % 12 + 1, 1) if self.unit == "month" else self.period.first_day(place)

    def last_day(self, step: int) -> date:
        return self.day(step) if self.runs else self.day(step + 1) - timedelta(1)

    def steps(self, ordinals: Array) -> Array:
        return places(self.unit, ordinals, self.period) - self.first

    def step(self, day: date) -> int:
        return int(self.steps(np.array(day.toordinal())))

    @cached_property
    def years(self) -> Array:
        """The year of each step."""
        own = self.first + np.arange(self.length)
        if self.unit == "month":
            return (own - self.period.start + 1) // 12
        return own if self.unit == "year" else places("year", own, self.period)

    @cached_property
    def by_year(self) -> "Axis":
        return Axis("year", int(self.years[0]), int(self.years[-1] - self.years[0]) + 1, self.period)
