"""What a pass will cost, as far as that can be told before any scan: for the budget, and for a dry run."""

from dataclasses import replace
from datetime import timedelta

from year_profiler.engines.sql import Node
from year_profiler.measure import planned_scans, planned_statements
from year_profiler.measure.counting import bounded_count
from year_profiler.measure.newest import LEAST_WEEKS
from year_profiler.measure.scan import most_scans, planned_survey
from year_profiler.pipeline.passes import Pass
from year_profiler.plan.plan import Plan
from year_profiler.plan.size import SizeGuard


def reserved_scans(chosen: Pass) -> float:
    """A scan of a part of the table counts as that part of one."""
    plan = chosen.plan
    scans = planned_scans(plan)
    return 1 + scans * _share_that_fits(plan, plan.guard) if plan.guard else scans + bool(plan.unsized)


def foreseen(chosen: Pass) -> tuple[list[Node], int, str | None]:
    """Give the statements, the most scans, and a sentence on what is read where that isn't everything."""
    plan = chosen.plan
    if chosen.extent == "none":
        return [], 0, None
    if plan.guard:
        narrowed = replace(plan, from_day=plan.today - timedelta(weeks=LEAST_WEEKS))
        rows = plan.guard.rows_that_fit(plan.table.row_estimate or 0, plan.table.size_bytes)
        choice = (
            f"It is over maxRows or maxBytes. One scan of {plan.year_column.column.name} alone counts its rows by day. "
            f"The others read only the newest days that fit, which hold {f'up to {rows:,} rows or ' if rows else ''}"
            f"{_share_that_fits(plan, plan.guard):.1%} of the table. The first day in the SQL is an example."
        )
        return [planned_survey(plan, by_day=True), *planned_statements(narrowed)], 1 + most_scans(plan), choice
    if chosen.extent == "changed":
        narrowed = replace(plan, only_years=frozenset({plan.year_column.period.key_of(plan.today)}))
        choice = (
            "One scan takes a checksum of each year. The others read only the years in which it has changed, for "
            "which this year stands in the SQL. Keys may take one more scan, of their columns alone."
        )
        return [planned_survey(plan, by_day=False), *planned_statements(narrowed)], 2 + most_scans(plan), choice
    statements = planned_statements(plan)
    scans = max(len(statements), most_scans(plan)) if most_scans(plan) > planned_scans(plan) else len(statements)
    if plan.unsized:
        choice = (
            f"Its size is unknown, so its rows are counted first, up to {plan.unsized.most_rows:,} (maxRows). If it "
            "has more, one scan counts them by day, and the others read only the newest days that fit."
        )
        return [bounded_count(plan), *statements], scans + 2, choice
    return statements, scans, None


def _share_that_fits(plan: Plan, guard: SizeGuard) -> float:
    rows, size = plan.table.row_estimate, plan.table.size_bytes
    return min(guard.most_rows / (rows or 1), guard.most_bytes / (size or 1), 1)
