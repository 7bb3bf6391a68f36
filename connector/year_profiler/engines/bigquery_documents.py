"""Nested values in BigQuery: JSON, STRUCT, ARRAY, and JSON as text."""

from collections.abc import Sequence

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.documents import SECONDS_IN, Documents, seconds_of_parts
from year_profiler.engines.sql import Node, call
from year_profiler.records.source import Column, FieldType

_CONVERTERS = {"integer": "INT64", "number": "FLOAT64", "text": "STRING", "boolean": "BOOL"}


class BigQueryDocuments(Documents):
    types = {"integer": "INT64", "float": "FLOAT64", "text": "STRING", "boolean": "BOOL"}

    def is_nested(self, column: Column) -> bool:
        return column.data_type in ("JSON", "STRUCT") or _is_array(column)

    def text(self, column: Column) -> Node:
        written = "[]" if _is_array(column) else call("TO_JSON_STRING", _field(column, ()))
        return sql.when(sql.not_null(sql.column(column.name)), written)

    def is_present(self, parent: Column, keys: Sequence[str]) -> Node:
        if _is_array(parent):
            return sql.not_null(sql.column(parent.name))
        return sql.op(call("JSON_TYPE", _field(parent, keys)), exp.NEQ, "null")

    def typed(self, parent: Column, keys: Sequence[str], wanted: FieldType) -> Node:
        if _is_array(parent):
            return call("ARRAY_LENGTH", sql.column(parent.name))
        if wanted == "length":
            return call("ARRAY_LENGTH", call("JSON_QUERY_ARRAY", _field(parent, keys), "$"))
        return safely(_CONVERTERS[wanted], _field(parent, keys))

    def seconds(self, column: Column) -> Node | None:
        return seconds_of_parts(column, SECONDS_IN) if column.data_type == "INTERVAL" else None


def safely(function: str, *arguments: sql.Operand) -> Node:
    """A call that gives NULL where it would fail."""
    return exp.Dot(this=exp.Var(this="SAFE"), expression=call(function, *arguments))


def _is_array(column: Column) -> bool:
    return column.data_type.startswith("ARRAY")


def _field(column: Column, keys: Sequence[str]) -> Node:
    # Without their options, both functions refuse a number that a float would round.
    value = sql.column(column.name)
    if column.kind == "text":
        value = safely("PARSE_JSON", value, _option("wide_number_mode", "round"))
    elif column.data_type == "STRUCT":
        value = call("TO_JSON", value, _option("stringify_wide_numbers", True))
    for key in keys:
        value = exp.Bracket(this=exp.Paren(this=value), expressions=[sql.literal(key)])
    return value


def _option(name: str, value: sql.Operand) -> Node:
    return exp.Kwarg(this=exp.Var(this=name), expression=sql.literal(value))
