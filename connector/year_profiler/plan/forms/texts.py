"""Texts that need no format: ISO dates, ISO months, labels of years, and timestamps as Java prints them.

All are read as written, in no zone.

The twelve texts from `2000-01` to `2011-12` can be months or labels, so the column's other values decide. If it has
no others, they are labels. A text's offset from UTC isn't applied.
"""

import re
from abc import abstractmethod
from datetime import date, timedelta

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.plan.forms.form import Form, ends, month_from
from year_profiler.records.source import TextForm

_MOST_LISTED_YEARS = 12
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_NO_SUCH_DAYS = ("Feb 30", "Feb 31", "Apr 31", "Jun 31", "Sep 31", "Nov 31")
_PLAIN_TEXT = re.compile("char|text|string", re.IGNORECASE)


class _Iso(Form):
    """It sorts as its dates do, so a run of days is a range of texts."""

    @abstractmethod
    def _fits(self) -> Node: ...

    @abstractmethod
    def _first_text(self, day: date) -> str:
        """The least text that lies on or after the day."""

    def year(self) -> Node:
        return sql.when(self._fits(), self.period.key_of_parts(self._number(1, 4), self._number(6, 2)))

    def month(self) -> Node:
        return sql.when(self._fits(), self._number(6, 2))

    def between(self, first: date, end: date | None) -> Node:
        return sql.all_of(*(self._against(side, day) for side, day in ends(first, end)), self._fits())

    def up_to(self, last: date) -> Node:
        return sql.any_of(self._against(exp.LT, last + timedelta(1)), sql.is_null(sql.when(self._fits(), 1)))

    def _against(self, side: type[exp.Binary], day: date) -> Node:
        # An enum sorts in an order of its own.
        is_plain = _PLAIN_TEXT.search(self.column.data_type.partition("(")[0])
        return sql.op(self.bare if is_plain else self.text, side, self._first_text(day))

    def _number(self, start: int, length: int) -> Node:
        return sql.cast(sql.substring(self.text, start, length), "INT")

    def _digits(self, length: int) -> Node:
        return sql.cast(call("REPLACE", sql.substring(self.text, 1, length), "-", ""), "INT")


class IsoDays(_Iso):
    """2019-03-14, and whatever time follows it."""

    def day(self) -> Node:
        return sql.when(self._fits(), self._digits(10))

    def _fits(self) -> Node:
        return self.dialect.is_iso_date(sql.substring(self.text, 1, 10))

    def _first_text(self, day: date) -> str:
        return day.isoformat()


class IsoMonths(_Iso):
    """2019-03."""

    def day(self) -> Node:
        return sql.when(self._fits(), sql.op(sql.op(self._digits(7), exp.Mul, 100), exp.Add, 1))

    def _fits(self) -> Node:
        return self.dialect.is_iso_month(self.text)

    def _first_text(self, day: date) -> str:
        year, month = month_from(day)
        return f"{year:04}-{month:02}" if year <= date.max.year else "9999-13"


class Labels(Form):
    """2019, FY2019, 2019-20 and 2019/2020, which are all the year 2019."""

    def year(self) -> Node:
        label, is_digits = self._plain(), self.dialect.is_digits
        head, tail = sql.substring(label, 1, 4), sql.substring(label, 6, 4)
        year = sql.cast(head, "INT")
        following = sql.op(year, exp.Add, 1)
        is_pair = sql.any_of(sql.op(label, exp.Like, "____-__"), sql.op(label, exp.Like, "____-____"))
        follows = sql.one_of(sql.cast(tail, "INT"), [following, sql.op(following, exp.Mod, 100)])
        # Nested, since only CASE promises that a test comes before the cast that it guards.
        alone = sql.op(label, exp.Like, "____")
        by_shape = sql.case([(alone, year), (sql.all_of(is_pair, is_digits(tail)), sql.when(follows, year))])
        return sql.when(is_digits(head), by_shape)

    def within(self, first: int, last: int | None) -> Node:
        if last is None or not 1000 <= first <= last < min(first + _MOST_LISTED_YEARS, 9999):
            return super().within(first, last)
        spelled = ((str(y), f"{y}-{(y + 1) % 100:02}", f"{y}-{y + 1}") for y in range(first, last + 1))
        return sql.one_of(self._plain(), (label for labels in spelled for label in labels))

    def _plain(self) -> Node:
        label = call("UPPER", self.text)
        for old, new in ((" ", ""), ("FY", ""), ("/", "-"), ("–", "-")):
            label = call("REPLACE", label, old, new)
        return label


class Printed(Form):
    """Tue Mar 05 10:00:00 UTC 2019, as Java and Unix print a time, with any zone or none."""

    def year(self) -> Node:
        return sql.when(sql.not_null(self.month()), self.period.key_of_parts(self._year(), self.month()))

    def month(self) -> Node:
        return sql.when(sql.not_null(self._year()), self._named_month())

    def day(self) -> Node:
        day = self._number(call("REPLACE", sql.substring(self.text, 9, 2), " ", "0"))
        parts = [sql.op(self._year(), exp.Mul, 10_000), sql.op(self._named_month(), exp.Mul, 100), day]
        # It is tested as text, since each test of the number would repeat all of its SQL.
        month_and_day = sql.substring(self.text, 5, 6)
        leap = sql.when(sql.equal(sql.op(self._year(), exp.Mod, 100), 0), 400, 4)
        is_real = sql.all_of(
            sql.between(day, 1, 31),
            sql.negate(sql.one_of(month_and_day, _NO_SUCH_DAYS)),
            sql.any_of(sql.op(month_and_day, exp.NEQ, "Feb 29"), sql.equal(sql.op(self._year(), exp.Mod, leap), 0)),
        )
        return sql.when(is_real, sql.folded(parts, exp.Add))

    def within(self, first: int, last: int | None) -> Node:
        return self._by_year(first, last)

    def _named_month(self) -> Node:
        numbers = sql.case((sql.literal(name), number) for number, name in enumerate(_MONTHS, start=1))
        numbers.set("this", sql.substring(self.text, 5, 3))
        return numbers

    def _year(self) -> Node:
        start = sql.op(self.dialect.length(self.text), exp.Sub, 3)
        return self._number(exp.Substring(this=self.text, start=start, length=sql.literal(4)))

    def _number(self, digits: Node) -> Node:
        """Nested, since only CASE promises that a test comes before the cast that it guards."""
        number = sql.when(self.dialect.is_digits(digits), sql.cast(digits, "INT"))
        return sql.when(sql.op(self.text, exp.Like, "___ ___ __ __:__:__% ____"), number)


TEXT_FORMS: dict[TextForm, type[IsoDays | IsoMonths | Labels | Printed]] = {
    "days": IsoDays,
    "months": IsoMonths,
    "labels": Labels,
    "printed": Printed,
}
