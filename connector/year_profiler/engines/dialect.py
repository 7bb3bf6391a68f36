"""The SQL that differs between engines. The defaults are standard SQL; each engine's file overrides what it must."""

from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Literal
from zoneinfo import ZoneInfo

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.documents import Documents
from year_profiler.engines.sql import Node, call
from year_profiler.records.job import Sample
from year_profiler.records.shapes import SHAPE_STEPS
from year_profiler.records.source import Column, ColumnKind

DatePart = Literal["YEAR", "MONTH", "DAY", "HOUR"]
EpochPart = Literal["YEAR", "MONTH", "DAY"]


class Dialect:
    name = ""
    """As sqlglot knows it."""
    max_outputs = 4000
    """In one SELECT."""
    max_grouping_sets = 128
    """With none there are no frequent values and no estimates, and distinct counts take a scan more."""
    has_stack = False
    """Whether STACK turns a row's columns into rows, which then serves in place of a grouping set for each."""
    branches_cheaply = False
    """Whether many rows are grouped faster by a SELECT for each column, on one WITH, than by grouping sets."""
    least_block_sampled_bytes = 0
    """A smaller table has too few blocks to sample by, so its rows are sampled."""
    samples_blocks_cheaply = False
    """Whether a few blocks of a large table can be read at once, to plan its scans by."""
    slow_number_kinds: tuple[ColumnKind, ...] = ()
    """Kinds whose arithmetic costs more than counting each of a few values by day."""
    rewrites_trees = True
    """Whether sqlglot changes a statement as it writes it in this dialect, and so must copy it first."""
    enforces_types = True
    """If not, a date column may hold any text."""
    puts_epochs_in_zones = True
    """If not, `epoch_part` takes only UTC."""
    groups_by_position = True
    """Whether GROUP BY 1 names the first output."""
    documents: Documents | None = None
    """With None, nested fields can't be read."""

    @property
    def engine_name(self) -> str:
        """The name under which the registry gives this dialect again, for a finding's query with no connection."""
        return self.name

    def render(self, node: Node) -> str:
        return node.sql(dialect=self.name, copy=self.rewrites_trees, comments=False)

    def local_time(self, value: Node, zone: str) -> Node:
        """A zoned timestamp as the wall clock of `zone`."""
        return exp.AtTimeZone(this=value, zone=sql.literal(zone))

    def date_part(self, part: DatePart, value: Node) -> Node:
        return exp.Extract(this=exp.Var(this=part), expression=value)

    def day_number(self, value: Node) -> Node:
        """A date, or a timestamp on the wall clock, as the number YYYYMMDD."""
        year, month = (
            sql.op(self.date_part("YEAR", value), exp.Mul, 10_000),
            sql.op(self.date_part("MONTH", value), exp.Mul, 100),
        )
        return sql.op(sql.op(year, exp.Add, month), exp.Add, self.date_part("DAY", value))

    def parse_date(self, text: Node, date_format: str) -> Node | None:
        """A date or timestamp by a strptime format, NULL for a text that doesn't fit. None if the engine can't."""
        return None

    def from_epoch(self, seconds: Node, zone: str) -> Node:
        """Whole seconds since 1970 as the wall clock of `zone`."""
        return self.local_time(call("TO_TIMESTAMP", seconds), zone)

    def epoch_part(self, part: EpochPart, seconds: Node, zone: str) -> Node:
        """A part of the date on which so many seconds since 1970 end, in `zone`."""
        return self.date_part(part, self.from_epoch(seconds, zone))

    def is_digits(self, text: Node) -> Node:
        """True for a text with nothing but the digits 0 to 9."""
        return sql.equal(call("LTRIM", text, "0123456789"), "")

    def is_iso_month(self, text: Node) -> Node:
        """True for a text such as 2019-03."""
        year, months = sql.substring(text, 1, 4), (f"{month:02}" for month in range(1, 13))
        is_year = sql.all_of(self.is_digits(year), sql.op(year, exp.NEQ, "0000"))
        return sql.all_of(sql.op(text, exp.Like, "____-__"), is_year, sql.one_of(sql.substring(text, 6, 2), months))

    def is_iso_date(self, text: Node) -> Node:
        """True for a text such as 2019-03-14, if the calendar has that day."""
        # A parser may also take 2019-3-14, which doesn't sort among the others.
        is_padded = sql.all_of(sql.op(text, exp.Like, "____-__-__"), self.is_digits(call("REPLACE", text, "-", "")))
        parsed = sql.literal(self.parse_date(text, "%Y-%m-%d"))
        return sql.all_of(is_padded, sql.op(text, exp.GTE, "0001"), sql.not_null(parsed))

    def midnight(self, day: date, column: Column, zone: str) -> Node:
        """The first instant of `day`, as a constant that the bare column compares with, so that partitions prune."""
        if column.kind != "zoned":
            return sql.literal(day)
        return sql.cast(datetime.combine(day, time(), ZoneInfo(zone)).isoformat(" "), "TIMESTAMPTZ")

    def cast(self, value: sql.Operand, data_type: str) -> Node:
        """For those that a statement has for each column, which an engine may know a cheaper way to write."""
        return sql.cast(value, data_type)

    def to_double(self, value: Node) -> Node:
        return self.cast(value, "DOUBLE")

    def to_text(self, value: Node, column: Column) -> Node:
        """Dates as ISO text, since a driver may fail on those that Python can't hold. Zoned ones arrive in UTC."""
        return value if column.kind == "text" else self.cast(value, "TEXT")

    def as_text(self, value: Node, column: Column) -> Node:
        return self.to_text(self.local_time(value, "UTC") if column.kind == "zoned" else value, column)

    def code_text(self, value: Node, column: Column, length: int) -> Node:
        """The start of a prepared value, as a text to group by."""
        return sql.substring(sql.cast(value, "TEXT"), 1, length)

    def stored(self, column: Column) -> Node:
        """A column of the table, or a field that is nested in one."""
        return self.documents.read(column) if self.documents and column.field else sql.column(column.name)

    def value(self, column: Column) -> Node:
        return self.prepared(self.stored(column), column)

    def prepared(self, value: Node, column: Column) -> Node:
        """The column in a type that its kind's aggregates take, such as an enum as text."""
        return value

    def joinable(self, text: Node) -> Node:
        """A prepared text in a form that a join can look up, and that is equal just where the text is."""
        return text

    def is_missing(self, value: Node, column: Column) -> Node:
        """True for just the values that COUNT leaves out."""
        return sql.is_null(value)

    def may_be_non_finite(self, column: Column) -> bool:
        return column.kind == "float"

    def is_finite(self, value: Node) -> Node:
        # NaN fails the comparison on every engine, whether it sorts above infinity or is unordered.
        return sql.op(call("ABS", value), exp.LT, sql.cast("Infinity", "DOUBLE"))

    def finite(self, value: Node, column: Column) -> Node:
        """The value, with NULL in place of NaN and infinities."""
        return sql.when(self.is_finite(value), value) if self.may_be_non_finite(column) else value

    def comparable(self, number: Node, column: Column) -> Node:
        """A number with a fraction, in the type that is cheapest to compare with any constant."""
        return self.to_double(number)

    def with_all_digits(self, number: Node) -> Node:
        """An exact number in a form that loses no digit when it is fetched by column."""
        return number

    def has_fraction(self, number: Node) -> Node:
        fits = sql.op(call("ABS", number), exp.LT, 10**15)  # Spark floors into a 64-bit integer
        return sql.op(number, exp.NEQ, sql.when(fits, call("FLOOR", number), number))

    def length(self, text: Node) -> Node:
        return call("LENGTH", text)

    def is_blank(self, text: Node) -> Node:
        return sql.equal(call("TRIM", text), "")

    def has_space(self, text: Node) -> Node:
        return sql.op(text, exp.Like, "% %")

    def is_among(self, value: Node, options: Sequence[sql.Operand]) -> Node:
        """A test against a short list, which is made in every row."""
        return sql.one_of(value, options)

    def count_if(self, condition: Node) -> Node:
        """It may be NULL for none."""
        return sql.count_if(condition)

    def sum(self, value: Node, column: Column) -> Node:
        return call("SUM", value)

    def stddev(self, value: Node, column: Column) -> Node | None:
        return call("STDDEV_SAMP", self.to_double(value))

    def median(self, value: Node) -> Node | None:
        """Exact: the middle value, or the mean of the two in the middle."""
        return call("MEDIAN", self.to_double(value))

    def estimate_median(self, value: Node) -> Node | None:
        """An aggregate of a bounded size. None if the engine has none."""
        return None

    def quantiles(self, value: Node, shares: Sequence[float]) -> Node | None:
        """An aggregate that gives a row for each share, with the first value to reach it. None if there is none."""
        return None

    def log(self, value: Node) -> Node:
        """The natural logarithm."""
        return call("LN", value)

    def log_to_sum(self, number: Node) -> Node:
        """The logarithm of a number's size. For zero it may be NULL or 0, which add up alike."""
        return self.log(call("NULLIF", call("ABS", number), 0))

    def join_texts(self, text: Node) -> Node:
        """An aggregate of all texts that aren't NULL, in any order, with a space between them."""
        return call("STRING_AGG", text, " ")

    def precedes(self, first: tuple[Node, Column], second: tuple[Node, Column]) -> Node:
        """Whether one date or timestamp is earlier than another. Those of different kinds compare by their days."""
        is_alike = first[1].kind == second[1].kind
        moments = (
            self.local_time(value, "UTC") if column.kind == "zoned" else value for value, column in (first, second)
        )
        left, right = (first[0], second[0]) if is_alike else (sql.cast(moment, "DATE") for moment in moments)
        return sql.op(left, exp.LT, right)

    def replace_all(self, text: Node, pattern: str, replacement: str) -> Node:
        return call("REGEXP_REPLACE", text, pattern, replacement)

    def shape(self, text: Node) -> Node:
        """'RBP-24-24' as 'A-9-9'."""
        for pattern, replacement in SHAPE_STEPS:
            text = self.replace_all(text, pattern, replacement)
        return text

    def hash(self, values: Sequence[tuple[Node, Column]]) -> Node | None:
        """A cheap 64-bit integer to pick rows by, never NULL, the same on every run. None if the engine has none."""
        return self.fingerprint(values)

    def fingerprint(self, values: Sequence[tuple[Node, Column]]) -> Node:
        """A hash that different rows share only by a chance of one in 2**64."""
        return call("HASH", *(value for value, _ in values))

    def checksum(self, values: Sequence[tuple[Node, Column]]) -> Node | None:
        """A hash of a row, whose sum over some rows changes when any of them does. None if the engine has none."""
        return self.hash(values)

    def row_position(self, *, is_stored: bool) -> Node | None:
        """A hash of a row's place, to pick rows by whatever they hold. With None, they are picked at random."""
        return None

    def remainder(self, value: Node, divisor: int) -> Node:
        """By a power of two. Never negative, though a hash may be."""
        return sql.op(value, exp.BitwiseAnd, divisor - 1)

    def bit(self, place: Node) -> Node:
        """The 64-bit integer that has only this one of its first 62 bits set."""
        return sql.op(self.cast(1, "BIGINT"), exp.BitwiseLeftShift, self.cast(place, "INT"))

    def lowest_bit(self, number: Node) -> Node:
        return sql.op(number, exp.BitwiseAnd, exp.Neg(this=number))

    def any_bits(self, number: Node) -> Node:
        """An aggregate with each bit that is set in any of the numbers, which have one each."""
        return call("BIT_OR", number)

    def random(self) -> Node:
        """Uniform from 0 to 1."""
        return call("RANDOM")

    def sampled(self, relation: Node, percent: float, sample: Sample, *, is_table: bool) -> Node:
        """`percent` of the rows, with no sort. Views and queries get a filter, which every engine allows on them."""
        if is_table and isinstance(relation, exp.Table):
            clause = exp.TableSample(method=exp.Var(this=sample.method), percent=sql.literal(percent))
            return exp.Table(**relation.args | {"sample": clause})
        return sql.select([exp.Star()], relation, where=[sql.op(self.random(), exp.LT, percent / 100)])

    def evaluated_once(self, query: exp.Select) -> exp.Select:
        """A subquery whose outputs the planner won't compute again for each use."""
        return query

    def hashing_hint(self, number: Node) -> list[Node]:
        """Conditions that hold for any number, and make the planner hash grouping sets in one pass."""
        return []
