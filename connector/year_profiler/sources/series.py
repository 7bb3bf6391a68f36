"""Which files of a folder are the parts of one table, such as orders_2024-01.csv and orders_2024-02.csv.

Their names must be the same but for a year, a date, a month or a part's number, and they must share most of their
columns. Files that differ by a bare number may as well be those of different shops, so they must also hold different
days. Files that start with the same row are copies of a whole table at different times, and stay apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from year_profiler.errors import YearProfilerError
from year_profiler.sources.delimited.spellings import MONTH_NAME, YEAR
from year_profiler.sources.source import Glimpse, SourceTable

_GAP = "[-_. /]"
_MONTH = rf"(?<![a-z]){MONTH_NAME}(?![a-z])"
_LATER = rf"(?:{_GAP}?(?:month=|day=|[qhwmt])?(?:\d\d|\d(?!\d))|{_GAP}?{_MONTH})"
_DATE = rf"(?<!\d)(?:year=|fy)?{YEAR}"
_PERIODS = [
    rf"(?:(?<!\d)\d\d?{_GAP}?)?{_MONTH}(?:{_GAP}?\d\d?)?{_GAP}?(?:{YEAR}|\d\d)(?!\d)",
    rf"{_DATE}{_LATER}+(?!\d)",
    rf"(?<!\d)(?:(?<![a-z])[qhw]\d\d?{_GAP}?|(?:\d\d{_GAP}?){{1,2}})?{_DATE}(?!\d)",
    rf"(?:(?<!\d)\d\d{_GAP}?)?{_MONTH}",
    rf"(?<![a-z])(?:part|chunk|batch){_GAP}?\d+",
]
"""The first that a name holds is taken, so that the 12 in store_12_2024-01 isn't a month."""
_SLOT = "\0"


@dataclass(frozen=True)
class Series:
    name: str
    """What the names of its parts share, which may be nothing."""
    parts: list[str]


def is_period(name: str) -> bool:
    """Whether a subfolder is named after a year, a month or a day, and after nothing else."""
    return re.fullmatch(rf"(?i){_DATE}{_LATER}*|(?:month=|day=)?\d\d?|{_MONTH}|\w+={YEAR}{_LATER}*", name) is not None


def find_series(tables: Mapping[str, SourceTable]) -> Iterator[Series]:
    by_form: dict[tuple[str, type, bool], list[str]] = defaultdict(list)
    for name, table in tables.items():
        form, is_dated = _form(name)
        by_form[form, type(table), is_dated].append(name)
    for (form, _, is_dated), names in by_form.items():
        if len(names) > 1 and len(parts := _fitting({name: tables[name] for name in names}, is_dated)) > 1:
            yield Series(re.sub(rf"(?:{_GAP}*{_SLOT})+", "", form).strip("-_. /"), parts)


def _form(name: str) -> tuple[str, bool]:
    """The name with a slot in place of what tells the parts apart, and whether that is more than a bare number."""
    folders, _, form = name.rpartition("/")
    period = next((each for each in _PERIODS if re.search(each, form, re.IGNORECASE)), None)
    return re.sub(period or r"\d+(?=\D*$)", _SLOT, form, flags=re.IGNORECASE), bool(period or folders)


def _fitting(tables: Mapping[str, SourceTable], is_dated: bool) -> list[str]:
    """A file that can't be made out counts as a part, since without it the table would seem to have lost rows."""
    glimpses: dict[str, Glimpse | None] = {}
    for name, table in tables.items():
        try:
            glimpses[name] = table.glimpse()
        except YearProfilerError:
            continue
    headers = {name: frozenset(map(str.casefold, each.names)) for name, each in glimpses.items() if each}
    usual = Counter(headers.values()).most_common(1)[0][0] if headers else frozenset()
    alike = {
        name: glimpse
        for name, glimpse in glimpses.items()
        if glimpse and 2 * len(headers[name] & usual) > max(len(headers[name]), len(usual))
    }
    if _are_copies(list(alike.values())) or not (is_dated or _hold_different_days(list(alike.values()))):
        return []
    return [name for name in tables if name in alike or name not in glimpses] if alike else []


def _are_copies(glimpses: Sequence[Glimpse]) -> bool:
    """One month that was delivered twice among others is a fault of the table, and no reason to split it."""
    firsts = [tuple(each.first_row) for each in glimpses if each.first_row]
    return len(firsts) > 1 and 2 * len(set(firsts)) <= len(firsts)


def _hold_different_days(glimpses: Sequence[Glimpse]) -> bool:
    """Two parts may share the day on which one ends and the next begins."""
    days = [each.days for each in glimpses]
    shared = sum(map(len, days)) - len(set().union(*days))
    return len(days) > 1 and all(len(each) > 1 for each in days) and shared < len(days)
