"""The rows that learning looks at: 2,000, drawn from at most 200,000 that are read.

A large table gives blocks from all over it where the engine can, and otherwise its first rows.
"""

from collections.abc import Callable, Iterable, Sequence

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Row
from year_profiler.plan.plan import Plan
from year_profiler.records.job import Sample
from year_profiler.records.source import Column

SAMPLE_ROWS, READ_ROWS = 2000, 200_000

Ask = Callable[[Node], Sequence[Row]]
"""Sends a statement on a sample."""


def block_percent(plan: Plan) -> float | None:
    """None where the table isn't sampled by blocks."""
    dialect, table = plan.dialect, plan.table
    if not (
        plan.is_table and table.row_estimate and (dialect.samples_blocks_cheaply or dialect.least_block_sampled_bytes)
    ):
        return None
    by_size = dialect.least_block_sampled_bytes / 10 / (table.size_bytes or 1)
    share = max(READ_ROWS / 2 / table.row_estimate, by_size)
    return round(100 * share, 6) if share < 0.5 else None


def share_read(plan: Plan, *, bills_bytes: bool) -> float:
    """What one sample costs, as a part of a scan."""
    if percent := block_percent(plan):
        return percent / 100
    return 1 if bills_bytes else min(1, min(READ_ROWS, plan.settings.max_rows) / (plan.table.row_estimate or 1))


def sample_of(plan: Plan, columns: Iterable[Column]) -> exp.Select:
    """Its rows have these columns, or their parents, and the year column, all under their own names."""
    dialect, dating, source = plan.dialect, plan.year_column, plan.relation
    # Rows that are picked by their values must differ in them, as the first column mostly does.
    telling = [*(target.column for target in plan.targets[:1]), *([dating.column] if dating.name else [])]
    stored = {each.parent or each.name: each for each in (*columns, *telling)}
    outputs = list(map(sql.column, stored))
    if percent := block_percent(plan):
        source = dialect.sampled(source, percent, Sample(percent=percent, method="SYSTEM"), is_table=True)
    window = [] if plan.from_year is None else [dating.within(plan.from_year)]
    read = sql.select(outputs, source, where=[*plan.filters, *window]).limit(
        min(READ_ROWS, plan.settings.max_rows), copy=False
    )
    rows = min(READ_ROWS, plan.settings.max_rows, (plan.table.row_estimate or READ_ROWS) * (percent or 100) / 100)
    read = sql.reading(read, len(outputs), rows)
    plain = [each for each in stored.values() if each.kind != "other" and not each.parent]
    hashed = dialect.hash([(dialect.value(each), each) for each in plain]) if len(plain) > 1 else None
    place = dialect.row_position(is_stored=False) or hashed or dialect.random()
    return sql.select(outputs, read).order_by(place, copy=False).limit(SAMPLE_ROWS, copy=False)


def third_of(plan: Plan) -> Node:
    """1 for a sample's oldest rows, and 3 for its newest. With no date, all are 1."""
    dating = plan.year_column
    return sql.over(sql.call("NTILE", 3), [], [dating.day() or dating.year()]) if dating.name else sql.literal(1)
