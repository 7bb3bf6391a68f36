"""From the tally to the profile."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from year_profiler.measure.slots import keyed_years
from year_profiler.measure.tally import Tally
from year_profiler.metrics import METRICS
from year_profiler.metrics.merges import Cell
from year_profiler.plan.plan import Target
from year_profiler.records.parts import Part
from year_profiler.records.profile import (
    UNDATED,
    ColumnProfile,
    Metrics,
    TableProfile,
    ValueCount,
    YearMetrics,
    YearRows,
)

_Metrics = TypeVar("_Metrics", bound=Metrics)
_KEYS = {metric.name: metric.key for metric in METRICS}


def assemble(tally: Tally) -> TableProfile:
    plan, rows = tally.plan, tally.rows
    samples_blocks = bool(tally.sample_percent and plan.sample and plan.sample.method == "SYSTEM" and plan.is_table)
    percent = _percent_of_blocks(tally) if samples_blocks else tally.sample_percent
    scale = 100 / (percent or 100)
    sampled = ("rowCount",) if tally.sample_percent else ()
    duplicates = _duplicate_rows(tally)
    searched = {key // 100 for key, part in tally.parts.months.items() if not part.counts_copies} - keyed_years(tally)
    years = []
    for year in (year for year in rows if year != UNDATED):
        parts = {key % 100: part for key, part in tally.parts.months.items() if key // 100 == year}
        years.append(
            YearRows(
                year=year,
                row_count=round(rows[year] * scale),
                duplicate_rows=duplicates.get(year),
                months=_months(parts, plan.year_column.period.months, scale),
                measured_on=max(part.measured_on for part in parts.values()),
                checked_on=min(part.checked_on for part in parts.values()),
                estimated=("duplicateRows",) if year in searched else sampled,
            )
        )
    undated = round(rows.get(UNDATED, 0) * scale)
    return TableProfile(
        name=plan.name,
        year_column=plan.year_column.name,
        year_column_reason=plan.year_column.reason,
        fiscal_year_start=plan.year_column.period.start,
        as_of=plan.as_of,
        row_count=undated + sum(year.row_count for year in years),
        undated_rows=undated,
        duplicate_rows=sum(duplicates.values()) if duplicates else None,
        estimated=("duplicateRows",) if searched else sampled,
        sample_percent=percent,
        samples_blocks=samples_blocks,
        from_day=plan.from_day,
        from_year=plan.from_year,
        years=tuple(years),
        columns=tuple(_column(tally, target, scale) for target in plan.targets),
        skips=tuple(tally.skips),
    )


def _months(parts: dict[int, Part], order: Sequence[int], scale: float) -> tuple[int, ...] | None:
    months = [parts[month].rows if month in parts else 0 for month in order]
    is_dated = 2 * sum(months) > sum(part.rows for part in parts.values())
    return tuple(round(count * scale) for count in months) if is_dated else None


def _duplicate_rows(tally: Tally) -> dict[int, int]:
    copies = tally.parts.copies
    if (counts := copies.get("exact") or copies.get("alike")) is None:
        return {}
    return {year: min(int(np.sum(counts.rows[counts.years == year])), rows - 1) for year, rows in tally.rows.items()}


def _percent_of_blocks(tally: Tally) -> float | None:
    """Blocks differ in size, and few are drawn, so the share that was asked for may be far from the one that came."""
    plan, seen = tally.plan, sum(tally.rows.values())
    is_comparable = plan.table.row_estimate and seen and not plan.filters and plan.from_year is None
    return min(100, 100 * seen / (plan.table.row_estimate or 1)) if is_comparable else tally.sample_percent


def _column(tally: Tally, target: Target, scale: float) -> ColumnProfile:
    cells = tally.cells.get(target.name, {})
    if "distinct" in target.metrics and tally.total(target, "values_count") == 0:
        cells = {year: cell | {"distinct_count": 0} for year, cell in cells.items()}
    dated = sorted(year for year in cells if year is not None and year != UNDATED)
    return ColumnProfile(
        **target.column.model_dump(),
        sensitive=target.sensitive,
        all_years=to_metrics(Metrics, cells[None], scale) if cells else None,
        years=tuple(to_metrics(YearMetrics, cells[year] | {"year": year}, scale) for year in dated),
        undated=to_metrics(Metrics, cells[UNDATED], scale) if UNDATED in cells else None,
    )


def to_metrics(model: type[_Metrics], cell: Cell, scale: float = 1) -> _Metrics:
    """With the proportions filled in, and with counts scaled up from a sample. Distinct counts don't scale."""
    cell = {metric: value for metric, value in cell.items() if value is not None}
    count, rows = cell["values_count"], cell["values_count"] + cell["null_count"]
    if rows:
        cell["null_proportion"] = cell["null_count"] / rows
    if count and "distinct_count" in cell:
        cell.setdefault("distinct_proportion", cell["distinct_count"] / count)
    estimated = set(cell.pop("estimated", ()))
    if scale != 1:
        estimated = set(cell) - {"year", "distinct_error"}
        taken = [metric for metric in METRICS if metric.name in cell]
        cell |= {each.name: round(cell[each.name] * scale) for each in taken if each.is_additive}
        cell |= {each.name: _scaled(cell[each.name], scale) for each in taken if each.form == "listing"}
        cell |= {"sum": cell["sum"] * scale} if "sum" in cell else {}
    return model(**cell, estimated=tuple(key for name, key in _KEYS.items() if name in estimated and name in cell))


def _scaled(counts: Sequence[ValueCount], factor: float) -> list[ValueCount]:
    return [ValueCount(value=entry.value, count=round(entry.count * factor)) for entry in counts]
