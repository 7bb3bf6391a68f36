"""Nested values in PostgreSQL: json, jsonb, arrays, and from version 16 on JSON as text."""

from collections.abc import Sequence

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.documents import Documents
from year_profiler.engines.sql import Node, call
from year_profiler.records.source import Column, FieldType

# A cast fails on a number that its type can't hold, so patterns rule those out.
_BIGINT = r"^-?([0-9]{1,18}|[1-8][0-9]{18}|9[01][0-9]{17})(\.0+)?$"
_VAST_EXPONENT, _LONGEST_NUMBER = "[eE][-+]?[0-9]{3}", 200
_HIGH, _LOW = r"\\u[dD][89abAB]..", r"\\u[dD][c-fC-F].."
_UNREADABLE = rf"(?<!\\)((?:\\\\)*)(?:\\u0000|{_HIGH}(?!{_LOW})|(?<!{_HIGH}){_LOW})+"
"""A json value may hold a NUL or half a surrogate pair, and then no key of it can be looked up."""


class PostgresDocuments(Documents):
    types = {"integer": "bigint", "float": "double precision", "text": "text", "boolean": "boolean"}

    def __init__(self, *, reads_text: bool) -> None:
        self.reads_text = reads_text

    def is_nested(self, column: Column) -> bool:
        return column.data_type in ("json", "jsonb") or _is_array(column)

    def text(self, column: Column) -> Node:
        value = sql.column(column.name)
        return sql.when(sql.not_null(value), "[]") if _is_array(column) else sql.cast(value, "TEXT")

    def is_present(self, parent: Column, keys: Sequence[str]) -> Node:
        if _is_array(parent):
            return sql.not_null(sql.column(parent.name))
        return sql.op(call(f"{_family(parent)}_TYPEOF", _field(parent, keys)), exp.NEQ, "null")

    def typed(self, parent: Column, keys: Sequence[str], wanted: FieldType) -> Node:
        if _is_array(parent):
            length = sql.coalesce(call("ARRAY_LENGTH", sql.column(parent.name), 1), 0)  # an empty one has no dimension
            return sql.when(self.is_present(parent, keys), sql.cast(length, "BIGINT"))
        family, field = _family(parent), _field(parent, keys)
        held, written = call(f"{family}_TYPEOF", field), sql.cast(field, "TEXT")
        if wanted == "length":
            return sql.when(sql.equal(held, "array"), sql.cast(call(f"{family}_ARRAY_LENGTH", field), "BIGINT"))
        if wanted == "text":
            return sql.when(sql.equal(held, "string"), call(f"{family}_EXTRACT_PATH_TEXT", _document(parent), *keys))
        if wanted == "boolean":
            return sql.when(sql.equal(held, "boolean"), sql.equal(written, "true"))
        if wanted == "integer":
            return sql.when(_fits(written, _BIGINT), sql.cast(sql.cast(written, "DECIMAL"), "BIGINT"))
        is_held = [sql.equal(held, "number"), sql.op(call("LENGTH", written), exp.LT, _LONGEST_NUMBER)]
        is_held += [sql.negate(_fits(written, _VAST_EXPONENT))] if family == "JSON" else []  # jsonb writes none
        return sql.when(sql.all_of(*is_held), sql.cast(written, "DOUBLE"))

    def seconds(self, column: Column) -> Node | None:
        is_interval = column.data_type.partition(" ")[0].partition("(")[0] == "interval" and not _is_array(column)
        return call("DATE_PART", "epoch", sql.column(column.name)) if is_interval else None


def _is_array(column: Column) -> bool:
    return column.data_type.endswith("[]")


def _family(column: Column) -> str:
    return "JSON" if column.data_type == "json" else "JSONB"


def _document(column: Column) -> Node:
    value = sql.column(column.name)
    text = sql.cast(value, "TEXT")
    if column.kind == "text":
        return sql.when(call("PG_INPUT_IS_VALID", text, "jsonb"), sql.cast(text, "JSONB"))
    if column.data_type == "jsonb":
        return value
    mended = sql.cast(call("REGEXP_REPLACE", text, _UNREADABLE, r"\1?", "g"), "JSON")
    return sql.when(sql.equal(call("STRPOS", text, r"\u"), 0), value, mended)


def _field(column: Column, keys: Sequence[str]) -> Node:
    return call(f"{_family(column)}_EXTRACT_PATH", _document(column), *keys) if keys else _document(column)


def _fits(text: Node, pattern: str) -> Node:
    return sql.op(text, exp.RegexpLike, pattern)
