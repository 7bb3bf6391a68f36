"""What a run hands to people: the JSON of `--json`."""

from pathlib import Path
from typing import Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from year_profiler.records.base import Record
from year_profiler.records.drafts import Draft, TableDraft
from year_profiler.records.expectations import Expectation
from year_profiler.records.findings import Cause, Finding, RecommendedTest
from year_profiler.records.profile import TableProfile

Status = Literal["profiled", "unchanged", "planned", "skipped", "misconfigured", "failed"]


class Cost(Record):
    statements: int = 0
    scans: int = 0
    """Those that read the table, or the keys of one that it is checked against."""
    samples: int = 0
    """Statements that learn from a bounded part of a table."""
    cells_read: int = 0
    """Rows times columns that the statements asked for, after pruning by date. It is an estimate."""
    model_calls: int = 0
    seconds: float = 0


class DryRun(Record):
    """What a real run would spend on a table."""

    row_estimate: int | None = None
    size_bytes: int | None = None
    sql: tuple[str, ...] = ()
    """At the most: what a table's first scan shows can only narrow the later ones."""
    scans: int = 0
    """The most that it would take, without the one that explains. A large table's aren't all among `sql`."""
    choice: str | None = None
    """A sentence on what would be read, where that isn't the whole table."""
    explain_sql: str | None = None
    """The shape of one more scan, which follows only if the table has a new finding, and reads no more than the others.

    The finding decides its days, its counts and its code columns. It is None where no such scan can follow.
    """
    model_calls: int = 0
    learning: str | None = None
    """A sentence on what learning would read, and on what follows from it. None if it isn't due."""
    learning_sql: tuple[str, ...] = ()
    """The statements on samples that are sure to be sent. Others follow from what these find."""


class TableResult(TableProfile):
    status: Status = "profiled"
    """For the last three, the skip with no column says why."""
    findings: tuple[Finding, ...] = ()
    """Those that are open, by rank."""
    accepted_findings: tuple[Finding, ...] = ()
    gone_findings: tuple[Finding, ...] = ()
    """Open in the last run, and no longer."""
    expectations: tuple[Expectation, ...] = ()
    recommended_tests: tuple[RecommendedTest, ...] = ()
    drafts: tuple[Draft, ...] = ()
    table_draft: TableDraft | None = None
    cost: Cost = Cost()
    dry_run: DryRun | None = None
    read_from: SkipJsonSchema[tuple[Path, ...]] = Field((), exclude=True, repr=False)
    """The files and folders that its run read, which `write` must not replace."""


class RunResult(Record):
    format_version: Literal[1] = 1
    tables: tuple[TableResult, ...] = ()
    causes: tuple[Cause, ...] = ()
    errors: tuple[str, ...] = ()
    """Faults that belong to no table, such as a configured table that doesn't exist."""
    warnings: tuple[str, ...] = ()
    """Entries in the settings that fit nothing, such as a mistyped sensitive column. They don't fail the run."""
