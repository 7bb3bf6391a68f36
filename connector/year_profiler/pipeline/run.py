"""The steps for one table, and the promise that no table's fault ends the run."""

import logging
import traceback
from dataclasses import dataclass, replace
from datetime import date

from year_profiler.describe import Drafter
from year_profiler.errors import InputError, QueryError, SettingsError, SkippedError, YearProfilerError
from year_profiler.impact import RunMemory, SchemaReview, review_schema
from year_profiler.judge.history import lasting_losses
from year_profiler.judge.limits import limits_for
from year_profiler.judge.roles import with_roles
from year_profiler.measure import planned_scans, planned_statements
from year_profiler.measure.evidence import origin_of
from year_profiler.measure.tally import reason_for
from year_profiler.pipeline.budget import Purse
from year_profiler.pipeline.judging import Judge
from year_profiler.pipeline.measuring import Pass, choose_pass, keeping_guess, take
from year_profiler.pipeline.memory import forgetting_sensitive, renamed, still_sensitive, without_values
from year_profiler.plan.plan import Plan, plan_table
from year_profiler.records.findings import Finding
from year_profiler.records.job import Job
from year_profiler.records.profile import ColumnProfile, Skip, TableProfile
from year_profiler.records.results import Cost, DryRun, Status, TableResult
from year_profiler.records.schema import SchemaBaseline
from year_profiler.records.snapshot import Snapshot
from year_profiler.settings import Settings
from year_profiler.warehouse.base import Warehouse

logger = logging.getLogger("year_profiler")


@dataclass(frozen=True)
class Outcome:
    result: TableResult
    snapshot: Snapshot | None = None
    """None where the stored one is to stay as it is: on a skip, a failure or a dry run."""


class Run:
    """What the tables of one run share. Threads may call `profile` at once, each with its own warehouse."""

    def __init__(
        self, settings: Settings, *, keeps_state: bool, cortex_by_default: bool = False, today: date | None = None
    ) -> None:
        self.settings = settings
        self.drafter = Drafter(settings, cortex_by_default=cortex_by_default)
        self._keeps_state = keeps_state
        self._today = today or date.today()
        self._judge = Judge(settings, self._today)
        self._purse = Purse(settings.budget)
        self._memory = RunMemory()

    def profile(self, job: Job, warehouse: Warehouse, earlier: Snapshot | None = None) -> Outcome:
        """Raises nothing but KeyboardInterrupt: the result's status says how it went."""
        before = replace(warehouse.meter)
        try:
            outcome = self._profile(job, warehouse, earlier)
        except Exception as error:
            outcome = Outcome(result_of(error, job.name))
            if earlier and outcome.result.status != "failed" and not self.settings.dry_run:
                outcome = Outcome(self._with_schema_changes(outcome.result, job, warehouse, earlier))
        spent = Cost(
            statements=warehouse.meter.statements - before.statements,
            scans=warehouse.meter.scans - before.scans,
            model_calls=outcome.result.cost.model_calls,
            seconds=round(warehouse.meter.seconds - before.seconds, 3),
        )
        self._purse.settle(0, 0, spent.seconds)
        return replace(outcome, result=outcome.result.replace(cost=spent))

    def _profile(self, job: Job, warehouse: Warehouse, earlier: Snapshot | None) -> Outcome:
        self._configure(warehouse, job)
        plan = keeping_guess(plan_table(job, warehouse, self.settings, self._today.year, earlier), earlier)
        rules_digest = self._judge.digest(job.name, [target.name for target in plan.targets])
        chosen = choose_pass(plan, earlier, rules_digest, self._today)
        if self.settings.dry_run:
            return Outcome(self._dry_run(chosen, job, warehouse, earlier))
        profile = self._measure(chosen, warehouse, earlier)
        now = Snapshot(
            profile=profile,
            origin=origin_of(plan, profile.year_column or ""),
            holds_values=job.snapshot_holds_values,
            change_token=plan.table.change_token,
            rows_digest=plan.rows_digest,
            metrics_digest=plan.metrics_digest,
            rules_digest=rules_digest,
            still_sensitive=tuple(sorted(plan.heirs)),
            last_full_pass=earlier.last_full_pass if earlier and chosen.extent != "full" else self._today,
            publisher=earlier.publisher if earlier else {},
        )
        result, now = self._judge_and_describe(job, chosen, warehouse, now, earlier)
        if not job.snapshot_holds_values:
            now = now.replace(profile=without_values(now.profile))
        return Outcome(result.replace(status="unchanged" if chosen.extent == "none" else "profiled"), now)

    def _with_schema_changes(
        self, result: TableResult, job: Job, warehouse: Warehouse, earlier: Snapshot
    ) -> TableResult:
        """A changed column may be why the table can't be profiled, and comparing columns takes no scan."""
        try:
            table = warehouse.inspect(job.path)
            review = review_schema(job, table, result, earlier, warehouse, self.settings, None, memory=self._memory)
        except YearProfilerError:  # the table's own reason says enough
            return result
        findings = [finding for finding in review.findings if self._is_enabled(finding, job)]
        state = self._judge.standing(findings, earlier, job.accepted)
        return result.replace(findings=state.open, accepted_findings=state.accepted)

    def _configure(self, warehouse: Warehouse, job: Job) -> None:
        own = self.settings.for_table(job.name)
        warehouse.subject = job.name
        warehouse.max_bytes = own.max_bytes
        warehouse.timeout_seconds = self._purse.timeout(min(own.timeout_seconds, job.timeout_seconds or 10**9))

    def _measure(self, chosen: Pass, warehouse: Warehouse, earlier: Snapshot | None) -> TableProfile:
        if chosen.extent == "none":
            return take(chosen, warehouse, earlier, self._today)
        planned, size = planned_scans(chosen.plan), chosen.plan.table.size_bytes or 0
        self._purse.reserve(planned, size)
        before = warehouse.meter.scans
        try:
            profile = take(chosen, warehouse, earlier, self._today)
        except QueryError as error:
            raise QueryError(reason_for(error, hide=chosen.plan.has_sensitive_columns)) from None
        finally:
            self._purse.settle(warehouse.meter.scans - before - planned, size, 0)
        return with_roles(profile)

    def _judge_and_describe(
        self, job: Job, chosen: Pass, warehouse: Warehouse, now: Snapshot, earlier: Snapshot | None
    ) -> tuple[TableResult, Snapshot]:
        review = self._review_schema(job, chosen.plan, warehouse, now, earlier)
        now = now.replace(baseline=review.baseline)
        if earlier:
            now = now.replace(still_sensitive=still_sensitive(chosen.plan.heirs, earlier, now, review.renames))
            earlier = forgetting_sensitive(renamed(earlier, review.renames), now.profile)
            now = now.replace(first_names=earlier.first_names)
        now, findings = self._judge.find(now, earlier, chosen)
        findings += lasting_losses(earlier, findings) if earlier and job.keeps_losses else []
        findings += [each for each in review.findings if self._is_enabled(each, job)]
        result, now = self._judge.conclude(now, findings, earlier, job.accepted)
        described = job.column_descriptions | {draft.column: draft.text for draft in review.drafts}
        drafts = self.drafter.draft(now.profile, job.replace(column_descriptions=described), warehouse, earlier)
        result = result.replace(
            drafts=(*review.drafts, *drafts.drafts),
            skips=(*result.skips, *review.skips, *drafts.skips, *map(_counts_only, now.still_sensitive)),
            cost=Cost(model_calls=drafts.model_calls + review.model_calls),
        )
        return result, now.replace(drafts=drafts.kept, draft_skips=drafts.lasting_skips)

    def _review_schema(
        self, job: Job, plan: Plan, warehouse: Warehouse, now: Snapshot, earlier: Snapshot | None
    ) -> SchemaReview:
        if not self._keeps_state:  # lineage is read only to be saved
            return SchemaReview(SchemaBaseline(columns=plan.table.columns))
        model = self.drafter.model(warehouse)
        return review_schema(
            job, plan.table, now.profile, earlier, warehouse, self.settings, model, memory=self._memory
        )

    def _is_enabled(self, finding: Finding, job: Job) -> bool:
        columns: tuple[str | None, ...] = finding.columns or (None,)
        return any(finding.kind not in limits_for(self.settings, job.name, name).disabled for name in columns)

    def _dry_run(self, chosen: Pass, job: Job, warehouse: Warehouse, earlier: Snapshot | None) -> TableResult:
        plan = chosen.plan
        statements = [] if chosen.extent == "none" else planned_statements(plan)
        self._purse.reserve(len(statements), plan.table.size_bytes or 0)
        columns = [ColumnProfile(**target.column.model_dump(), sensitive=target.sensitive) for target in plan.targets]
        return TableResult(
            name=job.name,
            status="planned",
            year_column=plan.year_column.column.name,
            year_column_reason=plan.year_column.reason,
            columns=tuple(columns),
            dry_run=DryRun(
                row_estimate=plan.table.row_estimate,
                size_bytes=plan.table.size_bytes,
                sql=tuple(map(plan.dialect.render, statements)),
                model_calls=self.drafter.planned_calls(columns, job, warehouse, earlier),
            ),
        )


def _counts_only(column: str) -> Skip:
    detail = "Only counts are taken: it may be a sensitive column under a new name. Removing the snapshot lifts this."
    return Skip(column=column, reason="may_be_sensitive", detail=detail)


def result_of(error: Exception, table: str) -> TableResult:
    """The result of a table that `error` ended."""

    def ended(status: Status, reason: str, detail: str) -> TableResult:
        return TableResult(name=table, status=status, skips=(Skip(reason=reason, detail=detail),))

    if isinstance(error, SkippedError):
        return ended("skipped", error.reason, str(error))
    if isinstance(error, SettingsError | InputError):
        return ended("misconfigured", "bad_settings" if isinstance(error, SettingsError) else "bad_input", str(error))
    if isinstance(error, QueryError):
        return ended("failed", "query_failed", str(error))
    # The text of an unforeseen error may hold any value, so only its type and place are passed on.
    place = traceback.extract_tb(error.__traceback__)[-1]
    logger.debug("%s failed at:\n%s", table, "".join(traceback.format_tb(error.__traceback__)))
    where = f"{type(error).__name__} in {place.name}, line {place.lineno}"
    return ended("failed", "internal_error", f"A fault in year-profiler ({where}). Please report it.")
