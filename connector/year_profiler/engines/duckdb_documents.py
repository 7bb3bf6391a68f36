"""Nested values in DuckDB."""

from collections.abc import Sequence

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.documents import Documents
from year_profiler.engines.sql import Node, call
from year_profiler.records.source import Column, FieldType

_NUMBERS = ("BIGINT", "UBIGINT", "DOUBLE")


class DuckDBDocuments(Documents):
    types = {"integer": "BIGINT", "float": "DOUBLE", "text": "VARCHAR", "boolean": "BOOLEAN"}

    def is_nested(self, column: Column) -> bool:
        return column.data_type.startswith(("JSON", "STRUCT", "MAP", "VARIANT")) or column.data_type.endswith("]")

    def text(self, column: Column) -> Node:
        return sql.cast(_document(column), "TEXT")

    def is_present(self, parent: Column, keys: Sequence[str]) -> Node:
        return sql.op(call("JSON_TYPE", _document(parent), _pointer(keys)), exp.NEQ, "NULL")

    def typed(self, parent: Column, keys: Sequence[str], wanted: FieldType) -> Node:
        place = (_document(parent), _pointer(keys))
        held, text = call("JSON_TYPE", *place), call("JSON_EXTRACT_STRING", *place)
        if wanted == "length":
            return sql.when(sql.equal(held, "ARRAY"), sql.cast(call("JSON_ARRAY_LENGTH", *place), "BIGINT"))
        if wanted == "text":
            return sql.when(sql.equal(held, "VARCHAR"), text)
        if wanted == "boolean":
            return sql.when(sql.equal(held, "BOOLEAN"), sql.equal(text, "true"))
        is_number, number = sql.any_of(*(sql.equal(held, each) for each in _NUMBERS)), _try_cast(text, "DOUBLE")
        if wanted == "number":
            return sql.when(is_number, number)
        return sql.when(sql.all_of(is_number, sql.equal(number, call("FLOOR", number))), _try_cast(text, "BIGINT"))

    def seconds(self, column: Column) -> Node | None:
        return call("EPOCH", sql.column(column.name)) if column.data_type == "INTERVAL" else None


def _document(column: Column) -> Node:
    value = sql.column(column.name)
    if column.kind == "text":
        return sql.when(call("JSON_VALID", text := sql.cast(value, "TEXT")), text)
    return value if column.data_type == "JSON" else sql.cast(value, "JSON")


def _pointer(keys: Sequence[str]) -> str:
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys) or "$"


def _try_cast(value: Node, data_type: str) -> Node:
    return call("TRY_CAST", exp.Alias(this=value, alias=exp.Var(this=data_type)))
