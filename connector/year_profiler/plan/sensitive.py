"""Which columns give none of their values. In doubt, a column gives none.

A sensitive column is never guessed as the year column. If a user names it as that, its years and the days of findings
are shown.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from year_profiler.names import is_pattern, matches, matches_table, may_be_field, may_mean, suggest, suggest_table
from year_profiler.plan.inventory import Inventory
from year_profiler.plan.personal_names import PersonalNames
from year_profiler.records.job import Job
from year_profiler.records.profile import Guess
from year_profiler.records.source import Column
from year_profiler.settings import Settings

_MOST_NAMED = 5


@dataclass(frozen=True)
class _Entry:
    """One name or pattern under `sensitiveColumns` or `notSensitive`."""

    setting: str
    text: str
    tables: str = "*"

    @property
    def readings(self) -> list[tuple[str, str]]:
        """Patterns of tables and columns. A dot may be part of a column's name, or follow a table's."""
        dots = (place for place, sign in enumerate(self.text) if sign == "." and place)
        return [(self.tables, self.text), *((self.text[:place], self.text[place + 1 :]) for place in dots)]

    def fits(self, table: str, column: str) -> bool:
        is_in_force = matches_table(self.tables, table)
        return is_in_force and any(matches_table(t, table) and matches(c, column) for t, c in self.readings)

    def may_mean(self, column: str) -> bool:
        """Of `orders.email, staff.pay` that is `email` and `pay`, and not `orders`."""
        return may_mean(self.text, column) if "." in column else may_mean(re.sub(r"[^,;\s]*\.", "", self.text), column)


class SensitiveNames:
    """The columns that the settings call sensitive, and those that a mistaken entry may have meant.

    An entry is mistaken if it fits no column of the whole source. One that fits another agent's tables is not.
    """

    def __init__(self, settings: Settings, inventory: Inventory | None = None) -> None:
        self._inventory = inventory or Inventory()
        self._entries = [_Entry("sensitiveColumns", text) for text in settings.sensitive_columns]
        self._exempt = [_Entry("notSensitive", text) for text in settings.not_sensitive]
        for key, own in settings.tables.items():
            self._entries += [_Entry(f"tables.{key}.sensitiveColumns", text, key) for text in own.sensitive_columns]
            self._exempt += [_Entry(f"tables.{key}.notSensitive", text, key) for text in own.not_sensitive]
        self._mistaken: dict[_Entry, bool] = {}
        self._withheld: dict[_Entry, set[str]] = defaultdict(set)

    def as_written(self, table: str | None = None) -> tuple[str, ...]:
        """The entries that are in force for a table, or all of them."""
        return tuple(entry.text for entry in self._entries if table is None or matches_table(entry.tables, table))

    def listed_elsewhere(self) -> list[str]:
        """The columns that entries name, whatever their tables."""
        return [entry.readings[-1][1] for entry in self._entries]

    def named(self, columns: Collection[str], table: str) -> set[str]:
        return {column for column in columns if any(entry.fits(table, column) for entry in self._entries)}

    def names_fields_of(self, table: str, column: str) -> bool:
        entries = (entry for entry in self._entries if matches_table(entry.tables, table))
        return any(matches_table(t, table) and may_be_field(c, [column]) for e in entries for t, c in e.readings)

    def is_exempt(self, table: str, column: str, *, by_pattern: bool = True) -> bool:
        fitting = (entry for entry in self._exempt if entry.fits(table, column))
        return any(by_pattern or not is_pattern(entry.readings[-1][1]) for entry in fitting)

    def among(self, columns: Collection[str], table: str) -> set[str]:
        """Those of a table's columns that are named, or may have been meant."""
        self._inventory.note(table, columns)
        named, meant = self.named(columns, table), set()
        for entry in self._entries:
            near = [c for c in columns if c not in named and entry.may_mean(c)]
            if near and self._is_mistaken(entry) and self._may_mean_table(entry, table):
                self._withheld[entry].update(f"{table}.{column}" for column in near)
                meant.update(near)
        return named | meant

    def warnings(self) -> Iterator[str]:
        """One for each entry that fits no column."""
        for entry in (*self._entries, *self._exempt):
            withheld = sorted(self._withheld.get(entry, ()))
            if withheld or self._is_mistaken(entry):
                more = f" and {len(withheld) - _MOST_NAMED:,} more" if len(withheld) > _MOST_NAMED else ""
                names = ", ".join(withheld[:_MOST_NAMED]) + more
                effect = f" It may mean {names}, so no values were taken there." if withheld else ""
                yield f"{entry.setting}: {self._fault(entry)}{effect} Correct the entry, or remove it."

    def _is_mistaken(self, entry: _Entry) -> bool:
        if entry not in self._mistaken:
            has_column = self._inventory.has_column
            self._mistaken[entry] = not any(has_column(column, tables) for tables, column in reversed(entry.readings))
        return self._mistaken[entry]

    def _may_mean_table(self, entry: _Entry, table: str) -> bool:
        """The name of a table that doesn't exist may stand for any table."""
        tables = entry.readings[-1][0]
        return matches_table(tables, table) or not self._inventory.has_table(tables)

    def _fault(self, entry: _Entry) -> str:
        (tables, column), inventory = entry.readings[-1], self._inventory
        if inventory.is_partial:
            return f"{entry.text!r} fits no column of the tables that could be listed."
        if not inventory.has_table(tables):
            return f"there is no table {tables!r}.{suggest_table(tables, inventory.tables())}"
        is_list = any(mark in column for mark in ",;")
        advice = " Give each name an entry of its own." if is_list else suggest(column, inventory.columns(tables))
        return f"there is no column {entry.text!r}.{advice}"


def tagged_sensitive(names: Collection[str], job: Job) -> set[str]:
    tagged = _folded(job.sensitive_columns)
    return {name for name in names if job.all_sensitive or name.casefold() in tagged}


class Inherited(NamedTuple):
    """How a column comes by another's sensitivity."""

    why: str
    is_declared: bool
    """Whether a person listed or tagged the other, and it wasn't only guessed."""


def guessed_sensitive(
    table: str, columns: Sequence[Column], named: SensitiveNames, known: "KnownColumns", made: Mapping[str, Inherited]
) -> dict[str, Guess]:
    """Give the columns that are sensitive by their name, by what an earlier run saw in them, or by their lineage."""
    personal, guesses = PersonalNames(table, [column.name for column in columns]), {}
    for column, name in ((column, column.name) for column in columns):
        inherited = made.get(name)
        # `notSensitive: "*"` ends the guessing, and mustn't undo what a person has declared.
        if named.is_exempt(table, name, by_pattern=not (inherited and inherited.is_declared)):
            continue
        if what := personal.what(name, column.kind):
            guesses[name] = Guess(by="name", why=f"its name says that it holds {what}")
        elif inherited:
            guesses[name] = Guess(by="lineage", why=inherited.why)
        elif (earlier := known.guesses.get(name)) and earlier.by == "values":
            guesses[name] = earlier
    return guesses


@dataclass(frozen=True)
class KnownColumns:
    """The last run's columns, by which a sensitive one is followed through a rename. A rename loses its tag."""

    names: frozenset[str] = frozenset()
    sensitive: frozenset[str] = frozenset()
    in_doubt: frozenset[str] = frozenset()
    guesses: Mapping[str, Guess] = field(default_factory=dict)

    def maybe_renamed_sensitive(self, names: Collection[str], job: Job) -> set[str]:
        """Before the scan no rename can be told, so any new column may be a sensitive one that is gone."""
        doubtful = set(self.in_doubt.intersection(names))
        if job.listed_columns and not _folded(names) >= _folded(job.sensitive_columns):
            listed = _folded(job.listed_columns)
            doubtful.update(name for name in names if name.casefold() not in listed)
        return doubtful | (set(names) - self.names if self.sensitive.difference(names) else set())

    def still_in_doubt(
        self, doubtful: frozenset[str], names: Collection[str], renames: Mapping[str, str]
    ) -> tuple[str, ...]:
        """After the scan, keep those of the doubtful columns that the renames found don't clear."""
        gone = self.sensitive.difference(names)
        known = {*self.in_doubt, *(new for old, new in renames.items() if old in gone)}
        unexplained = frozenset() if gone and gone.issubset(renames) else doubtful.difference(renames.values())
        return tuple(sorted(doubtful & known | unexplained))


def _folded(names: Collection[str]) -> set[str]:
    return {name.casefold() for name in names}
