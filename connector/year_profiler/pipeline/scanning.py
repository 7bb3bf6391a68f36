"""The turn of one table in the warehouse: its pass, with all that follows before anything is judged."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import QueryError
from year_profiler.measure.tally import reason_for
from year_profiler.pipeline.budget import BudgetTracker
from year_profiler.pipeline.foresight import reserved_scans
from year_profiler.pipeline.last_run import LastRun
from year_profiler.pipeline.learning import Agenda, Learner
from year_profiler.pipeline.measuring import Measured, as_it_was, take, take_changed
from year_profiler.pipeline.passes import Pass
from year_profiler.pipeline.privacy import protect
from year_profiler.pipeline.reading import Reading
from year_profiler.pipeline.relating import Relater


@dataclass(frozen=True)
class Scanner:
    learner: Learner
    last: LastRun
    warehouse: Warehouse
    budget: BudgetTracker
    reading: Reading
    before_paying: Callable[[], None]
    is_as_known: Callable[[Measured], bool]
    """Whether a part of a table shows just the findings that the last run had there."""

    def measure(self, chosen: Pass, agenda: Agenda) -> Measured:
        """A pass that reads less than all becomes a full one where it can't tell enough."""
        earlier, plan = self.last.stored, chosen.plan
        if earlier and chosen.extent == "none":
            if kept := self._finished(as_it_was(chosen, earlier), agenda):
                return kept
            chosen = Pass("full", plan, plan.today)
        self.before_paying()
        planned, size = reserved_scans(chosen), plan.table.size_bytes or 0
        self.budget.reserve(planned, size)
        spent: list[float] = []
        try:
            self.reading.begin(plan)
            if chosen.extent == "full":
                agenda = self.learner.learned(agenda)
                chosen = replace(chosen, plan=replace(agenda.plan, takes_checksums=plan.takes_checksums))
            measured = self._part(chosen, agenda, spent) or self._whole(chosen, agenda, spent)
            self.reading.confirm()
            return measured
        except QueryError as error:
            raise QueryError(reason_for(error, hide=chosen.plan.has_sensitive_columns)) from None
        finally:
            self.budget.settle(sum(spent) - planned, size, 0)

    def _part(self, chosen: Pass, agenda: Agenda, spent: list[float]) -> Measured | None:
        if (earlier := self.last.stored) is None or chosen.extent != "changed":
            return None
        part = self._metered(lambda: take_changed(chosen, earlier, self.warehouse, chosen.plan.today), spent)
        part = part and self._finished(part, agenda)
        # With few years to judge by, news may be a false alarm. It is therefore never told from them alone.
        return part if part and (part.done.first_judged is None or self.is_as_known(part)) else None

    def _whole(self, chosen: Pass, agenda: Agenda, spent: list[float]) -> Measured:
        taken = self._metered(lambda: take(chosen, self.last.stored, self.warehouse, chosen.plan.today), spent)
        whole = taken and self._finished(taken, agenda)
        assert whole is not None
        return whole

    def _metered(self, work: Callable[[], Measured | None], spent: list[float]) -> Measured | None:
        """A scan of a part of the table counts as that part of one."""
        before, measured = self.warehouse.meter.scans, None
        try:
            return (measured := work())
        finally:
            scans = self.warehouse.meter.scans - before
            spent.append(min(scans, 1 + (scans - 1) * (measured.share_read if measured else 1)))

    def _finished(self, measured: Measured, agenda: Agenda) -> Measured | None:
        learner, earlier = self.learner, self.last.stored
        safe = protect(measured, learner.named, earlier.profile if earlier else None)
        return Relater(agenda, self.last, learner.around, self.warehouse).related(safe)
