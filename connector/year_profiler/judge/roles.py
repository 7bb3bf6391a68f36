"""What each column is for, which decides what is news in it."""

import itertools
from statistics import median, median_low

from year_profiler.names import words
from year_profiler.records.profile import FEW_NUMBERS, WHOLE, ColumnProfile, Role, TableProfile
from year_profiler.records.source import DATES, NUMBERS

_ID_WORDS = {"id", "key", "pk", "fk", "sk", "no", "nr", "nbr", "number", "uuid", "guid", "ref"}
_CODE_WORDS = {"code", "cd", "type", "status", "category", "class", "kind", "zip", "zipcode", "postcode", "flag"}
_CODE_WORDS |= {"store", "shop", "site", "station", "branch", "tenant", "district", "ward", "region", "zone"}
_CALENDAR_WORDS = {"year", "yr", "quarter", "qtr", "month", "week", "day", "date", "season", "period", "yyyymm"}
_CALENDAR_ENDS = {"quarter": 4, "qtr": 4, "month": 13, "period": 16, "season": 4, "week": 54, "day": 366}
_MOST_CODES = 64
_MOST_SEGMENTS = 2000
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
    if column.kind in DATES | {"time"} or (column.kind in NUMBERS and is_calendar_part(column)):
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


def is_calendar_part(column: ColumnProfile) -> bool:
    """Whether it is a month, a quarter or the like, which follow the date. Its values must bear its name out."""
    parts = words(column.name)
    parts = parts[:-1] if parts[-1:] in (["number"], ["no"], ["nr"], ["num"]) else parts
    real = (year for year in column.years if not WHOLE <= year.year < WHOLE + 100)  # those stand for runs
    own = (year.values_count for year in real if year.median and abs(year.median - year.year) <= 1)
    if column.kind == "integer" and sum(own) > 0.9 * sum(year.values_count for year in column.years):
        return True  # a year, in any language
    if not parts or parts[-1] not in _CALENDAR_WORDS or "per" in parts:
        return False
    if column.kind not in NUMBERS:
        return True
    low, high = _typical_range(column)
    counts_parts = 0 <= low <= 1 and high <= _CALENDAR_ENDS.get(parts[-1], 1)
    spans = (100, 10_000) if parts[-1] in ("month", "week", "day") else (1, 10, 100, 10_000)
    return (counts_parts or any(1800 <= low / span <= high / span < 2200 for span in spans)) and _is_whole(column)


def _typical_range(column: ColumnProfile) -> tuple[float, float]:
    """The least and the greatest value of a typical year. Where they aren't known, any name fits."""
    years = [year for year in column.years if year.min is not None and year.max is not None]
    return median_low([float(y.min or 0) for y in years] or [0]), median_low([float(y.max or 0) for y in years] or [0])


def _is_whole(column: ColumnProfile) -> bool:
    return all(float(number or 0).is_integer() for year in column.years for number in (year.min, year.max, year.sum))


def _role_of_number(column: ColumnProfile, last_word: str, distinct: float | None, *, is_unique: bool) -> Role:
    low, high = _typical_range(column)
    # As in custkey, but not in turkey: such ids count up from near zero, or never repeat.
    is_glued_key = last_word.endswith("key") and (is_unique or low <= high / 10)
    is_id = (last_word in _ID_WORDS or is_glued_key) and _is_whole(column)
    if (column.kind == "integer" or is_id) and _rises(column):
        return "rising_id"
    if is_id and (distinct is None or distinct > _MOST_CODES or is_unique):
        return "key"
    is_few = distinct is not None and distinct <= FEW_NUMBERS and column.kind == "integer"
    return "code" if is_id or (last_word in _CODE_WORDS and _is_whole(column)) or is_few else "measure"


def is_named_id(column: ColumnProfile) -> bool:
    return column.kind == "integer" and not _ID_WORDS.isdisjoint(words(column.name)[-1:])


def is_named_code(column: ColumnProfile) -> bool:
    return not (_ID_WORDS | _CODE_WORDS | {"version", "release"}).isdisjoint(words(column.name)[-1:])


def is_small_count(column: ColumnProfile) -> bool:
    """Whether it counts as a code only because it has few numbers, as a quantity may."""
    last_word = (words(column.name) or [""])[-1]
    return column.role == "code" and column.kind == "integer" and last_word not in _ID_WORDS | _CODE_WORDS


def typical_distinct(column: ColumnProfile) -> int:
    return median_low([year.distinct_count for year in column.years if year.distinct_count] or [0])


def may_be_segment(column: ColumnProfile, *, as_feed: bool = False) -> bool:
    """Whether its values name kinds of row. A whole number may, whatever it is called, but isn't taken for a feed."""
    distinct, rows = typical_distinct(column), max((year.values_count for year in column.years), default=0)
    most = _MOST_SEGMENTS if column.role != "measure" else 0 if as_feed else _MOST_SEGMENTS // 10
    is_coded = column.kind in ("text", "integer", "boolean") and column.role not in ("date", "rising_id")
    is_own = not column.sensitive and not is_calendar_part(column) and not (as_feed and is_small_count(column))
    return is_coded and is_own and 0 < distinct <= min(most, max(rows / 20, FEW_NUMBERS))


def _is_zero_or_one(column: ColumnProfile) -> bool:
    return column.all_years is not None and {column.all_years.min, column.all_years.max} <= {0, 1}


def _rises(column: ColumnProfile) -> bool:
    """Whether most years' typical value lies above all of the year before."""
    years = [year for year in column.years if year.median is not None and year.max is not None]
    rises = [(after.median or 0) > float(before.max or 0) for before, after in itertools.pairwise(years)]
    return len(rises) >= 2 and sum(rises) >= 0.7 * len(rises)
