"""Counting the breaks of checks: reading them off a first scan, and the one narrow scan for those that take a join."""

from collections.abc import Sequence

from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Warehouse
from year_profiler.measure.batches import isolate_failures
from year_profiler.measure.folding import fold
from year_profiler.measure.tally import Tally, reason_for
from year_profiler.measure.totals import TotalsScan
from year_profiler.plan.plan import Plan, Target
from year_profiler.records.expectations import Check, Counts
from year_profiler.records.parts import Totals


def across_statement(plan: Plan, targets: Sequence[Target]) -> Node:
    return TotalsScan(Tally(plan, across=targets), targets).statement()


def count_across(tally: Tally, warehouse: Warehouse, targets: Sequence[Target], keys: frozenset[int] | None) -> None:
    """Count them in these parts, or else in all. It reads only their own columns, and one that fails costs no other."""
    rows = None if tally.sample_percent else tally.parts.rows_in(tally.parts.months if keys is None else keys) or None

    def send(batch: Sequence[Target]) -> None:
        fresh = Tally(tally.plan, tally.sample_percent, chosen=keys, expected_rows=rows, across=targets)
        scan = TotalsScan(fresh, batch)
        scan.run(warehouse)
        for target in batch:
            column = tally.column(target.name)
            column.totals = (Totals() if keys is None else column.totals.without(keys)) + fresh.column(
                target.name
            ).totals

    for target, error in isolate_failures(targets, send) if keys != frozenset() else ():
        tally.failed_checks[target.name] = reason_for(error, hide=True)  # it may quote the other table
    tally.across = targets
    for target in targets:
        fold(tally, target)


def counted(check: Check, tally: Tally) -> Check:
    """Give it the counts that the tally has."""
    if check.key in tally.failed_checks:
        return check.replace(years=None)
    years = {
        year: Counts(tested=tested, broken=tested - cell["zero_count"], gap=round(cell.get("sum") or 0, 6))
        for year, cell in tally.cells.get(check.key, {}).items()
        if year is not None and (tested := cell["values_count"])
    }
    return check.replace(years=years)
