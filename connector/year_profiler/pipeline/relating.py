"""After the scans: counting the checks that take a join, and keeping the proposals that have held.

All of a table's keys, groups and totals share one narrow scan. For keys it reads only the months that the pass has
read. It reads all of them if a parent has lost rows, since its children's old rows are then orphans too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import NamedTuple

from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import ConnectionLostError, InputError, QueryError, SkippedError, YearProfilerError
from year_profiler.judge.breaks import WAITING_DAYS
from year_profiler.learn import recall
from year_profiler.learn.groups import groups
from year_profiler.learn.keys import keys
from year_profiler.learn.proposal import Proposal, confirmed
from year_profiler.learn.surroundings import UNREADABLE, Surroundings
from year_profiler.learn.totals import totals
from year_profiler.measure.by_day import days_of
from year_profiler.measure.checks import across_statement, count_across, counted
from year_profiler.measure.tally import Tally
from year_profiler.names import find_name, suggest
from year_profiler.pipeline.last_run import LastRun
from year_profiler.pipeline.learning import NOT_CHECKED, NOT_LEARNED, Agenda
from year_profiler.pipeline.measuring import Measured
from year_profiler.plan.checks import CheckWriter
from year_profiler.plan.plan import Plan
from year_profiler.records.expectations import ACROSS_ROWS, Check
from year_profiler.records.profile import Skip


class _Joined(NamedTuple):
    """A check across rows, with its parent as it is now."""

    check: Check
    needs_all_years: bool
    """Whether its counts may have changed in years whose own rows haven't."""


@dataclass(frozen=True)
class Relater:
    agenda: Agenda
    last: LastRun
    around: Surroundings
    warehouse: Warehouse

    def related(self, measured: Measured) -> Measured | None:
        """Give None if counts have changed in a table that was left unread, so that its days are needed."""
        tally, stored = measured.tally, self.agenda.learned
        plan = self._plan_of(measured)
        known = [check for check in stored.checks if recall.is_fit(check, plan, {})]
        proposals = [*self.agenda.proposals, *self._proposed(measured, plan, known)]
        proposals = [each for each in proposals if recall.is_fit(each.check.replace(name=each.name), plan, {})]
        # Any column is on one side of a constant for a while.
        constants = {c.name for c in measured.profile.columns if c.all_years and c.all_years.distinct_count == 1}
        proposals = [
            each for each in proposals if each.check.kind != "order" or constants.isdisjoint(each.check.columns)
        ]
        every = [*known, *(each.check for each in proposals)]

        riding = {target.name for target in plan.checks}
        checks = (
            {c.name: c for c in every}
            if tally is None
            else {c.name: counted(c, tally) if c.key in riding else c.replace(years=None) for c in every}
        )
        failures = dict(tally.failed_checks) if tally else {}
        across = self._counted_across([c for c in every if c.kind in ACROSS_ROWS], measured, plan, failures)
        if across is None:
            return None
        checks |= {check.name: check for check in across}

        days = tally.days.columns if tally and tally.days else {}
        held = confirmed(proposals, checks, days, stored.retired)
        kept = [*((check.key, checks[check.name]) for check in known), *((p.check.key, check) for p, check in held)]
        hidden = {target.name for target in plan.targets if target.sensitive}
        kept = [
            (key, check if hidden.isdisjoint(check.columns) else _without_gaps(check, tally, key))
            for key, check in kept
        ]
        if tally:
            _keep_only(tally, kept)
        notes = (_note(check, failures[check.key]) for check in known if check.key in failures)
        rows, skips = measured.profile.row_count if self.agenda.is_learning else stored.rows, self.agenda.skips
        if self.agenda.is_learning and self.around.refusal:
            note = Skip(reason=NOT_LEARNED, detail=f"Learning was cut short. {self.around.refusal}")
            rows, skips = 0, (*(each for each in skips if each.reason != NOT_LEARNED), note)
        learned = stored.replace(
            checks=tuple(check for _, check in kept),
            rows=rows,
            retired=tuple(name for name in stored.retired if all(check.name != name for _, check in held)),
        )
        return replace(measured, learned=learned, notes=(*skips, *notes))

    def planned_statement(self, plan: Plan) -> Node | None:
        """For a dry run: the scan of the checks that earlier runs have counted."""
        writer, checks = CheckWriter.of(plan), self.agenda.learned.checks
        ready = [writer.target(c) for c in checks if c.kind in ACROSS_ROWS and (c.other or not c.parent)]
        return across_statement(plan, ready) if ready else None

    def _plan_of(self, measured: Measured) -> Plan:
        """The rows that the profile is of."""
        if measured.tally:
            return measured.tally.plan
        profile = measured.profile
        return replace(measured.done.plan, from_year=profile.from_year, from_day=profile.from_day)

    def _proposed(self, measured: Measured, plan: Plan, known: Sequence[Check]) -> list[Proposal]:
        if not (self.agenda.is_learning and measured.tally) or not plan.settings.learns_checks:
            return []
        profile, days = measured.profile, measured.tally.days
        found = [
            *keys(plan, profile, known, self.around),
            *groups(profile, days, known),
            *totals(plan, profile, days, self.around),
        ]
        names, kinds = {check.name for check in known}, {check.kind for check in known}
        return [each for each in found if each.name not in names and each.question not in kinds]

    def _counted_across(
        self, checks: Sequence[Check], measured: Measured, plan: Plan, failures: dict[str, str]
    ) -> list[Check] | None:
        """One that can't be counted has no years, and its reason is among `failures`."""
        tally, joins = measured.tally, list[_Joined]()
        for check in checks:
            try:
                joins.append(self._joined(check, has_new_rows=tally is not None and not measured.is_unchanged))
            except ConnectionLostError:
                raise
            except UNREADABLE as error:
                failures[check.key] = _reason(error)
        is_recent = measured.read is not None and plan.settings.recent_years
        is_asked = any(each.needs_all_years for each in joins) and not is_recent
        if is_asked and tally is None and measured.profile.sample_percent:  # another sample has other counts anyway
            return None
        done = {each.check.name: each.check for each in joins}
        if joins and (tally or is_asked):
            counting = tally or Tally(plan)
            is_lost = any(check.key not in counting.parts.columns for check in done.values()) and not is_recent
            try:
                self._scan(
                    list(done.values()), counting, None if is_asked or is_lost else self._parts_to_read(measured)
                )
            except ConnectionLostError:
                raise
            except UNREADABLE as error:
                failures |= {check.key: _reason(error) for check in done.values()}
                return [check.replace(years=None) for check in checks]
            failures |= counting.failed_checks
            before, done = done, {name: counted(check, counting) for name, check in done.items()}
            if tally is None and any(_differs(before[name], now) for name, now in done.items()):
                return None
        return [done.get(check.name) or check.replace(years=None) for check in checks]

    def _parts_to_read(self, measured: Measured) -> frozenset[int] | None:
        """The days that were the newest last time are read again, since their parents may have come since."""
        newest = self.last.stored.profile.last_day if self.last.stored else None
        days = (newest, newest - timedelta(WAITING_DAYS)) if newest else ()
        period = measured.done.plan.year_column.period
        return None if measured.read is None else measured.read.union(map(period.part_of, days))

    def _joined(self, check: Check, *, has_new_rows: bool) -> _Joined:
        around, was = self.around, check.other
        if check.parent is None:
            return _Joined(check, has_new_rows or check.years is None)
        name = check.parent.table
        is_own = name == around.job.name
        if around.neighbours.is_excluded(name) and not (check.is_stated or is_own):
            raise SkippedError("excluded", f"the run leaves {name} out.")
        token = around.open(name).change_token
        if was and was.rows_sql and token is not None and token == was.change_token:
            return _Joined(check, check.years is None or (has_new_rows and check.kind == "total"))
        theirs = {each.name: each for each in around.table(name).columns}
        wanted = (*check.parent.columns, *([was.year_column.name] if was and was.year_column else []))
        if missing := [each for each in wanted if not find_name(each, theirs)]:
            raise InputError(f"{name} has no column {missing[0]!r}.{suggest(missing[0], theirs)}")
        other = around.other(name, [theirs[find_name(each, theirs) or ""] for each in check.parent.columns])
        if was and check.kind == "total":
            return _Joined(
                check.replace(other=other.replace(year_column=was.year_column, time_zone=was.time_zone)), True
            )
        if is_own:
            return _Joined(check.replace(other=other), has_new_rows or check.years is None)
        is_sensitive = any(each.sensitive for each in self.agenda.plan.targets if each.name == check.columns[0])
        census = around.census(name, other.columns[0], is_sensitive=is_sensitive).classes
        has_lost = was is None or any(census.get(group, 0) < rows for group, rows in was.census.items())
        is_flagged = any(
            each.focus.expectation == check.name and (each.severity != "info" or each.focus.run)
            for each in self.last.findings
        )
        return _Joined(check.replace(other=other.replace(census=census)), has_lost or is_flagged or check.years is None)

    def _scan(self, checks: Sequence[Check], tally: Tally, keys: frozenset[int] | None) -> None:
        around, writer, parts = self.around, CheckWriter.of(tally.plan), tally.parts
        parents = [around.table(name) for name in {check.parent.table for check in checks if check.parent}]
        targets = [
            writer.target(check, around.readable(check.parent.table) if check.parent else None) for check in checks
        ]
        share = 1 if keys is None else parts.rows_in(keys) / max(parts.rows_in(parts.months), 1)
        if keys != frozenset():
            around.pay(1, round(share * (tally.plan.table.size_bytes or 0)) + sum(p.size_bytes or 0 for p in parents))
            self.warehouse.meter.cells += sum(each.row_estimate or 0 for each in parents)
        count_across(tally, self.warehouse, targets, keys)
        if tally.days:
            own = replace(parts, columns={target.name: tally.column(target.name) for target in targets})
            tally.days.columns |= days.columns if (days := days_of(own, tally.plan.year_column.period)) else {}


def _differs(before: Check, now: Check) -> bool:
    return now.years is not None and (before.years or {}) not in (now.years, now.without_values.years)


def _keep_only(tally: Tally, kept: Sequence[tuple[str, Check]]) -> None:
    """Each check comes with the key that it was counted under."""
    keys = {key: check.key for key, check in kept if check.years is not None}
    tally.across = [replace(t, column=t.column.replace(name=keys[t.name])) for t in tally.across if t.name in keys]
    wanted = tally.plan.columns.keys() | keys
    tally.parts.columns = {keys.get(key, key): each for key, each in tally.parts.columns.items() if key in wanted}
    if tally.days:
        tally.days.columns = {keys.get(key, key): each for key, each in tally.days.columns.items() if key in wanted}


def _without_gaps(check: Check, tally: Tally | None, key: str) -> Check:
    """The gap of a sensitive amount may be one of its values."""
    if tally:
        totals = (column := tally.column(key)).totals
        column.totals = replace(totals, outputs={name: each for name, each in totals.outputs.items() if name != "sum"})
    if tally and tally.days and key in tally.days.columns:
        tally.days.columns[key].metrics.pop("sum", None)
    return check.replace(years=check.years and {year: each.replace(gap=0) for year, each in check.years.items()})


def _reason(error: YearProfilerError) -> str:
    """The database's words may quote a value of the other table, whose sensitive columns aren't known here."""
    if isinstance(error, QueryError) and error.code != "timeout":
        return f"its tables can't be read together (database error {error.code}). Check their grants and limits."
    return str(error)


def _note(check: Check, why: str) -> Skip:
    detail = f"{check.name} wasn't checked, so what was found by it stands: {why} `ignoreExpectations` switches it off."
    return Skip(column=check.columns[0], reason=NOT_CHECKED, detail=detail)
