"""Sensitive columns under the names that a file, or its reader, gives them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from year_profiler.names import is_pattern, matches, matches_table
from year_profiler.plan.personal_names import PersonalNames
from year_profiler.records.profile import Skip

_REASON = "like_sensitive"


@dataclass(frozen=True)
class SensitivePatterns:
    patterns: tuple[str, ...] = ()
    """For one table's columns."""
    applies: bool = False
    """Whether any is meant for this table, or for all."""
    table: str = ""
    exempt: tuple[str, ...] = ()
    """From `notSensitive`."""

    @classmethod
    def of(cls, patterns: Sequence[str], table: str, exempt: Sequence[str] = ()) -> "SensitivePatterns":
        own = _for_table(patterns, table)
        return cls((*patterns, *own), bool(own), table, (*exempt, *_for_table(exempt, table)))

    def guessed(self, columns: Sequence[str]) -> list[int]:
        """Give the positions of the columns that look personal by their names."""
        personal = PersonalNames(self.table, columns)
        kept = (name for name in columns if not any(matches(pattern, name) for pattern in self.exempt))
        return [columns.index(name) for name in kept if personal.what(name)]

    def names(self, column: str) -> bool:
        """Whether the plan will know the column for sensitive."""
        return any(matches(pattern, column) for pattern in self.patterns)

    def resembles(self, name: str) -> bool:
        """Also with other spaces, signs or forms of accents, as `E-Mail ` does `email`."""
        bare, tidy = _bare(name), " ".join(unicodedata.normalize("NFC", name).split())
        return bool(tidy) and any(
            matches(pattern, name)
            or matches(pattern, tidy)
            or (matches(pattern, bare) if is_pattern(pattern) else _bare(pattern) == bare != "")
            for pattern in self.patterns
        )

    def look_alikes(self, columns: Sequence[str]) -> tuple[str, ...]:
        """The columns that resemble a sensitive one, or are its numbered repeats, and that no pattern names."""
        alike = {_bare(column) for column in columns if self.resembles(column)}
        return tuple(
            column
            for column in columns
            if not self.names(column) and {_bare(column), _bare(re.sub(r"([_.:]\d+)+$", "", column))} & alike
        )


def with_note_on(columns: Sequence[str], skips: Iterable[Skip]) -> tuple[Skip, ...]:
    """The skips, with a note on each of these columns in place of any earlier ones."""
    detail = "It gives no values, since by its name or its place in the file it may hold a sensitive column's values."
    notes = (Skip(column=column, reason=_REASON, detail=detail) for column in columns)
    return (*(skip for skip in skips if skip.reason != _REASON), *notes)


def _for_table(patterns: Sequence[str], table: str) -> list[str]:
    """A pattern may name the table as well, as in `staff.salary`."""
    parts = (pattern.rpartition(".") for pattern in patterns)
    return [column for where, _, column in parts if not where or matches_table(where, table)]


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))
