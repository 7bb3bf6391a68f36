"""The turn of one table in the warehouse: its pass, with all that follows before anything is judged."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from year_profiler.errors import QueryError
from year_profiler.measure.tally import reason_for
from year_profiler.pipeline.budget import BudgetTracker
from year_profiler.pipeline.foresight import least_scans
from year_profiler.pipeline.learning import Agenda, Learner
from year_profiler.pipeline.measuring import Measured, Measuring
from year_profiler.pipeline.passes import Pass
from year_profiler.pipeline.privacy import protect
from year_profiler.pipeline.reading import Reading
from year_profiler.pipeline.relating import Relater


@dataclass(frozen=True)
class Scanner:
    learner: Learner
    budget: BudgetTracker
    reading: Reading
    before_paying: Callable[[], None]

    def measure(self, chosen: Pass, agenda: Agenda) -> Measured:
        learner, earlier = self.learner, self.learner.last.stored
        if earlier and chosen.extent == "none":
            if kept := self._finished(Measured(chosen, earlier.profile), agenda):
                return kept
            chosen = replace(chosen, extent="some")
        self.before_paying()
        kept_parts = learner.last.kept.for_plan(chosen.plan) if chosen.extent == "some" else None
        chosen = chosen if kept_parts else replace(chosen, extent="full", is_same=False)
        try:
            with self.budget.holding(least_scans(chosen), chosen.plan.table.size_bytes or 0):
                self.reading.begin(chosen.plan)
                agenda = learner.refilled(agenda, kept_parts.checks) if kept_parts else learner.learned(agenda)
            takes_checksums = chosen.plan.takes_checksums
            stamp = learner.warehouse.row_stamp(chosen.plan.table) if takes_checksums and chosen.plan.is_table else None
            chosen = replace(chosen, plan=replace(agenda.plan, takes_checksums=takes_checksums, row_stamp=stamp))
            loud = (each for each in learner.last.findings if each.severity != "info" and each.status != "accepted")
            measuring = Measuring(chosen, learner.warehouse, self.budget, [f.first_day for f in loud if f.first_day])
            measured = self._finished(measuring.take(learner.last.kept), agenda)
            assert measured is not None
            self.reading.confirm()
            return measured
        except QueryError as error:
            raise QueryError(reason_for(error, hide=chosen.plan.has_sensitive_columns)) from None

    def _finished(self, measured: Measured, agenda: Agenda) -> Measured | None:
        learner = self.learner
        return Relater(agenda, learner.last, learner.around, learner.warehouse).related(
            protect(measured, learner.named)
        )
