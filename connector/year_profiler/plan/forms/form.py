"""What every form of a date answers, and the answers that follow from the others."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import date, timedelta

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import Dialect
from year_profiler.engines.sql import Node
from year_profiler.periods import Period, day_number
from year_profiler.records.source import Column


@dataclass(frozen=True)
class Form(ABC):
    """`YearColumn` says what each method gives. The conditions here are computed row by row, and don't prune."""

    column: Column
    dialect: Dialect
    zone: str
    period: Period

    @abstractmethod
    def year(self) -> Node: ...

    def month(self) -> Node | None:
        return None

    def day(self) -> Node | None:
        return None

    def between(self, first: date, end: date | None) -> Node:
        """True from `first` up to the day before `end`."""
        if (day := self.day()) is None:
            return sql.equal(1, 0)
        return sql.all_of(*(sql.op(day, side, day_number(each)) for side, each in ends(first, end)))

    def within(self, first: int, last: int | None) -> Node:
        if self.day() is None or not 1 < first <= (last or first) < 9999:
            return self._by_year(first, last)
        end = None if last is None else self.period.first_day(last + 1)
        return self.between(self.period.first_day(first), end)

    def up_to(self, last: date) -> Node:
        day = self.day()
        value, most = (self.year(), self.period.key_of(last)) if day is None else (day, day_number(last))
        return sql.op(sql.coalesce(value, 0), exp.LTE, most)

    def _by_year(self, first: int, last: int | None) -> Node:
        return sql.op(self.year(), exp.GTE, first) if last is None else sql.between(self.year(), first, last)

    @property
    def bare(self) -> Node:
        return sql.column(self.column.name)

    @property
    def text(self) -> Node:
        return self.dialect.prepared(self.bare, self.column)


def ends(first: date, end: date | None) -> list[tuple[type[exp.Binary], date]]:
    """The comparisons that bound a run of days."""
    return [(exp.GTE, first), *([(exp.LT, end)] if end else [])]


def day_after(day: date) -> date | None:
    """None after the last day that a date can hold."""
    return day + timedelta(1) if day < date.max else None


def month_from(day: date) -> tuple[int, int]:
    """The year and the month of the first month that begins on or after `day`."""
    year, month = divmod(day.year * 12 + day.month - (day.day == 1), 12)
    return year, month + 1
