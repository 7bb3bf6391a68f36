"""Snowflake's SQL."""

import re
from collections.abc import Sequence

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import DatePart, Dialect
from year_profiler.engines.snowflake_constants import state_formats
from year_profiler.engines.snowflake_documents import SnowflakeDocuments
from year_profiler.engines.sql import Node, call
from year_profiler.records.job import Sample
from year_profiler.records.source import Column, ColumnKind

_FORMATS: dict[ColumnKind, str] = {
    "date": "YYYY-MM-DD",
    "time": "HH24:MI:SS.FF9",
    "timestamp": "YYYY-MM-DD HH24:MI:SS.FF9",
    "zoned": "YYYY-MM-DD HH24:MI:SS.FF9",
}
_DIRECTIVES = {"Y": "YYYY", "m": "MM", "d": "DD", "b": "MON", "B": "MMMM", "H": "HH24", "M": "MI", "S": "SS"}
_GEOSPATIAL = ("GEOGRAPHY", "GEOMETRY")
_SEED = 1


class SnowflakeDialect(Dialect):
    name = "snowflake"
    least_block_sampled_bytes = 10**9
    documents = SnowflakeDocuments()

    def render(self, node: Node) -> str:
        state_formats(node := node.copy())
        return node.sql(dialect=self.name, copy=False)

    def local_time(self, value: Node, zone: str) -> Node:
        # The result keeps the zone's offset, and date parts and formats follow a value's own offset.
        return call("CONVERT_TIMEZONE", zone, value)

    def date_part(self, part: DatePart, value: Node) -> Node:
        return call(part, value)

    def parse_date(self, text: Node, date_format: str) -> Node:
        pieces = re.findall("%.|[A-Za-z]+|.", date_format)
        spelled = (_DIRECTIVES[p[1]] if p[0] == "%" else f'"{p}"' if p.isalpha() else p for p in pieces)
        return call("TRY_TO_TIMESTAMP" if "%H" in pieces else "TRY_TO_DATE", text, "".join(spelled))

    def from_epoch(self, seconds: Node, zone: str) -> Node:
        in_utc = call("TO_TIMESTAMP_NTZ", seconds)
        return in_utc if zone == "UTC" else call("CONVERT_TIMEZONE", "UTC", zone, in_utc)

    def is_digits(self, text: Node) -> Node:
        return call("REGEXP_LIKE", text, "[0-9]*")

    def to_text(self, value: Node, column: Column) -> Node:
        # Without a format, the session's output formats would decide.
        if column.kind in _FORMATS:
            return call("TO_CHAR", value, _FORMATS[column.kind])
        return super().to_text(value, column)

    def prepared(self, value: Node, column: Column) -> Node:
        # The listing doesn't tell collated text, which regular expressions refuse and COALESCE can't mix.
        return call("COLLATE", value, "") if column.kind == "text" else value

    def is_missing(self, value: Node, column: Column) -> Node:
        is_null = sql.is_null(value)
        return sql.any_of(is_null, call("IS_NULL_VALUE", value)) if column.data_type == "VARIANT" else is_null

    def is_finite(self, value: Node) -> Node:
        return sql.op(call("ABS", value), exp.LT, sql.cast("inf", "DOUBLE"))

    def estimate_median(self, value: Node) -> Node:
        return call("APPROX_PERCENTILE", self.to_double(value), 0.5)

    def join_texts(self, text: Node) -> Node:
        return call("LISTAGG", text, " ")

    def remainder(self, value: Node, divisor: int) -> Node:
        return call("ABS", sql.op(value, exp.Mod, divisor))

    def random(self) -> Node:
        return call("UNIFORM", sql.cast(0, "DOUBLE"), sql.cast(1, "DOUBLE"), call("RANDOM"))

    def fingerprint(self, values: Sequence[tuple[Node, Column]]) -> Node:
        # Geospatial values can be neither hashed nor cast, but they have a binary form.
        return call("HASH", *(call("ST_ASEWKB", v) if column.data_type in _GEOSPATIAL else v for v, column in values))

    def sampled(self, relation: Node, percent: float, sample: Sample, *, is_table: bool) -> Node:
        # Row sampling is allowed on views too; block sampling may not be.
        allowed = sample if is_table else sample.replace(method="BERNOULLI")
        rows = super().sampled(relation, percent, allowed, is_table=True)
        clause = rows.args.get("sample")
        # Without a seed each scan would read other blocks. Row sampling takes none.
        if clause and clause.text("method") == "SYSTEM":
            clause.set("seed", sql.literal(_SEED))
        return rows

    def bit(self, place: Node) -> Node:
        return call("BITSHIFTLEFT", sql.cast(1, "BIGINT"), place)

    def lowest_bit(self, number: Node) -> Node:
        return call("BITAND", number, exp.Neg(this=number))

    def any_bits(self, number: Node) -> Node:
        return call("BITOR_AGG", number)
