"""What was measured: columns by years by metrics."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import SerializerFunctionWrapHandler, model_serializer

from year_profiler.records.base import Number, Record, Value
from year_profiler.records.findings import FindingKind
from year_profiler.records.source import Column

MetricGroup = Literal[
    "distinct", "range", "moments", "median", "lengths", "topValues", "shapes", "uniqueness", "duplicates"
]
"""Metrics that can be switched off together. Row, value and null counts are always taken."""

PLAUSIBLE_YEARS = range(1000, 2200)
UNDATED = -99_999_999
"""The year of rows with no date, so that in a result a NULL year can only mean all years."""
WHOLE = 1100
"""A table with no date is measured and stored as if all its rows were of this year. No result holds it."""

PROBE_ROWS = 10_000
"""Of each year of a large table: what its estimated frequent values and medians rest on."""

LEAST_HOLDERS = 5
"""A text is shown only if so many rows of its table hold it."""
FEW_NUMBERS = 8
"""A column with no more different numbers holds codes."""

Role = Literal["key", "rising_id", "measure", "code", "free_text", "date", "flag", "other"]
Verdict = Literal["passed", "flagged", "too_few_years", "empty", "not_judged"]


class ValueCount(Record):
    value: Value
    count: int


class Metrics(Record):
    """One column over some rows. A metric that doesn't apply, or wasn't taken, is left out of the JSON."""

    values_count: int
    null_count: int
    null_proportion: float | None = None
    distinct_count: int | None = None
    distinct_proportion: float | None = None
    distinct_error: float | None = None
    """The relative standard error of an estimated distinct count."""
    duplicate_count: int | None = None
    """Values that repeat an earlier one. Present only when it was counted exactly."""
    min: Number | str | None = None
    max: Number | str | None = None
    mean: float | None = None
    sum: Number | None = None
    stddev: float | None = None
    median: Number | None = None
    zero_count: int | None = None
    negative_count: int | None = None
    non_finite_count: int | None = None
    copy_count: int | None = None
    """Values other than zero that equal the next column's, where both columns are numbers."""
    implausible_count: int | None = None
    """Dates before the year 1000 or after 2199."""
    min_length: int | None = None
    max_length: int | None = None
    mean_length: float | None = None
    blank_count: int | None = None
    spaced_count: int | None = None
    """Texts that hold a space, which tells prose from identifiers."""
    top_values: tuple[ValueCount, ...] | None = None
    withheld_count: int | None = None
    """Rows of the entries that are left out of `topValues`, since fewer than five rows of the table hold each."""
    relative_size: float | None = None
    """For a sensitive column: the year's mean, as a multiple of that of all years."""
    relative_spread: float | None = None
    """For a sensitive column: the standard deviation, as a multiple of the mean."""
    shapes: tuple[ValueCount, ...] | None = None
    """Texts with each run of capitals as A, of other letters as a, and of digits as 9."""
    estimated: tuple[str, ...] = ()
    """The keys above whose numbers are estimates."""

    @property
    def rows(self) -> int:
        return self.values_count + self.null_count

    @model_serializer(mode="wrap")
    def _without_absent(self, serialize: SerializerFunctionWrapHandler) -> Any:
        return {key: value for key, value in serialize(self).items() if value not in (None, (), [])}


class YearMetrics(Metrics):
    year: int


class NotJudged(Record):
    """A kind of finding that couldn't be looked for."""

    kind: FindingKind
    reason: Literal["too_few_years", "sensitive", "type", "engine", "sample", "not_measured", "switched_off", "noise"]
    detail: str


class Guess(Record):
    """Why a column is sensitive, though no setting and no tag names it."""

    by: Literal["name", "values", "lineage"]
    why: str
    """A clause, such as "its name says that it holds e-mail addresses"."""


class ColumnProfile(Column):
    sensitive: bool = False
    """If so, none of its values is given: only counts, lengths, shapes and relative sizes."""
    guess: Guess | None = None
    all_years: Metrics | None = None
    """Over every row, undated ones too. None if the column was skipped."""
    years: tuple[YearMetrics, ...] = ()
    undated: Metrics | None = None
    role: Role | None = None
    verdict: Verdict | None = None
    usable_years: str | None = None
    resolution: float | None = None
    """The smallest share of a week's rows in which new nulls would have been found. None if that is unknown."""
    not_judged: tuple[NotJudged, ...] = ()


class YearRows(Record):
    year: int
    row_count: int
    duplicate_rows: int | None = None
    """Rows that repeat an earlier one in every profiled column."""
    months: tuple[int, ...] | None = None
    """Rows in each month from the year's first, where the year column has months."""
    measured_on: date | None = None
    """The last day on which any of its months was measured."""
    checked_on: date | None = None
    """All its months were still as measured on this day, or later. An update since then may not show yet."""
    estimated: tuple[str, ...] = ()


class Skip(Record):
    """Something that wasn't done, for a column or (with no column) for the table."""

    column: str | None = None
    reason: str
    detail: str


class TableProfile(Record):
    name: str
    year_column: str | None = None
    """None for a table with no date, which has no years and is judged from run to run."""
    year_column_reason: str | None = None
    fiscal_year_start: int = 1
    """The month in which its years begin. Each has the number of the calendar year in which it starts."""
    as_of: date | None = None
    """Set when the run took this day for today, and left later rows unread."""
    row_count: int = 0
    undated_rows: int = 0
    duplicate_rows: int | None = None
    estimated: tuple[str, ...] = ()
    sample_percent: float | None = None
    """Set when a sample was read. Counts are then scaled up to the table, and marked as estimates."""
    from_year: int | None = None
    """Set when earlier years, and undated rows, were left unread."""
    from_day: date | None = None
    """Set for a table above the size guard. Its columns were read from this day on, and earlier rows only counted."""
    samples_blocks: bool = False
    """Whether the sample is of whole blocks, which says nothing of how many rows a year or a day has."""
    last_day: date | None = None
    """The newest day that has rows, up to today. It is None where the year column has no days."""
    next_day: date | None = None
    """The first day after it that should have rows."""
    overdue_on: date | None = None
    """The day from which the next rows are overdue, by the table's own rhythm."""
    overdue_after_days: int | None = None
    """So many days with no rows would be overdue on any day of the week."""
    last_at: datetime | None = None
    """The minute by which its newest rows had come, by its load column or else by its year column."""
    overdue_at: datetime | None = None
    """The moment from which the next rows are overdue, where its hours or its loads are known."""
    dormant: bool = False
    """The table was first seen over a year after its last row, so that no new rows are expected."""
    years: tuple[YearRows, ...] = ()
    columns: tuple[ColumnProfile, ...] = ()
    skips: tuple[Skip, ...] = ()
    not_judged: tuple[NotJudged, ...] = ()
    """Of the kinds that concern whole rows."""

    def column(self, name: str) -> ColumnProfile:
        return next(column for column in self.columns if column.name == name)

    @property
    def dating_column(self) -> ColumnProfile | None:
        """The year column's own profile, if it has one."""
        return next((column for column in self.columns if column.name == self.year_column), None)

    @property
    def is_read_whole(self) -> bool:
        """Whether no sample and no earliest year or day left rows out."""
        return not (self.sample_percent or self.from_year or self.from_day)

    def as_shown(self) -> "TableProfile":
        """Without the one year in which a table with no date is measured and stored."""
        if self.year_column is not None:
            return self
        return self.replace(years=(), columns=tuple(column.replace(years=()) for column in self.columns))
