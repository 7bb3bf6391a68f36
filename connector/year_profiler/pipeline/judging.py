"""From a profile to a table's result: findings with their queries and standing, verdicts and recommended tests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, timezone
from functools import cached_property

from year_profiler.engines.engine import engine_named
from year_profiler.explain.recount import needs_recount
from year_profiler.explain.search import confined_to, needs_search
from year_profiler.judge import rules
from year_profiler.judge.between_runs import find_changes
from year_profiler.judge.between_runs.losses import follow_losses, open_losses, without_counts
from year_profiler.judge.broken_echoes import without_echoes_of_checks, without_repeats
from year_profiler.judge.by_run import KEPT_RUNS, add_run, by_run
from year_profiler.judge.clock import Clock
from year_profiler.judge.context import TableContext
from year_profiler.judge.echoes import told_once, without_echoes
from year_profiler.judge.findings import to_findings
from year_profiler.judge.recommend import recommend_tests
from year_profiler.judge.reconcile import Extent, Standing, alike_kinds, is_same_fault, reconcile
from year_profiler.judge.rhythm import rhythm
from year_profiler.judge.roles import with_roles
from year_profiler.judge.rules.always import MOST_ALWAYS_THERE, always_there
from year_profiler.judge.rules.freshness import stale
from year_profiler.judge.run_signals import signals_by_run
from year_profiler.judge.signal import Signal, Suspect
from year_profiler.judge.telling import placed, tell
from year_profiler.judge.thresholds import tuning_for
from year_profiler.judge.verdicts import with_verdicts
from year_profiler.learn.recall import is_ignored, may_show
from year_profiler.measure.evidence import EvidenceWriter, origin_of
from year_profiler.pipeline.last_run import LastRun
from year_profiler.pipeline.measuring import Measured
from year_profiler.pipeline.passes import Pass
from year_profiler.pipeline.privacy import notes_on_guesses, protect_stored, without_hidden
from year_profiler.plan.plan import Plan
from year_profiler.plan.sensitive import SensitiveNames
from year_profiler.records.base import digest
from year_profiler.records.evidence import Evidence
from year_profiler.records.expectations import Learned
from year_profiler.records.findings import BETWEEN_RUNS, Acceptance, Finding, Focus, Segment
from year_profiler.records.profile import NotJudged, Skip, TableProfile
from year_profiler.records.results import TableResult
from year_profiler.records.snapshot import Origin, Snapshot
from year_profiler.series import Episode
from year_profiler.settings import Settings

_QUOTED_SENSITIVE = Skip(
    reason="not_judged",
    detail="Stored findings that quote a column which is now sensitive may be missing. Profile the table again.",
)


@dataclass(frozen=True)
class Tried:
    """The suspects of a run, on their way through the challenge."""

    suspects: list[Suspect]
    settled: tuple[Finding, ...] = ()
    """Known findings whose numbers are as they were, so that what was paid for them stands."""
    dismissed: tuple[str, ...] = ()
    """The keys of the suspects that the rows explained away."""


@dataclass(frozen=True)
class Judge:
    """Judges one profile, against the last run where the two read the same rows."""

    table: TableContext
    origin: Origin
    last: LastRun
    looks: bool = True
    """False where there is nothing new to judge by, so that what was found stands."""

    @cached_property
    def writer(self) -> EvidenceWriter:
        return EvidenceWriter(self.origin, engine_named(self.origin.dialect).dialect, self.table.profile)

    @cached_property
    def _reports(self) -> list[Suspect | Signal]:
        if not self.looks:
            is_timed = stale.fits(self.table) and not self.table.profile.samples_blocks
            return list(stale.find(self.table)) if is_timed else []
        found = [each for each in rules.reports(self.table) if self._is_in_sight(_extent(each))]
        return [*found, *signals_by_run(self.table)]

    @cached_property
    def _gaps(self) -> dict[str | None, tuple[NotJudged, ...]]:
        profile = self.table.profile
        if any(column.verdict for column in profile.columns) and not self.last.holds_values:
            return {None: profile.not_judged, **{column.name: column.not_judged for column in profile.columns}}
        return rules.gaps(by_run(self.table) or self.table)

    def _is_in_sight(self, fault: Finding | Extent) -> bool:
        """Whether the days on which it began were read, with some before them."""
        since = self.table.profile.from_day if fault.columns or fault.kind == "duplicate_rows" else None
        if since and self.table.has_days and fault.year is not None:
            return (fault.first_day or date.min) >= since + timedelta(28)
        return True

    def _with_past(self, suspect: Suspect) -> Suspect:
        """Find the known finding that it is: best one of its kind, and with its numbers."""
        extent, basis = _extent(suspect), _basis(suspect)

        def fit(known: Finding) -> tuple[bool, ...]:
            has_its_rows = suspect.episode.series.model != "rate" or known.segment == extent.segment
            has_its_basis = basis in known.focus.bases and suspect.kind in alike_kinds(known.kind)
            is_it = has_its_basis or (has_its_rows and is_same_fault(known, extent))
            return is_it, known.kind == suspect.kind, has_its_basis

        best = max(self.last.findings, key=fit, default=None)
        return replace(suspect, basis=basis, known=best if best and fit(best)[0] else None)

    @cached_property
    def untried(self) -> Tried:
        """The suspects, with what earlier runs found out about them."""
        found = without_echoes([self._with_past(each) for each in self._reports if isinstance(each, Suspect)])
        found = [each for each in found if each.kind not in self.table.of(each.column).disabled]
        keys = self.last.stored.dismissed if self.last.stored else ()
        dismissed = tuple(each.key for each in found if each.key in keys and not each.known)
        suspects, settled, bases = [], {}, {each.basis for each in found}
        for suspect in without_echoes_of_checks([each for each in found if each.key not in dismissed], self.table):
            if (known := suspect.known) is None or known.focus.awaits_segment:
                suspects.append(replace(suspect, awaits_segment=needs_search(suspect, self.table)))
                continue
            if known.segment and suspect.episode.series.model != "rate":
                suspect = confined_to(suspect, known.segment, is_whole=not known.focus.values)
            if needs_recount(suspect, self.table) and known.focus.bases and bases.issuperset(known.focus.bases):
                settled[known.id] = known
            else:
                suspects.append(suspect)
        return Tried(suspects, tuple(settled.values()), dismissed)

    def fresh(self, tried: Tried) -> list[Finding]:
        """Word the suspects. One that couldn't be recounted gives way to its known finding, or else has no segment."""
        suspects, as_found = told_once(tried.suspects), {each.basis: each for each in self.untried.suspects}
        uncounted = {id(each) for each in suspects if needs_recount(each, self.table) and not each.is_counted}
        kept = (each.known for each in suspects if id(each) in uncounted and each.known)
        standing = {each.id: each for each in (*tried.settled, *kept)}
        drops = [each.episode for each in suspects if each.kind == "row_drop" and not each.evidence.segment]
        signals = [each for each in self._reports if isinstance(each, Signal) and not _is_part_of(each, drops)]
        for suspect in (each for each in suspects if not (each.known and each.known.id in standing)):
            is_unsure = id(suspect) in uncounted and suspect.evidence.segment
            signals += filter(None, [tell(as_found[suspect.basis] if is_unsure else suspect, self.table)])
        # What can't be measured this time may show as a vaguer kind, as copies do as a surge.
        unjudged = [known for known in self.last.findings if not self.was_judged(known)]
        worded = [f.replace(id=digest(f.id, f.first_day)) if f.id in standing else f for f in self._worded(signals)]
        new = (f for f in worded if not any(known.kind != f.kind and is_same_fault(known, f) for known in unjudged))
        found = without_repeats([*standing.values(), *new], unjudged)
        flagged = {name for each in (*found, *unjudged) if not each.focus.was_always_there for name in each.columns}
        has_copies = any(each.kind == "duplicate_rows" for each in (*found, *unjudged))
        lasting = [each for each in always_there(self.table) if each.column not in flagged] if self.looks else []
        lasting = [each for each in lasting if not (has_copies and each.kind == "lost_uniqueness")]
        return [*found, *self._worded(lasting)[:MOST_ALWAYS_THERE]]

    def between_runs(self, chosen: Pass) -> list[Finding]:
        """Give what changed since the last run."""
        profile, earlier = self.table.profile, self.last.stored
        losses = [each for each in open_losses(self.last.findings) if each.kind not in self.table.disabled]
        if earlier is None or not _reads_same_rows(chosen.plan, profile, earlier):
            return without_counts(losses)
        if (
            chosen.extent == "none"
            or profile.sample_percent
            or earlier.profile.sample_percent
            or self.table.has_no_past
        ):
            return losses
        followed = follow_losses(losses, self.table, earlier.profile)
        changes = find_changes(self.table, earlier.profile, self.table.runs[-KEPT_RUNS:], followed.rows_before)
        return self._worded([*followed.recounted, *changes]) + followed.carried

    def _worded(self, signals: Sequence[Signal]) -> list[Finding]:
        return to_findings(signals, self.table, self.last.first_names, self.writer.query)

    def was_judged(self, finding: Finding) -> bool:
        """Whether this run would have found it again, or it is switched off."""
        names = [name for name in finding.columns or (None,) if name in self._gaps]
        is_off = all(finding.kind in self.table.of(name).disabled for name in names)
        is_dropped = finding.focus.expectation and not self.table.check(finding.focus.expectation)
        if finding.kind in (*BETWEEN_RUNS, "stale") or is_off or is_dropped:
            return True
        if not self._was_sought(finding):
            return False
        gaps = {gap.kind for name in names for gap in self._gaps[name] if gap.reason == "not_measured"}
        sizes = (column.timeline.sizes for column in self.table.columns if column.name in names)
        is_unsized = finding.metric == "relativeSize" and self.table.has_days and not any(sizes)
        is_unread = finding.segment and finding.kind == "row_drop" and self._is_out_of_reach(finding, finding.segment)
        is_blind = finding.kind in gaps or is_unsized or is_unread or not self.looks
        return not is_blind and (self._is_in_sight(finding) or self._is_over(finding))

    def _was_sought(self, finding: Finding) -> bool:
        """Whether the check or the values that it rests on were counted."""
        check = self.table.check(finding.focus.expectation)
        if (check and check.years is None) or (finding.focus.was_always_there and not self.looks):
            return False
        if finding.year is not None and self.table.profile.year_column is None:  # its year column is gone
            return False
        return finding.kind != "out_of_order" or self.table.learned.day is not None

    def _is_out_of_reach(self, feed: Finding, segment: Segment) -> bool:
        """Among many values, only those that stopped in the last months are looked for."""
        listed = {c.name: c.timeline.labels for c in self.table.columns if c.name == segment.column}
        is_listed = not listed or not segment.values or segment.values[0] in listed[segment.column]
        return feed.lasting and not is_listed and (self.table.today - (feed.first_day or date.min)).days > 300

    def _is_over(self, finding: Finding) -> bool:
        """For one whose start is out of sight: whether the newest rows show that it has ended."""
        column = next((each for each in self.table.columns if each.name == finding.focus.column), None)
        if not (column and finding.lasting and self.table.profile.from_day):
            return False
        if finding.seen is None or finding.expected is None:
            return False
        nulls = column.timeline.share(Evidence("null"))
        if nulls and finding.metric == "nullProportion" and not finding.segment:
            now = nulls.level(nulls.axis.length - nulls.axis.week, nulls.axis.length)
            return abs(now - finding.expected) < abs(now - finding.seen)
        # The way back is a change too, and shows as a later suspect in the same column.
        return any(isinstance(each, Suspect) and each.column == column.name for each in self._reports)

    def conclude(
        self, findings: Sequence[Finding], accepted: Sequence[Acceptance] = ()
    ) -> tuple[TableProfile, Standing]:
        """Set the findings against what was known, and give each column its verdict."""
        profile, stored, earlier = self.table.profile, self.last.stored, self.last.standing
        names = [column.name for column in profile.columns]
        is_alike = stored and stored.rules_digest == rules_digest(profile.name, names, self.table.settings)
        is_later = self.last.day != self.table.today
        if earlier and is_alike and is_later and all(each.kind not in BETWEEN_RUNS for each in findings):
            earlier = replace(earlier, judged_on=self.last.day)
        state = standing_of(findings, earlier, self.was_judged, accepted, self.table.settings, self.table.today)
        return with_verdicts(self.table, state.open + state.accepted, self._gaps, self.looks), state


def _is_part_of(signal: Signal, drops: Sequence[Episode]) -> bool:
    """Whether it is of some hours, on days whose lost rows are told already."""
    first, last = signal.first_day or date.min, signal.last_day or date.max
    return signal.evidence.test == "rows_by_hour" and any(e.first_day <= last and first <= e.last_day for e in drops)


def _extent(report: Suspect | Signal) -> Extent:
    if isinstance(report, Suspect):
        blank = Signal(report.kind, None, None, report.evidence, "", 0, 0, None, "", column=report.column)
        report = placed(blank, report.episode)
    columns = (report.column,) if report.column else ()
    days, evidence = (report.first_day, report.last_day), report.evidence
    focus = Focus(expectation=evidence.check.name if evidence.check else None)
    return Extent(report.kind, columns, report.year, report.lasting, *days, evidence.segment, focus)


def _basis(suspect: Suspect) -> str:
    """A digest of counts and ratios alone, so that it tells no value."""
    episode = suspect.episode
    hits, rows = episode.series.total(episode.start, episode.stop)
    size = round(hits) if episode.series.model == "share" else round(episode.size, 2)
    return digest(suspect.column, episode.first_day, episode.last_day, round(rows), size)


def _clock(now: datetime, origin: Origin) -> Clock:
    return Clock.of(now, origin.time_zone, engine_named(origin.dialect).usual_zone)


def judge_of(measured: Measured, last: LastRun, settings: Settings, rules: str, now: datetime) -> Judge:
    """For a pass, with this run added to the last ones. `rules` is the digest of today's rules."""
    plan, profile, stored = measured.done.plan, measured.profile, last.stored
    origin = origin_of(plan, profile.year_column)
    clock = _clock(now, origin)
    if measured.tally is None:
        has_new_rules = stored is not None and stored.rules_digest != rules
        judge = _judge_of_stored(
            profile, origin, measured.learned, last, settings, plan.today, has_new_rules=has_new_rules
        )
    else:
        table = TableContext(
            profile, settings, plan.today, engine_named(origin.dialect).blind_spots, measured.tally.days
        )
        table.known, table.learned, was = last.findings, measured.learned, stored and stored.profile
        table.clock, sightings = clock, stored.sightings if stored else ()
        table.profile = profile.replace(
            **rhythm(table, sightings, was_awake=bool(was and was.last_day and not was.dormant))
        )
        judge = Judge(table, origin, last)
    judge.table.clock = clock
    is_comparable = stored and _reads_same_rows(plan, profile, stored) and stored.profile.from_year == profile.from_year
    earlier = stored.runs if stored and is_comparable else ()
    judge.table.runs = add_run(earlier, judge.table, is_read=measured.tally is not None)
    return judge


def _reads_same_rows(plan: Plan, profile: TableProfile, earlier: Snapshot) -> bool:
    """Another dialect may count in another way, as one does that tells letter case apart."""
    rows = (plan.rows_digest, profile.year_column, plan.dialect.engine_name)
    return rows == (earlier.rows_digest, earlier.profile.year_column, earlier.origin.dialect)


def _judge_of_stored(
    profile: TableProfile,
    origin: Origin,
    learned: Learned,
    last: LastRun,
    settings: Settings,
    today: date,
    *,
    has_new_rules: bool,
) -> Judge:
    """For a table that wasn't read. It is judged again only by other rules, and only if its days or years are kept."""
    stored = last.stored
    days = last.kept.days if has_new_rules and last.holds_values else None
    lacks = engine_named(origin.dialect).blind_spots
    table = TableContext(profile, settings, today, lacks, days and without_hidden(days, profile))
    table.known, table.learned, table.runs = last.findings, learned, stored.runs if stored else ()
    had_days = profile.last_day is not None or any(year.months for year in profile.years)
    return Judge(table, origin, last, has_new_rules and last.holds_values and (days is not None or not had_days))


def standing_of(
    findings: Sequence[Finding],
    earlier: Standing | None,
    was_judged: Callable[[Finding], bool],
    accepted: Sequence[Acceptance],
    settings: Settings,
    today: date,
) -> Standing:
    acceptances = [*accepted, *(Acceptance(**each.model_dump(exclude={"table"})) for each in settings.accepted)]
    return reconcile(earlier, findings, was_judged, acceptances, today)


def table_result(profile: TableProfile, state: Standing, learned: Learned, settings: Settings) -> TableResult:
    profile, expectations = profile.as_shown(), tuple(check.expectation for check in learned.checks)
    tests = recommend_tests(profile, settings.recommend_share)
    findings = {"findings": state.open, "accepted_findings": state.accepted, "gone_findings": state.gone}
    return TableResult(**dict(profile) | findings, recommended_tests=tests, expectations=expectations)


def moment_of(today: date, settings: Settings) -> datetime:
    """The time of a run. Another day than the real one is taken at its start, when the least is overdue."""
    is_real = settings.as_of is None and today == date.today()
    return datetime.now(timezone.utc) if is_real else Clock.at_the_start_of(today).now


def rules_digest(name: str, columns: Sequence[str], settings: Settings) -> str:
    """Stands for all that findings depend on, other than the profile."""
    tunings = (tuning_for(settings, name, column) for column in [None, *(columns if settings.rules else ())])
    parts = ((*each[:2], sorted(each.disabled), sorted(each.floors)) for each in tunings)
    return digest(rules.RULES_VERSION, settings.for_table(name).quiet_periods, *parts)


def judge_again(
    snapshot: Snapshot, settings: Settings, today: date, named: SensitiveNames | None = None
) -> TableResult:
    """Judge a stored profile by today's thresholds, with no connection. What was found between runs stands."""
    profile = protect_stored(with_roles(snapshot.profile), named or SensitiveNames(settings))
    last = LastRun(snapshot).comparable_to(profile, {})
    has_new_rules = snapshot.rules_digest != rules_digest(profile.name, [c.name for c in profile.columns], settings)
    hidden, ignored = (
        {c.name for c in profile.columns if c.sensitive},
        settings.for_table(profile.name).ignore_expectations,
    )
    checks = (c for c in snapshot.learned.checks if not is_ignored(c, ignored) and may_show(c, hidden))
    learned = snapshot.learned.replace(checks=tuple(checks))
    judge = _judge_of_stored(profile, snapshot.origin, learned, last, settings, today, has_new_rules=has_new_rules)
    judge.table.clock = _clock(moment_of(today, settings), snapshot.origin)
    findings = [*judge.fresh(judge.untried), *(each for each in last.findings if each.kind in BETWEEN_RUNS)]
    result = table_result(*judge.conclude(findings), learned, settings)
    drafts = tuple(each for each in snapshot.drafts if each.cell_values == "unseen" or each.column not in hidden)
    skips = (*result.skips, *notes_on_guesses(profile), *([_QUOTED_SENSITIVE] if last.forgotten else []))
    return result.replace(status="unchanged", drafts=drafts, table_draft=snapshot.table_draft, skips=skips)
