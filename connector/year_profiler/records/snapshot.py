"""What one run leaves for the next."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Any, Literal

from pydantic import Field, ValidationError

from year_profiler.errors import InputError
from year_profiler.records.base import Record
from year_profiler.records.drafts import Draft, DraftSkip, TableDraft
from year_profiler.records.expectations import Counts, Learned
from year_profiler.records.findings import Acceptance, Finding
from year_profiler.records.migrations import FORMAT_VERSION, migrated
from year_profiler.records.notices import Notice
from year_profiler.records.profile import Metrics, TableProfile
from year_profiler.records.schema import Lineage, SchemaBaseline
from year_profiler.records.source import Column, TextForm

MISSES_THAT_TELL = 2
"""A cache that was empty so often in a row doesn't outlive its run."""
Cache = Callable[[], bytes | None]
"""Gives a table's packed parts, which are fetched or packed only if they are needed. None if they are lost."""


class ColumnPoint(Record):
    null_count: int
    distinct_count: int | None = None
    distinct_error: float | None = None


class RunPoint(Record):
    """The few numbers of one run that are followed from run to run."""

    day: date
    row_count: int
    columns: dict[str, ColumnPoint] = {}
    number: int = 0
    """It rises from each run to the next."""
    checks: dict[str, Counts] = {}
    """By name, without the newest days, whose parents may be on their way."""
    last_day: date | None = None
    """The newest day that had rows."""
    metrics: dict[str, Metrics] = {}
    """By column, for a table whose rows have no past but the earlier runs."""
    duplicate_rows: int | None = None
    faulty: tuple[str, ...] = ()
    """The columns that were wrong in it, with "" for whole rows. The way back from those is no fault."""


class Sighting(Record):
    """How far a table's rows reached, at the first and the last of the runs that found them so."""

    reach: datetime
    first: datetime
    last: datetime
    was_overdue: bool = False


class AcceptedAs(Record):
    """A finding as it was when it was accepted. A changed note accepts it afresh."""

    acceptance: Acceptance
    seen: float | None = None
    through_year: int | None = None
    """None for a step that stays."""
    last_day: date | None = None
    rows: int | None = None
    """None for a fault that may still gain rows."""
    column_count: int = 0
    seen_by_year: float | None = None
    """Set where its number was, or may have been, taken over whole years and not over the fault's own days."""


class Origin(Record):
    """Enough to write a finding's query with no connection."""

    dialect: str
    rows_sql: str
    """What stands after FROM."""
    year_column: Column | None
    time_zone: str = "UTC"
    year_format: str | None = None
    text_form: TextForm | None = None
    is_guessed: bool = False


class SourceMark(Record):
    """Tells apart the sources that share a state folder."""

    address: str
    """A file's or a folder's real path, or a database's URL without its login."""
    from_state: str | None = None
    """For a path: the way to it from the state folder, which stays the same when both are moved."""
    name: str | None = None
    """The setting `sourceName`."""


class Snapshot(Record):
    format_version: Literal[2] = 2
    profile: TableProfile
    origin: Origin
    source: SourceMark | None = None
    holds_values: bool = True
    change_token: str | None = None
    rows_digest: str = ""
    """Stands for which rows were read, and how they got their year. Runs compare only if it is the same."""
    metrics_digest: str = ""
    """Stands for what was measured on those rows."""
    rules_digest: str = ""
    """Stands for the thresholds that `findings` were judged by."""
    last_full_pass: date | None = None
    cache_digest: str = ""
    """Stands for the parts that this run left. No others are taken for them."""
    cache: Cache | None = Field(None, exclude=True, repr=False)
    """It is no part of the JSON, and losing it costs only a full pass."""
    cache_misses: int = 0
    """How many runs in a row have read the table whole, because its parts were lost."""
    findings: tuple[Finding, ...] = ()
    """Open and accepted ones."""
    dismissed: tuple[str, ...] = ()
    """The keys of the suspects that the rows explained away, so that they aren't paid for again."""
    accepted_as: dict[str, AcceptedAs] = {}
    """By finding id."""
    first_names: dict[str, str] = {}
    """For each renamed column, the name that its findings' ids were made from."""
    still_sensitive: tuple[str, ...] = ()
    """Columns that are, or may be, a sensitive one under a new name. A rename loses its tag."""
    runs: tuple[RunPoint, ...] = ()
    sightings: tuple[Sighting, ...] = ()
    learned: Learned = Learned()
    baseline: SchemaBaseline | None = None
    drafts: tuple[Draft, ...] = ()
    table_draft: TableDraft | None = None
    draft_skips: tuple[DraftSkip, ...] = ()
    """Columns that the model couldn't describe, so that it isn't paid to fail again."""
    notices: dict[str, Notice] = {}
    """By finding id."""
    publisher: dict[str, Any] = {}
    """The catalog publisher's own notes. The pipeline never reads them."""

    @property
    def lineage(self) -> tuple[Lineage, ...]:
        return self.baseline.lineage if self.baseline else ()

    def repeats(self, earlier: "Snapshot") -> bool:
        """Whether it says nothing that `earlier` doesn't, other than that another run came."""
        return (self._timeless(), self._longest_wait) == (earlier._timeless(), earlier._longest_wait)

    @property
    def _longest_wait(self) -> int:
        """In days, up to a week. It tells a weekly load from weekly runs."""
        waits = ((each.last - each.first).days for each in self.sightings if (each.first - each.reach).days < 7)
        return min(max(waits, default=0), 7)

    def _timeless(self) -> dict[str, Any]:
        return self.model_dump(
            exclude={
                "runs": True,
                "sightings": True,
                "last_full_pass": True,
                "profile": {"years": {"__all__": {"measured_on", "checked_on"}}},
                "findings": {"__all__": {"status"}},
            }
        )


def load_snapshot(data: object, origin: str) -> Snapshot:
    """The snapshot in parsed JSON of this format, or of any earlier one."""
    version = data.get("formatVersion") if isinstance(data, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"{origin} was written by a newer year-profiler (format {version}). Upgrade to read it.")
    try:
        return Snapshot.model_validate(migrated(data) if isinstance(data, dict) else data)
    except (ValidationError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{origin} isn't a readable snapshot. Restore it, or remove it to start afresh.") from error
