"""Proposing a year column from types and names."""

from collections.abc import Iterable

from year_profiler.names import words
from year_profiler.records.source import DATES, Column

_YEAR_WORDS = {"year", "yr", "fy", "yyyy", "jahr", "annee", "année", "anno", "año"}
_KEY_WORDS = {"date", "dt", "day", "yyyymmdd", "datekey", "yyyymm", "period"}
_SPAN_WORDS = {"of", "per", "in", "since", "count", "num", "number", "age", "old", "amount", "total"}
_EVENT_STEMS = ("creat", "order", "event", "trans", "sale", "invoice", "occur", "post", "book", "start", "issu", "open")
# These move after the row is made, lie in the future, tell of the load, or of a person and not of the row.
_ASIDE_STEMS = (
    *("updat", "modif", "chang", "edit", "last", "delet", "clos", "cancel"),
    *("expir", "due", "end", "next", "until", "valid"),
    *("load", "etl", "ingest", "sync", "insert", "extract", "fivetran", "airbyte", "dbt"),
    *("birth", "dob", "born", "death", "built"),
)


def candidates(columns: Iterable[Column]) -> list[tuple[Column, str]]:
    """The columns that could give the year, best first, each with the reason to think so."""
    scored = [(column, *merit) for column in columns if (merit := _merit(column))]
    scored.sort(key=lambda entry: -entry[1])
    field = "the only candidate" if len(scored) == 1 else f"out of {len(scored)} candidates"
    return [(column, f"{why}, {field}") for column, _, why in scored]


def looks_like_date_text(column: Column) -> bool:
    """Whether a text column is named as a date or a year is."""
    name = words(column.name)
    return column.kind == "text" and any(word in _YEAR_WORDS or word.endswith(("date", "timestamp")) for word in name)


def _merit(column: Column) -> tuple[int, str] | None:
    name = words(column.name)
    is_whole_number = column.kind == "integer" and not _SPAN_WORDS.intersection(name)
    if column.kind in DATES:
        score, why = 3, "a date" if column.kind == "date" else "a timestamp"
    elif is_whole_number and _YEAR_WORDS.intersection(name):
        score, why = 4 if len(name) == 1 else 2, "an integer named as a year"
    elif is_whole_number and any(word in _KEY_WORDS - {"day"} or word.endswith("date") for word in name):
        score, why = 1, "an integer named as a date key"
    else:
        return None
    if any(word.startswith(_ASIDE_STEMS) for word in name):
        return score - 5, why
    if column.partitions:
        return score + 6, f"{why} that partitions the table"
    if set(name) <= _KEY_WORDS or any(word.startswith(_EVENT_STEMS) for word in name):
        return score + 2, f"{why} whose name says when the row happened"
    return score, why
