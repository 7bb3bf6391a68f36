"""From a profile to a table's result: findings with their queries and standing, verdicts and recommended tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from year_profiler.judge.causes import find_causes, table_view
from year_profiler.judge.findings import standing, to_finding
from year_profiler.judge.history import find_changes
from year_profiler.judge.limits import limits_for
from year_profiler.judge.recommend import recommend_tests
from year_profiler.judge.roles import with_roles
from year_profiler.judge.verdicts import with_verdicts
from year_profiler.measure.evidence import EvidenceWriter
from year_profiler.records.base import digest
from year_profiler.records.findings import Acceptance, Finding
from year_profiler.records.profile import TableProfile
from year_profiler.records.results import TableResult
from year_profiler.records.snapshot import Snapshot
from year_profiler.settings import Settings
from year_profiler.warehouse.engines import dialect_named

RULES_VERSION = 1
"""Raised when a rule changes, so that a snapshot without values is measured and judged afresh."""
BETWEEN_RUNS = ("history_changed", "schema_change")


@dataclass(frozen=True)
class Judge:
    settings: Settings
    today: date

    def digest(self, profile_name: str, columns: Sequence[str]) -> str:
        names = [None, *columns] if self.settings.rules else [None]
        limits = (limits_for(self.settings, profile_name, name) for name in names)
        return digest(RULES_VERSION, self.today.year, *((e.least, e.strictness, sorted(e.disabled)) for e in limits))

    def by_year(self, now: Snapshot) -> list[Finding]:
        causes = find_causes(table_view(now.profile, self.settings, self.today.year), self.settings)
        return [to_finding(signals, now.profile.name, now.first_names, _writer(now).query) for signals in causes]

    def between_runs(self, now: Snapshot, earlier: TableProfile) -> list[Finding]:
        causes = find_changes(table_view(now.profile, self.settings, self.today.year), earlier, now.runs, self.settings)
        return [to_finding(signals, now.profile.name, now.first_names, _writer(now).query) for signals in causes]

    def conclude(
        self, now: Snapshot, findings: Sequence[Finding], earlier: Snapshot | None, accepted: Sequence[Acceptance] = ()
    ) -> tuple[TableResult, Snapshot]:
        settings = self.settings
        acceptances = [*accepted, *(Acceptance(**each.model_dump()) for each in settings.accepted)]
        state = standing(findings, earlier, acceptances, self.today)
        profile = with_verdicts(table_view(now.profile, settings, self.today.year), state.open, settings)
        result = TableResult(
            **dict(profile),
            findings=state.open,
            accepted_findings=state.accepted,
            gone_findings=state.gone,
            recommended_tests=recommend_tests(profile, settings.recommend_share),
        )
        return result, now.replace(profile=profile, findings=state.open + state.accepted, accepted_at=state.accepted_at)


def judge_again(snapshot: Snapshot, settings: Settings, today: date) -> TableResult:
    """A stored profile by today's thresholds, with no connection. What was found between runs stands as it was."""
    judge = Judge(settings, today)
    now = snapshot.replace(profile=with_roles(snapshot.profile))
    findings = [*judge.by_year(now), *(finding for finding in snapshot.findings if finding.kind in BETWEEN_RUNS)]
    return judge.conclude(now, findings, snapshot)[0].replace(status="unchanged", drafts=snapshot.drafts)


def _writer(snapshot: Snapshot) -> EvidenceWriter:
    return EvidenceWriter(snapshot.origin, dialect_named(snapshot.origin.dialect), snapshot.profile)
