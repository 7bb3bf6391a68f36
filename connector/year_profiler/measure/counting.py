"""Sizing a table of which the engine has no estimate, by a count that stops one row past the size guard."""

from dataclasses import replace

from year_profiler.engines import sql
from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Warehouse
from year_profiler.measure.tally import Tally
from year_profiler.plan.plan import Plan
from year_profiler.plan.size import too_large_for_no_date


def bounded_count(plan: Plan) -> Node:
    """It reads no column but those of the plan's filters."""
    rows = Tally(plan, is_bounded=True).read({})
    rows.set("expressions", [sql.named(sql.literal(1), "one")])
    return sql.select([sql.count_rows()], sql.reading(rows, 0, 0))


def guard_if_large(plan: Plan, warehouse: Warehouse) -> Plan:
    """Give the plan with its guard in force, if its size was unknown and a count finds too many rows."""
    if plan.unsized and warehouse.run(bounded_count(plan), scans=1)[0][0] > plan.unsized.most_rows:
        if plan.year_column.name is None:
            raise too_large_for_no_date()
        return replace(plan, guard=plan.unsized, unsized=None)
    return plan
