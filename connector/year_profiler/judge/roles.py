"""What each column is for, which decides what is news in it."""

import itertools
from statistics import median

from year_profiler.names import words
from year_profiler.records.profile import ColumnProfile, Role, TableProfile
from year_profiler.records.source import DATES, NUMBERS

_ID_WORDS = {"id", "key", "pk", "fk", "sk", "no", "nr", "nbr", "number", "uuid", "guid", "ref"}
_CODE_WORDS = {"code", "cd", "type", "status", "category", "class", "kind", "zip", "zipcode", "postcode", "flag"}
_CALENDAR_WORDS = {"year", "yr", "quarter", "qtr", "month", "week", "day", "date", "season", "period", "yyyymm"}
_CALENDAR_LETTERS = {"q", "fq", "fy", "wk", "mon", "mth", "doy", "woy", "ytd", "fiscal"}
_MOST_CODES = 64
_FEW_NUMBERS = 8
_NEARLY_UNIQUE = 0.98


def with_roles(profile: TableProfile) -> TableProfile:
    columns = (
        column.replace(role="date" if column.name == profile.year_column else role_of(column))
        for column in profile.columns
    )
    return profile.replace(columns=tuple(columns))


def role_of(column: ColumnProfile) -> Role:
    """Read from the typical year, so that the fault in one year can't change the role that would reveal it."""
    name = words(column.name) or [""]
    counted = [year for year in column.years if year.values_count and year.distinct_count is not None]
    distinct = median(year.distinct_count or 0 for year in counted) if counted else None
    is_unique = bool(counted) and median(year.distinct_proportion or 0 for year in counted) >= _NEARLY_UNIQUE
    if column.kind in DATES | {"time"} or (column.kind in NUMBERS and is_calendar_part(column.name)):
        return "date"
    if column.kind == "boolean" or (distinct and distinct <= 2 and (column.kind == "text" or _is_zero_or_one(column))):
        return "flag"
    if column.kind in NUMBERS:
        return _role_of_number(column, name[-1], distinct, is_unique=is_unique)
    if column.kind != "text":
        return "other"
    spaced = sum(year.spaced_count or 0 for year in column.years) > sum(year.values_count for year in counted) / 2
    if is_unique and not spaced:
        return "key"
    return "code" if distinct is not None and distinct <= _MOST_CODES and not is_unique else "free_text"


def is_calendar_part(name: str) -> bool:
    """Whether it is named as a month, a quarter or the like, which follow the date and not the data."""
    parts = words(name)
    return bool(parts) and parts[-1] in _CALENDAR_WORDS and "per" not in parts


def mentions_calendar(name: str) -> bool:
    return not (_CALENDAR_WORDS | _CALENDAR_LETTERS).isdisjoint(words(name))


def _role_of_number(column: ColumnProfile, last_word: str, distinct: float | None, *, is_unique: bool) -> Role:
    is_named_id = last_word in _ID_WORDS or last_word.endswith("key")
    if (column.kind == "integer" or is_named_id) and _rises(column):
        return "rising_id"
    if is_named_id and (distinct is None or distinct > _MOST_CODES or is_unique):
        return "key"
    is_few = distinct is not None and distinct <= _FEW_NUMBERS and column.kind == "integer"
    return "code" if is_named_id or last_word in _CODE_WORDS or is_few else "measure"


def _is_zero_or_one(column: ColumnProfile) -> bool:
    return column.all_years is not None and {column.all_years.min, column.all_years.max} <= {0, 1}


def _rises(column: ColumnProfile) -> bool:
    """Whether most years' typical value lies above all of the year before."""
    years = [year for year in column.years if year.median is not None and year.max is not None]
    rises = [(after.median or 0) > float(before.max or 0) for before, after in itertools.pairwise(years)]
    return len(rises) >= 2 and sum(rises) >= 0.7 * len(rises)
