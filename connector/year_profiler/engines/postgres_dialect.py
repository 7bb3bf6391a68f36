"""PostgreSQL's SQL. It has no hash that takes every type."""

import re
from collections.abc import Sequence
from hashlib import sha256

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import DatePart, Dialect
from year_profiler.engines.postgres_documents import PostgresDocuments
from year_profiler.engines.sql import Node, call
from year_profiler.records.job import Sample
from year_profiler.records.source import DATES, NUMBERS, Column

_MACHINE_INTEGERS = ("smallint", "integer", "bigint")
_MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
_PATTERNS = {
    "%Y": "((?!0000)[0-9]{4})",
    "%m": "(0?[1-9]|1[0-2])",
    "%b": f"({'|'.join(month[:3] for month in _MONTHS.split('|'))})",
    "%B": f"({_MONTHS})",
    "%d": "(0?[1-9]|[12][0-9]|3[01])",
    **dict.fromkeys(("%H", "%M", "%S"), "[0-9]{1,2}"),
}
_FIELDS = {"%Y": "YYYY", "%m": "MM", "%b": "Mon", "%B": "Month", "%d": "DD"}
_LEAP_YEAR = "[0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00"
_FEBRUARY = {"%m": "0?2", "%b": "Feb", "%B": "February"}
_NO_SUCH_DAYS = (
    {"%d": "31", "%m": "(0?[469]|11)", "%b": "(Apr|Jun|Sep|Nov)", "%B": "(April|June|September|November)"},
    {"%d": "3[01]", **_FEBRUARY},
    {"%d": "29", "%Y": f"(?!{_LEAP_YEAR})[0-9]{{4}}", **_FEBRUARY},
)
_SEED = 1


class PostgresDialect(Dialect):
    name = "postgres"
    max_outputs = 1664
    max_grouping_sets = 1000
    rewrites_trees = False
    samples_blocks_cheaply = True
    slow_number_kinds = ("decimal",)

    def __init__(self, *, tests_input: bool = True) -> None:
        """With `tests_input`, the server can tell whether a cast of a text would fail."""
        self.documents = PostgresDocuments(reads_text=tests_input)

    def date_part(self, part: DatePart, value: Node) -> Node:
        # EXTRACT gives a NUMERIC, which is slow to group by. The year of infinity is infinite.
        number = sql.cast(call("DATE_PART", part.lower(), value), "INT")
        return sql.when(call("ISFINITE", value), number) if part == "YEAR" else number

    def parse_date(self, text: Node, date_format: str) -> Node:
        pieces = re.findall("%.|.", date_format)
        fields = [_FIELDS[piece] for piece in pieces if piece in _FIELDS]
        groups = " ".join(f"\\{n + 1}" for n in range(len(fields)))
        kept = call("REGEXP_REPLACE", text, _pattern(pieces, _PATTERNS), groups, "i")
        return sql.when(_is_date(text, pieces, _PATTERNS), call("TO_DATE", kept, " ".join(fields)))

    def is_iso_date(self, text: Node) -> Node:
        padded = _PATTERNS | {"%m": "(0[1-9]|1[0-2])", "%d": "(0[1-9]|[12][0-9]|3[01])"}
        return _is_date(text, ["%Y", "-", "%m", "-", "%d"], padded)

    def prepared(self, value: Node, column: Column) -> Node:
        if column.kind != "text":
            return sql.cast(value, "DECIMAL") if column.data_type == "money" else value
        # Bytewise: it sorts fastest, and patterns and hashes refuse some other collations.
        return sql.op(sql.cast(value, "TEXT"), exp.Collate, sql.column("C"))

    def may_be_non_finite(self, column: Column) -> bool:
        return column.kind in NUMBERS and column.data_type not in _MACHINE_INTEGERS  # a NUMERIC may be NaN

    def is_finite(self, value: Node) -> Node:
        return sql.negate(sql.one_of(value, ("NaN", "Infinity", "-Infinity")))

    def comparable(self, number: Node, column: Column) -> Node:
        return number if column.kind == "decimal" else self.to_double(number)

    def sum(self, value: Node, column: Column) -> Node:
        return call("SUM", self.to_double(value) if column.kind == "float" else value)  # REAL would sum as REAL

    def stddev(self, value: Node, column: Column) -> Node:
        return call("STDDEV_SAMP", value)  # exact types can't overflow, and a NUMERIC is slow to cast

    def count_if(self, condition: Node) -> Node:
        return exp.Filter(this=sql.count_rows(), expression=exp.Where(this=condition))

    def to_text(self, value: Node, column: Column) -> Node:
        return super().to_text(call("TRIM_SCALE", value) if column.kind == "decimal" else value, column)

    def is_blank(self, text: Node) -> Node:
        return sql.all_of(sql.op(text, exp.LT, "!"), super().is_blank(text))  # the comparison is far cheaper

    def median(self, value: Node) -> Node:
        order = exp.Order(expressions=[self.to_double(value)])
        return exp.WithinGroup(this=call("PERCENTILE_CONT", 0.5), expression=order)

    def replace_all(self, text: Node, pattern: str, replacement: str) -> Node:
        return call("REGEXP_REPLACE", text, pattern, replacement, "g")

    def hash(self, values: Sequence[tuple[Node, Column]]) -> Node:
        hashes = [sql.coalesce(_hash(value, column, seed), seed) for seed, (value, column) in enumerate(values)]
        return sql.folded(hashes, exp.BitwiseXor)

    def fingerprint(self, values: Sequence[tuple[Node, Column]]) -> Node:
        # The types' own hashes ignore a NUMERIC's sign, and fold a BIGINT into 32 bits.
        return call("HASHTEXTEXTENDED", sql.cast(call("ROW", *(value for value, _ in values)), "TEXT"), 0)

    def checksum(self, values: Sequence[tuple[Node, Column]]) -> Node:
        """It takes under half as long as the text of the row."""
        hashes = [
            sql.coalesce(_whole_hash(value, column, _constant("seed", place)), _constant("null", place))
            for place, (value, column) in enumerate(values)
        ]
        return sql.folded(hashes, exp.BitwiseXor)

    def row_position(self, *, is_stored: bool) -> Node:
        if is_stored:
            return call("HASHTIDEXTENDED", sql.column("ctid"), _SEED)
        return call("HASHINT8EXTENDED", sql.over(call("ROW_NUMBER"), []), _SEED)

    def sampled(self, relation: Node, percent: float, sample: Sample, *, is_table: bool) -> Node:
        rows = super().sampled(relation, percent, sample, is_table=is_table)
        if clause := rows.args.get("sample"):
            clause.set("seed", sql.literal(_SEED))
        return rows

    def evaluated_once(self, query: exp.Select) -> exp.Select:
        # Quoted, or it would be cast too late for the planner to see that parallel workers may share the subquery.
        return query.offset(sql.literal("0"), copy=False)

    def hashing_hint(self, number: Node) -> list[Node]:
        # The planner expects few rows to pass this. Expecting many groups, it would sort the table for each set.
        return [sql.equal(sql.op(number, exp.Sub, number), 0)]


def _pattern(pieces: Sequence[str], patterns: dict[str, str]) -> str:
    return "^" + "".join(patterns.get(piece) or re.escape(piece) for piece in pieces) + "$"


def _is_date(text: Node, pieces: Sequence[str], patterns: dict[str, str]) -> Node:
    """TO_DATE fails on a text that doesn't fit, and on a day such as 31 April, so patterns rule both out."""
    fits = sql.op(text, exp.RegexpILike, _pattern(pieces, patterns))
    if "%d" not in pieces or _FEBRUARY.keys().isdisjoint(pieces):
        return fits
    impossible = "|".join(_pattern(pieces, patterns | days) for days in _NO_SUCH_DAYS)
    return sql.all_of(fits, sql.negate(sql.op(text, exp.RegexpILike, impossible)))


def _hash(value: Node, column: Column, seed: sql.Operand) -> Node:
    """NULL for NULL. Equal values share it, and so do some that differ."""
    if column.data_type in _MACHINE_INTEGERS:
        return call("HASHINT8EXTENDED", value, seed)
    if column.kind in DATES:
        wall_clock = call("TIMEZONE", "UTC", value) if column.kind == "zoned" else sql.cast(value, "TIMESTAMP")
        return call("TIMESTAMP_HASH_EXTENDED", wall_clock, seed)
    if column.kind in NUMBERS:
        return call("HASHFLOAT8EXTENDED" if column.kind == "float" else "HASH_NUMERIC_EXTENDED", value, seed)
    return call("HASHTEXTEXTENDED", value if column.kind == "text" else sql.cast(value, "TEXT"), seed)


def _whole_hash(value: Node, column: Column, seed: int) -> Node:
    """A hash of all that a value holds. The types' own fold 64 bits into 32, and barely see a NUMERIC's size."""
    if column.data_type == "bigint":
        return _hash(value, column, _hash(sql.op(value, exp.BitwiseRightShift, 32), column, seed))
    if column.kind in DATES:
        seconds = call("HASHFLOAT8EXTENDED", call("DATE_PART", "epoch", value), seed)
        return seconds if column.kind == "date" else _hash(value, column, seconds)
    if column.kind in ("integer", "decimal") and column.data_type not in _MACHINE_INTEGERS:
        return call("HASHTEXTEXTENDED", sql.cast(value, "TEXT"), seed)
    return _hash(value, column, seed)


def _constant(purpose: str, place: int) -> int:
    """Its bits are as good as random, since a float's 0 hashes to the seed itself."""
    return int.from_bytes(sha256(f"{purpose}{place}".encode()).digest()[:8], "big") >> 1
