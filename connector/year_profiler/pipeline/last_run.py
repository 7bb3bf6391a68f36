"""The last snapshot, opened once into what each step wants to know of it. A first run knows nothing."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from year_profiler.describe import Drafts
from year_profiler.judge.reconcile import Standing
from year_profiler.periods import Period
from year_profiler.pipeline.cache import KeptParts
from year_profiler.pipeline.redact import only_counts
from year_profiler.plan.sensitive import KnownColumns
from year_profiler.records.findings import BETWEEN_RUNS, Finding, Focus
from year_profiler.records.profile import TableProfile
from year_profiler.records.snapshot import RunPoint, Snapshot
from year_profiler.schema_changes import SchemaHistory

_OF_COUNTS = ("null_spike", "blank_spike", "starts_filled", "stops_filled", "lost_uniqueness", "schema_change")
_COUNTS = ("nullCount", "nullProportion", "blankCount", "distinctCount")


@dataclass(frozen=True)
class LastRun:
    stored: Snapshot | None
    forgotten: tuple[Finding, ...] = ()
    """Findings on a column whose sensitivity changed. Only what a fault is known again by is left of them."""

    @cached_property
    def kept(self) -> KeptParts:
        return KeptParts(self.stored)

    @property
    def day(self) -> date | None:
        """The day that the run took for today."""
        return self.stored.runs[-1].day if self.stored and self.stored.runs else None

    def is_after(self, as_of: date | None) -> bool:
        return as_of is not None and self.day is not None and as_of < self.day

    def seen_from(self, as_of: date | None) -> "LastRun":
        """Without its numbers if they hold rows that a run as of this day leaves unread, and would report as lost."""
        if self.stored is None or as_of is None:
            return self
        if self.is_after(as_of):
            findings = tuple(finding for finding in self.findings if finding.kind not in BETWEEN_RUNS)
            return LastRun(self.stored.replace(rows_digest="", findings=findings))
        return LastRun(self.stored.replace(runs=())) if _holds_rows_after(self.stored.profile, as_of) else self

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.stored.findings if self.stored else ()

    @property
    def holds_values(self) -> bool:
        return self.stored is None or self.stored.holds_values

    @property
    def first_names(self) -> dict[str, str]:
        return self.stored.first_names if self.stored else {}

    @property
    def columns(self) -> KnownColumns:
        if self.stored is None:
            return KnownColumns()
        names = frozenset(column.name for column in (self.stored.baseline or self.stored.profile).columns)
        guesses = {column.name: column.guess for column in self.stored.profile.columns if column.guess}
        fields = {column.name for column in self.stored.profile.columns if column.parent}
        return KnownColumns(
            names - fields, _sensitive(self.stored.profile) - fields, frozenset(self.stored.still_sensitive), guesses
        )

    @property
    def schema(self) -> SchemaHistory | None:
        return SchemaHistory(self.stored.baseline, self.stored.profile, self.findings) if self.stored else None

    @property
    def standing(self) -> Standing | None:
        return Standing((*self.findings, *self.forgotten), accepted_as=self.stored.accepted_as) if self.stored else None

    @property
    def drafts(self) -> Drafts:
        if self.stored is None:
            return Drafts()
        return Drafts(kept=self.stored.drafts, table=self.stored.table_draft, lasting_skips=self.stored.draft_skips)

    def comparable_to(self, profile: TableProfile, renames: Mapping[str, str]) -> "LastRun":
        """Give the columns their new names, and forget the findings that may quote one whose sensitivity changed."""
        if self.stored is None:
            return self

        def now(name: str) -> str:
            return renames.get(name, name)

        was, first_names = self.stored.profile, self.first_names
        columns = tuple(column.replace(name=now(column.name)) for column in was.columns)
        was = was.replace(year_column=was.year_column and now(was.year_column), columns=columns)
        changed = (_sensitive(profile) ^ _sensitive(was)) & {column.name for column in profile.columns}
        kinds = {column.name: column.kind for column in profile.columns}
        retyped = {column.name for column in was.columns if kinds.get(column.name) != column.kind}
        forgotten = {f.id: _bare(f) for f in self.findings if _may_quote(f, changed)}
        has_new_codes = any(column.name in changed and not column.sensitive for column in profile.columns)
        renamed = self.stored.replace(
            profile=was,
            runs=tuple(_comparable(run, now, changed, retyped) for run in self.stored.runs),
            first_names={name: first for name, first in first_names.items() if name not in renames}
            | {new: first_names.get(old, old) for old, new in renames.items()},
            findings=tuple(
                f.replace(focus=f.focus.replace(awaits_segment=True)) if has_new_codes and not f.segment else f
                for f in self.findings
                if f.id not in forgotten
            ),
            accepted_as={key: then for key, then in self.stored.accepted_as.items() if key not in forgotten},
        )
        return LastRun(renamed, tuple(forgotten.values()))


def _comparable(run: RunPoint, now: Callable[[str], str], hidden: Collection[str], gone: Collection[str]) -> RunPoint:
    metrics = {now(name): each for name, each in run.metrics.items() if now(name) not in gone}
    metrics |= {name: only_counts(each).replace(sum=None) for name, each in metrics.items() if name in hidden}
    checks = {name: each.replace(gap=0) for name, each in run.checks.items()} if hidden else run.checks
    columns = {now(name): each for name, each in run.columns.items()}
    return run.replace(columns=columns, metrics=metrics, checks=checks)


def _may_quote(finding: Finding, columns: frozenset[str]) -> bool:
    is_of_counts = finding.kind in _OF_COUNTS or (finding.kind == "history_changed" and finding.metric in _COUNTS)
    has_segment = finding.segment is not None and any(part.column in columns for part in finding.segment.parts)
    return has_segment or not (is_of_counts or columns.isdisjoint(finding.columns))


def _bare(finding: Finding) -> Finding:
    return finding.replace(message="", sql="", segment=None, seen=None, expected=None, focus=Focus())


def _holds_rows_after(profile: TableProfile, day: date) -> bool:
    if profile.year_column is None:
        return False
    period = Period.of(profile)
    key, month = period.key_of(day), period.months.index(day.month)
    return any(
        year.year > key or (year.year == key and any((year.months or ())[month + 1 :])) for year in profile.years
    )


def _sensitive(profile: TableProfile) -> frozenset[str]:
    return frozenset(column.name for column in profile.columns if column.sensitive)
