"""Nested values in Snowflake: VARIANT, OBJECT, ARRAY, their structured forms, MAP, and JSON as text."""

from collections.abc import Sequence

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.documents import Documents
from year_profiler.engines.sql import Node, call
from year_profiler.records.source import Column, FieldType

_NO_TEXTS = ("NULL_VALUE", "BOOLEAN", "INTEGER", "DECIMAL", "DOUBLE", "ARRAY", "OBJECT")
"""Any other type, such as a date, is a text in JSON."""


class SnowflakeDocuments(Documents):
    types = {"integer": "NUMBER(38,0)", "float": "FLOAT", "text": "VARCHAR", "boolean": "BOOLEAN"}

    def is_nested(self, column: Column) -> bool:
        return column.data_type in ("VARIANT", "OBJECT", "ARRAY", "MAP")

    def text(self, column: Column) -> Node:
        return call("TO_JSON", _field(column, ()))

    def is_present(self, parent: Column, keys: Sequence[str]) -> Node:
        return sql.op(call("TYPEOF", _field(parent, keys)), exp.NEQ, "NULL_VALUE")

    def typed(self, parent: Column, keys: Sequence[str], wanted: FieldType) -> Node:
        # Unlike a cast, these functions give NULL for another type.
        field = _field(parent, keys)
        held, number = call("TYPEOF", field), call("AS_DOUBLE", field)
        if wanted == "length":
            return call("ARRAY_SIZE", call("AS_ARRAY", field))
        if wanted == "text":
            return sql.when(sql.negate(sql.one_of(held, _NO_TEXTS)), sql.cast(field, "TEXT"))
        if wanted == "boolean":
            return call("AS_BOOLEAN", field)
        if wanted == "number":
            return number
        is_whole = sql.all_of(sql.equal(number, call("FLOOR", number)), sql.op(call("ABS", number), exp.LT, 2**63))
        whole = sql.cast(sql.when(is_whole, number), "BIGINT")
        return sql.when(sql.equal(held, "INTEGER"), call("AS_INTEGER", field), whole)


def _field(column: Column, keys: Sequence[str]) -> Node:
    value = sql.column(column.name)
    if column.kind == "text":
        value = call("TRY_PARSE_JSON", value)
    elif column.data_type != "VARIANT":  # the listing doesn't tell a structured type, which these functions refuse
        value = sql.cast(value, "VARIANT")
    for key in keys:
        value = call("GET", value, key)
    return value
