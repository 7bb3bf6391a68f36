"""The column that a metric's aggregate is written over, and the tests of its values."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import Dialect
from year_profiler.engines.sql import Node, call
from year_profiler.records.profile import PLAUSIBLE_YEARS
from year_profiler.records.source import NUMBERS, Column

STAND_IN_NUMBERS: tuple[float, ...] = (
    -1,
    -9,
    -99,
    -999,
    -9999,
    -99999,
    -99.9,
    -999.9,
    -32768,
    999,
    9999,
    99999,
    999999,
    32767,
    65535,
)
STAND_IN_NUMBERS += (2**31 - 1, -(2**31))
STAND_IN_DAYS = (date(1753, 1, 1), date(1899, 12, 30), date(1899, 12, 31), date(1900, 1, 1), date(1970, 1, 1))
_STAND_IN_WORDS = ("n/a", "null", "none", "nan", "unknown", "undefined", "missing", "#n/a", "n.a.", "tbd")
STAND_IN_TEXTS = (
    *(case(word) for word in _STAND_IN_WORDS for case in (str.lower, str.upper, str.title)),
    "NaN",
    "-",
    "?",
)
STAND_INS = frozenset((*STAND_IN_NUMBERS, *STAND_IN_TEXTS, *map(str, STAND_IN_DAYS)))


@dataclass(frozen=True)
class Operand:
    """One column as a statement reads it."""

    column: Column
    dialect: Dialect
    raw: Node
    share: Callable[[str, Callable[[Node], Node]], Node] | None = None
    """Gives a function of the column a short name, so that it is computed once for each row."""
    following: Node | None = None
    """The next column, if it is of the same type."""
    is_cautious: bool = False
    """Set after a failure, to leave out the sum and the spread, which can overflow."""
    zone: str = "UTC"
    has_many_rows: bool = True
    """If not, a short statement saves more than a fast one."""

    def derive(self, name: str, function: Callable[[Node], Node]) -> Node:
        return self.share(name, function) if self.share else function(self.raw)

    @property
    def value(self) -> Node:
        """The column, with NULL in place of NaN and infinities."""
        is_finite = not self.dialect.may_be_non_finite(self.column)
        return self.raw if is_finite else self.derive("f", lambda raw: self.dialect.finite(raw, self.column))

    @property
    def length(self) -> Node:
        return self.derive("n", self.dialect.length)

    def extreme(self, function: str) -> Node:
        found = call(function, self.value)
        return found if self.column.kind in NUMBERS else self.dialect.as_text(found, self.column)

    def count_non_finite(self) -> Node | None:
        return (
            None
            if not self.dialect.may_be_non_finite(self.column)
            else sql.op(call("COUNT", self.raw), exp.Sub, call("COUNT", self.value))
        )

    def sum(self) -> Node | None:
        return None if self.is_cautious else self.dialect.sum(self.value, self.column)

    def mean(self) -> Node | None:
        """Only where no sum gives it. It isn't AVG, which on PostgreSQL keeps the sum of squares too."""
        total, count = call("SUM", self.dialect.to_double(self.value)), call("NULLIF", call("COUNT", self.value), 0)
        return sql.op(total, exp.Div, count) if self.is_cautious else None

    def stddev(self) -> Node | None:
        return None if self.is_cautious else self.dialect.stddev(self.value, self.column)

    def is_zero(self) -> Node:
        return sql.equal(self.value, 0)

    def is_negative(self) -> Node:
        return sql.op(self.value, exp.LT, 0)

    def has_fraction(self) -> Node:
        return self.dialect.has_fraction(self.value)

    def equals_next(self) -> Node | None:
        if self.following is None or self.is_cautious:
            return None
        return sql.all_of(sql.equal(self.value, self.following), sql.op(self.value, exp.NEQ, 0))

    def is_implausible(self) -> Node:
        ends = (date(year, 1, 1) for year in (PLAUSIBLE_YEARS.start, PLAUSIBLE_YEARS.stop))
        first, beyond = (self.dialect.midnight(day, self.column, "UTC") for day in ends)
        return sql.any_of(sql.op(self.raw, exp.LT, first), sql.op(self.raw, exp.GTE, beyond))

    @property
    def size(self) -> Node:
        """A text's length, or the logarithm of a number's size: a change of unit moves that alike in every row."""
        if self.column.kind == "text":
            return self.length
        return self.dialect.log(self.magnitude)

    @property
    def magnitude(self) -> Node:
        return call("NULLIF", call("ABS", self.dialect.to_double(self.value)), 0)

    @property
    def log_to_sum(self) -> Node:
        dialect = self.dialect
        return self.derive("l", lambda raw: dialect.log_to_sum(dialect.to_double(dialect.finite(raw, self.column))))

    def sum_of_squared_sizes(self) -> Node:
        size = self.dialect.to_double(self.length) if self.column.kind == "text" else self.log_to_sum
        return call("SUM", sql.op(size, exp.Mul, size))

    def is_stand_in(self) -> Node:
        """Most texts fail the first, cheap test, and are spared the list."""
        among, kind = self.dialect.is_among if self.has_many_rows else sql.one_of, self.column.kind
        if kind == "text":
            is_short = sql.op(self.length, exp.LTE, max(map(len, STAND_IN_TEXTS)))
            return sql.all_of(is_short, among(self.raw, list(dict.fromkeys(STAND_IN_TEXTS))))
        if kind == "integer":
            return among(self.value, [number for number in STAND_IN_NUMBERS if isinstance(number, int)])
        if kind in NUMBERS:
            return among(self.dialect.comparable(self.value, self.column), STAND_IN_NUMBERS)
        return among(self.raw, [self.dialect.midnight(day, self.column, "UTC") for day in STAND_IN_DAYS])

    def sum_of_hours(self, function: str) -> Node:
        """Sum the sine or the cosine of the hour's angle, since hours go round."""

        return call("SUM", call(function, sql.op(self.dialect.to_double(self.hour), exp.Mul, math.pi / 12)))

    @property
    def hour(self) -> Node:
        def of_day(raw: Node) -> Node:
            return self.dialect.date_part(
                "HOUR", self.dialect.local_time(raw, self.zone) if self.column.kind == "zoned" else raw
            )

        return self.derive("o", of_day)
