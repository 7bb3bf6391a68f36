"""What a rule is given: a table or one of its columns, with its series and its tuning."""

import math
from collections.abc import Collection, Sequence
from datetime import date
from functools import cached_property

from year_profiler.judge import wording
from year_profiler.judge.calendar import coverage, off_years, split_years
from year_profiler.judge.clock import Clock
from year_profiler.judge.thresholds import Tuning, tuning_for
from year_profiler.judge.timeline import ColumnTimeline, Timeline, column_by_year, rows_by_year
from year_profiler.periods import Period
from year_profiler.records.days import Days
from year_profiler.records.expectations import Check, Learned
from year_profiler.records.findings import Finding
from year_profiler.records.profile import ColumnProfile, TableProfile
from year_profiler.records.snapshot import RunPoint
from year_profiler.series import Episode, Series, episodes
from year_profiler.settings import Settings

RECENT_DAYS = 92
QUIET = "the settings name it as a quiet period"
_LEAST_RATIO = 1.3
"""Less isn't worth a finding, however steady the series was."""


class Context:
    name: str | None = None

    def __init__(self, table: "TableContext", tuning: Tuning) -> None:
        self.table, self.tuning = table, tuning
        self.thresholds, self.strictness, self.disabled, self.floors = tuning

    def least(self, series: Series, threshold: str) -> float:
        """By day, the series' own past is the standard, and a threshold counts only if the user has set it."""
        is_binding = series.axis.unit == "year" or threshold in self.floors
        value: float = getattr(self.thresholds, threshold)
        if threshold.endswith("_share"):
            return value if is_binding else 0
        return math.log(value if is_binding else min(value, _LEAST_RATIO))

    def episodes(
        self, series: Series, threshold: str, directions: Sequence[int] = (1,), since: int = 0
    ) -> list[Episode]:
        begins = 0 if series.axis.unit == "year" else self.table.timeline.begins
        least = self.least(series, threshold)
        found = episodes(series, least, self.strictness, directions, max(since, begins))
        return [each for each in found if each.size >= least or threshold not in self.floors]

    def label(self, year: int) -> str:
        return self.table.period.label(year)

    def when(self, first: int, last: int, *, lasting: bool = False) -> str:
        return wording.when(first, last, self.table.period, lasting=lasting)

    def listed(self, years: Sequence[int]) -> str:
        return wording.years(years, self.table.period)

    def is_recent(self, day: date) -> bool:
        return (self.table.today - day).days <= RECENT_DAYS


class TableContext(Context):
    is_of_runs = False
    """Whether its years stand for runs."""

    def __init__(
        self,
        profile: TableProfile,
        settings: Settings,
        today: date,
        lacks: Collection[str] = (),
        days: Days | None = None,
    ) -> None:
        super().__init__(self, tuning_for(settings, profile.name))
        self.profile, self.settings, self.today, self.days = profile, settings, today, days
        self.known: Sequence[Finding] = ()
        """The findings of the last run."""
        self.learned = Learned()
        self.runs: Sequence[RunPoint] = ()
        """Those that read the same rows, up to this one."""
        self.clock = Clock.at_the_start_of(today)
        self.lacks = lacks
        """The metrics that the table's engine can't take."""
        self.period = Period.of(profile)
        self.this_year = self.period.key_of(today)
        self.sample_fraction = (profile.sample_percent or 100) / 100
        self.years, self.strays = split_years(profile.as_shown(), self.this_year)
        self.covers = coverage(self.years, self.this_year)
        self.off_years = off_years(self.years)
        self.quiet_periods = settings.for_table(profile.name).quiet_periods

    def is_quiet(self, first: date, last: date) -> bool:
        """Whether most of these days lie in quiet periods."""
        days = sum(max(0, (min(last, each.last) - max(first, each.first)).days + 1) for each in self.quiet_periods)
        return 2 * days > (last - first).days + 1

    @cached_property
    def by_year(self) -> Timeline:
        return rows_by_year(self.years, self.period, self.sample_fraction)

    @cached_property
    def timeline(self) -> Timeline:
        """Along the finest axis that the table has. It takes a table with some real year."""
        first = self.period.first_day(self.years[0].year)
        by_day = self.days and Timeline.of_days(self.days, first, self.today, self.period, self.sample_fraction)
        return by_day or self.by_year

    @property
    def has_days(self) -> bool:
        return bool(self.years) and self.timeline is not self.by_year

    @property
    def has_no_past(self) -> bool:
        """Whether only earlier runs can be its standard: it has no date, or each load gives all rows a new one."""
        if self.profile.year_column is None or self.days is None:
            return self.profile.year_column is None or any(run.metrics for run in self.runs)
        days, rows = (each[self.days.rows.days > 0] for each in (self.days.rows.days, self.days.rows.numbers))
        is_of_all = rows.sum() >= 0.9 * self.profile.row_count * self.sample_fraction
        return bool(len(days) and days.max() - days.min() <= 1 and is_of_all)

    def check(self, name: str | None) -> Check | None:
        return next((check for check in self.learned.checks if check.name == name), None)

    @property
    def checks(self) -> list[Check]:
        """Those that were counted."""
        return [check for check in self.learned.checks if check.years is not None]

    @cached_property
    def fields(self) -> dict[str, list[str]]:
        """By their parent."""
        parents = dict.fromkeys(each.parent for each in self.profile.columns)
        return {name: [each.name for each in self.profile.columns if each.parent == name] for name in parents if name}

    @cached_property
    def columns(self) -> list["ColumnContext"]:
        return [ColumnContext(self, column) for column in self.profile.columns]

    def of(self, name: str | None) -> Context:
        return next((column for column in self.columns if column.name == name), self)


class ColumnContext(Context):
    name: str

    def __init__(self, table: TableContext, profile: ColumnProfile) -> None:
        own = table.settings.rules and tuning_for(table.settings, table.profile.name, profile.name)
        super().__init__(table, own or table.tuning)
        self.profile, self.name = profile, profile.name
        self.gives_the_year = profile.name == table.profile.year_column
        real, least = {year.year for year in table.years}, self.thresholds.min_rows / table.sample_fraction
        self.years = [year for year in profile.years if year.year in real and year.rows >= least]
        """The real years that have rows enough to judge."""
        self.filled_years = [y for y in self.years if y.values_count >= least and y.year not in table.off_years]
        """Those of them that have values enough, and aren't tiny beside both neighbours."""

    @cached_property
    def by_year(self) -> ColumnTimeline:
        """With its frequent values as labels."""
        return column_by_year(self.profile, self.years, self.table.by_year, lists_shapes=False)

    @cached_property
    def shapes(self) -> ColumnTimeline:
        """With the shapes of its texts as labels, by day if they or nearly all of its values were so counted."""
        if (days := self.timeline).measured.lists_shapes:
            return days
        if days is self.by_year or not days.lists():
            return column_by_year(self.profile, self.years, self.table.by_year, lists_shapes=True)
        return ColumnTimeline(days.timeline, days.measured.by_shape(), "text")

    @cached_property
    def timeline(self) -> ColumnTimeline:
        days = self.table.timeline.measured.columns.get(self.name)
        return ColumnTimeline(self.table.timeline, days, self.profile.kind) if days else self.by_year
