"""Which of our open suggestions a later tag, or later data, has made unfit to accept."""

from collections.abc import Iterable

from metadata.ingestion.models.custom_basemodel_validation import revert_separators

from year_profiler.describe.facts import facts_about
from year_profiler.openmetadata.publish.blocks import one_line
from year_profiler.openmetadata.publish.draft_text import plain, without_source
from year_profiler.openmetadata.publish.inbox import Suggestion
from year_profiler.openmetadata.table import CatalogTable
from year_profiler.plan.sensitive import KnownColumns, SensitiveNames, guessed_sensitive, tagged_sensitive
from year_profiler.records.drafts import Draft
from year_profiler.records.findings import Finding
from year_profiler.records.job import Job
from year_profiler.records.results import TableResult
from year_profiler.records.snapshot import Snapshot
from year_profiler.settings import Settings


def newly_sensitive(job: Job, result: TableResult, previous: Snapshot | None, settings: Settings) -> set[str]:
    """The columns that are sensitive and weren't in the snapshot, casefolded. It needs no scan."""
    before = previous.profile.columns if previous else ()
    names = (*job.listed_columns, *(column.name for column in before))
    named = SensitiveNames(settings)
    now = tagged_sensitive(names, job) | named.named(names, job.name)
    now.update(guessed_sensitive(job.name, [c for c in before if not c.parent], named, KnownColumns(), {}))
    hidden = now - {column.name for column in before if column.sensitive}
    now.update(column.name for column in before if column.parent in hidden)
    now.update(column.name for column in result.columns if column.sensitive)
    return {name.casefold() for name in now} - {column.name.casefold() for column in before if column.sensitive}


def without_findings_on(columns: set[str], snapshot: Snapshot) -> Snapshot:
    """For a table that wasn't scanned. With no change token, its next run judges it afresh."""
    kept = tuple(
        finding
        for finding in snapshot.findings
        if finding.kind == "schema_change" or columns.isdisjoint(name.casefold() for name in _quoted_columns(finding))
    )
    return snapshot if kept == snapshot.findings else snapshot.replace(findings=kept, change_token=None)


def _quoted_columns(finding: Finding) -> tuple[str, ...]:
    return (*finding.columns, *(part.column for part in finding.segment.parts)) if finding.segment else finding.columns


def column_of(suggestion: Suggestion) -> str:
    """The warehouse's name, casefolded."""
    return str(revert_separators(suggestion.column or "")).casefold()


def may_quote_values(suggestion: Suggestion, result: TableResult, previous: Snapshot | None, sends: bool) -> bool:
    """A snapshot leaves out the drafts that quote values, so one that it doesn't know may be such a draft."""
    draft = _source_of(suggestion, (*result.drafts, *(previous.drafts if previous else ())))
    return draft.cell_values != "unseen" if draft else sends or previous is not None


def is_contradicted(suggestion: Suggestion, result: TableResult, table: CatalogTable) -> bool:
    if _source_of(suggestion, result.drafts):  # It was checked in this run, or a person wrote it.
        return False
    from year_profiler.describe.claims import contradiction  # its patterns are slow to compile

    column = next((one for one in result.columns if table.stored_name(one.name) == suggestion.column), None)
    facts = facts_about(column, result) if column else None
    return facts is not None and contradiction(plain(without_source(suggestion.text)), facts) is not None


def _source_of(suggestion: Suggestion, drafts: Iterable[Draft]) -> Draft | None:
    column, text = column_of(suggestion), suggestion.text
    own = (draft for draft in drafts if draft.column.casefold() == column)
    return next((draft for draft in own if draft.text == text or one_line(draft.text) == plain(text)), None)
