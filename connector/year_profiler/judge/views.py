"""What a rule is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from year_profiler.judge.limits import Limits
from year_profiler.judge.roles import mentions_calendar
from year_profiler.judge.series import Mix, Share, Stretch, high_stretches
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import FindingKind, Severity
from year_profiler.records.profile import PROBE_ROWS, ColumnProfile, TableProfile, ValueCount, YearMetrics, YearRows


@dataclass(frozen=True)
class Signal:
    """One rule's word on one column, or on whole rows. Those with one cause become one finding."""

    kind: FindingKind
    severity: Severity
    year: int | None
    through_year: int | None
    sentence: str
    """With no full stop."""
    evidence: Evidence
    metric: str
    seen: float
    expected: float
    rows: int
    column: str | None = None
    lasting: bool = False
    cause: str = ""
    """Signals of one kind and year are one finding only if this is the same too."""


@dataclass(frozen=True)
class TableView:
    profile: TableProfile
    limits: Limits
    this_year: int
    years: Sequence[YearRows]
    """The real ones."""
    strays: Sequence[YearRows]
    covers: dict[int, float]
    """For each partial year, the part of a whole year that it holds."""
    off_years: frozenset[int]

    @property
    def read(self) -> float:
        return (self.profile.sample_percent or 100) / 100

    def stretches(self, shares: Sequence[Share], least: float) -> list[Stretch]:
        return list(high_stretches(shares, least, self.limits.strictness))


@dataclass(frozen=True)
class ColumnView:
    table: TableView
    column: ColumnProfile
    limits: Limits
    years: Sequence[YearMetrics]
    """The real years that have rows enough to judge."""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def filled_years(self) -> list[YearMetrics]:
        """Those that have values enough to judge."""
        return [year for year in self.years if year.values_count * self.table.read >= self.limits.least.min_rows]

    @property
    def comparable_years(self) -> list[YearMetrics]:
        """Without the years that are tiny beside both neighbours: an off year holds another kind of row."""
        return [year for year in self.filled_years if year.year not in self.table.off_years]

    def read(self, year: YearMetrics, metric: str) -> float:
        """The part of the year's rows that `metric` was taken from."""
        return min(self.table.read, PROBE_ROWS / year.rows if metric in year.estimated else 1)

    def shares(self, count: Callable[[YearMetrics], int | None], metric: str = "") -> list[Share]:
        """`count` as a share of each year's values."""
        counted = ((year, count(year)) for year in self.comparable_years)
        return [Share(year.year, n, year.values_count, self.read(year, metric)) for year, n in counted if n is not None]

    def mixes(self, counts: Callable[[YearMetrics], Sequence[ValueCount] | None], metric: str) -> list[Mix]:
        listed = ((year, counts(year)) for year in self.comparable_years)
        return [
            Mix.of_counts(year.year, each, year.values_count, self.read(year, metric), self.cover(year.year))
            for year, each in listed
            if each
        ]

    def is_seasonal(self, year: int) -> bool:
        """A column that is named for the calendar has, in part of a year, only that part's values."""
        return self.cover(year) < 1 and mentions_calendar(self.name)

    def cover(self, year: int) -> float:
        return self.table.covers.get(year, 1)

    def stretches(self, shares: Sequence[Share], least: float) -> list[Stretch]:
        return list(high_stretches(shares, least, self.limits.strictness))

    def values_between(self, first: int, last: int) -> int:
        return sum(year.values_count for year in self.column.years if first <= year.year <= last)
