"""Counting the breaks of checks: reading them off a first scan, and the one narrow scan for those that take a join."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Warehouse
from year_profiler.measure.batches import isolate_failures
from year_profiler.measure.joining import in_years
from year_profiler.measure.tally import Tally, reason_for
from year_profiler.measure.totals import TotalsScan
from year_profiler.periods import Period
from year_profiler.plan.plan import Plan, Target
from year_profiler.records.days import ColumnDays, Sparse
from year_profiler.records.expectations import Check, Counts


def across_statement(plan: Plan, targets: Sequence[Target]) -> Node:
    return TotalsScan(Tally(plan, across=targets), targets).statement()


def count_across(blank: Tally, warehouse: Warehouse, targets: Sequence[Target]) -> Tally:
    """It reads only their own columns. One that fails costs the others nothing."""
    tally = replace(blank, across=targets)

    def send(batch: Sequence[Target]) -> None:
        scan = TotalsScan(tally, batch)
        scan.record(warehouse.run(scan.statement(), scans=1))

    for target, error in isolate_failures(targets, send):
        tally.failed_checks[target.name] = reason_for(error, hide=True)  # it may quote the other table
    return tally


def counted(check: Check, tally: Tally, unread: Collection[int]) -> Check:
    """Give it the counts that the scan found, and those that it had for the years that weren't read."""
    if check.key in tally.failed_checks or (unread and check.years is None):
        return check.replace(years=None)
    years = {year: counts for year, counts in (check.years or {}).items() if year in unread}
    for year, cell in tally.cells.get(check.key, {}).items():
        if year is not None and (tested := cell["values_count"]):
            years[year] = Counts(tested=tested, broken=tested - cell["zero_count"], gap=round(cell.get("sum") or 0, 6))
    return check.replace(years=dict(sorted(years.items())))


def joined_days(old: ColumnDays | None, new: ColumnDays | None, unread: Collection[int], period: Period) -> ColumnDays:
    metrics = {}
    for name in (new or old or ColumnDays()).metrics:
        parts = in_years([old.metrics[name]], unread, period) if old and name in old.metrics else []
        parts += [new.metrics[name]] if new else []
        metrics[name] = Sparse(np.concatenate([p.days for p in parts]), np.concatenate([p.numbers for p in parts]))
    return ColumnDays(metrics)
