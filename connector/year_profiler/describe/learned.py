"""What has been learned of a table, in the words that a prompt gives it.

No line holds a cell's value. A steward's own rule may name values, and so may the codes by which a column is filled,
whose own column may become sensitive long after the draft was filed.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from year_profiler.describe.facts import facts_about
from year_profiler.records.expectations import Check
from year_profiler.records.profile import TableProfile

_TELLING = ("references", "formula", "total", "balance", "one_current", "filled_when")
"""The kinds of check that bear on what a column means, the most telling first."""
_MOST_LINES = 3


def about_column(name: str, checks: Sequence[Check]) -> tuple[str, ...]:
    own = (check for kind in _TELLING for check in checks if check.kind == kind and _is_about(name, check))
    return tuple(map(_sentence, own))[:_MOST_LINES]


def parents(checks: Sequence[Check]) -> tuple[str, ...]:
    """The tables that its keys refer to."""
    keys = (check.parent.table for check in checks if check.kind == "references" and check.parent)
    return tuple(dict.fromkeys(map(short_name, keys)))


def grain(profile: TableProfile, checks: Sequence[Check]) -> tuple[str, ...]:
    """What one row stands for, as far as that is proven."""
    current = (check.sentence for check in checks if check.kind == "one_current")
    return (*(f"There is one row for each {name}." for name in islice(_own_keys(profile), 1)), *current)


def short_name(table: str) -> str:
    return table.rpartition(".")[2]


def _is_about(name: str, check: Check) -> bool:
    """That one column is filled by another says little of the other."""
    return name in (check.columns[:1] if check.kind == "filled_when" else check.columns)


def _sentence(check: Check) -> str:
    if check.names_codes:
        return f"{check.columns[0]} is filled only for some values of {check.columns[-1]}."
    return check.sentence


def _own_keys(profile: TableProfile) -> Iterator[str]:
    """An amount or a sentence may be unique by luck."""
    for column in profile.columns:
        facts = facts_about(column, profile)
        is_key = column.role in ("key", "rising_id") or (column.name == profile.year_column and column.kind == "date")
        if is_key and not column.parent and facts and facts.unique and facts.never_null:
            yield column.name
