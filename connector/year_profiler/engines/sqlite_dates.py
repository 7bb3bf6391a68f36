"""SQLite has no type for dates. A DATETIME holds ISO text, or a number in whichever unit its writer chose."""

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.records.source import Column

_JULIAN_DIGITS, _KEY_DIGITS, _SECONDS_DIGITS = 7, 8, 10


def digits_of(value: Node) -> Node:
    """Of a number's whole part, and NULL for a text."""
    return sql.when(_is_number(value), call("LENGTH", call("LTRIM", sql.cast(value, "BIGINT"), "-")))


def as_iso_text(column: Column, digits: int) -> Node | None:
    """The column with its numbers as ISO text in UTC. None if numbers of so many `digits` are no dates.

    They may be Julian days, YYYYMMDD, or seconds since 1970, or thousandths, millionths or billionths of them. The
    column's usual number gives the unit, since a day near 1970 is a small number in any.
    """
    value, function = sql.column(column.name), "DATE" if column.kind == "date" else "DATETIME"
    if digits < _JULIAN_DIGITS:
        return None
    if digits == _JULIAN_DIGITS:
        moment = call(function, value)
    elif digits == _KEY_DIGITS:
        parts = (sql.substring(value, start, length) for start, length in ((1, 4), (5, 2), (7, 2)))
        moment = call(function, call("PRINTF", "%s-%s-%s", *parts))
    else:
        unit = 1000.0 ** max(-((_SECONDS_DIGITS - digits) // 3), 0)
        moment = call(function, sql.op(value, exp.Div, unit), "unixepoch")
    return sql.when(_is_number(value), sql.coalesce(moment, value), value)


def _is_number(value: Node) -> Node:
    return sql.one_of(call("TYPEOF", value), ["integer", "real"])
