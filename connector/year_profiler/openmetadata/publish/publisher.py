"""Reads what the catalog holds of a table before its scan, and brings it in line with the result afterwards.

The snapshot is written last, and only once the findings have been delivered. Otherwise the next run finds the same
things to say, and sends only what is missing.

A view may come before its source. So if it has findings, its test results and its snapshot wait for the run's end.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial

from year_profiler.errors import InputError
from year_profiler.explain.upstream import Located, Outline, trace_upstream
from year_profiler.judge import wording
from year_profiler.openmetadata.ancestry import Ancestry
from year_profiler.openmetadata.api import Catalog, CatalogError
from year_profiler.openmetadata.keys import declared_keys, seen_joins
from year_profiler.openmetadata.permissions import DROP_SNAPSHOTS, FILE_SUGGESTIONS, STORE_SNAPSHOTS, missing_needs
from year_profiler.openmetadata.publish import incidents, outdated
from year_profiler.openmetadata.publish.alerts import alerted_on_the_table
from year_profiler.openmetadata.publish.attempts import (
    CLEAN_UP,
    READ_INCIDENTS,
    REMEMBER,
    REPORT,
    SUGGEST,
    WITHDRAW,
    Attempts,
)
from year_profiler.openmetadata.publish.case_results import (
    Trails,
    case_results,
    closing_results,
    fails_case,
    schema_result,
)
from year_profiler.openmetadata.publish.cases import Cases
from year_profiler.openmetadata.publish.claims import TableClaims, TakenError
from year_profiler.openmetadata.publish.documents import Documents
from year_profiler.openmetadata.publish.draft_room import DraftRoom
from year_profiler.openmetadata.publish.handing_on import HandingOn
from year_profiler.openmetadata.publish.inbox import Suggestion, inbox_of
from year_profiler.openmetadata.publish.kept_quotes import carrying
from year_profiler.openmetadata.publish.knowledge import KnowledgeReader, steps_by_column
from year_profiler.openmetadata.publish.lineage import LineageReader
from year_profiler.openmetadata.publish.marked_text import without_section
from year_profiler.openmetadata.publish.offers import Offers
from year_profiler.openmetadata.publish.quotes import without_quotes
from year_profiler.openmetadata.publish.reporting import Reporter
from year_profiler.openmetadata.publish.safeguard import Safeguard
from year_profiler.openmetadata.publish.section import section_of
from year_profiler.openmetadata.publish.snapshots import Snapshots
from year_profiler.openmetadata.publish.state import HANDED_ON_KEY, REFUSED_KEY, TableState
from year_profiler.openmetadata.publish.suggestions import TableSuggestions
from year_profiler.openmetadata.publish.sweep import sweep
from year_profiler.openmetadata.publish.tag_suggestions import TagSuggestions
from year_profiler.openmetadata.publish.waiting import WaitingViews
from year_profiler.openmetadata.status import YearStatus
from year_profiler.openmetadata.table import CatalogTable
from year_profiler.periods import Period
from year_profiler.records.expectations import Check
from year_profiler.records.findings import Acceptance
from year_profiler.records.job import Job
from year_profiler.records.profile import TableProfile
from year_profiler.records.results import TableResult
from year_profiler.records.snapshot import Snapshot
from year_profiler.schema_changes.review import EARLIER_NAME
from year_profiler.settings import Settings

_MAY_QUOTE = "It may quote a column that is now sensitive."


class Publisher:
    def __init__(
        self, catalog: Catalog, settings: Settings, status: YearStatus, today: date, service: str | None
    ) -> None:
        self._catalog, self._settings, self._status, self._today = catalog, settings, status, today
        self._inbox = inbox_of(catalog)
        self._cases = Cases(catalog)
        self._lineage = LineageReader(catalog)
        self.ancestry = Ancestry(catalog)
        self._knowledge = KnowledgeReader(catalog)
        self._attempts = Attempts(catalog, status)
        self._reporter = Reporter(self._cases, self._attempts, covers_all_columns=settings.test_cases == "all")
        self._tag_suggestions = TagSuggestions(catalog, settings.drafts.max_open)
        offers, may_offer = Offers(catalog, settings.drafts.max_open), settings.offer_tests and catalog.has_tasks
        self._handing_on = HandingOn(offers, self._attempts) if may_offer else None
        self._documents = Documents(catalog)
        self._snapshots = Snapshots(self._documents)
        self.claims = TableClaims(self._documents, self._snapshots, status, service)
        self._safeguard = Safeguard(catalog, service, status)
        self._up_to_date: set[str] = set()
        """The names of the tables whose suggestions are."""
        self._seen: set[str] = set()
        self._asked_permissions = False
        self._room = DraftRoom(self._inbox, settings.drafts.max_open, status)
        self._waiting = WaitingViews()
        self._published: dict[str, Outline | None] = {}
        """By table: the findings that the catalog shows, or None if there are none."""

    def begin(self) -> None:
        if not self._settings.dry_run:
            self._safeguard.offer_erased_text()

    def read_state(self, table_id: str, job: Job) -> TableState:
        """Raises CatalogError if the table or its snapshot can't be read: that must not pass for a first run."""
        table = CatalogTable.read(self._catalog, table_id, "joins", "owners")
        job = job.replace(
            listed_columns=tuple(table.columns),
            sensitive_columns=table.sensitive_columns,
            all_sensitive=table.is_sensitive,
            foreign_keys=declared_keys(table),
            joins=seen_joins(table),
        )
        state = TableState(table, job)
        self._seen.add(table.id)
        try:
            state.previous, state.stored = self._snapshots.read(table.id)
        except CatalogError as error:
            if not error.forbidden:
                raise
            self._attempts.refused.add(REMEMBER)
            self._documents.may_create = False
        notes = state.previous.publisher if state.previous else {}
        state.false_alarms, state.handed_on = (
            dict(notes.get(incidents.NOTES_KEY, {})),
            set(notes.get(HANDED_ON_KEY, ())),
        )
        if state.table.link is None:
            self._status.say_once(
                "The catalog can't link to a table with this name, so nothing is filed.", state.table.name
            )
            return state
        self._attempts.run(SUGGEST, state, self._ask_permissions)
        claim = partial(self.claims.claim, state)
        read = partial(TableSuggestions, self._inbox, table, self._safeguard.offers, claim)
        state.suggestions = self._attempts.run(SUGGEST, state, read)
        if self._settings.test_cases != "none" and (cases := self._attempts.run(REPORT, state, self._cases.on, table)):
            state.cases, state.other_tests = cases
            state.table = replace(table, own_findings=alerted_on_the_table(table, state.cases))
        state.recall_quotes(Acceptance(**each.model_dump(exclude={"table"})) for each in self._settings.accepted)
        self._read_false_alarms(state)
        if self._handing_on:
            self._handing_on.read_approvals(state)
        return state

    def complete(self, state: TableState, *, has_model: bool) -> Job:
        """The job, with what the catalog knows and what it has room for."""
        job, table, depth = state.job, state.table, self._settings.lineage_depth
        downstream, edges = self._lineage.around(table, depth) if depth else (None, [])
        # With no model, only a column that has a source can get a description.
        steps = steps_by_column(edges)
        fed = {name for name, column in table.columns.items() if column["fullyQualifiedName"] in steps}
        may_draft = has_model or (self._settings.drafts.enabled is not False and fed - table.descriptions.keys())
        wanted = self._attempts.run(SUGGEST, state, self._draft_columns, state, has_model) if may_draft else None
        columns = [name for name in wanted or () if name is not None]
        try:
            knowledge = self._knowledge.about(table, columns, edges) if columns else {}
        except CatalogError as error:
            self._status.say_once(f"Its drafts wait for the next run: {error}", table.name)
            wanted, knowledge = None, {}
        return job.replace(
            table_description=without_section(table.description) or None,
            column_descriptions=table.descriptions,
            knowledge=knowledge,
            draft_columns=wanted or (),
            lineage=(downstream,) if downstream else (),
            made_from=self.ancestry.made_from(table, edges if downstream and not downstream.unavailable else None),
            accepted=(*incidents.acceptances(state.false_alarms), *incidents.dismissals(state.cases or {})),
        )

    def before_paying(self, state: TableState, job: Job) -> None:
        """Ahead of a table's scans, and of its prompts. Raises TakenError if another agent has come first."""
        hopeless = {skip.column for skip in state.previous.draft_skips} if state.previous else set()
        will_file = state.previous is None or not hopeless.issuperset(job.draft_columns or ())
        (self.claims.claim if will_file else self.claims.watch)(state)

    def publish(
        self, state: TableState, result: TableResult, snapshot: Snapshot | None, checks: Sequence[Check]
    ) -> None:
        """Raises TakenError if another agent has come first."""
        waits = bool(state.table.is_view and result.findings and snapshot and state.cases is not None)
        if not waits:
            self._publish_cases(state, result, snapshot, {})
        if result.status == "skipped":
            self._publish_unscanned(state, result)
        # A skip doesn't take the place of a section with results.
        if state.suggestions and (result.status != "skipped" or state.previous is None):
            self._publish_suggestions(state, state.suggestions, result)
        if snapshot:
            self._publish_offers(state, result, snapshot, checks)
            self._note_published(state, snapshot)
            snapshot = incidents.with_notes(snapshot, state)
            if waits:
                try:
                    self._waiting.add(state, result, snapshot)
                    return
                except OSError:  # With no room to wait in, an incident too many is better than none.
                    self._publish_cases(state, result, snapshot, {})
            self._remember(state, result, snapshot)
        self.claims.release(state)

    def waiting_views(self) -> Iterator[tuple[str, Callable[[], None]]]:
        """For the end of the run: each view that waits, and the action that publishes it."""
        if not self._waiting.states:
            return
        trails = self._trails()
        known = len(self._published)
        for state in self._waiting.states:
            outline = self._published[state.job.name]
            own = trails.get(state.job.name, {})
            this_year = Period(self._settings.for_table(state.job.name).fiscal_year_start).key_of(self._today)
            if outline and any(fails_case(finding, own, this_year) for finding in outline.findings):
                self._read_other_sources(state.table)
        trails = trails if len(self._published) == known else self._trails()
        for state, result, snapshot in self._waiting:
            yield result.name, partial(self._publish_view, state, result, snapshot, trails.get(result.name, {}))

    def publish_unscanned(self, state: TableState, result: TableResult) -> None:
        """What can't wait for the next scan: schema changes, and the values of a column that has become sensitive."""
        self._publish_unscanned(state, result)
        self.claims.release(state)

    def finish(self) -> None:
        if not self._settings.dry_run:
            self._safeguard.withdraw_overtaken(self._up_to_date)
        documents = self._documents
        if self._asked_permissions and documents.may_create and documents.may_delete and not self._settings.dry_run:
            try:
                sweep(self._catalog, documents, self._seen)
            except CatalogError as error:
                if not error.forbidden:
                    self._status.say_once(f"The documents of dropped tables stay for now: {error}")
        if not documents.may_delete:
            self._attempts.refused.add(CLEAN_UP)
        self._attempts.tell_refusals()

    def close(self) -> None:
        self.claims.close()
        self._waiting.close()

    def _publish_unscanned(self, state: TableState, result: TableResult) -> None:
        previous = state.previous
        if previous is None:
            return
        self._note_published(state, previous)
        newly = outdated.newly_sensitive(state.job, result, previous, self._settings)
        snapshot = outdated.without_findings_on(newly, previous)
        has_changes = result.findings or result.accepted_findings or incidents.UNSCANNED_KEY in previous.publisher
        if state.cases is not None and has_changes and result.status != "failed":
            case = schema_result(result, state.table, self._this_year(result), {})
            self._reporter.report(state, [case], result)
            snapshot = incidents.with_notes(snapshot, state, result.findings)
        if state.suggestions:
            unfit = self._quoting(state, state.suggestions, result)
            if any(column.name.casefold() in newly for column in previous.profile.columns):
                unfit += state.suggestions.open_sections()
            self._withdraw(state, state.suggestions, unfit, _MAY_QUOTE)
        self._remember(state, result, snapshot)

    def _note_published(self, state: TableState, snapshot: Snapshot) -> None:
        """A table that can have no test case can't take over the alarm of its views."""
        has_findings = snapshot.findings and state.table.link
        self._published[state.job.name] = Outline.stored(snapshot) if has_findings else None

    def _trails(self) -> dict[str, Trails]:
        trails: dict[str, dict[str, Sequence[Located]]] = {}
        for echo, trail in trace_upstream([outline for outline in self._published.values() if outline]).items():
            trails.setdefault(echo.table, {})[echo.finding.id] = trail
        return dict(trails)

    def _read_other_sources(self, view: CatalogTable) -> None:
        """Another workflow may profile the view's sources. If they can't be read, the view fails on its own."""
        depth, sources = self._settings.lineage_depth, {}
        with suppress(CatalogError):
            sources = self._lineage.upstream(view, depth) if depth else {}
        for name in sorted(sources.keys() - self._published.keys()):
            self._published[name] = None
            with suppress(CatalogError, InputError):
                snapshot, _ = self._snapshots.read(sources[name])
                self._published[name] = Outline.stored(snapshot) if snapshot and snapshot.findings else None

    def _publish_view(self, state: TableState, result: TableResult, snapshot: Snapshot, trails: Trails) -> None:
        try:
            self.claims.confirm(state)
            self._publish_cases(state, result, snapshot, trails)
            self._remember(state, result, snapshot)
        except TakenError as taken:
            self._status.say_once(str(taken))
        self.claims.release(state)

    def _publish_cases(self, state: TableState, result: TableResult, snapshot: Snapshot | None, trails: Trails) -> None:
        if state.cases is not None:
            cases = list(case_results(result, state.table, self._this_year(result), trails))
            if snapshot is None and state.previous:
                newly = outdated.newly_sensitive(state.job, result, state.previous, self._settings)
                snapshot = outdated.without_findings_on(newly, state.previous)
            if snapshot:  # Lost words count as lost until a scan has looked for them.
                lost = () if result.status == "profiled" else state.lost_quotes
                cases = carrying(cases, snapshot, state.table, lost, is_skip=result.status == "skipped")
            closing = [] if result.status == "skipped" else list(closing_results(state.cases, cases))
            self._reporter.report(state, [*cases, *closing], result)

    def _this_year(self, profile: TableProfile) -> int:
        return Period.of(profile).key_of(self._today)

    def _ask_permissions(self) -> None:
        """Asked and not tried, since a draft is paid for before it is filed."""
        if not self._asked_permissions:
            missing = set(missing_needs(self._catalog))
            if missing.intersection(FILE_SUGGESTIONS):
                self._attempts.refused.add(SUGGEST)
            self._documents.may_create &= STORE_SNAPSHOTS not in missing
            self._documents.may_delete &= DROP_SNAPSHOTS not in missing
            self._asked_permissions = True

    def _read_false_alarms(self, state: TableState) -> None:
        if state.cases and state.previous:
            this_year = self._this_year(state.previous.profile)
            arguments = (self._catalog, state.table, state.cases, state.previous, this_year)
            alarms = self._attempts.run(READ_INCIDENTS, state, incidents.false_alarms, *arguments, is_vital=False)
            if alarms is not None:
                state.false_alarms = alarms
            elif state.interrupted:
                state.cases = None  # A result could reopen what a steward has just dismissed.

    def _draft_columns(self, state: TableState, has_model: bool) -> tuple[str | None, ...]:
        wanted: list[str | None] = [*state.suggestions.wanted_drafts()] if state.suggestions else []
        if has_model and not (state.previous and state.previous.table_draft) and self._wants_opening(state):
            wanted.append(None)
        return self._room.admitted(state, wanted)

    def _wants_opening(self, state: TableState) -> bool:
        return bool(state.suggestions and self._attempts.run(SUGGEST, state, state.suggestions.wants_opening))

    def _publish_offers(
        self, state: TableState, result: TableResult, snapshot: Snapshot, checks: Sequence[Check]
    ) -> None:
        """Of tags and tests. The catalog's listings are their memory, so a failure needn't hold the snapshot back."""
        if state.suggestions is None:
            return
        tags, claim = self._tag_suggestions, partial(self.claims.claim, state)
        self._attempts.run(SUGGEST, state, tags.suggest, state.table, result, claim, is_vital=False)
        self._attempts.run(WITHDRAW, state, tags.withdraw_needless, state.table, result, claim, is_vital=False)
        if self._handing_on and state.cases is not None:
            self._handing_on.hand_on(state, result, snapshot, checks, claim)

    def _publish_suggestions(self, state: TableState, suggestions: TableSuggestions, result: TableResult) -> None:
        stale = suggestions.stale_drafts()
        self._withdraw(state, suggestions, stale, "It is no longer needed.")
        quoting = [one for one in self._quoting(state, suggestions, result) if one not in stale]
        self._withdraw(state, suggestions, quoting, _MAY_QUOTE)
        rest = [one for one in suggestions.open_drafts() if one not in stale and one not in quoting]
        false = [one for one in rest if outdated.is_contradicted(one, result, state.table)]
        self._withdraw(state, suggestions, false, "The data now contradicts it.")
        if unreachable := suggestions.unreachable():
            message = f"The catalog can't apply a suggestion to a column named {wording.listed(unreachable)}."
            self._status.say_once(f"{message} Write its description there.", state.table.name)
        is_full = self._settings.section == "full"
        section = section_of(result, self._today, hides_values=state.job.hide_values, is_full=is_full)
        if result.table_draft and self._wants_opening(state):
            section = replace(section, opening=result.table_draft.text)
        if not (state.lost_quotes and state.interrupted):  # The next run may have the findings' words.
            state.has_section = bool(self._attempts.run(SUGGEST, state, suggestions.offer_section, section))
        for draft in self._attempts.run(SUGGEST, state, suggestions.fileable, result.drafts) or ():
            was_written_by_a_person = draft.model == EARLIER_NAME
            if self._attempts.run(SUGGEST, state, self._room.left) or was_written_by_a_person:
                self._room.take()
                file = partial(suggestions.file_draft, draft, was_written_by_a_person or bool(draft.source))
                self._attempts.run(SUGGEST, state, file, is_vital=False)
        # During a scan, which may be long, somebody may have written.
        if result.status == "unchanged" and state.has_section and not state.interrupted:
            self._up_to_date.add(state.table.name)

    def _remember(self, state: TableState, result: TableResult, snapshot: Snapshot) -> None:
        previous, stored = state.previous, state.stored
        newly = outdated.newly_sensitive(state.job, result, previous, self._settings)
        is_unheard = state.reaches_nobody(snapshot)
        if is_unheard and not state.interrupted:
            self._status.say_once(
                "Neither a test result nor a suggestion could carry its new findings, so the next run looks again.",
                state.table.name,
            )
        if state.interrupted or is_unheard:
            if previous is None:
                return
            snapshot = outdated.without_findings_on(newly, previous)
        elif state.lacks_result:
            snapshot = snapshot.replace(publisher=snapshot.publisher | {REFUSED_KEY: True})
        is_due = stored is not None and (stored.is_spare or (stored.has_quotes and not state.interrupted))
        if previous is None or is_due or not without_quotes(snapshot).repeats(without_quotes(previous)):
            self.claims.watch(state)
            # Old versions hold the sums of a column that has become sensitive.
            write = partial(self._snapshots.write, state.table.id, snapshot, stored, drop_history=bool(newly))
            self._attempts.run(REMEMBER, state, write)

    def _quoting(self, state: TableState, suggestions: TableSuggestions, result: TableResult) -> list[Suggestion]:
        newly = outdated.newly_sensitive(state.job, result, state.previous, self._settings)
        drafts = (one for one in suggestions.open_drafts() if outdated.column_of(one) in newly)
        sends = self._settings.send_values
        return [one for one in drafts if outdated.may_quote_values(one, result, state.previous, sends)]

    def _withdraw(self, state: TableState, suggestions: TableSuggestions, unfit: list[Suggestion], why: str) -> None:
        for suggestion in unfit:
            self._attempts.run(WITHDRAW, state, suggestions.withdraw, suggestion, why)
            self._room.count_again()
