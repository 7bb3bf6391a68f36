"""What has held in a table, or was declared to: as people see it, and as the next run checks it."""

from datetime import date
from typing import Literal

from year_profiler.records.base import Record, digest
from year_profiler.records.source import Column

ExpectationKind = Literal[
    "references", "formula", "order", "filled_when", "balance", "one_current", "total", "type", "rule"
]
ACROSS_ROWS: tuple[ExpectationKind, ...] = ("references", "balance", "one_current", "total")
"""These take a join. The others are checked in the row itself."""


class Parent(Record):
    """The table that a key refers to, or that a total is made from."""

    table: str
    columns: tuple[str, ...]
    """For a total of rows, there are none."""


class Expectation(Record):
    name: str
    """By this name `ignoreExpectations` switches it off."""
    kind: ExpectationKind
    columns: tuple[str, ...]
    sentence: str
    share: float | None = None
    """Of the rows that it applies to, those in which it holds. It is null if they couldn't be counted."""
    origin: Literal["learned", "declared", "settings"] = "learned"
    parent: Parent | None = None


class OtherTable(Record):
    """A check's parent, as it was when the check was last counted."""

    rows_sql: str
    """What stands after FROM, in a finding's query."""
    columns: tuple[Column, ...]
    year_column: Column | None = None
    time_zone: str = "UTC"
    change_token: str | None = None
    census: dict[int, int] = {}
    """Its rows in some fixed classes of keys. A class that shrinks has lost rows, whatever the others gained."""


class Counts(Record):
    tested: int = 0
    broken: int = 0
    gap: float = 0
    """For a sum: by how much it is off, in all."""


class Check(Expectation):
    """An expectation, with all that it takes to count its breaks."""

    claim: str
    """Opens the sentence of a break, as in "total is not net + tax"."""
    holds: str = ""
    """A predicate on a row, as `expect` takes it. For `one_current`, it says which rows are current."""
    names_codes: bool = False
    """Whether `holds` has values of its last column. A store that keeps no values leaves it empty."""
    tolerance: float = 0
    """For a sum: what rounding may add to it with each row."""
    by_month: bool = False
    other: OtherTable | None = None
    years: dict[int, Counts] | None = None
    """None while its rows aren't counted."""

    @property
    def key(self) -> str:
        """Its name among the columns of a scan, which no column of a table can have."""
        return f"\0{self.name}"

    @property
    def total(self) -> Counts:
        years = (self.years or {}).values()
        return Counts(**{name: sum(getattr(each, name) for each in years) for name in Counts.model_fields})

    @property
    def is_stated(self) -> bool:
        """Whether it is a steward's own rule, of which any break is news."""
        return self.origin == "settings"

    @property
    def without_values(self) -> "Check":
        """A steward's rule may name values, and a gap may be the amount of one row."""
        years = self.years and {year: each.replace(gap=0) for year, each in self.years.items()}
        if self.kind == "rule":
            return self.replace(years=years, holds=digest(self.holds), sentence="", claim="")
        return self.replace(years=years, holds="" if self.names_codes else self.holds)

    @property
    def expectation(self) -> Expectation:
        total, shown = self.total, {name: getattr(self, name) for name in Expectation.model_fields}
        return Expectation(**shown | {"share": 1 - total.broken / total.tested if total.tested else None})


class Learned(Record):
    """What runs have found out about a table, beyond its numbers."""

    day: date | None = None
    """When it was last looked for. None if it never was."""
    rows: int = 0
    """The table's rows on that day, or 0 if the budget cut the learning short."""
    basis: str = ""
    """Stands for the columns and the settings that it was learned from."""
    beside: tuple[str, ...] = ()
    """The tables that its columns' names pointed to. When another comes, it is learned again."""
    fields: tuple[Column, ...] = ()
    checks: tuple[Check, ...] = ()
    retired: tuple[str, ...] = ()
    """Checks whose lasting break was accepted. Only the newest rows can bring one back."""


def expectation_name(kind: str, *columns: str) -> str:
    """Users' settings hold these names, so the formula must never change."""
    return f"{kind}:{'+'.join(columns)}"
