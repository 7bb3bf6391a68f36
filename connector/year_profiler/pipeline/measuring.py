"""Carrying out a pass: the profile, from the scans and from what stands of the last run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from year_profiler.engines.warehouse import Warehouse
from year_profiler.judge.calendar import split_years
from year_profiler.judge.roles import with_roles
from year_profiler.measure import measure
from year_profiler.measure.checksums import digests
from year_profiler.measure.concealing import fit_to_store
from year_profiler.measure.counting import guard_if_large
from year_profiler.measure.joining import join_days, join_years, only_years
from year_profiler.measure.newest import measure_newest
from year_profiler.measure.partial import measure_years, value_targets
from year_profiler.measure.rare_texts import with_rare_texts
from year_profiler.measure.scan import survey
from year_profiler.measure.tally import Tally
from year_profiler.pipeline import passes
from year_profiler.pipeline.passes import Pass
from year_profiler.records.expectations import Learned
from year_profiler.records.findings import BETWEEN_RUNS
from year_profiler.records.packed_days import pack, unpack
from year_profiler.records.profile import UNDATED, Skip, TableProfile
from year_profiler.records.snapshot import RareTexts, Snapshot
from year_profiler.records.source import NUMBERS

_MOST_CHANGED = 0.6
"""Where the years to read hold more of the rows, a full pass costs hardly more."""
_YEARS_BEFORE_DAYS, _YEARS_BEFORE_YEARS = 1, 4
"""What the rules need before the years that they judge, in a table with days and in one without."""
_OPEN_DAYS_UNREAD = Skip(
    reason="open_days_unread",
    detail="It was written to while it was read, and can't be held at one version, so yesterday's and today's rows "
    "were left for a later run. To have them read, run between its loads.",
)


@dataclass(frozen=True)
class Measured:
    done: Pass
    """As it turned out."""
    profile: TableProfile
    tally: Tally | None = None
    """What the scans gathered, if there were any."""
    checksums: dict[int, str] = field(default_factory=dict)
    is_rewritten: bool = False
    share_read: float = 1
    """The part of the table's rows that each scan but the first has read."""
    is_unchanged: bool = False
    rare_texts: Mapping[str, RareTexts] = field(default_factory=dict)
    unread: frozenset[int] = frozenset()
    """The years that stand as the last run found them, if there were scans."""
    learned: Learned = field(default_factory=Learned)
    notes: tuple[Skip, ...] = ()
    """On what wasn't learned or checked."""

    @property
    def is_joinable(self) -> bool:
        """Whether the next run may read only some years, and join them to these."""
        return bool(self.checksums or self.done.plan.settings.recent_years)

    def days_to_keep(self, earlier: Snapshot | None) -> bytes | None:
        if not self.tally or (self.is_unchanged and not self.tally.across):
            return earlier.days if earlier else None
        days = self.tally.days
        is_whole = days and self.done.first_judged is None and not days.read_rows
        return pack(fit_to_store(days, self.profile)) if days and is_whole else None


def as_it_was(chosen: Pass, earlier: Snapshot) -> Measured:
    kept = Measured(chosen, earlier.profile, None, earlier.checksums, earlier.is_rewritten, is_unchanged=True)
    return replace(kept, rare_texts=earlier.rare_texts)


def take(chosen: Pass, earlier: Snapshot | None, warehouse: Warehouse, today: date) -> Measured:
    """For a full or a recent pass."""
    plan, whole = guard_if_large(chosen.plan, warehouse), Pass("full", chosen.plan, today)
    if earlier and chosen.extent == "recent" and not plan.guard:
        first, was = chosen.plan.from_year or 0, earlier.profile
        kept = only_years(was, {UNDATED, *(year.year for year in was.years if year.year < first)})
        fresh, tally = measure(chosen.plan, warehouse, today)
        joined = join_years(was, with_rare_texts(kept, earlier.rare_texts, fresh), fresh, {})
        unread = frozenset({UNDATED, *(year.year for year in kept.years)})
        return Measured(chosen, with_roles(_stamped(joined, chosen)), tally, unread=unread)
    if plan.guard:
        profile, tally = measure_newest(plan, plan.guard, warehouse, today)
        share = sum(tally.rows.values()) * 100 / (tally.sample_percent or 100) / max(profile.row_count, 1)
        return Measured(whole, with_roles(_stamped(profile, chosen)), tally, share_read=share)
    profile, tally = measure(plan, warehouse, today)
    checksums = digests(tally) if not tally.skips and profile.row_count >= passes.LEAST_COMPARED_ROWS else {}
    is_rewritten = False
    if earlier and earlier.checksums and checksums and earlier.metrics_digest == plan.metrics_digest:
        is_rewritten = _share(_years_to_read(tally, earlier, today)[0], tally.rows) > _MOST_CHANGED
    return Measured(whole, with_roles(_stamped(profile, chosen)), tally, checksums, is_rewritten)


def take_changed(chosen: Pass, earlier: Snapshot, warehouse: Warehouse, today: date) -> Measured | None:
    """Give None where only a full pass will do."""
    plan, was = chosen.plan, earlier.profile
    days = unpack(earlier.days) if earlier.days else None
    if earlier.days and days is None:
        return None
    # What the snapshot may not hold is taken again for all years, beside their checksums.
    unstored = value_targets(plan)
    if earlier.holds_values:
        unstored = [each for each in unstored if each.sensitive and each.column.kind in NUMBERS]
    surveyed = survey(plan, warehouse, by_day=bool(days and unstored), targets=unstored)
    if plan.unsized and sum(surveyed.rows.values()) > plan.unsized.most_rows:
        return None
    years, first_judged = _years_to_read(surveyed, earlier, today)
    if surveyed.skips or not digests(surveyed) or _share(years, surveyed.rows) > _MOST_CHANGED:
        return None
    if not years and not earlier.holds_values:
        return Measured(replace(chosen, extent="none"), _noted(was, chosen), None, earlier.checksums, is_unchanged=True)
    profile, tally = measure_years(surveyed, was, earlier.rare_texts, years, warehouse, today)
    if days:
        tally.days = join_days(days, tally.days, surveyed.rows.keys() - years, plan.year_column.period)
    if tally.skips or (days and tally.days is None):
        return None
    if days and tally.days and surveyed.days:
        tally.days.columns.update(surveyed.days.columns)
    profile = _stamped(profile, chosen)
    profile = with_roles(profile) if earlier.holds_values else _judged_as_before(profile, was)
    done = replace(chosen, first_judged=first_judged)
    part = Measured(done, profile, tally, digests(tally), share_read=_share(years, tally.rows), is_unchanged=not years)
    return replace(part, rare_texts=earlier.rare_texts, unread=frozenset(surveyed.rows.keys() - years))


def _years_to_read(surveyed: Tally, earlier: Snapshot, today: date) -> tuple[set[int], int | None]:
    """Give the years that have changed and those that the rules need with them, and the first that is judged anew."""
    now = digests(surveyed)
    changed = {year for year in now | earlier.checksums if now.get(year) != earlier.checksums.get(year)}
    if earlier.holds_values or not changed:
        return changed, None
    this_year = surveyed.plan.year_column.period.key_of(today)
    real = [year.year for year in split_years(earlier.profile, this_year)[0] if year.year <= this_year] or [this_year]
    first = min([real[-1], *(year for year in changed if year >= real[0])])
    # A fault that reaches into those years is read from its start, so that its rows are counted anew.
    faults = [
        f for f in earlier.findings if f.kind not in BETWEEN_RUNS and f.severity != "info" and f.status != "accepted"
    ]
    for fault in sorted(faults, key=lambda each: each.through_year or 0, reverse=True):
        first = min(first, fault.year or first) if (fault.through_year or 0) >= first else first
    before = _YEARS_BEFORE_DAYS if earlier.profile.last_day else _YEARS_BEFORE_YEARS
    return changed | {year for year in now if year >= first - before}, first


def _share(years: set[int], rows: Mapping[int, int]) -> float:
    return sum(rows.get(year, 0) for year in years) / max(sum(rows.values()), 1)


def _stamped(profile: TableProfile, chosen: Pass) -> TableProfile:
    plan = chosen.plan
    return _noted(profile, chosen).replace(fiscal_year_start=plan.year_column.period.start, as_of=plan.as_of)


def _noted(profile: TableProfile, chosen: Pass) -> TableProfile:
    """The years that are kept may bring an earlier run's note along."""
    skips = [skip for skip in profile.skips if skip != _OPEN_DAYS_UNREAD]
    return profile.replace(skips=(*skips, *([_OPEN_DAYS_UNREAD] if chosen.plan.unread_days else [])))


def _judged_as_before(profile: TableProfile, was: TableProfile) -> TableProfile:
    """A column's role, and what can't be judged in it, follow from the values of all years."""
    pairs = zip(profile.columns, was.columns, strict=True)
    columns = tuple(
        now.replace(role=then.role, verdict=then.verdict, not_judged=then.not_judged) for now, then in pairs
    )
    return profile.replace(columns=columns, not_judged=was.not_judged)
