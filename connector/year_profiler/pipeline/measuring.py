"""Carrying out a pass: choose the months, measure them, and merge them with those that stand."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date

from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import PartsOutdatedError
from year_profiler.judge.roles import with_roles
from year_profiler.measure import measure, newest, planned_scans
from year_profiler.measure.agreement import require_no_loss
from year_profiler.measure.counting import guard_if_large
from year_profiler.measure.scan import survey
from year_profiler.measure.tally import Tally
from year_profiler.pipeline.budget import BudgetTracker
from year_profiler.pipeline.cache import KeptParts
from year_profiler.pipeline.choosing import Choice
from year_profiler.pipeline.passes import Pass, first_recent_year
from year_profiler.plan.plan import Plan
from year_profiler.records.expectations import Learned
from year_profiler.records.job import Sample
from year_profiler.records.parts import Parts
from year_profiler.records.profile import Skip, TableProfile

_LEARNED_MONTHS = 3
"""Of a table that can't be read whole, those on which new checks are tried."""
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
    """All months, unless the snapshot stands as it is."""
    read: frozenset[int] | None = None
    """The parts that were measured or are gone, where others stand."""
    is_settled: bool = True
    """False while later runs have months to check or to add, even if the table stays as it is."""
    learned: Learned = field(default_factory=Learned)
    notes: tuple[Skip, ...] = ()
    """On what wasn't learned or checked."""

    @property
    def is_unchanged(self) -> bool:
        return self.tally is None or self.read == frozenset()


class Measuring:
    def __init__(self, chosen: Pass, warehouse: Warehouse, budget: BudgetTracker, flagged: Collection[date]) -> None:
        """`flagged` are the days on which open faults began."""
        self._chosen, self._plan, self._warehouse, self._budget = chosen, chosen.plan, warehouse, budget
        self._flagged = set(map(chosen.plan.year_column.period.part_of, flagged))
        self._size, self._scans = chosen.plan.table.size_bytes or 0, planned_scans(chosen.plan)
        self._history: Tally | None = None
        self._is_settled = True

    def take(self, cache: KeptParts) -> Measured:
        """Raises SkippedError if too little fits the size guard or the budget."""
        plan = self._plan
        is_wanted = self._chosen.extent == "some" or (self._chosen.may_fill_in and (plan.unsized or self._is_limited))
        kept = cache.for_plan(plan) if is_wanted else None
        if plan.unsized and (not kept or kept.from_day or kept.rows_in(kept.months) > plan.unsized.most_rows):
            with self._paying(1):
                self._plan = guard_if_large(plan, self._warehouse)
        if kept and (self._chosen.extent == "some" or self._is_limited):
            try:
                return self._some(kept)
            except PartsOutdatedError:
                self._history, self._is_settled = None, True
                return self.take(KeptParts(None))
        return self._read(None, set())

    @property
    def _is_limited(self) -> bool:
        """Whether a full pass is beyond the guard, or beyond the budget where later runs can add to it."""
        room = self._budget.room(self._size)
        is_short = self._chosen.may_fill_in and room < self._scans
        return bool(self._plan.guard) or is_short

    def _some(self, kept: Parts) -> Measured:
        plan = self._plan
        if self._chosen.is_same and not kept.from_day:
            return self._measure(plan, kept, set(), 0)
        is_renewed = self._chosen.extent == "full"
        if is_renewed:  # a policy may have changed what is read, and left the token as it was
            kept = replace(kept, months={key: replace(part, mark=None) for key, part in kept.months.items()})
        recent = None if plan.guard or kept.from_day or is_renewed else first_recent_year(plan, kept)
        counted = self._survey(recent).parts.months
        if not counted or (plan.unsized and sum(part.rows for part in counted.values()) > plan.unsized.most_rows):
            raise PartsOutdatedError
        choice = Choice(plan, kept, counted)
        gone = {key for key in kept.months.keys() - counted.keys() if recent is None or key // 100 >= recent}
        changed, checked = self._check(choice)
        sound = checked | (counted.keys() - choice.moved - set(choice.doubtful))
        self._is_settled = checked.issuperset(choice.doubtful)
        seen = {key: replace(kept.months[key], checked_on=plan.today, mark=counted[key].mark) for key in sound}
        renewed = plan.year_column.period.newest(counted, plan.today, _LEARNED_MONTHS) if is_renewed else []
        return self._read(replace(kept, months=kept.months | seen), {*choice.moved, *changed, *gone, *renewed})

    def _survey(self, from_year: int | None = None) -> Tally:
        if self._history is None:
            plan = replace(self._plan, takes_checksums=False, from_year=from_year or self._plan.from_year)
            with self._paying(1, 1 / max(len(plan.table.columns), 1)):
                self._history = survey(Tally(plan, is_bounded=True), self._warehouse)
        return self._history

    def _check(self, choice: Choice) -> tuple[set[int], set[int]]:
        """Give the months that were updated, and all that were looked at.

        An update seldom stops at one month, and seen in some alone it would pass for a fault of those. So when an
        older month has changed, all are checked.
        """
        first = self._fitting(choice.due(self._flagged), choice)
        changed = self._differing(first, choice.kept)
        if not any(key not in choice.newest and choice.kept.months[key].checksum is not None for key in changed):
            return changed, set(first)
        others = [key for key in choice.doubtful if key not in first]
        if changed.issuperset(first) and len(first) > len(choice.newest) + 1:  # it is rewritten by each load
            return {*first, *others}, {*first, *others}
        others = self._fitting(others, choice)
        return changed | self._differing(others, choice.kept), {*first, *others}

    def _fitting(self, keys: Sequence[int], choice: Choice) -> list[int]:
        """Give the first of them that the guard and the budget have room to check. The others wait."""
        total = sum(part.rows for part in choice.counted.values())
        needed = self._scans * sum(choice.counted[key].rows for key in choice.moved if key in choice.newest)
        most, fitting = min(self._guarded_rows(total), self._budget.room(self._size) * total - needed), []
        for key in keys:
            most -= choice.counted[key].rows
            fitting += [key] * (most >= 0)
        return fitting

    def _differing(self, keys: Sequence[int], kept: Parts) -> set[int]:
        """A month that has no checksum is taken to differ."""
        plan = self._plan
        summed = frozenset(key for key in keys if plan.takes_checksums and kept.months[key].checksum is not None)
        if not summed:
            return set(keys)
        rows = kept.rows_in(summed)
        with self._paying(rows / kept.rows_in(kept.months)):
            now = survey(Tally(plan, chosen=summed, expected_rows=rows), self._warehouse).parts.months
        return {key for key in keys if key not in now or now[key].checksum != kept.months[key].checksum}

    def _guarded_rows(self, total: int) -> int:
        return self._plan.guard.rows_that_fit(total, self._plan.table.size_bytes) if self._plan.guard else total

    def _read(self, kept: Parts | None, stale: set[int]) -> Measured:
        """Measure the stale months, or with none kept all of them, as far as they fit."""
        plan = self._plan
        if kept is None and self._history is None and not self._is_limited:
            return self._measure(plan, None, set(), None)
        history = self._survey()
        counted, total = history.parts.months, sum(history.rows.values())
        stale, guarded = stale if kept else set(counted), self._guarded_rows(total)
        affordable = self._budget.room(self._size) / self._scans * total
        plan = replace(plan, fills_in=self._chosen.may_fill_in and guarded < total)
        needed = history.parts.rows_in(stale)
        if needed <= guarded and (needed <= affordable or not self._chosen.may_fill_in):
            is_all = kept is None or (stale >= kept.months.keys() and not plan.settings.recent_years)
            return self._measure(plan, None if is_all else kept, stale, needed)
        most = int(min(guarded, affordable)) if self._chosen.may_fill_in else guarded
        return self._read_newest(kept, stale, most, is_for_budget=most < guarded)

    def _read_newest(self, kept: Parts | None, stale: set[int], most: int, *, is_for_budget: bool) -> Measured:
        history, period = self._survey(), self._plan.year_column.period
        standing = kept.months.keys() - stale if kept else set()
        may_exceed = is_for_budget or bool(self._plan.guard and self._plan.guard.may_sample)
        first, rows = newest.window(history, standing, most, may_exceed=may_exceed)
        dropped = {key for key in kept.months if not newest.is_within(key, first, period)} if kept else set()
        if is_for_budget and (rows > most or dropped & history.parts.months.keys()):
            raise self._budget.refusal(self._size)
        if rows > most and kept:
            return self._read_newest(None, set(), most, is_for_budget=False)
        plan = replace(
            self._plan,
            from_day=first,
            sample=Sample(rows=most) if rows > most else None,
            other_guesses=(),
            fills_in=self._chosen.may_fill_in and rows <= most,
        )
        has_grown = kept is None or first < (kept.from_day or date.min)
        self._is_settled &= not (plan.fills_in and (has_grown or is_for_budget))
        within = {key for key in stale if newest.is_within(key, first, period)}
        return self._measure(plan, kept if standing - dropped else None, within | dropped, rows)

    def _measure(self, plan: Plan, kept: Parts | None, keys: set[int], rows: int | None) -> Measured:
        total = sum(self._history.rows.values()) if self._history else 0
        share = 1 if rows is None else rows / max(total, kept.rows_in(kept.months) if kept else 0, 1)
        with self._paying(self._scans * share, is_settled_by=share):
            profile, tally = measure(plan, self._warehouse, kept, keys, rows)
        if rows and not plan.from_day:
            require_no_loss(rows, tally.parts.rows_in(tally.read_keys))
        if plan.from_day and self._history:
            profile = newest.with_history(profile, tally, self._history)
        parts = tally.parts
        parts.basis, parts.day, parts.from_day = self._chosen.plan.basis, plan.today, plan.from_day
        parts.is_complete = not (tally.skips or plan.sample) and tally.plan.basis == plan.basis
        profile = profile.replace(skips=(*profile.skips, *([_OPEN_DAYS_UNREAD] if plan.unread_days else [])))
        is_full = kept is None or self._chosen.extent == "full"
        done = replace(self._chosen, last_full_pass=plan.today if is_full else self._chosen.last_full_pass)
        read = None if kept is None else frozenset(keys)
        return Measured(done, with_roles(profile), tally.narrowed(None), read, self._is_settled)

    @contextmanager
    def _paying(self, scans: float, width: float = 1, *, is_settled_by: float | None = None) -> Iterator[None]:
        """A scan of a part of the table's rows counts as that part of one, and its bytes by its `width` too."""
        size, before = round(self._size * width), self._warehouse.meter.scans
        self._budget.reserve(scans, size)
        try:
            yield
        finally:
            if is_settled_by is not None:
                self._budget.settle((self._warehouse.meter.scans - before) * is_settled_by - scans, size, 0)
