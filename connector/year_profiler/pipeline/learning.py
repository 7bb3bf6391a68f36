"""Before the scans: the fields and checks that stand from earlier runs, and those that a sample proposes.

Learning is due on a table's first run, and at a full pass once `fullPassDays` have gone by or its rows have doubled.
New columns, new settings for it and a new table that its names point to bring such a pass about.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import ConnectionLostError, QueryError, SkippedError
from year_profiler.learn import recall
from year_profiler.learn.fields import type_check
from year_profiler.learn.key_names import pointed_to
from year_profiler.learn.proposal import Proposal
from year_profiler.learn.sample import READ_ROWS
from year_profiler.learn.sampling import MOST_IN_A_ROW, planned_samples, sampled
from year_profiler.learn.stated import declared, own_rules
from year_profiler.learn.surroundings import Surroundings
from year_profiler.measure.tally import reason_for
from year_profiler.pipeline.last_run import LastRun
from year_profiler.plan.checks import CheckWriter
from year_profiler.plan.fields import with_fields
from year_profiler.plan.plan import Plan, Target
from year_profiler.plan.sensitive import SensitiveNames
from year_profiler.records.base import digest
from year_profiler.records.expectations import ACROSS_ROWS, Check, Learned
from year_profiler.records.profile import Skip
from year_profiler.records.source import Column

NOT_LEARNED, NOT_CHECKED = "not_learned", "not_checked"


@dataclass(frozen=True)
class Agenda:
    """What a table's scans are to count."""

    plan: Plan
    learned: Learned
    proposals: tuple[Proposal, ...] = ()
    is_learning: bool = False
    skips: tuple[Skip, ...] = ()


@dataclass(frozen=True)
class Learner:
    bare: Plan
    """Without fields and checks."""
    last: LastRun
    named: SensitiveNames
    around: Surroundings
    warehouse: Warehouse

    @cached_property
    def _stored(self) -> Learned:
        return self.last.stored.learned if self.last.stored else Learned()

    @cached_property
    def _basis(self) -> str:
        own, columns = self.bare.settings, ((t.name, t.column.data_type, _is_listed(t)) for t in self.bare.targets)
        keys = (each.to_json() for each in self.around.job.foreign_keys)
        return digest(*columns, own.max_fields, own.ignore_expectations, *keys)

    @cached_property
    def _beside(self) -> set[str]:
        return set(pointed_to(self.bare.columns, self.around.beside())) - {self.bare.name}

    @property
    def is_outdated(self) -> bool:
        """Whether what was learned can't wait for the next full pass."""
        stored = self._stored
        return stored.day is not None and (stored.basis != self._basis or not self._beside <= set(stored.beside))

    @property
    def is_due(self) -> bool:
        stored, plan = self._stored, self.bare
        if stored.day is None or self.is_outdated or (plan.today - stored.day).days >= plan.settings.full_pass_days:
            return True
        rows = self.last.stored.profile.row_count if self.last.stored else 0
        return rows > 2 * stored.rows or not stored.rows

    def recalled(self) -> Agenda:
        """Raises SettingsError for a rule that names no column of the table."""
        return self._agenda(self._stored)

    def wants_sample(self, agenda: Agenda) -> bool:
        return self.is_due or any(check.names_codes and not check.holds for check in agenda.learned.checks)

    def learned(self, agenda: Agenda) -> Agenda:
        """If the samples can't be had, what was known stands, and a skip says why."""
        if not self.wants_sample(agenda):
            return agenda
        stored = self._stored
        if self.is_due:
            stored = self._renewed(agenda.learned)
        try:
            self._require_room()
            found, proposals = sampled(
                self.bare,
                lambda more: self._with(self._fields(stored, more)),
                self.around.sample,
                names_values=self.around.job.snapshot_holds_values,
            )
        except ConnectionLostError:
            raise
        except (QueryError, SkippedError) as error:
            why = reason_for(error, hide=agenda.plan.has_sensitive_columns) if isinstance(error, QueryError) else error
            note = Skip(reason=NOT_LEARNED, detail=f"No new fields or relations in a row were looked for: {why}")
            known = self._agenda(stored)
            return replace(known, is_learning=self.is_due, skips=(*known.skips, note))
        refilled = {each.name: each.check for each in proposals if each.check.names_codes}
        checks = (c if c.holds or not c.names_codes else refilled.get(c.name, c) for c in stored.checks)
        stored = stored.replace(fields=tuple(self._fields(stored, found)), checks=tuple(checks))
        return replace(self._agenda(stored, proposals if self.is_due else ()), is_learning=self.is_due)

    def refilled(self, agenda: Agenda, cached: Sequence[str]) -> Agenda:
        """Give the checks their codes back, which the catalog's snapshot lacks and the cache has."""
        known = {check.name: check for check in map(Check.model_validate_json, cached)}
        checks = tuple(c if c.holds or not c.names_codes else known.get(c.name, c) for c in agenda.learned.checks)
        return agenda if checks == agenda.learned.checks else self._agenda(agenda.learned.replace(checks=checks))

    def foreseen(self, agenda: Agenda) -> tuple[list[Node], float, str | None]:
        """For a dry run: the statements, the most that they cost as parts of a scan, and a sentence on them."""
        if not self.wants_sample(agenda):
            return [], 0, None
        statements, most = planned_samples(self.bare)
        sentence = (
            f"Learning is due. Up to {most} statements each sample at most {READ_ROWS:,} rows, and the fields "
            "and checks that they find join the first scan. Each table that may be its parent has its key counted, "
            "once in the run, and one narrow scan tries the keys, groups and totals."
        )
        return statements, len(statements) * self.around.sample_share, sentence

    def _renewed(self, learned: Learned) -> Learned:
        """Without what was given up or has lost its parent, and with the keys that are declared today."""
        job, neighbours = self.around.job, self.around.neighbours
        retired = recall.given_up(learned.checks, self.last.findings)
        kept = [c for c in learned.checks if c.origin == "learned" and c not in retired]
        kept = [
            c for c in kept if c.parent is None or c.parent.table == job.name or neighbours.find(job, c.parent.table)
        ]
        try:
            keys = self.warehouse.foreign_keys(job.path) if job.is_in_database and self.bare.is_table else []
            stated = list(declared([*job.foreign_keys, *keys], job, self._with(learned.fields), neighbours))
        except ConnectionLostError:
            raise
        except QueryError:  # a role may not see them, and the keys are then learned like any others
            stated = [check for check in learned.checks if check.origin == "declared"]
        retyped = {check.columns[0] for check in retired if check.kind == "type"}
        return Learned(
            day=self.bare.today,
            basis=self._basis,
            beside=tuple(sorted(self._beside.union(learned.beside))),
            fields=tuple(each for each in learned.fields if each.name not in retyped),
            checks=tuple({check.name: check for check in (*kept, *stated)}.values()),
            retired=tuple(sorted({*learned.retired, *(check.name for check in retired)})),
        )

    def _fields(self, stored: Learned, found: Sequence[Column]) -> list[Column]:
        columns = self.last.stored.profile.columns if self.last.stored else ()
        filled = {each.name for each in columns if each.all_years and each.all_years.values_count}
        flagged = {name for each in self.last.findings if each.status != "accepted" for name in each.columns}
        return recall.joined_fields(stored.fields, found, filled | flagged)

    def _with(self, fields: Sequence[Column]) -> Plan:
        return with_fields(self.bare, fields, self.named, self.last.columns)

    def _agenda(self, learned: Learned, proposals: Sequence[Proposal] = ()) -> Agenda:
        plan, around = self._with(learned.fields), self.around
        fields = tuple(each.column for each in plan.targets if each.column.parent)
        rules, waiting = own_rules(around.job, plan, around.settings, around.neighbours)
        stored = {check.name: check for check in learned.checks}
        written = [recall.with_counts(check, stored) for check in (*rules, *filter(None, map(type_check, fields)))]
        keys = {check.columns for check in rules if check.kind == "references"}
        kept = (
            c
            for c in learned.checks
            if not c.is_stated and c.kind != "type" and not (c.kind == "references" and c.columns in keys)
        )
        was = {each.name: each for each in self.last.stored.profile.columns} if self.last.stored else {}
        checks = {c.name: c for c in kept if recall.is_fit(c, plan, was)} | {
            c.name: c for c in written if recall.is_fit(c, plan, {})
        }
        room = MOST_IN_A_ROW - sum(c.kind in ("formula", "order", "filled_when") for c in checks.values())
        new = [each for each in proposals if each.name not in checks and recall.is_fit(each.check, plan, {})][
            : max(room, 0)
        ]
        in_a_row = [c for c in (*checks.values(), *(each.check for each in new)) if _rides_along(c)]
        plan = replace(plan, checks=tuple(map(CheckWriter.of(plan).target, in_a_row)))
        skips = (
            Skip(reason=NOT_CHECKED, detail=f"The rule {name} wasn't checked: {why}") for name, why in waiting.items()
        )
        return Agenda(
            plan, learned.replace(fields=fields, checks=tuple(checks.values())), tuple(new), skips=tuple(skips)
        )

    def _require_room(self) -> None:
        """Where bytes are billed, the samples mustn't use up what the table's scans need."""
        cost = self.around.sample_share * (self.bare.table.size_bytes or 0)
        if self.warehouse.engine.bills_bytes and cost > self.bare.settings.max_bytes / 20:
            raise SkippedError(
                "too_large", "a sample of it would cost over a twentieth of maxBytes. Raise that setting."
            )


def _is_listed(target: Target) -> bool:
    """Whether it was known to be sensitive before its values were seen."""
    return target.sensitive and not (target.guess and target.guess.by == "values")


def _rides_along(check: Check) -> bool:
    return check.kind not in ACROSS_ROWS and bool(check.holds or not check.names_codes)
