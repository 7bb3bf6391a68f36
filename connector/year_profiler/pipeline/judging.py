"""From a profile to a table's result: findings with their queries and standing, verdicts and recommended tests."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from year_profiler.engines.engine import engine_named
from year_profiler.judge.between_runs import add_run, find_changes
from year_profiler.judge.between_runs.losses import follow_losses, open_losses, without_counts
from year_profiler.judge.between_runs.out_of_sight import out_of_sight
from year_profiler.judge.by_day import judge_days
from year_profiler.judge.by_year import Judgement, judge_table
from year_profiler.judge.context import TableContext
from year_profiler.judge.days.rows import rhythm
from year_profiler.judge.findings import Standing, is_same_fault, standing, to_findings
from year_profiler.judge.grouping import group_by_cause, with_group_ids
from year_profiler.judge.recommend import recommend_tests
from year_profiler.judge.roles import with_roles
from year_profiler.judge.rules import RULES_VERSION
from year_profiler.judge.signal import Signal
from year_profiler.judge.thresholds import tuning_for
from year_profiler.judge.verdicts import with_verdicts
from year_profiler.measure.evidence import EvidenceWriter
from year_profiler.measure.tally import Tally
from year_profiler.pipeline.last_run import LastRun
from year_profiler.pipeline.passes import Pass
from year_profiler.pipeline.privacy import notes_on_guesses, protect_stored
from year_profiler.plan.plan import Plan
from year_profiler.plan.sensitive import SensitiveNames
from year_profiler.records.base import digest
from year_profiler.records.findings import BETWEEN_RUNS, Acceptance, Finding
from year_profiler.records.profile import NotJudged, Skip, TableProfile
from year_profiler.records.results import TableResult
from year_profiler.records.snapshot import Origin, RunPoint, Snapshot
from year_profiler.settings import Settings

_QUOTED_SENSITIVE = Skip(
    reason="not_judged",
    detail="Stored findings that quote a column which is now sensitive may be missing. Profile the table again.",
)


@dataclass(frozen=True)
class Judge:
    """Judges one profile, against the last run where the two read the same rows."""

    table: TableContext
    origin: Origin
    last: LastRun
    has_values: bool = True
    """False where the years that weren't read come from a snapshot with only counts. What was judged then stands."""
    first_judged: int | None = None
    """Set where the earlier years came without their days."""

    @cached_property
    def judgement(self) -> Judgement:
        return judge_days(self.table, self._by_year)

    @cached_property
    def _by_year(self) -> Judgement:
        found = judge_table(self.table)
        return replace(found, signals=with_group_ids(found.signals, self.table, self.last.first_names))

    @property
    def explained_by_days(self) -> tuple[str, ...]:
        """The ids of what the rules by year found, and the days showed to be no fault."""
        if self.table.timeline is None:
            return self.last.stored.explained_by_days if self.last.stored else ()
        ids = {signal.group_id for signal in self._by_year.signals} - {each.group_id for each in self.judgement.signals}
        stand = self.last.stored.explained_by_days if self.last.stored and self.first_judged else ()
        return tuple(sorted({*stand, *(key for key in ids if key)}))

    @property
    def has_no_news(self) -> bool:
        """Whether the years from `first_judged` on show the last run's findings, and no others."""
        first, known = self.first_judged or 0, [f for f in self.last.findings if f.kind not in (*BETWEEN_RUNS, "stale")]
        quiet = self.last.stored.explained_by_days if self.last.stored else ()
        fresh = [f for f in self.worded(self.judgement.signals) if f.kind != "stale" and f.id not in quiet]

        def is_among(finding: Finding, others: Sequence[Finding]) -> bool:
            return any(finding.id == other.id or is_same_fault(other, finding) for other in others)

        are_known = all(is_among(each, known) for each in fresh if (each.through_year or first) >= first)
        return are_known and all(is_among(each, fresh) for each in known if (each.year or first) >= first)

    @cached_property
    def writer(self) -> EvidenceWriter:
        return EvidenceWriter(self.origin, engine_named(self.origin.dialect).dialect, self.table.profile)

    def findings(self, signals: Sequence[Signal], chosen: Pass) -> tuple[list[Finding], tuple[RunPoint, ...]]:
        """Word the signals and add what changed between runs. Also give the history of runs with this one added."""
        profile, earlier, today = self.table.profile, self.last.stored, self.table.today
        # Another dialect may count in another way, as one does that tells letter case apart.
        rows = (chosen.plan.rows_digest, profile.year_column, self.origin.dialect)
        losses = [each for each in open_losses(self.last.findings) if each.kind not in self.table.disabled]
        if earlier is None or rows != (earlier.rows_digest, earlier.profile.year_column, earlier.origin.dialect):
            return self.worded(signals) + without_counts(losses), add_run((), profile, today)
        runs = add_run(earlier.runs if earlier.profile.from_year == profile.from_year else (), profile, today)
        if chosen.extent == "none":
            return self.without_days(signals) + losses, runs
        findings = self.worded(signals)
        if (first := self.first_judged) is not None:
            # The older years came without their days, so what was found in them stands until the next full pass.
            undated = first if chosen.extent == "changed" else 0
            stood = [f for f in self.without_days(signals) if (f.year or undated) < first]
            findings = stood + [f for f in findings if (f.year or undated) >= first]
        findings += out_of_sight(self.last.findings, findings, self.table)
        if profile.sample_percent or earlier.profile.sample_percent:
            return findings + losses, runs
        followed = follow_losses(losses, self.table, earlier.profile)
        changes = find_changes(self.table, earlier.profile, runs, followed.rows_before)
        return findings + self._to_findings(
            [*([each] for each in followed.recounted), *changes]
        ) + followed.carried, runs

    def without_days(self, signals: Sequence[Signal]) -> list[Finding]:
        """Give the findings where the days weren't read again: what the last run made of them stands."""
        stored = [finding for finding in self.last.findings if finding.kind not in (*BETWEEN_RUNS, "stale")]
        if not self.has_values:
            return stored + self.worded([signal for signal in signals if signal.kind == "stale"])
        disabled = {column.name: column.disabled for column in self.table.columns}
        # What a rule by year first saw, and the days only dated, goes when other thresholds let it pass.
        by_year = {None, *(signal.group_id for signal in self._by_year.signals)}
        by_day = [
            f
            for f in stored
            if f.focus.is_by_day and f.focus.id_by_year in by_year
            if all(f.kind not in disabled.get(c, self.table.disabled) for c in f.columns or [""])
        ]
        fresh = self.worded(signals)
        quiet = set(self.last.stored.explained_by_days) if self.last.stored else set()
        kept = [
            f
            for f in fresh
            if f.id not in quiet and not any(f.id == each.id or is_same_fault(each, f) for each in by_day)
        ]
        return by_day + kept

    def worded(self, signals: Sequence[Signal]) -> list[Finding]:
        return self._to_findings(group_by_cause(signals, self.table))

    def _to_findings(self, causes: Sequence[Sequence[Signal]]) -> list[Finding]:
        return to_findings(causes, self.table, self.last.first_names, self.writer.query)

    def conclude(
        self, findings: Sequence[Finding], accepted: Sequence[Acceptance] = ()
    ) -> tuple[TableProfile, Standing]:
        """Mark each finding as new, ongoing or accepted, and give each column its verdict."""
        state = standing_of(findings, self.last, accepted, self.table.settings, self.table.today)
        gaps: dict[str | None, tuple[NotJudged, ...]] = {None: self.table.profile.not_judged}
        gaps.update((column.name, column.not_judged) for column in self.table.profile.columns)
        is_judged = any(column.verdict for column in self.table.profile.columns)
        if (self.has_values or not is_judged) and (self.table.timeline or self.table.profile.last_day is None):
            gaps = self.judgement.not_judged
        elif self.has_values:  # what the days of the last run could judge still is
            was = {name: {gap.kind for gap in each} for name, each in gaps.items()}
            fresh = self.judgement.not_judged.items()
            gaps = {n: tuple(g for g in each if g.reason != "too_few_years" or g.kind in was[n]) for n, each in fresh}
        return with_verdicts(self.table, state.open + state.accepted, gaps), state


def table_context(
    profile: TableProfile, tally: Tally | None, last: LastRun, settings: Settings, today: date, lacks: Collection[str]
) -> TableContext:
    """Give what the rules are given. Where the table was read, its profile learns when the next rows are due."""
    table = TableContext(profile, settings, today, lacks, tally.days if tally else None)
    table.known = last.findings
    if tally:
        was = last.stored and last.stored.profile
        table.profile = profile.replace(**rhythm(table, was_awake=bool(was and was.last_day and not was.dormant)))
    return table


def standing_of(
    findings: Sequence[Finding], last: LastRun, accepted: Sequence[Acceptance], settings: Settings, today: date
) -> Standing:
    acceptances = [*accepted, *(Acceptance(**each.model_dump(exclude={"table"})) for each in settings.accepted)]
    return standing(findings, last.standing, acceptances, today)


def table_result(profile: TableProfile, state: Standing, settings: Settings) -> TableResult:
    tests = recommend_tests(profile, settings.recommend_share)
    findings = {"findings": state.open, "accepted_findings": state.accepted, "gone_findings": state.gone}
    return TableResult(**dict(profile) | findings, recommended_tests=tests)


def rules_digest(plan: Plan, settings: Settings, today: date) -> str:
    """Stands for all that findings depend on, other than the profile."""
    names = [None, *(target.name for target in plan.targets)] if settings.rules else [None]
    tunings = ((*tuning[:2], sorted(tuning.disabled)) for tuning in (tuning_for(settings, plan.name, n) for n in names))
    return digest(RULES_VERSION, plan.year_column.period.key_of(today), *tunings)


def judge_again(
    snapshot: Snapshot, settings: Settings, today: date, named: SensitiveNames | None = None
) -> TableResult:
    """Judge a stored profile by today's thresholds, with no connection. What was found between runs stands."""
    profile = protect_stored(with_roles(snapshot.profile), named or SensitiveNames(settings))
    table = TableContext(profile, settings, today, engine_named(snapshot.origin.dialect).lacks)
    last = LastRun(snapshot).comparable_to(profile, {})
    judge = Judge(table, snapshot.origin, last)
    findings = [
        *judge.without_days(judge.judgement.signals),
        *(finding for finding in last.findings if finding.kind in BETWEEN_RUNS),
    ]
    result = table_result(*judge.conclude(findings), settings)
    hidden = {column.name for column in profile.columns if column.sensitive}
    drafts = tuple(each for each in snapshot.drafts if each.cell_values == "unseen" or each.column not in hidden)
    skips = (*result.skips, *notes_on_guesses(profile), *([_QUOTED_SENSITIVE] if last.forgotten else []))
    return result.replace(status="unchanged", drafts=drafts, skips=skips)
