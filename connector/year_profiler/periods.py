"""The periods by which a table is reported. No other file knows on which day a year begins."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import Dialect
from year_profiler.engines.sql import Node
from year_profiler.records.days import Array
from year_profiler.records.profile import PLAUSIBLE_YEARS, TableProfile


@dataclass(frozen=True)
class Period:
    """Cuts time into years. The key of each is the calendar year in which it starts; records and ids hold that.

    >>> Period().key_of(date(2019, 12, 31)), Period().last_day(2019)
    (2019, datetime.date(2019, 12, 31))
    >>> Period(4).key_of(date(2020, 3, 31)), Period(4).last_day(2019), Period(4).label(2019)
    (2019, datetime.date(2020, 3, 31), '2019/20')
    """

    start: int = 1
    """The month in which a year begins."""
    has_own_numbers: bool = False
    """The table holds bare years or labels, and may number them by their end. They are shown as they are."""

    @classmethod
    def of(cls, profile: TableProfile) -> "Period":
        """The years that a table was profiled by."""
        return cls(profile.fiscal_year_start, has_own_numbers=not any(year.months for year in profile.years))

    @property
    def is_calendar(self) -> bool:
        return self.start == 1

    def key_sql(self, dialect: Dialect, moment: Node) -> Node:
        """The key of the period that holds a date, or a timestamp on the wall clock."""
        return self.key_of_parts(dialect.date_part("YEAR", moment), dialect.date_part("MONTH", moment))

    def key_of_parts(self, year: Node, month: Node) -> Node:
        """The key of the period that holds a month of the calendar."""
        return year if self.is_calendar else sql.op(year, exp.Sub, sql.when(sql.op(month, exp.LT, self.start), 1, 0))

    def key_of(self, day: date) -> int:
        return day.year - (day.month < self.start)

    def first_day(self, key: int) -> date:
        return date(key, self.start, 1)

    def last_day(self, key: int) -> date:
        return self.first_day(key + 1) - timedelta(1)

    def start_of(self, part: int) -> date:
        """The first day of a part's month, or else of its year."""
        year, month = divmod(part, 100)
        return date(year + (month < self.start), month, 1) if month else self.first_day(year)

    def part_of(self, day: date) -> int:
        return self.key_of(day) * 100 + day.month

    def newest(self, parts: Iterable[int], today: date, most: int) -> list[int]:
        """Give the last of the parts that have begun. A year with no months counts as one."""
        begun = sorted((self.start_of(part), part) for part in parts if part // 100 in PLAUSIBLE_YEARS)
        return [part for first, part in begun if first <= today][-most:]

    def day_numbers(self, steps: Array) -> Array:
        """Turn the steps of parts into numbers YYYYMMDD, with 0 for one that is no day."""
        months = steps // 100 % 100
        return np.where(months > 0, steps + 10_000 * (months < self.start), 0)

    def first_month(self, key: int) -> int:
        """The least number YYYYMM that `key_of_parts` puts in the period. A date key may have the month 00."""
        return key * 100 + (0 if self.is_calendar else self.start)

    @property
    def months(self) -> list[int]:
        """The calendar's months in the order in which a period has them, with 1 for January."""
        return [*range(self.start, 13), *range(1, self.start)]

    def label(self, key: int) -> str:
        return str(key) if self.is_calendar or self.has_own_numbers else f"{key}/{(key + 1) % 100:02}"


CALENDAR_YEAR = Period()


def next_month(day: date) -> date:
    """The first day of the month after."""
    return (day.replace(day=1) + timedelta(31)).replace(day=1)


def day_number(day: date) -> int:
    """The key of a day in SQL, which is the number YYYYMMDD."""
    return day.year * 10_000 + day.month * 100 + day.day
