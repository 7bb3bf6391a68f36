"""Reads what the catalog holds of a table before its scan, and brings it in line with the result afterwards.

The snapshot is written last, and only if no write may have been lost. The next run then finds the same
things to say, and sends only what is missing.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Any, TypeVar

from year_profiler.catalog import incidents, outdated
from year_profiler.catalog.api import Catalog, CatalogError, Json
from year_profiler.catalog.case_results import CaseKey, CaseResult, case_results, closing_results, schema_result
from year_profiler.catalog.cases import Cases
from year_profiler.catalog.inbox import Suggestion, inbox_of
from year_profiler.catalog.lineage import LineageReader
from year_profiler.catalog.marked_text import without_section
from year_profiler.catalog.permissions import FILE_SUGGESTIONS, SETUP_COMMAND, missing_needs
from year_profiler.catalog.section import section_of
from year_profiler.catalog.snapshots import read_snapshot, write_snapshot
from year_profiler.catalog.status import YearStatus
from year_profiler.catalog.suggestions import TableSuggestions
from year_profiler.catalog.table import CatalogTable
from year_profiler.impact.review import EARLIER_NAME
from year_profiler.records.job import Job
from year_profiler.records.results import TableResult
from year_profiler.records.snapshot import Snapshot
from year_profiler.settings import Settings

_T = TypeVar("_T")
# The kinds of request, each of which the catalog may refuse while it takes the others.
_SUGGEST = "file suggestions"
_WITHDRAW = "withdraw suggestions"
_CREATE_CASES = "create test cases"
_REPORT = "publish test results"
_READ_INCIDENTS = "read incidents"
_REMEMBER = "store snapshots, so the checks between runs are off"

_MAY_QUOTE = "It may quote a column that is now sensitive."


@dataclass
class Visit:
    """One table, from before its scan until it is published. What couldn't be read is None."""

    table: CatalogTable
    job: Job
    """With the catalog's tags."""
    previous: Snapshot | None = None
    suggestions: TableSuggestions | None = None
    cases: dict[CaseKey, Json] | None = None
    false_alarms: Json = field(default_factory=dict)
    given_up: set[str] = field(default_factory=set)
    interrupted: bool = False


class Publisher:
    def __init__(self, catalog: Catalog, settings: Settings, status: YearStatus, today: date) -> None:
        self._catalog, self._settings, self._status, self._today = catalog, settings, status, today
        self._inbox = inbox_of(catalog)
        self._cases = Cases(catalog)
        self._lineage = LineageReader(catalog)
        self._granted: set[str] = set()
        self._refused: set[str] = set()
        self._asked_permissions = False
        self._open_drafts: int | None = None

    def visit(self, table_id: str, job: Job) -> Visit:
        """Raises CatalogError if the table or its snapshot can't be read: that must not pass for a first run."""
        table = CatalogTable.read(self._catalog, table_id)
        job = job.replace(
            listed_columns=tuple(table.columns),
            sensitive_columns=table.sensitive_columns,
            all_sensitive=table.is_sensitive,
        )
        visit = Visit(table, job)
        try:
            visit.previous = read_snapshot(self._catalog, visit.table)
        except CatalogError as error:
            if not error.forbidden:
                raise
            self._refused.add(_REMEMBER)
        visit.false_alarms = dict(visit.previous.publisher.get(incidents.NOTES_KEY, {})) if visit.previous else {}
        if visit.table.link is None:
            self._status.say_once(
                "The catalog can't link to a table with this name, so nothing is filed.", visit.table.name
            )
            return visit
        self._attempt(_SUGGEST, visit, self._ask_permissions)
        visit.suggestions = self._attempt(_SUGGEST, visit, TableSuggestions, self._inbox, visit.table)
        if self._settings.test_cases != "none":
            self._read_cases(visit)
        return visit

    def complete(self, visit: Visit, *, drafting: bool) -> Job:
        """The job, with what the catalog knows and what it has room for."""
        job, table, depth = visit.job, visit.table, self._settings.lineage_depth
        wanted = self._attempt(_SUGGEST, visit, self._draft_columns, visit, job) if drafting else None
        return job.replace(
            keeps_losses=True,
            table_description=without_section(table.description) or None,
            column_descriptions=table.descriptions,
            draft_columns=wanted or (),
            accepted=incidents.acceptances(visit.false_alarms),
            lineage=(self._lineage.downstream(table, depth),) if depth else (),
        )

    def publish(self, visit: Visit, result: TableResult, snapshot: Snapshot | None) -> None:
        if visit.cases is not None:
            cases = list(case_results(result, visit.table, self._today.year))
            closing = [] if result.status == "skipped" else list(closing_results(visit.cases, cases))
            for case in (*cases, *closing):
                self._publish_case(visit, visit.cases.get(case.key), case, result)
        if result.status == "skipped":
            self.publish_unscanned(visit, result)
        # A skip doesn't take the place of a section with results.
        if visit.suggestions and (result.status != "skipped" or visit.previous is None):
            self._publish_suggestions(visit, visit.suggestions, result)
        if snapshot:
            self._remember(visit, incidents.with_notes(snapshot, visit.false_alarms))

    def publish_unscanned(self, visit: Visit, result: TableResult) -> None:
        """What can't wait for the next scan: schema changes, and the values of a column that has become sensitive."""
        previous = visit.previous
        if previous is None:
            return
        newly = outdated.newly_sensitive(visit.job, result, previous, self._settings)
        snapshot = outdated.without_findings_on(newly, previous)
        has_changes = result.findings or result.accepted_findings or incidents.UNSCANNED_KEY in previous.publisher
        if visit.cases is not None and has_changes and result.status != "failed":
            case = schema_result(result, visit.table, self._today.year)
            self._publish_case(visit, visit.cases.get(case.key), case, result)
            snapshot = incidents.with_notes(snapshot, visit.false_alarms, result.findings)
        if visit.suggestions:
            unfit = self._quoting(visit, visit.suggestions, result)
            if any(column.name.casefold() in newly for column in previous.profile.columns):
                unfit += visit.suggestions.open_sections()
            self._withdraw(visit, unfit, _MAY_QUOTE)
        self._remember(visit, snapshot)

    def finish(self) -> None:
        if self._refused:
            self._status.say_once(
                f"This bot may not {'; '.join(sorted(self._refused))}. An admin can mend that with `{SETUP_COMMAND}`."
            )

    def _ask_permissions(self) -> None:
        """Asked and not tried, since a draft is paid for before it is filed."""
        if self._catalog.has_tasks and not self._asked_permissions:
            if set(FILE_SUGGESTIONS) & set(missing_needs(self._catalog)):
                self._refused.add(_SUGGEST)
            self._asked_permissions = True

    def _read_cases(self, visit: Visit) -> None:
        visit.cases = self._attempt(_REPORT, visit, self._cases.on, visit.table)
        if visit.cases and visit.previous:
            arguments = (self._catalog, visit.table, visit.cases, visit.previous, self._today.year)
            alarms = self._attempt(_READ_INCIDENTS, visit, incidents.false_alarms, *arguments)
            if alarms is not None:
                visit.false_alarms = alarms
            elif visit.interrupted:
                visit.cases = None  # A result could reopen what a steward has just dismissed.

    def _draft_columns(self, visit: Visit, job: Job) -> tuple[str, ...]:
        wanted = visit.suggestions.wanted_drafts() if visit.suggestions else []
        room = self._room() if wanted else 0
        if len(wanted) > room:
            self._status.say_once(
                "Some drafts wait until open ones are reviewed. drafts.maxOpen sets how many may be open."
            )
        if visit.previous and len(wanted) > room:
            # Those that will get no draft mustn't keep the others out.
            hopeless = {skip.column for skip in visit.previous.draft_skips}
            measured = {column.name for column in visit.previous.profile.columns if column.all_years}
            wanted.sort(key=lambda name: name in hopeless or name not in measured or name in job.excluded_columns)
        return tuple(wanted[:room])

    def _room(self) -> int:
        if self._open_drafts is None:
            self._open_drafts = sum(one.ours and one.column is not None for one in self._inbox.open())
        return max(0, self._settings.drafts.max_open - self._open_drafts)

    def _publish_case(self, visit: Visit, case: Json | None, outcome: CaseResult, result: TableResult) -> None:
        year_column = visit.table.stored_name(result.year_column) if result.year_column else None
        is_column = outcome.key[0] != visit.table.link
        if case is None and (outcome.notable or (is_column and self._settings.test_cases == "all")):
            case = self._attempt(_CREATE_CASES, visit, self._cases.create, outcome, year_column)
        if case is not None:
            may_carry_over = result.status == "unchanged" and not visit.job.hide_values and not outcome.counts_only
            self._attempt(_REPORT, visit, self._cases.report, case, outcome, year_column, may_carry_over)

    def _publish_suggestions(self, visit: Visit, suggestions: TableSuggestions, result: TableResult) -> None:
        stale = suggestions.stale_drafts()
        self._withdraw(visit, stale, "It is no longer needed.")
        quoting = [one for one in self._quoting(visit, suggestions, result) if one not in stale]
        self._withdraw(visit, quoting, _MAY_QUOTE)
        rest = [one for one in suggestions.open_drafts() if one not in stale and one not in quoting]
        false = [one for one in rest if outdated.is_contradicted(one, result, visit.table)]
        self._withdraw(visit, false, "The data now contradicts it.")
        unreachable = suggestions.unreachable() if result.status != "skipped" else []
        section = section_of(result.replace(skips=(*result.skips, *unreachable)), self._today, visit.job.hide_values)
        self._attempt(_SUGGEST, visit, suggestions.offer_section, section)
        for draft in self._attempt(_SUGGEST, visit, suggestions.fileable, result.drafts) or ():
            was_written_by_a_person = draft.model == EARLIER_NAME
            if self._attempt(_SUGGEST, visit, self._room) or was_written_by_a_person:
                self._open_drafts = None if self._open_drafts is None else self._open_drafts + 1
                self._attempt(_SUGGEST, visit, suggestions.file_draft, draft, was_written_by_a_person)

    def _remember(self, visit: Visit, snapshot: Snapshot) -> None:
        if not visit.interrupted and (visit.previous is None or not snapshot.repeats(visit.previous)):
            self._attempt(_REMEMBER, visit, write_snapshot, self._catalog, visit.table, snapshot)

    def _quoting(self, visit: Visit, suggestions: TableSuggestions, result: TableResult) -> list[Suggestion]:
        newly = outdated.newly_sensitive(visit.job, result, visit.previous, self._settings)
        drafts = (one for one in suggestions.open_drafts() if outdated.column_of(one) in newly)
        sends = self._settings.send_values
        return [one for one in drafts if outdated.may_quote_values(one, result, visit.previous, sends)]

    def _withdraw(self, visit: Visit, suggestions: list[Suggestion], why: str) -> None:
        for suggestion in suggestions:
            self._attempt(_WITHDRAW, visit, self._inbox.withdraw, suggestion, why)
            self._open_drafts = None

    def _attempt(self, kind: str, visit: Visit, action: Callable[..., _T], *args: Any) -> _T | None:
        """None if the catalog refuses it, or has refused its kind before."""
        if kind in self._refused or kind in visit.given_up:
            return None
        writes = len(self._catalog.writes)
        try:
            return action(*args)
        except CatalogError as error:
            self._note(kind, visit, error)
            return None
        finally:
            if len(self._catalog.writes) > writes:
                self._granted.add(kind)

    def _note(self, kind: str, visit: Visit, error: CatalogError) -> None:
        if error.forbidden or error.passing:
            visit.given_up.add(kind)
        visit.interrupted = visit.interrupted or error.passing
        if not error.forbidden:
            self._status.fail(visit.table.name, f"{error} The next run sends what is missing.")
        elif kind in self._granted:  # A policy on this table alone, or on one step.
            self._status.say_once(f"This bot may not {kind} here: {error}", visit.table.name)
        else:
            self._refused.add(kind)
