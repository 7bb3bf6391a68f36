"""A year column for each table of a workflow: the one that is named, or else a proposal. Nothing is scanned."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from year_profiler.errors import SkippedError, YearProfilerError
from year_profiler.names import is_pattern
from year_profiler.openmetadata.admin.workflow_file import WorkflowFile
from year_profiler.openmetadata.api import Catalog
from year_profiler.openmetadata.table import CatalogTable
from year_profiler.openmetadata.tags import Tagging, Tags
from year_profiler.openmetadata.workflow.connection import Connection
from year_profiler.openmetadata.workflow.job import JobBuilder, tagging_of
from year_profiler.plan.guess import candidates
from year_profiler.plan.plan import plan_table
from year_profiler.records.base import Record
from year_profiler.settings import Settings

_NO_GUARD = 2**63


class Proposal(Record):
    table: str
    column: str | None = None
    reason: str
    configured: bool = False
    """A run would profile the table like this as things stand."""
    is_guessed: bool = False
    has_no_date: bool = False
    """An entry under `tables` is then all that it takes to have it profiled."""
    error: bool = False
    """A run would fail on this table, for `reason`."""


def propose_year_columns(workflow: Path) -> list[Proposal]:
    file = WorkflowFile(workflow)
    settings = file.settings()
    with file.catalog() as (metadata, catalog), closing(Connection()) as connection:
        jobs, records = file.tables(metadata)
        return proposals(records, jobs, catalog, connection, settings)


def proposals(
    records: Sequence[Any], jobs: JobBuilder, catalog: Catalog, connection: Connection, settings: Settings
) -> list[Proposal]:
    """There is none for a table that a tag leaves out."""
    tags = Tags(catalog)
    tagged = ((record, tagging_of(record.entity, tags)) for record in records)
    return [
        _propose(record, tagging, jobs, connection, settings)
        for record, tagging in tagged
        if tagging.choice != "skip" or jobs.is_named(record.entity, settings)
    ]


def _propose(record: Any, tagging: Tagging, jobs: JobBuilder, connection: Connection, settings: Settings) -> Proposal:
    job = jobs.build(record.entity, None, tagging)
    may_guess = settings.may_guess_year_column(job.guess_year_column)
    sensitive = CatalogTable(record.entity.model_dump(mode="json")).sensitive_columns
    guessing = settings.replace(guess_year_column=True, max_rows=_NO_GUARD, max_bytes=_NO_GUARD)
    try:
        warehouse = connection.warehouse(record.profiler_source)
        plan = plan_table(job.replace(sensitive_columns=sensitive), warehouse, guessing, settings.today())
    except YearProfilerError as error:
        return Proposal(table=job.name, reason=str(error), error=not isinstance(error, SkippedError))
    found = plan.year_column
    has_no_date = found.name is None and not candidates(plan.table.columns)
    is_named = has_no_date and not all(map(is_pattern, settings.entries_for(job.name)))
    return Proposal(
        table=job.name,
        column=found.name,
        reason=found.reason,
        configured=not found.guessed or may_guess or is_named,
        is_guessed=found.guessed,
        has_no_date=has_no_date,
    )
