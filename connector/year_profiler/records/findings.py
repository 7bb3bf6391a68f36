"""What was judged."""

from datetime import date
from typing import Literal

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer
from pydantic.json_schema import SkipJsonSchema

from year_profiler.records.base import Record, Value
from year_profiler.records.schema import SchemaChange

FindingKind = Literal[
    "missing_year",
    "row_drop",
    "row_surge",
    "duplicate_rows",
    "undated_rows",
    "stale",
    "null_spike",
    "blank_spike",
    "placeholder",
    "starts_filled",
    "stops_filled",
    "frozen",
    "scale_change",
    "level_shift",
    "format_change",
    "values_changed",
    "lost_uniqueness",
    "implausible_date",
    "out_of_order",
    "non_finite",
    "orphaned_keys",
    "formula_broken",
    "out_of_balance",
    "rule_broken",
    "history_changed",
    "schema_change",
]
BETWEEN_RUNS: tuple[FindingKind, ...] = ("history_changed", "schema_change")
Severity = Literal["info", "warning", "critical"]
SEVERITIES: tuple[Severity, ...] = ("info", "warning", "critical")


class CloseUp(Record):
    """A finding's number in the weeks around its first day, for the report's chart."""

    form: Literal["share", "rows", "size", "length"]
    step: Literal["day", "week", "month"]
    start: date
    values: tuple[float | None, ...]
    """For each step. If there is a `rest`, they are those of the finding's segment."""
    rest: tuple[float | None, ...] | None = None
    """The same for the other rows."""


class Focus(Record):
    """What a finding's sentence is about, for the report's chart and the usable years."""

    column: str | None = None
    values: tuple[Value, ...] = ()
    """The values, shapes or months that it names."""
    spans: tuple[tuple[int, int], ...] = ()
    """The first and last years of the rows that its query reads."""
    is_by_day: bool = False
    """Whether it is dated to its days."""
    id_by_year: str | None = None
    """The id that it had as a part of a finding by year, if a stored run knew it so."""
    seen_by_year: float | None = None
    """Its number over whole years."""
    awaits_segment: bool = False
    """Whether its segment has yet to be looked for, so that the next scan of the table does."""
    is_excused: bool = False
    """Whether its sentence says why it may be no fault."""
    bases: tuple[str, ...] = ()
    """Digests of the counts that it was found in. While they stay, its rows aren't read again."""
    rows_before: dict[int, int] = {}
    """For closed years that lost rows: how many each had, by which a later run tells whether they are back."""
    close_up: CloseUp | None = None
    expectation: str | None = None
    """The name of the expectation that is broken."""
    other_table: str | None = None
    other_columns: tuple[str, ...] = ()
    """That expectation's parent, and its columns there."""
    run: int | None = None
    """For one that only a comparison of runs shows: the number of the run that first saw it."""
    was_always_there: bool = False
    """Whether it is no change, but a few rows that look wrong."""


class Condition(Record):
    """The rows in which a code column has one of these values."""

    column: str
    values: tuple[Value, ...]


class Segment(Condition):
    """The rows that a fault is confined to."""

    within: Condition | None = None
    """A second condition, which narrows the rows further. It is left out of the JSON where there is none."""

    @model_serializer(mode="wrap")
    def _without_absent(self, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        # A return type would replace the fields in the JSON schema.
        return {key: value for key, value in serialize(self).items() if value is not None}

    @property
    def parts(self) -> tuple[Condition, ...]:
        return (self, self.within) if self.within else (self,)


class Finding(Record):
    id: str
    """The same on every run, and after a column is renamed."""
    kind: FindingKind
    severity: Severity
    columns: tuple[str, ...] = ()
    """Empty when it concerns whole rows."""
    year: int | None = None
    """The first year of the new behaviour, or None for a change between runs that has no year."""
    through_year: int | None = None
    lasting: bool = False
    """A step that stays. `throughYear` then moves on with the table."""
    first_day: date | None = None
    """The first affected day. It is None where the year column has no days, or it was there from the start."""
    last_day: date | None = None
    """The last affected day. It is None while the fault goes on."""
    segment: Segment | None = None
    """The rows that the fault is confined to. It is never of a sensitive column."""
    cause: str | None = None
    """An id that findings share when they are one event, in one table or in several, or one fault that recurs."""
    message: str
    sql: str = ""
    rank: int = 0
    """1 for the finding of its table to read first."""
    metric: str | None = None
    """The JSON key of the metric that shows it best."""
    seen: float | None = None
    expected: float | None = None
    rows_affected: int | None = None
    status: Literal["new", "ongoing", "gone", "accepted"] = "new"
    first_seen: date | None = None
    after_first_run: bool = False
    """It wasn't there when the table was first profiled."""
    note: str | None = None
    """Why it was accepted."""
    schema_change: SchemaChange | None = None
    focus: Focus = Focus()
    aliases: SkipJsonSchema[tuple[str, ...]] = Field((), exclude=True)
    """The ids that it may have had in earlier runs."""

    rose_from: SkipJsonSchema[Severity | None] = Field(None, exclude=True)
    """Its severity in the last run, if that was lower."""
    came_back: SkipJsonSchema[bool] = Field(False, exclude=True)
    """Whether it had ended by the last run."""

    @property
    def is_still_broken(self) -> bool:
        """Whether it is a fault, and not only news, that hasn't ended."""
        return self.severity != "info" and (self.lasting or self.year is None or self.kind == "history_changed")

    @property
    def lapses(self) -> bool:
        """Whether it is told by one run only, and is then gone though nothing was mended."""
        is_loss = self.severity == "critical" or (bool(self.focus.rows_before) and self.severity != "info")
        return self.kind == "history_changed" and not is_loss

    @property
    def years(self) -> list[int]:
        """The years whose rows it concerns, in order."""
        if self.year is None:
            return []
        read = sorted({year for first, last in self.focus.spans for year in range(first, last + 1)})
        # For a fault that was there from the start, `year` is that in which it ended.
        has_ended = bool(read) and (read[-1] < self.year or (self.first_day is None and self.last_day is not None))
        # The spans are those of one column, so their gaps say nothing of the others.
        has_gaps = len(self.focus.spans) > 1 and len(self.columns) <= 1
        return read if has_ended or has_gaps else list(range(self.year, (self.through_year or self.year) + 1))


class Cause(Record):
    """One event that shows as several findings, or one fault that recurs."""

    id: str
    """It is the `cause` of each of those findings."""
    message: str
    first_day: date | None = None
    finding_ids: tuple[str, ...] = ()
    """Those upstream come first. Accepted findings are among them."""
    tables: tuple[str, ...] = ()
    upstream_table: str | None = None
    """The table furthest upstream, where lineage shows that the event spread from one."""


class Acceptance(Record):
    """A person's word that a finding is fine. It holds until the finding's numbers move."""

    id: str
    note: str
    seen: float | None = None
    """The finding's number when it was accepted. If left out, the first run that sees the acceptance records it."""
    through_year: int | None = None
    last_day: date | None = None
    rows: int | None = None
    column_count: int | None = None
    """Where it is given, the acceptance states all of its extent, and nothing is left to record."""


class RecommendedTest(Record):
    column: str
    test: Literal["not_null", "unique"]
    share: float
    """Of the rows that pass it today."""
    breaking_rows: int
    breaking_years: tuple[int, ...] = ()
    estimated: bool = False
