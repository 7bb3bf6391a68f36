"""From a profile to a table's result: findings with their queries and standing, verdicts and recommended tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from year_profiler.judge.causes import find_causes, table_view
from year_profiler.judge.findings import Standing, standing, to_finding
from year_profiler.judge.history import add_run, find_changes
from year_profiler.judge.limits import limits_for
from year_profiler.judge.recommend import recommend_tests
from year_profiler.judge.roles import with_roles
from year_profiler.judge.verdicts import with_verdicts
from year_profiler.judge.views import Signal, TableView
from year_profiler.measure.evidence import EvidenceWriter
from year_profiler.pipeline.measuring import Pass
from year_profiler.records.base import digest
from year_profiler.records.findings import BETWEEN_RUNS, Acceptance, Finding
from year_profiler.records.results import TableResult
from year_profiler.records.snapshot import Snapshot
from year_profiler.settings import Settings
from year_profiler.warehouse.engines import dialect_named

RULES_VERSION = 1
"""Raised when a rule changes, so that a snapshot without values is measured and judged afresh."""


@dataclass(frozen=True)
class Judge:
    settings: Settings
    today: date

    def digest(self, profile_name: str, columns: Sequence[str]) -> str:
        names = [None, *columns] if self.settings.rules else [None]
        limits = (limits_for(self.settings, profile_name, name) for name in names)
        return digest(RULES_VERSION, self.today.year, *((e.least, e.strictness, sorted(e.disabled)) for e in limits))

    def find(self, now: Snapshot, earlier: Snapshot | None, chosen: Pass) -> tuple[Snapshot, list[Finding]]:
        """The findings by year and between runs, and the snapshot with this run added to its history."""
        if earlier is None or not _read_alike(now, earlier):
            return now.replace(runs=add_run((), now.profile, self.today)), self.by_year(now)
        runs = earlier.runs if earlier.profile.from_year == now.profile.from_year else ()
        now = now.replace(runs=add_run(runs, now.profile, self.today))
        stored = [finding for finding in earlier.findings if finding.kind not in BETWEEN_RUNS]
        if chosen.extent == "none":
            return now, self.by_year(now) if earlier.holds_values else stored
        findings = self.by_year(now)
        if chosen.extent == "recent" and not earlier.holds_values:
            # The older years came without their values, so what was found in them stands until the next full pass.
            first = chosen.first_judged
            old, new = (f for f in stored if (f.year or 0) < first), (f for f in findings if (f.year or 0) >= first)
            findings = [*old, *new]
        changes = find_changes(self._view(now), earlier.profile, now.runs, self.settings)
        return now, findings + _findings(changes, now)

    def by_year(self, now: Snapshot) -> list[Finding]:
        return _findings(find_causes(self._view(now), self.settings), now)

    def _view(self, snapshot: Snapshot) -> TableView:
        return table_view(snapshot.profile, self.settings, self.today.year)

    def standing(
        self, findings: Sequence[Finding], earlier: Snapshot | None, accepted: Sequence[Acceptance]
    ) -> Standing:
        acceptances = [*accepted, *(Acceptance(**each.model_dump()) for each in self.settings.accepted)]
        return standing(findings, earlier, acceptances, self.today)

    def conclude(
        self, now: Snapshot, findings: Sequence[Finding], earlier: Snapshot | None, accepted: Sequence[Acceptance] = ()
    ) -> tuple[TableResult, Snapshot]:
        settings = self.settings
        state = self.standing(findings, earlier, accepted)
        profile = with_verdicts(self._view(now), state.open + state.accepted, settings)
        result = TableResult(
            **dict(profile),
            findings=state.open,
            accepted_findings=state.accepted,
            gone_findings=state.gone,
            recommended_tests=recommend_tests(profile, settings.recommend_share),
        )
        return result, now.replace(profile=profile, findings=state.open + state.accepted, accepted_as=state.accepted_as)


def judge_again(snapshot: Snapshot, settings: Settings, today: date) -> TableResult:
    """A stored profile by today's thresholds, with no connection. What was found between runs stands as it was."""
    judge = Judge(settings, today)
    now = snapshot.replace(profile=with_roles(snapshot.profile))
    findings = [*judge.by_year(now), *(finding for finding in snapshot.findings if finding.kind in BETWEEN_RUNS)]
    return judge.conclude(now, findings, snapshot)[0].replace(status="unchanged", drafts=snapshot.drafts)


def _read_alike(now: Snapshot, earlier: Snapshot) -> bool:
    return (now.rows_digest, now.profile.year_column) == (earlier.rows_digest, earlier.profile.year_column)


def _findings(causes: Sequence[Sequence[Signal]], now: Snapshot) -> list[Finding]:
    writer = EvidenceWriter(now.origin, dialect_named(now.origin.dialect), now.profile)
    return [to_finding(signals, now.profile.name, now.first_names, writer.query) for signals in causes]
