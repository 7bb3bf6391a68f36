"""Nested values in Spark: STRUCT, MAP, ARRAY, VARIANT, and JSON as text. It takes the variants of Spark 4."""

from collections.abc import Sequence

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.documents import Documents, seconds_of_parts
from year_profiler.engines.sql import Node, call
from year_profiler.records.source import Column, FieldType

_PARTS = ("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND")
_NUMBERS = "BIGINT|DECIMAL|DOUBLE|FLOAT"
_NO_TEXTS = f"{_NUMBERS}|VOID|BOOLEAN|ARRAY|OBJECT|STRUCT"
"""Any other type, such as a date, is a text in JSON."""


class SparkDocuments(Documents):
    types = {"integer": "bigint", "float": "double", "text": "string", "boolean": "boolean"}
    first_groups = "$1$3$5"
    any_number = "*+"  # Java would keep a frame for each escape in a text, until its stack overflows

    def is_nested(self, column: Column) -> bool:
        return column.data_type.startswith(("struct<", "map<", "array<", "variant"))

    def text(self, column: Column) -> Node:
        value = sql.column(column.name)
        return sql.when(sql.not_null(value), "[]") if _is_array(column) else call("TO_JSON", value)

    def is_present(self, parent: Column, keys: Sequence[str]) -> Node:
        if _is_array(parent):
            return sql.not_null(sql.column(parent.name))
        return sql.negate(_is_of(parent, keys, "VOID"))

    def typed(self, parent: Column, keys: Sequence[str], wanted: FieldType) -> Node:
        # The function converts what it can, such as the text "1" to a number, so the type is tested first.
        if wanted == "length":
            items = sql.column(parent.name) if _is_array(parent) else _field(parent, keys, "array<variant>")
            return sql.cast(call("ARRAY_SIZE", items), "BIGINT")
        if wanted == "text":
            return sql.when(sql.negate(_is_of(parent, keys, _NO_TEXTS)), _field(parent, keys, "string"))
        if wanted == "boolean":
            return sql.when(_is_of(parent, keys, "BOOLEAN"), _field(parent, keys, "boolean"))
        is_number, number = _is_of(parent, keys, _NUMBERS), _field(parent, keys, "double")
        if wanted == "number":
            return sql.when(is_number, number)
        return sql.when(sql.all_of(is_number, sql.equal(number, call("RINT", number))), _field(parent, keys, "bigint"))

    def seconds(self, column: Column) -> Node | None:
        if not column.data_type.startswith("interval "):
            return None
        # An interval gives only the parts that its type names.
        units = column.data_type.upper().split()
        return seconds_of_parts(column, _PARTS[_PARTS.index(units[1]) : _PARTS.index(units[-1]) + 1])


def _is_array(column: Column) -> bool:
    return column.data_type.startswith("array<")


def _field(column: Column, keys: Sequence[str], data_type: str) -> Node:
    value = sql.column(column.name)
    if column.data_type != "variant":
        value = call("TRY_PARSE_JSON", value if column.kind == "text" else call("TO_JSON", value))
    path = "".join(f"['{key}']" if '"' in key else f'["{key}"]' for key in keys)  # a path has no escapes
    return call("TRY_VARIANT_GET", value, f"${path}", data_type)


def _is_of(column: Column, keys: Sequence[str], types: str) -> Node:
    return sql.op(call("SCHEMA_OF_VARIANT", _field(column, keys, "variant")), exp.RegexpLike, f"^({types})")
