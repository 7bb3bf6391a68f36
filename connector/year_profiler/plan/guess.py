"""Proposing a year column from types and names."""

import re
from collections.abc import Iterable

from year_profiler.names import words
from year_profiler.records.source import DATES, Column

_YEAR_WORDS = {"year", "yr", "fy", "yyyy", "jahr", "annee", "année", "anno", "año", "ano", "jaar", "år", "rok", "год"}
_YEAR_WORDS |= {"年", "年度", "年份", "년도", "연도"}
_VAGUE_WORDS = {"time", "zeit", "temps", "tiempo", "tempo", "tid", "periode", "période", "periodo", "season"}
_KEY_WORDS = {"date", "dt", "day", "yyyymmdd", "datekey", "yyyymm", "period"}
_SPAN_WORDS = {"of", "per", "in", "since", "count", "num", "number", "age", "old", "amount", "total"}
_EVENT_STEMS = ("creat", "order", "event", "trans", "sale", "invoice", "occur", "post", "book", "start", "issu", "open")
# These move after the row is made, lie in the future, tell of the load, or of a person and not of the row.
_ASIDE_STEMS = (
    *("updat", "modif", "chang", "edit", "last", "delet", "clos", "cancel"),
    *("expir", "due", "end", "next", "until"),
    *("load", "etl", "ingest", "sync", "insert", "extract", "fivetran", "airbyte", "dbt"),
    *("birth", "dob", "born", "death", "built"),
)
_MOMENT_WORDS = {"ts", "timestamp", "datetime", "epoch", "unix", "unixtime"}
_UNIT_WORDS = {"time", "utc", "ms", "millis", "s", "sec", "secs", "seconds"}
_ID_WORDS = {"id", "key", "sk", "no", "nr", "num", "number", "code", "datekey", "yyyymm", "yyyymmdd"}
_VALIDITY_WORDS = {"valid", "validity", "effective", "eff"}
_END_WORDS = {"to", "thru", "through", "till", "until", "end"}
# A version's start tells when its row began, though not when the thing that it describes did.
# A bare year comes after all that may tell the day, since a fault of a few days shows only by day.
_UNNAMED, _ASIDE, _VERSION, _COARSE, _PLAIN, _PARTITION = range(6)


def candidates(columns: Iterable[Column]) -> list[tuple[Column, str]]:
    """The columns that could give the year, best first, each with the reason to think so."""
    scored = [(column, *_merit(column, *kind)) for column in columns if (kind := _kind(column))]
    scored = [entry for entry in scored if entry[1][0] != _UNNAMED] or scored
    scored.sort(key=lambda entry: entry[1], reverse=True)
    field = "the only candidate" if len(scored) == 1 else f"out of {len(scored)} candidates"
    return [(column, f"{why}, {field}") for column, _, why in scored]


def is_named_as_date(column: Column) -> bool:
    """Whether it is named as a year or a date key is: fiscal_year, sold_date_key."""
    name = words(column.name)
    return any(word in _YEAR_WORDS | _KEY_WORDS - {"day"} or word.endswith("date") for word in name)


def may_hold_anything(column: Column) -> bool:
    """Whether its name allows years, but also clock times or durations: TIME, or column2 in a file with no header."""
    name = words(column.name)
    return column.kind == "integer" and (_is_unnamed(column) or (len(name) == 1 and name[0] in _VAGUE_WORDS))


def _is_unnamed(column: Column) -> bool:
    return re.fullmatch(r"column\d", column.name) is not None


def may_give_year(name: str) -> bool:
    """Whether a column of whole numbers would be tried as the year column under this name."""
    column = Column(name=name, data_type="BIGINT", kind="integer")
    return _kind(column) is not None and not _is_unnamed(column)


def speaks_of_time(name: str) -> bool:
    return may_give_year(name) or bool({"day", "month", "datum"}.intersection(words(name)))


def is_named_as_moment(column: Column) -> bool:
    """Whether it is named as an instant is: event_ts, paid_at, created, start_time, but not response_time."""
    name = words(column.name)
    if _MOMENT_WORDS.intersection(name) or (len(name) > 1 and name[-1] == "at"):
        return True
    rest = [word for word in name if word not in _UNIT_WORDS]
    return rest == ["created"] or ("time" in name and all(word.startswith(_EVENT_STEMS) for word in rest))


def may_hold_epochs(column: Column) -> bool:
    """False for a name that says id, key or year. There a large number is an id, or stands for no date."""
    name = words(column.name)
    return bool(_MOMENT_WORDS.intersection(name)) or not (_ID_WORDS | _YEAR_WORDS).intersection(name)


def _kind(column: Column) -> tuple[int, str] | None:
    """How sure its type and its name make it that a column holds dates, and what it is."""
    name = words(column.name)
    if column.kind in DATES:
        return 3, "a date" if column.kind == "date" else "a timestamp"
    if column.kind == "text":
        is_dated = is_named_as_date(column) or is_named_as_moment(column) or name[-1:] in (["day"], ["month"], ["on"])
        is_dated = is_dated or any(word.endswith("timestamp") for word in name) or _starts_version(name)
        return (-2, "text named as a date") if is_dated else None
    if column.kind != "integer" or _SPAN_WORDS.intersection(name):
        return None
    if _YEAR_WORDS.intersection(name):
        return 4 if len(name) == 1 else 2, "an integer named as a year"
    if is_named_as_date(column):
        return 1, "an integer named as a date key"
    if may_hold_anything(column):
        return -2, "an integer with no name" if _is_unnamed(column) else "an integer named as a time"
    return (-2, "an integer named as a timestamp") if is_named_as_moment(column) and may_hold_epochs(column) else None


def _merit(column: Column, score: int, why: str) -> tuple[tuple[int, int], str]:
    name = words(column.name)
    if column.kind == "integer" and _is_unnamed(column):
        return (_UNNAMED, score), why
    if _starts_version(name) and not column.partitions and not _tells_event(name):
        return (_VERSION, score), f"{why} from which the row is valid"
    ends_version = _VALIDITY_WORDS.intersection(name) and _END_WORDS.intersection(name)
    if not _starts_version(name) and (ends_version or any(word.startswith(_ASIDE_STEMS) for word in name)):
        return (_ASIDE, score), why
    if column.partitions:
        return (_PARTITION, score), f"{why} that partitions the table"
    rank = _PLAIN if _tells_day(column) else _COARSE
    if _tells_event(name):
        return (rank, score + 2), f"{why} whose name says when the row happened" if score > 0 else why
    return (rank, score), why


def _tells_day(column: Column) -> bool:
    """Whether its type or its name promises more than a year or a month."""
    name = words(column.name)
    if column.kind in DATES:
        return True
    is_coarse = _YEAR_WORDS.intersection(name) or name[-1] in ("period", "month", "day") or may_hold_anything(column)
    return not is_coarse


def _tells_event(name: list[str]) -> bool:
    return set(name) <= _KEY_WORDS or any(word.startswith(_EVENT_STEMS) for word in name)


def _starts_version(name: list[str]) -> bool:
    return bool({"valid", "validity"}.intersection(name) and {"from", "since", "start", "begin"}.intersection(name))
