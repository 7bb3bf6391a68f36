"""How much of a table is read: all of it, a sample, or the newest days that fit the size guard.

Where the engine can't tell the size, the rows are counted first, and the count stops at the guard.

A table of unknown size is held to `maxRows` alone. The size comes from the listing on Snowflake, BigQuery, DuckDB and
MySQL, from statistics on PostgreSQL, Spark, SQL Server and Oracle, from the file on SQLite,
or from a view's plan.
"""

from dataclasses import dataclass
from typing import NamedTuple

from year_profiler.engines.engine import Engine
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import SkippedError
from year_profiler.plan.year_column import NO_COLUMN
from year_profiler.records.job import Job, Sample
from year_profiler.records.source import Column, TableInfo
from year_profiler.settings import TableSettings

_BILLED_SCANS = 4
"""Where bytes are billed, all of a table's scans share its cap."""
_LEAST_BLOCKS_PERCENT = 10
"""Of a table that has only just enough blocks to be sampled by them."""


@dataclass(frozen=True)
class SizeGuard:
    most_rows: int
    most_bytes: int
    may_sample: bool
    """False where a sample of rows costs as much as all of them."""

    def rows_that_fit(self, rows: int, size_bytes: int | None) -> int:
        return min(self.most_rows, rows * self.most_bytes // size_bytes) if size_bytes else self.most_rows


class Extent(NamedTuple):
    """At most one is set. With none, all rows are read."""

    sample: Sample | None = None
    guard: SizeGuard | None = None
    unsized: SizeGuard | None = None
    """The guard that holds if a count finds more than its rows."""


def extent_of(job: Job, table: TableInfo, own: TableSettings, warehouse: Warehouse, year_column: Column) -> Extent:
    """Raises SkippedError for a table of which no part can be read for less than the whole."""
    sample, engine = Sample(**own.sample.model_dump()) if own.sample else job.sample, warehouse.engine
    if sample and (sample.percent or 0) < 100:
        return Extent(_sound(sample, table, engine))
    rows, size = table.row_estimate or 0, table.size_bytes or 0
    guard = SizeGuard(
        own.max_rows, own.max_bytes // (_BILLED_SCANS if engine.bills_bytes else 1), not engine.bills_bytes
    )
    if rows <= guard.most_rows and size <= guard.most_bytes:
        if table.row_estimate is not None or engine.bills_bytes:  # there the server holds each job to the cap
            return Extent()
        ceiling = warehouse.most_rows(table)
        return Extent() if ceiling is not None and ceiling <= guard.most_rows else Extent(unsized=guard)
    tiers = [tier for least, tier in sorted(job.dynamic_sampling, key=lambda pair: pair[0]) if rows >= least]
    if tiers and (tiers[-1].percent or 0) < 100:
        return Extent(_sound(tiers[-1], table, engine))
    if year_column == NO_COLUMN:
        raise too_large_for_no_date()
    if engine.bills_bytes and size > guard.most_bytes and not year_column.partitions:
        raise SkippedError(
            "too_large",
            f"Its scans would bill up to {_BILLED_SCANS * size:,} bytes, over maxBytes, and as much for the newest "
            f"days alone, since {year_column.name} doesn't partition it. Raise that setting, or set a sample.",
        )
    return Extent(guard=guard)


def too_large_for_no_date() -> SkippedError:
    detail = "It is over maxRows or maxBytes, and has no date by which to read only its newest rows."
    return SkippedError("too_large", f"{detail} Raise those settings for the table, or set a sample.")


def _sound(sample: Sample, table: TableInfo, engine: Engine) -> Sample:
    """A few blocks don't stand for a table, so a small one is sampled by row."""
    least, size = engine.dialect.least_block_sampled_bytes, table.size_bytes or 0
    percent = sample.percent or 100 * (sample.rows or 0) / (table.row_estimate or 1)
    has_blocks = size >= least and size * percent >= least * _LEAST_BLOCKS_PERCENT
    return sample if has_blocks else sample.replace(method="BERNOULLI")
