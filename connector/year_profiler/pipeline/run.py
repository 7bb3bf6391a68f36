"""The steps for one table, and the promise that no table's fault ends the run."""

import gc
import logging
import traceback
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial
from typing import Any

from year_profiler.describe import Drafter
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import InputError, QueryError, SettingsError, SkippedError, YearProfilerError
from year_profiler.judge.rhythm import sighted
from year_profiler.judge.thresholds import tuning_for
from year_profiler.learn.surroundings import Surroundings
from year_profiler.measure.tally import reason_for
from year_profiler.pipeline.budget import BudgetTracker
from year_profiler.pipeline.cache import to_keep
from year_profiler.pipeline.challenging import Challenger, planned_search
from year_profiler.pipeline.foresight import foreseen, reserved_scans
from year_profiler.pipeline.inheritance import Inheritance, Tagged
from year_profiler.pipeline.judging import judge_of, moment_of, rules_digest, standing_of, table_result
from year_profiler.pipeline.last_run import LastRun
from year_profiler.pipeline.learning import Agenda, Learner
from year_profiler.pipeline.measuring import Measured
from year_profiler.pipeline.news import noted
from year_profiler.pipeline.passes import Pass, choose_pass, keeping_guess, keeping_text_form
from year_profiler.pipeline.privacy import notes_on_guesses
from year_profiler.pipeline.reading import Reading
from year_profiler.pipeline.redact import without_values
from year_profiler.pipeline.relating import Relater
from year_profiler.pipeline.scanning import Scanner
from year_profiler.pipeline.settings_check import SettingsCheck
from year_profiler.plan.inventory import Inventory
from year_profiler.plan.neighbours import Neighbours
from year_profiler.plan.plan import Plan, plan_table
from year_profiler.records.expectations import Check
from year_profiler.records.job import Job
from year_profiler.records.profile import ColumnProfile, Skip, TableProfile
from year_profiler.records.results import Cost, DryRun, Status, TableResult
from year_profiler.records.schema import SchemaBaseline
from year_profiler.records.snapshot import MISSES_THAT_TELL, Snapshot
from year_profiler.records.source import TableInfo
from year_profiler.schema_changes import LineageCache, SchemaReview, in_a_models_words, review_schema
from year_profiler.settings import Settings

logger = logging.getLogger("year_profiler")
_OBJECTS_BETWEEN_COLLECTIONS, _TABLES_BETWEEN_FULL_COLLECTIONS = 100_000, 10


@dataclass(frozen=True)
class Outcome:
    result: TableResult
    snapshot: Snapshot | None = None
    """None where the stored one is to stay as it is: on a skip, a failure or a dry run."""
    checks: tuple[Check, ...] = ()
    """With the codes that a snapshot with no values lacks, if this run had them."""


class Run:
    """What the tables of one run share. Threads may call `profile` at once, each with its own warehouse."""

    def __init__(
        self,
        settings: Settings,
        *,
        keeps_state: bool,
        cortex_by_default: bool = False,
        today: date | None = None,
        now: datetime | None = None,
        inventory: Inventory | None = None,
        tagged: Tagged = lambda _: (),
        neighbours: Neighbours | None = None,
    ) -> None:
        self.settings, inventory = settings, inventory or Inventory()
        self.check = SettingsCheck(settings, inventory, keeps_state=keeps_state)
        self.drafter = Drafter(settings, cortex_by_default=cortex_by_default)
        self._keeps_state = keeps_state
        self._today, self._now = settings.as_of or today or date.today(), now
        self._budget_tracker = BudgetTracker(settings.budget)
        self.lineage = LineageCache()
        self._neighbours, self._of_neighbours = neighbours or Neighbours(), dict[Hashable, Any]()
        self._inheritance = Inheritance(self.check.sensitive, inventory, self.lineage, tagged)

    def profile(
        self,
        job: Job,
        warehouse: Warehouse,
        earlier: Snapshot | None = None,
        before_paying: Callable[[], None] = lambda: None,
    ) -> Outcome:
        """Profile one table. It raises nothing but KeyboardInterrupt: the result's status says how it went.

        `before_paying` is called ahead of the scans and of the drafts' prompts, and may raise SkippedError.
        """
        before, last = replace(warehouse.meter), LastRun(earlier)
        try:
            self._configure(warehouse, job)
            reading, seen = Reading(warehouse), last.seen_from(self.settings.as_of)
            with _collecting_seldom():
                outcome = reading.until_consistent(lambda: self._steps(job, warehouse, seen, reading, before_paying))
            if last.is_after(self.settings.as_of):
                outcome = Outcome(_looking_back(outcome.result, last))
        except Exception as error:
            outcome = Outcome(result_of(error, job.name))
            if earlier and outcome.result.status != "failed" and not self.settings.dry_run:
                outcome = Outcome(self._with_schema_changes(outcome.result, job, warehouse, last))
        spent = Cost(
            statements=warehouse.meter.statements - before.statements,
            scans=warehouse.meter.scans - before.scans,
            samples=warehouse.meter.samples - before.samples,
            cells_read=round(
                warehouse.meter.cells
                - before.cells
                + (warehouse.meter.whole_columns - before.whole_columns) * outcome.result.row_count
            ),
            model_calls=outcome.result.cost.model_calls,
            seconds=round(warehouse.meter.seconds - before.seconds, 3),
        )
        self._budget_tracker.settle(0, 0, spent.seconds)
        self.check.note(outcome.result)
        return replace(outcome, result=outcome.result.replace(cost=spent))

    def _steps(
        self, job: Job, warehouse: Warehouse, last: LastRun, reading: Reading, before_paying: Callable[[], None]
    ) -> Outcome:
        settings, now = self.settings, self._now or moment_of(self._today, self.settings)

        # Plan
        bare, budget = self._plan(job, warehouse, last, reading), self._budget_tracker
        around = Surroundings(job, bare, warehouse, self._neighbours, settings, self._of_neighbours, budget.reserve)
        with closing(around):
            learner = Learner(bare, last, self.check.sensitive, around, warehouse)
            agenda = learner.recalled()
            rules = rules_digest(job.name, [target.name for target in agenda.plan.targets], settings)
            chosen = choose_pass(
                agenda.plan,
                last,
                rules,
                warehouse.engine,
                keeps_state=self._keeps_state,
                must_learn=learner.is_outdated,
            )
            if settings.dry_run:
                return Outcome(self._dry_run(chosen, learner, agenda))

            # Learn and measure, and compare the columns with those of the last run
            measured = Scanner(learner, budget, reading, before_paying).measure(chosen, agenda)
            cache = _cache_after(measured, last, was_wanted=chosen.extent == "some")
            chosen, profile, tally, plan = measured.done, measured.profile, measured.tally, measured.done.plan
            rules = rules_digest(job.name, [target.name for target in plan.targets], settings)
            self._inheritance.note(profile, job.path)
            review = self._review_schema(job, plan.table, profile, warehouse, last)
            in_doubt = last.columns.still_in_doubt(
                plan.maybe_sensitive, [c.name for c in plan.table.columns], review.renames
            )

            # Judge, and challenge the suspects on the rows
            last = last.comparable_to(profile, review.renames)
            judge = judge_of(measured, last, settings, rules, now)
            if tally is None:
                tried, unexplained = judge.untried, []
            else:
                challenger = Challenger(tally, warehouse, budget, reading.confirm)
                challenger.find_silent_values(judge.table)
                tried, unexplained = challenger.challenge(judge, judge.untried), challenger.skips
            reading.end()
        review = in_a_models_words(review, job.name, self.drafter.model(warehouse))
        findings = [*judge.fresh(tried), *judge.between_runs(chosen), *review.findings]
        profile, state = judge.conclude(findings, job.accepted)

        # Describe
        described = job.column_descriptions | {draft.column: draft.text for draft in review.drafts}
        job, checks = job.replace(column_descriptions=described), measured.learned.checks
        drafts = self.drafter.draft(profile.as_shown(), checks, job, warehouse, last.drafts, before_paying)

        result = table_result(profile, state, measured.learned, settings).replace(
            status="unchanged" if measured.is_unchanged else "profiled",
            drafts=(*review.drafts, *drafts.drafts),
            table_draft=drafts.table,
            skips=(
                *profile.skips,
                *measured.notes,
                *unexplained,
                *review.skips,
                *drafts.skips,
                *_on_hidden(profile, in_doubt),
            ),
            cost=Cost(model_calls=drafts.model_calls + review.model_calls),
        )
        snapshot = Snapshot(
            profile=profile,
            origin=judge.origin,
            change_token=plan.table.change_token if measured.is_settled else None,
            rows_digest=plan.rows_digest,
            metrics_digest=plan.metrics_digest,
            rules_digest=rules,
            last_full_pass=chosen.last_full_pass,
            **cache,
            findings=state.open + state.accepted,
            dismissed=tried.dismissed if judge.looks or not last.stored else last.stored.dismissed,
            accepted_as=state.accepted_as,
            first_names=last.first_names,
            still_sensitive=in_doubt,
            runs=tuple(judge.table.runs),
            sightings=sighted(
                last.stored.sightings if last.stored else (),
                judge.table,
                is_overdue=any(f.kind == "stale" for f in findings),
            ),
            learned=measured.learned,
            baseline=review.baseline,
            drafts=drafts.kept,
            table_draft=drafts.table,
            draft_skips=drafts.lasting_skips,
            notices=noted(last.stored.notices if last.stored else {}, result, len(settings.notify)),
        )
        return Outcome(result, snapshot if job.snapshot_holds_values else without_values(snapshot), checks)

    def _plan(self, job: Job, warehouse: Warehouse, last: LastRun, reading: Reading) -> Plan:
        known = last.columns
        ancestry = partial(self._inheritance.of, job, warehouse, known)
        plan = plan_table(job, warehouse, self.settings, self._today, known, self.check.sensitive, ancestry)
        plan = keeping_text_form(keeping_guess(plan, last), last)
        try:
            return plan if self.settings.dry_run else reading.prepared(plan)
        except QueryError as error:
            raise QueryError(reason_for(error, hide=plan.has_sensitive_columns)) from None

    def _with_schema_changes(self, result: TableResult, job: Job, warehouse: Warehouse, last: LastRun) -> TableResult:
        """A changed column may be why the table can't be profiled, and comparing columns takes no scan."""
        try:
            review = self._review_schema(job, warehouse.inspect(job.path), result, warehouse, last)
        except YearProfilerError:  # the table's own reason says enough
            return result
        state = standing_of(review.findings, last.standing, lambda _: True, job.accepted, self.settings, self._today)
        return result.replace(findings=state.open, accepted_findings=state.accepted)

    def _configure(self, warehouse: Warehouse, job: Job) -> None:
        own = self.settings.for_table(job.name)
        warehouse.subject = job.name
        warehouse.max_bytes = own.max_bytes
        warehouse.timeout_seconds = self._budget_tracker.timeout(min(own.timeout_seconds, job.timeout_seconds or 10**9))

    def _review_schema(
        self, job: Job, table: TableInfo, profile: TableProfile, warehouse: Warehouse, last: LastRun
    ) -> SchemaReview:
        if not self._keeps_state:  # lineage is read only to be saved
            return SchemaReview(SchemaBaseline(columns=table.columns))
        review = review_schema(job, table, profile, last.schema, warehouse, self.settings, self.lineage)
        wanted = (
            f for f in review.findings if f.kind not in tuning_for(self.settings, job.name, f.columns[0]).disabled
        )
        return replace(review, findings=tuple(wanted))

    def _dry_run(self, chosen: Pass, learner: Learner, agenda: Agenda) -> TableResult:
        plan, job, warehouse, budget = chosen.plan, learner.around.job, learner.warehouse, self._budget_tracker
        statements, scans, choice = foreseen(chosen, learner.last.kept)
        budget.reserve(min(len(statements), reserved_scans(chosen)), plan.table.size_bytes or 0)
        samples, share, learning = learner.foreseen(agenda) if chosen.extent == "full" else ([], 0, None)
        across = Relater(agenda, learner.last, learner.around, warehouse).planned_statement(plan)
        joins = [across] if across and statements else []
        budget.settle(share + len(joins), plan.table.size_bytes or 0, 0)
        columns = [
            ColumnProfile(**each.column.model_dump(), sensitive=each.sensitive, guess=each.guess)
            for each in plan.targets
        ]
        planned = TableResult(
            name=job.name,
            status="planned",
            year_column=plan.year_column.name,
            year_column_reason=plan.year_column.reason,
            fiscal_year_start=plan.year_column.period.start,
            as_of=plan.as_of,
            columns=tuple(columns),
            expectations=tuple(check.expectation for check in agenda.learned.checks),
            dry_run=DryRun(
                row_estimate=plan.table.row_estimate,
                size_bytes=plan.table.size_bytes,
                sql=tuple(map(plan.dialect.render, [*statements, *joins])),
                scans=scans + bool(joins or learning),
                learning=learning,
                learning_sql=tuple(map(plan.dialect.render, samples)),
                choice=choice,
                explain_sql=planned_search(plan, self._budget_tracker) if statements else None,
                model_calls=self.drafter.planned_calls(
                    columns, agenda.learned.checks, job, warehouse, learner.last.drafts
                ),
            ),
        )
        return planned.replace(skips=tuple(notes_on_guesses(planned)))


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A statement's tree has thousands of nodes, for whose sake Python would search all its memory again and again."""
    usual = gc.get_threshold()
    if is_raised := 0 < usual[0] < _OBJECTS_BETWEEN_COLLECTIONS:  # unless another thread has done so
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if is_raised:
            gc.set_threshold(*usual)
            # The last statements outlive the table, through the nodes that all share, and so grow old.
            gc.collect(2 if gc.get_count()[2] >= _TABLES_BETWEEN_FULL_COLLECTIONS else 1)


def _cache_after(measured: Measured, last: LastRun, *, was_wanted: bool) -> dict[str, Any]:
    """Give the next snapshot's fields on its parts."""
    earlier = last.stored
    if measured.tally is None:
        assert earlier is not None
        return {name: getattr(earlier, name) for name in ("cache_digest", "cache", "cache_misses")}
    misses = earlier.cache_misses if earlier else 0
    misses = (misses + 1 if last.kept.parts is None else 0) if was_wanted else misses
    digest, cache = to_keep(measured.tally, measured.profile, measured.learned)
    return {"cache_digest": digest, "cache": cache, "cache_misses": min(misses, MISSES_THAT_TELL)}


def _looking_back(result: TableResult, last: LastRun) -> TableResult:
    """A finding that hadn't begun yet isn't gone."""
    detail = f"The stored run is of {last.day}, after asOf. It wasn't compared with this one, and stays as it was."
    return result.replace(gone_findings=(), skips=(*result.skips, Skip(reason="before_last_run", detail=detail)))


def _on_hidden(profile: TableProfile, in_doubt: Sequence[str]) -> list[Skip]:
    detail = "No values are taken: it may be a sensitive column under a new name. If not, list it under notSensitive."
    return [
        *notes_on_guesses(profile),
        *(Skip(column=name, reason="may_be_sensitive", detail=detail) for name in in_doubt),
    ]


def result_of(error: Exception, table: str) -> TableResult:
    """The result of a table that `error` ended."""

    def ended(status: Status, reason: str, detail: str) -> TableResult:
        return TableResult(name=table, status=status, skips=(Skip(reason=reason, detail=detail),))

    if isinstance(error, SkippedError):
        return ended("skipped", error.reason, str(error))
    if isinstance(error, SettingsError | InputError):
        return ended("misconfigured", "bad_settings" if isinstance(error, SettingsError) else "bad_input", str(error))
    if isinstance(error, YearProfilerError):
        return ended("failed", "query_failed", str(error))
    # The text of an unforeseen error may hold any value, so only its type and place are passed on.
    place = traceback.extract_tb(error.__traceback__)[-1]
    logger.debug("%s failed at:\n%s", table, "".join(traceback.format_tb(error.__traceback__)))
    where = f"{type(error).__name__} in {place.name}, line {place.lineno}"
    return ended("failed", "internal_error", f"A fault in year-profiler ({where}). Please report it.")
