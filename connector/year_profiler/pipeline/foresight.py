"""What a pass will cost, as far as that can be told before any scan: for the budget, and for a dry run."""

from dataclasses import replace
from datetime import timedelta

from year_profiler.engines.sql import Node
from year_profiler.measure import planned_scans, planned_statements, tally
from year_profiler.measure.counting import bounded_count
from year_profiler.measure.newest import LEAST_WEEKS
from year_profiler.measure.scan import planned_survey
from year_profiler.measure.tally import Tally
from year_profiler.pipeline.cache import KeptParts
from year_profiler.pipeline.passes import Pass
from year_profiler.plan.plan import Plan
from year_profiler.plan.size import SizeGuard

LEAST_SHARE = 0.05
"""With room for less of a table, the budget isn't spent on counting its rows."""
_NARROW_SCANS = 3
"""Those that a large table may take beyond the usual ones: two for its keys, and one for copies."""


def reserved_scans(chosen: Pass) -> float:
    """A scan of a part of the table counts as that part of one."""
    plan = chosen.plan
    scans = planned_scans(plan)
    return 1 + scans * _share_that_fits(plan, plan.guard) if plan.guard else scans + bool(plan.unsized)


def least_scans(chosen: Pass) -> float:
    """What the budget must have left for a pass to begin. A table that later runs can add to needs less."""
    if chosen.extent == "some":
        return 0
    most = reserved_scans(chosen)
    return min(most, 1 + LEAST_SHARE * planned_scans(chosen.plan)) if chosen.may_fill_in else most


def foreseen(chosen: Pass, kept: KeptParts) -> tuple[list[Node], int, str | None]:
    """Give the statements, the most scans, and a sentence on what is read where that isn't everything."""
    plan, parts = chosen.plan, kept.for_plan(chosen.plan) if chosen.extent == "some" else None
    if chosen.extent == "none" or (parts and chosen.is_same):
        return [], 0, None
    counting = planned_survey(Tally(replace(plan, takes_checksums=False), is_bounded=True))
    is_large = (plan.table.row_estimate or 0) > tally.EXACT_ROWS and not plan.sample
    most = planned_scans(plan) + _NARROW_SCANS * is_large
    if parts and not parts.from_day:
        period = plan.year_column.period
        month = frozenset({period.part_of(plan.today) if parts.has_days else 100 * period.key_of(plan.today)})
        choice = (
            f"One scan of {plan.year_column.column.name} alone counts its rows by day, and one takes the checksums of "
            "the months whose turn it is. The others read the months that have changed. This month stands for both "
            "in the SQL. Exact distinct counts and lists read more, but only of their own columns."
        )
        checking = [planned_survey(Tally(plan, chosen=month))] if plan.takes_checksums else []
        return [counting, *checking, *planned_statements(plan, month)], 4 + most, choice
    if plan.guard:
        narrowed = replace(plan, from_day=plan.today - timedelta(weeks=LEAST_WEEKS))
        rows = plan.guard.rows_that_fit(plan.table.row_estimate or 0, plan.table.size_bytes)
        choice = (
            f"It is over maxRows or maxBytes. One scan of {plan.year_column.column.name} alone counts its rows by day. "
            f"The others read only the newest days that fit{' and are not known yet' * bool(parts)}, which hold "
            f"{f'up to {rows:,} rows or ' if rows else ''}{_share_that_fits(plan, plan.guard):.1%} of the table. "
            "The first day in the SQL is an example."
        )
        return (
            [counting, *planned_statements(narrowed)],
            1 + 2 * bool(parts) + planned_scans(plan) + _NARROW_SCANS,
            choice,
        )
    statements = planned_statements(plan)
    scans = max(len(statements), most) if is_large else len(statements)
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
