"""Proposing checks on groups of rows: amounts that add up to zero, and one current row for each key.

The profile's sums and counts propose them at no cost.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from year_profiler.judge.roles import is_calendar_part
from year_profiler.learn.key_names import is_named_as_key
from year_profiler.learn.proposal import Proposal
from year_profiler.names import words
from year_profiler.records.days import Array, Days
from year_profiler.records.expectations import Check, expectation_name
from year_profiler.records.profile import ColumnProfile, Metrics, TableProfile
from year_profiler.records.source import DATES, NUMBERS
from year_profiler.settings.predicates import quoted

_MOST_AMOUNTS, _MOST_KEYS = 2, 3
_LEAST_GROUPS = 20
_CURRENT_WORDS = {"current", "latest", "active"}
_YES = ("Y", "y", "T", "yes", "Yes", "YES", "true", "TRUE", "True")
_END_WORDS = {"to", "end", "until", "thru", "through", "expiry", "expired"}


def groups(profile: TableProfile, days: Days | None, known: Sequence[Check]) -> list[Proposal]:
    columns = [each for each in profile.columns if each.all_years and each.all_years.values_count]
    keys = sorted(filter(_may_group, columns), key=lambda each: (not is_named_as_key(each.name), -_distinct(each)))
    amounts = [each for each in _amounts(columns, days) if not any(set(each) == set(c.columns) for c in known)]
    found = [
        _balance(each, key.name)
        for each in amounts[:_MOST_AMOUNTS]
        for key in keys[:_MOST_KEYS]
        if key.name not in each
    ]
    for column, holds, rows in chain.from_iterable(map(_current_rows, columns)):
        fitting = [key for key in keys if 0.75 * rows <= _distinct(key) <= 1.25 * rows and rows >= _LEAST_GROUPS]
        found += [_one_current(key.name, column, holds) for key in fitting[:_MOST_KEYS]]
    return found


def _total(column: ColumnProfile) -> Metrics:
    assert column.all_years is not None
    return column.all_years


def _spread(total: Metrics) -> float:
    """Not every engine has a standard deviation."""
    return total.stddev or (float(total.max or 0) - float(total.min or 0)) / 4 * (total.sum is not None)


def _distinct(column: ColumnProfile) -> int:
    return _total(column).distinct_count or 0


def _may_group(column: ColumnProfile) -> bool:
    is_coded = (
        column.kind == "text" or (column.kind in NUMBERS and column.role != "measure") or column.kind == "integer"
    )
    return (
        is_coded
        and _LEAST_GROUPS <= _distinct(column) <= 0.97 * _total(column).values_count
        and not is_calendar_part(column)
    )


def _amounts(columns: Sequence[ColumnProfile], days: Days | None) -> Iterator[tuple[str, ...]]:
    """Give each number that adds up to zero on many days, and each two that add up alike."""
    numbers = [each for each in columns if each.kind in NUMBERS and each.role != "flag" and _spread(_total(each))]
    sums = {each.name: _sums(each, days) for each in numbers}
    for place, column in enumerate(numbers):
        own, total = sums[column.name], _total(column)
        dust = 1e-6 * _spread(total)
        if 0.1 <= (total.negative_count or 0) / total.values_count <= 0.9 and _are_near_zero(own, dust, total):
            yield (column.name,)
        for other in numbers[place + 1 : place + 3]:
            # A debit and a credit each leave the other's rows empty.
            used = sum(_total(each).values_count - (_total(each).zero_count or 0) for each in (column, other))
            theirs = sums[other.name]
            if (
                used <= 1.01 * total.rows
                and len(own) == len(theirs)
                and (np.diff(own, prepend=0) != 0).mean() >= 0.7
                and _are_near_zero(own - theirs, dust, total)
            ):
                yield column.name, other.name


def _sums(column: ColumnProfile, days: Days | None) -> Array:
    """The running sum, at the end of each day or year. A group that lies over midnight leaves it off only for a day."""
    by_day = days.columns[column.name].metrics.get("sum") if days and column.name in days.columns else None
    if by_day is None:
        return np.cumsum([float(year.sum or 0) for year in column.years])
    return np.cumsum(np.nan_to_num(by_day.numbers[np.argsort(by_day.days)]))


def _are_near_zero(sums: Array, dust: float, total: Metrics) -> bool:
    """Either on many days, or in all, by far more than chance would bring them."""
    by_chance = _spread(total) * total.values_count**0.5
    if not len(sums):
        return False
    is_level = (np.abs(np.diff(sums, prepend=0)) <= dust) | (np.abs(sums) <= dust)
    return bool(is_level.mean() >= 0.15 or abs(sums[-1]) <= 0.002 * by_chance)


def _balance(amounts: Sequence[str], key: str) -> Proposal:
    what = f"{amounts[0]} adds up to zero" if len(amounts) == 1 else f"{amounts[0]} and {amounts[1]} add up alike"
    fails = (
        f"{amounts[0]} doesn't add up to zero"
        if len(amounts) == 1
        else f"{amounts[0]} and {amounts[1]} add up differently"
    )
    check = Check(
        name=expectation_name("balance", *amounts, key),
        kind="balance",
        columns=(*amounts, key),
        sentence=f"{what} for each {key}.",
        claim=f"{fails} within its {key}",
    )
    return Proposal(check, question=expectation_name("balance", *amounts))


def _current_rows(column: ColumnProfile) -> Iterator[tuple[str, str, int]]:
    """Give a way to tell the current rows, and how many there are."""
    name, total, own = set(words(column.name)), _total(column), quoted(column.name)
    counts = {entry.value: entry.count for entry in total.top_values or ()}
    if name & _CURRENT_WORDS and _distinct(column) <= 2:
        for value in (each for each in counts if each == 1 or each in _YES):
            yield column.name, f"{own} = {value!r}", counts[value]
    if name & _END_WORDS and column.kind in DATES:
        never = sum(count for value, count in counts.items() if str(value).startswith("9999"))
        yield column.name, f"{own} IS NULL" + f" OR {own} >= DATE '9999-01-01'" * bool(never), total.null_count + never


def _one_current(key: str, column: str, holds: str) -> Proposal:
    check = Check(
        name=expectation_name("one_current", key, column),
        kind="one_current",
        columns=(key, column),
        sentence=f"Each {key} has one current row, as {column} marks it.",
        claim=f"{key} has another current row, as {column} marks it,",
        holds=holds,
    )
    return Proposal(check, question="one_current")
