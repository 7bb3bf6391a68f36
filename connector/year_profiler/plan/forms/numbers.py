"""Dates in a number: YYYY, YYYYMM, YYYYMMDD, and seconds or milliseconds since 1970. Its size tells which.

Epochs are read from March 1973, where they outgrow YYYYMMDD, to 2199. A column that is named as an id, a key or a
year is never read as epochs.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from statistics import median
from zoneinfo import ZoneInfo

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import Dialect, EpochPart
from year_profiler.engines.sql import Node, call
from year_profiler.periods import day_number
from year_profiler.plan.forms.form import Form, month_from

_YEARS, _MONTHS, _DAYS = range(1, 10_000), range(1800_01, 2199_13), range(1000_01_01, 9999_12_32)
# From March 1973, where they outgrow YYYYMMDD, up to 2200.
_SECONDS = range(10**8, 7_258_118_400)
_MILLISECONDS = range(_SECONDS.start * 1000, _SECONDS.stop * 1000)
_NO_SUCH_DAYS = (230, 231, 431, 631, 931, 1131)
_LEAST_SPAN = timedelta(28)
_ID_GAP = 10
_WIDEST_GAP = 10
"""In years: that between censuses."""

_Span = tuple[range, int, int | None]
"""The values of a form, and of those the first that is wanted and the first that no longer is."""


@dataclass(frozen=True)
class Numbers(Form):
    reads_keys: bool = True
    reads_epochs: bool = True

    def year(self) -> Node:
        def key(span: int) -> Node:
            return self.period.key_of_parts(self._digits(span), self._month(span))

        keys = {_YEARS: self._digits(1), _MONTHS: key(100), _DAYS: key(10_000)}
        return self._by_size(keys, self.period.key_of_parts(self._epoch("YEAR"), self._epoch("MONTH")))

    def month(self) -> Node:
        keys = {_MONTHS: self._month(100), _DAYS: self._month(10_000)}
        return self._by_size(keys, self._epoch("MONTH"))

    def day(self) -> Node:
        whole = self._digits(1)
        first = sql.op(sql.op(whole, exp.Mul, 100), exp.Add, 1)
        day = sql.when(sql.equal(sql.op(whole, exp.Mod, 100), 0), sql.op(whole, exp.Add, 1), whole)
        is_month, is_day = sql.between(self._month(100), 1, 12), is_real_day(whole, self.dialect)
        keys = {_MONTHS: sql.when(is_month, first), _DAYS: sql.when(is_day, day)}
        year, month = sql.op(self._epoch("YEAR"), exp.Mul, 10_000), sql.op(self._epoch("MONTH"), exp.Mul, 100)
        return self._by_size(keys, sql.folded([year, month, self._epoch("DAY")], exp.Add))

    def between(self, first: date, end: date | None) -> Node:
        return self._among([*self._key_spans(first, end), *self._epoch_spans(first, end)])

    def within(self, first: int, last: int | None) -> Node:
        def first_day(key: int) -> date:
            return self.period.first_day(min(max(key, 1900), 2300))  # no epoch lies beyond these

        end = None if last is None else last + 1
        low, high = self.period.first_month(first), None if end is None else self.period.first_month(end)
        keys: list[_Span] = [(_YEARS, first, end), (_MONTHS, low, high), (_DAYS, low * 100, high and high * 100)]
        epochs = self._epoch_spans(first_day(first), None if end is None else first_day(end))
        return self._among([*(keys if self.reads_keys else ()), *epochs])

    def up_to(self, last: date) -> Node:
        first = last + timedelta(1)
        years: list[_Span] = [(_YEARS, self.period.key_of(last) + 1, None)] if self.reads_keys else []
        later = self._among([*years, *self._key_spans(first, None), *self._epoch_spans(first, None)])
        return sql.any_of(sql.negate(later), sql.is_null(self.bare))

    def _key_spans(self, first: date, end: date | None) -> Iterator[_Span]:
        def month(day: date) -> int:
            year, number = month_from(day)
            return year * 100 + number

        def key(day: date) -> int:
            return day_number(day) - (day.day == 1)  # the day 00 stands for its month

        if self.reads_keys:
            yield _MONTHS, month(first), month(end) if end else None
            yield _DAYS, key(first), key(end) if end else None

    def _epoch_spans(self, first: date, end: date | None) -> Iterator[_Span]:
        def seconds(day: date) -> int:
            return int(datetime.combine(day, time(), ZoneInfo(self._epoch_zone)).timestamp())

        if self.reads_epochs:
            for values, unit in ((_SECONDS, 1), (_MILLISECONDS, 1000)):
                yield values, seconds(first) * unit, seconds(end) * unit if end else None

    def _among(self, spans: list[_Span]) -> Node:
        def cut(values: range, low: int, end: int | None) -> range:
            return range(max(values.start, low), values.stop if end is None else min(values.stop, end))

        conditions = [self._is_in(values) for span in spans if (values := cut(*span))]
        return sql.any_of(*conditions) if conditions else sql.equal(1, 0)

    def _is_in(self, values: range) -> Node:
        if self.column.kind == "integer":
            return sql.between(self.dialect.prepared(self.bare, self.column), values.start, values.stop - 1)
        return sql.all_of(sql.op(self.bare, exp.GTE, values.start), sql.op(self.bare, exp.LT, values.stop))

    def _by_size(self, keys: dict[range, Node], of_epoch: Node) -> Node:
        branches = [(self._is_in(values), value) for values, value in keys.items() if self.reads_keys]
        return sql.case(branches, of_epoch if self.reads_epochs else None) if branches else of_epoch

    def _epoch(self, part: EpochPart) -> Node:
        units = ((_SECONDS, 1), (_MILLISECONDS, 1000))
        seconds = sql.case((self._is_in(values), self._digits(unit, "BIGINT")) for values, unit in units)
        return self.dialect.epoch_part(part, seconds, self._epoch_zone)

    @property
    def _epoch_zone(self) -> str:
        return self.zone if self.dialect.puts_epochs_in_zones else "UTC"

    def _digits(self, span: int, data_type: str = "INT") -> Node:
        if span == 1 and self.column.kind == "integer":
            return sql.cast(self.bare, data_type)
        shifted = self.bare if span == 1 else sql.op(self.dialect.to_double(self.bare), exp.Div, span)
        return sql.cast(call("FLOOR", shifted), data_type)

    def _month(self, span: int) -> Node:
        return sql.op(self._digits(span // 100), exp.Mod, 100)


def is_real_day(key: Node, dialect: Dialect) -> Node:
    """Whether the calendar has the day YYYYMMDD, or with DD as 00 the month."""

    def last(digits: int) -> Node:
        return sql.op(key, exp.Mod, digits)

    return sql.all_of(
        sql.between(last(10_000), 100, 1231),
        sql.op(last(100), exp.LTE, 31),
        # DuckDB 1 works out a long IN for every row, also for those too large for the key's type.
        sql.negate(dialect.is_among(last(10_000), _NO_SUCH_DAYS)),
        # 29 February, in the years and the centuries that 4 doesn't divide.
        *(sql.negate(sql.one_of(last(4 * step), (n * step + 229 for n in (1, 2, 3)))) for step in (10**4, 10**6)),
    )


def resemble_years(rows: Mapping[int, int]) -> bool:
    """Whether nearly all rows are of recent centuries, and of years that follow closely. `rows` has each one's count.

    >>> resemble_years({2007: 5, 2008: 5, 2010: 5}), resemble_years({1830: 5, 1900: 5, 1930: 5})
    (True, False)
    """
    years = sorted(year for year in rows if year * 100 + 1 in _MONTHS)
    gaps = [later - earlier for earlier, later in pairwise(years)]
    return sum(map(rows.__getitem__, years)) >= 0.9 * sum(rows.values()) and median(gaps or [0]) <= _WIDEST_GAP


def resemble_ids(least: float, mean: float, greatest: float, count: int, today: date) -> bool:
    """Whether numbers of an epoch's size count up too closely to be times, or scatter too widely.

    >>> resemble_ids(1_500_000_001, 1_500_050_000, 1_500_100_000, 100_000, date(2026, 1, 1))
    True
    >>> resemble_ids(1_500_000_001, 1_600_000_000, 1_700_000_000, 100_000, date(2026, 1, 1))
    False
    """
    if mean < _SECONDS.start:
        return False
    unit = 1000 if greatest >= _MILLISECONDS.start else 1
    is_close = greatest - least < max(_LEAST_SPAN.total_seconds() * unit, _ID_GAP * count)
    next_year = (today + timedelta(366) - date(1970, 1, 1)).total_seconds()
    return is_close or 0 < least < _SECONDS.start or greatest / unit > next_year
